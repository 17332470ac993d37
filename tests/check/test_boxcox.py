import numpy as np
import pytest
from scipy import optimize, stats

import reta
from reta.messages import language


def powered(power, n=200, noise=0.1):
    """Data whose response, raised to `power`, is linear in x."""
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 1, n)
    z = 1 + 4 * x + noise * rng.normal(size=n)
    return {"x": x, "y": z ** (1 / power) if power else np.exp(z)}


@pytest.mark.parametrize(("n", "noise"), [(15, 0.3), (200, 0.1), (40_000, 0.1), (50, 1e-5)])
def test_the_best_power_and_its_interval_are_exact(n, noise):
    data = powered(0.37, n, noise)
    y, design = data["y"] / stats.gmean(data["y"]), np.column_stack([np.ones(n), data["x"]])

    def loglik(power):
        return -n / 2 * np.log(np.linalg.lstsq(design, (y**power - 1) / power)[1][0])

    found = reta.lm("y ~ x", data).boxcox(level=0.9)
    best = optimize.minimize_scalar(lambda p: -loglik(p), (0.3, 0.4), tol=1e-12).x
    assert found.best == pytest.approx(best, abs=1e-6)
    assert found.interval[0] < found.best < found.interval[1]
    for end in found.interval:
        assert loglik(best) - loglik(end) == pytest.approx(stats.chi2.ppf(0.9, 1) / 2, abs=1e-4)
    assert found.table["lambda"].to_list() == [i / 10 for i in range(-20, 21)]


@pytest.mark.parametrize(
    ("power", "formula", "words"),
    [
        (1, "y ~ x", "no reason to transform"),
        (0, "log(y) ~ x", "The logarithm"),
        (0.5, "sqrt(y) ~ x", "simple power 0.5"),
        (-1, "I(1/y) ~ x", "simple power -1"),
        (0.25, "I(y^0.25) ~ x", "No simple power"),
        (4, "I(y^2) ~ x", "still rising"),
    ],
)
def test_the_recommendation(power, formula, words):
    found = reta.lm("y ~ x", powered(power, noise=0.02)).boxcox()
    assert found.formula == formula
    assert words in " ".join(str(found).split())


def test_a_response_that_is_a_ratio_keeps_its_meaning():
    data = powered(-1)
    assert reta.lm("y / 2 ~ x", data).boxcox().formula == "I(1/(y/2)) ~ x"


def test_an_exact_power_is_found():
    assert reta.lm("y ~ x", powered(0.5, noise=0)).boxcox().best == pytest.approx(0.5, abs=1e-6)


def test_portuguese_and_the_plot():
    found = reta.lm("y ~ x", powered(0.5, noise=0.02)).boxcox()
    with language("pt"):
        assert "potência simples 0,5" in str(found)
    (ax,) = found.plot(xlim=(0, 1)).axes
    assert ax.get_xlim() == (0, 1)


def test_rows_of_weight_zero_may_be_negative():
    data = powered(0.5)
    y, weights = np.append(data["y"][:-1], -1), np.append(np.ones(199), 0)
    found = reta.lm("y ~ x", data | {"y": y}, weights=weights).boxcox()
    expected = reta.lm("y ~ x", {name: values[:-1] for name, values in data.items()}).boxcox()
    np.testing.assert_allclose(found.table["loglik"], expected.table["loglik"])


@pytest.mark.filterwarnings("ignore::reta.RetaWarning")
@pytest.mark.parametrize(
    ("formula", "options", "words"),
    [
        ("I(y - 3) ~ x", {}, "is -1 in row 2"),
        ("y ~ offset(x)", {}, "offset"),
        ("I(2 * x) ~ x", {}, "exactly"),
        ("y ~ x", {"level": 95}, "between 0 and 1"),
        *(("y ~ x", {"lambdas": bad}, "list of 2") for bad in ([1], 1, "a", [0, np.nan], [0, 99])),
    ],
)
def test_refusals(formula, options, words):
    model = reta.lm(formula, {"x": [1, 2, 3, 4], "y": [4, 2, 5, 9]})
    with pytest.raises(reta.RetaError, match=words):
        model.boxcox(**options)
