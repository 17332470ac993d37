import os
from pathlib import Path
from types import SimpleNamespace

import matplotlib as mpl
import pytest
from catalogue import compile_catalogue
from hypothesis import HealthCheck, settings

os.environ["RETA_LANG"] = "en"
compile_catalogue()
mpl.use("agg")  # or, on a desktop, each figure would get a window

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# Parts of the names of tests that may not skip. .ci/run lists those whose needs it has found.
MUST_RUN = os.environ.get("RETA_MUST_RUN", "").split()


def pytest_collection_modifyitems(items):
    if absent := [part for part in MUST_RUN if not any(part in item.name for item in items)]:
        raise pytest.UsageError(f"RETA_MUST_RUN names {absent}, but there are no such tests")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and any(part in item.name for part in MUST_RUN):
        report.outcome = "failed"
        report.longrepr = f"RETA_MUST_RUN forbids this test to skip. {report.longrepr}"
    return report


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
