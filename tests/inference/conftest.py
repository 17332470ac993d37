import polars as pl
import pytest
from inference.cases import awkward


@pytest.fixture(scope="session")
def data():
    """Complete rows only."""
    return awkward(4, 130).drop_nulls()


@pytest.fixture(scope="session")
def tiny(shared):
    return pl.read_csv(shared / "tiny.csv", null_values="NA")
