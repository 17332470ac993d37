import os
from pathlib import Path

import pytest
from catalogue import compile_catalogue
from hypothesis import HealthCheck, settings

os.environ["RETA_LANG"] = "en"
compile_catalogue()

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The reference data kept beside the project. Tests that need it skip without it."""
    path = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not path.is_dir():
        pytest.skip("the reference data is not beside the project")
    return path
