"""Shapiro and Wilk's test, against R's output and SciPy."""

import subprocess
import sys

import numpy as np
import pytest
from scipy import stats

from reta.inference.diagnostics.normality import shapiro_wilk

# n, and the W and p that R prints for shapiro.test(sin(1:n)^3 + sqrt(1:n) / 9).
FROM_R = [
    (3, 0.940959649305891, 0.531246017934176),
    (4, 0.950851367323186, 0.721437522043041),
    (5, 0.957633338173272, 0.791414500730089),
    (6, 0.967691887035002, 0.876586635876575),
    (11, 0.959769789307767, 0.768814593610112),
    (12, 0.955874259280731, 0.723719406329457),
    (50, 0.980294234015484, 0.564438560126088),
    (5000, 0.968104188580625, 6.33740360147817e-32),
]


@pytest.mark.parametrize(("n", "w", "p"), FROM_R)
def test_it_gives_rs_answer(n, w, p):
    places = np.arange(1, n + 1)
    found = shapiro_wilk(np.sin(places) ** 3 + np.sqrt(places) / 9)
    assert (found.statistic, found.p) == pytest.approx((w, p), rel=1e-10, abs=0)


@pytest.mark.parametrize("n", [*range(3, 15), 99, 1000, 5000])
def test_it_gives_scipys_answer(n):
    """SciPy's normal scores have only seven digits."""
    rng = np.random.default_rng(n)
    for values in rng.normal(size=n), rng.lognormal(size=n), np.arange(n) // 2, np.eye(n)[0]:
        found, expected = shapiro_wilk(1e200 * values + 1e203), stats.shapiro(values)
        assert found.statistic == pytest.approx(expected.statistic, rel=1e-6)
        assert found.p == pytest.approx(expected.pvalue, rel=1e-4, abs=1e-12)


def test_a_check_does_not_import_scipy_stats():
    code = "import reta, sys; str(reta.lm('CW ~ CL', reta.example('caranguejos')).check())"
    subprocess.run(
        [sys.executable, "-c", f"{code}; assert 'scipy.stats' not in sys.modules"], check=True
    )
