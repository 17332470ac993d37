"""A worker's life: it warms up while it waits, then answers one job at a time."""

import gc
import traceback
import warnings
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any

import reta
from reta.app.choice import ModelChoice
from reta.app.limits import PageError
from reta.app.visitors import VisitorTable
from reta.app.work import overview, screens
from reta.app.work.analysis import PageAnalysis, recent_models
from reta.app.work.downloads import download
from reta.app.work.tables import TableSupply, forget_tables
from reta.app.work.wording import page_error
from reta.messages import RetaError, _

_KEPT_SECONDS = 600  # for which a table stays in memory after its last use
_JOBS: dict[str, Callable[..., object]] = {
    "overview": overview.overview,
    "answer": overview.answer,
    "correction": overview.correction,
    "controls": screens.controls,
    "screen": screens.screen,
    "part": screens.part,
    "download": download,
    "try_sums": lambda analysis: analysis.model.formula,
}


def serve(line: Connection, most_cells: int) -> None:
    def content() -> bytes:
        line.send(None)  # in place of an answer, this asks the server for the file
        return line.recv_bytes()

    supply = TableSupply(content, most_cells)
    warnings.simplefilter("ignore", reta.RetaWarning)  # the page shows the same notes in place
    example = VisitorTable("crabs", example="crabs"), ModelChoice("CW", ("CL",))
    for job, name in (("screen", "result"), ("part", "figure"), ("part", "verdict")):
        if not line.poll():
            _done(supply, job, "en", *example, name, False)
    gc.collect()
    gc.freeze()  # the modules are no garbage, and searching them would stall a request
    while True:
        if line.poll(_KEPT_SECONDS):
            line.send(_done(supply, *line.recv()))
            gc.collect()  # a figure's pixels are held by cycles, and would pile up
        else:
            recent_models.clear()
        forget_tables(_KEPT_SECONDS)


def _done(
    supply: TableSupply, job: str, lang: str, table: VisitorTable, choice: ModelChoice, *more: Any
) -> object:
    with reta.language(lang), reta.offscreen():
        try:
            return _JOBS[job](PageAnalysis(table, choice, supply), *more)
        except RetaError as error:
            return page_error(error)
        except Exception:
            traceback.print_exc()
            message = _(
                "reta failed at this, through no fault of yours. Your data are safe: go back and"
                " try something else."
            )
            return PageError(message, status=500)
