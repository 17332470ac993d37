import warnings

import pytest
from browsing import browser, visit

import reta

__all__ = ["browser", "visit"]


@pytest.fixture(autouse=True)
def quiet():
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", reta.RetaWarning)
        yield


@pytest.fixture(scope="session")
def crabs():
    return reta.example("crabs")


@pytest.fixture(scope="session")
def grades():
    return reta.lm("notas ~ faltas", reta.example("notas"))
