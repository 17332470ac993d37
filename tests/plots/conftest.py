import numpy as np
import polars as pl
import pytest

import reta


@pytest.fixture(autouse=True)
def close_figures():
    yield
    from matplotlib import pyplot

    pyplot.close("all")


@pytest.fixture(scope="session")
def crabs():
    return reta.example("crabs")


@pytest.fixture(scope="session")
def grades():
    return reta.lm("notas ~ faltas", reta.example("notas"))


@pytest.fixture(scope="session")
def table():
    rng = np.random.default_rng(3)
    x, z = rng.uniform(1, 9, 60), rng.normal(size=60)
    groups = {"g": ["a", "b", "c"] * 20, "k": [4, 4, 6, 8, 6] * 12, "w": np.arange(60) % 4}
    return pl.DataFrame({"x": x, "z": z, "y": 9 + x**1.4 + z + rng.normal(size=60), **groups})
