"""The numbers behind `check()`.

`scan` visits every row once, for the formal tests and the unusual rows. The rest happens on a
`bench` of rows in memory, where other formulas are fitted to see what the model lacks.
"""

from dataclasses import dataclass, replace

import numpy as np

from reta.fit import Fit
from reta.inference.diagnostics.assessment import Assessment, assessed
from reta.inference.diagnostics.bench import Bench, bench_of, columns_to_read
from reta.inference.diagnostics.candidates import additions
from reta.inference.diagnostics.collinearity import Collinearity, collinearity
from reta.inference.diagnostics.columns import distinct
from reta.inference.diagnostics.normality import (
    MOST_ROWS,
    shapiro_wilk,
    tested_residuals,
)
from reta.inference.diagnostics.order import Order, order
from reta.inference.diagnostics.outcome import Outcome
from reta.inference.diagnostics.remedies import Findings, Remedy, remedies
from reta.inference.diagnostics.scan import Scan, scan
from reta.inference.diagnostics.search import Search, search
from reta.inference.sampling import sample_rows

TESTS = ("shapiro_wilk", "breusch_pagan", "durbin_watson", "reset", "outlier")
_FEW_OUTLIERS = 3
_GROSS_SHARE = 0.5  # of the residual sum of squares, in one row
_ROWS_A_COLUMN = 5


@dataclass(frozen=True)
class Diagnosis:
    scan: Scan
    shapiro_wilk: Outcome
    bench_rows: int
    response_values: int  # how many different ones
    assessment: Assessment
    excused: list[str]
    omitted: Search
    order: Order
    collinearity: Collinearity
    remedies: list[Remedy]
    tried: int

    @property
    def is_cut_short(self) -> bool:
        return self.assessment.shape.is_cut_short or self.omitted.is_cut_short

    @property
    def tests(self) -> tuple[Outcome, ...]:
        """In the order of TESTS."""
        found = self.scan
        others = found.serial.test, found.reset.test, found.outliers.test
        return self.shapiro_wilk, found.breusch_pagan, *others


def diagnose(fit: Fit) -> Diagnosis | None:
    """None if there are no residuals to judge."""
    if not fit.sigma > 0:
        return None
    scanned = scan(fit, columns_to_read(fit))
    size = max(MOST_ROWS, _ROWS_A_COLUMN * fit.solution.rank)
    sample = sample_rows(fit, size, list(scanned.lowest))
    bench = bench_of(fit, sample, scanned.lowest)
    assessment, omitted = assessed(bench, sample), search(bench, additions(bench))
    overlap = collinearity(fit, bench)
    excused, omitted = _without_outliers(bench, scanned, assessment, omitted)
    ordered = order(fit, bench, scanned.serial, [*omitted.faults, *assessment.shape.faults])
    is_correlated = ordered.grade == "fault" and len(bench.index) == fit.nobs
    return Diagnosis(
        scanned,
        shapiro_wilk(tested_residuals(sample)),
        len(bench.index),
        distinct(bench.rows.y),
        assessment,
        excused,
        omitted,
        ordered,
        overlap,
        *remedies(bench, Findings(assessment, excused, omitted, overlap, is_correlated)),
    )


def _without_outliers(
    bench: Bench, scanned: Scan, assessment: Assessment, omitted: Search
) -> tuple[list[str], Search]:
    """One wild row fails several tests at once, and should be reported as one problem.

    Gives the faults that go away without it, and `omitted` less the columns that fit only it.
    """
    outliers = scanned.outliers
    if outliers.grade != "fault" or outliers.count > _FEW_OUTLIERS or bench.refit_cost > 1:
        return [], omitted
    if not (assessment.faults or omitted.faults):
        return [], omitted
    rest = bench.only(~np.isin(bench.index, outliers.rows))
    remaining = assessed(rest).faults
    is_gross = outliers.count == 1 and outliers.share > _GROSS_SHARE
    if is_gross and omitted.faults:
        real = {gain.candidate.about for gain in search(rest, additions(rest)).faults}
        gains = [g for g in omitted.gains if g.grade != "fault" or g.candidate.about in real]
        omitted = replace(omitted, gains=gains)
    # While other faults remain, the far rows may as well be the end of a true curve.
    kept = [*remaining, "linearity"] if remaining and not is_gross else remaining
    return [key for key in assessment.faults if key not in kept], omitted
