import warnings

import pytest

import reta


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
