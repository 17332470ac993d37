"""The response to a dose: its polynomial parts, and its optimum."""
