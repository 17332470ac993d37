"""The points, lines and bands behind each plot, in bounded memory."""
