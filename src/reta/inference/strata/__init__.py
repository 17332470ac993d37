"""Split-plot, strip and repeated-measures designs: an error for each size of plot."""
