import os
from pathlib import Path
from types import SimpleNamespace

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


@pytest.fixture
def command(capsysbinary, monkeypatch):
    """Run the `reta` command in this process."""
    from reta.cli.entry import main

    monkeypatch.setenv("LANGUAGE", "en")  # the command sets it, and this puts it back

    def run(*arguments):
        with pytest.raises(SystemExit) as ended:
            main([str(argument) for argument in arguments])
        out, err = capsysbinary.readouterr()
        return SimpleNamespace(code=ended.value.code, out=out.decode(), err=err.decode())

    return run
