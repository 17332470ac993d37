"""Groups of means that do not overlap, by Scott and Knott's (1974) cluster analysis."""

import math

import numpy as np
from scipy.special import chdtrc

from reta.data.columns import Floats


def clusters(means: Floats, se: Floats, df: Floats, alpha: float) -> list[int]:
    """The group of each of the descending `means`, from the `se` and `df` of each two's difference.

    A run of means is cut where the sum of squares between its halves is greatest, if that is
    significant, and then each half likewise. The variance of a mean is taken as half the average
    variance of the run's differences, which is s²/r in the balanced designs of the paper.
    """
    starts = np.zeros(len(means), np.intp)
    scale = np.nanmax(se, initial=0) or 1.0
    runs = [(0, len(means))]
    while runs:
        start, stop = runs.pop()
        if (size := stop - start) < 2:
            continue
        run, pairs = slice(start, stop), np.triu_indices(size, 1)
        centred, counts = (means[run] - means[run].mean()) / scale, np.arange(1, size)
        between = np.cumsum(centred)[:-1] ** 2 * size / (counts * (size - counts))
        variance, error_df = (
            np.mean((se[run, run][pairs] / scale) ** 2) / 2,
            df[run, run][pairs].mean(),
        )
        pooled = (centred @ centred + error_df * variance) / (size + error_df)
        statistic = math.pi / (2 * (math.pi - 2)) * between.max() / pooled
        if chdtrc(size / (math.pi - 2), statistic) < alpha:
            cut = start + 1 + int(between.argmax())
            starts[cut] = 1
            runs += [(start, cut), (cut, stop)]
    return list(np.cumsum(starts).tolist())
