"""Numbers become R-style text, prose, worked steps, plots and documents."""
