"""The sections that show an analysis: means, slopes, doses, calibration and validation."""

from collections.abc import Sequence
from dataclasses import replace

from reta.document import Block, Figure, Heading, Table, table_of
from reta.formula.syntax import Name
from reta.messages import _, listing
from reta.report.analyses import Analysis
from reta.report.figures import BRIEF_HEIGHT, hidden_figure
from reta.report.sections import classical
from reta.report.subject import Subject

_MOST_FIGURES = 4


def section(subject: Subject, analyses: Sequence[Analysis], key: str) -> list[Block]:
    """Each analysis of one kind, under a heading of its own if there are several."""
    own, blocks = [each for each in analyses if each.section == key], list[Block]()
    has_curves = key == "means" and any(each.section == "trend" and each.by for each in analyses)
    for place, analysis in enumerate(own):
        shown = _BLOCKS[key](subject, analysis)
        # The curves of a trend already go through the means that are split by its dose.
        if place >= _MOST_FIGURES or (has_curves and analysis.by):
            shown = [block for block in shown if not isinstance(block, Figure)]
        if len(own) > 1:
            blocks.append(Heading(_title(subject, analysis), 2))
        blocks += subject.live(analysis.call, [*map(_lowered, shown)])
    return blocks


def _title(subject: Subject, analysis: Analysis) -> str:
    of, by = (
        listing(subject.labels.name(Name(name), with_unit=False) for name in names)
        for names in (analysis.of, analysis.by)
    )
    return _("{of}, within each level of {by}").format(of=of, by=by) if by else of


def _lowered(block: Block) -> Block:
    if not isinstance(block, Figure):
        return block
    return hidden_figure(block.draw, block.alt, block.caption, BRIEF_HEIGHT)


def means(_subject: Subject, analysis: Analysis) -> list[Block]:
    parts = analysis.result.blocks()
    text = [*parts.cautions, *parts.slices, *parts.table, *parts.findings, *parts.methods]
    return [*text, *parts.figure]


def trend(subject: Subject, analysis: Analysis) -> list[Block]:
    parts = analysis.result.blocks()
    table = [] if analysis.by else [_dose_means(subject, analysis)]
    return [*parts.cautions, *parts.table, *parts.findings, *table, *parts.figure]


def _dose_means(subject: Subject, analysis: Analysis) -> Table:
    frame = analysis.result.means
    titles = [subject.labels.name(Name(analysis.of[0])), _("Mean"), _("Std. error"), _("Equation")]
    response = subject.labels.name(subject.estimate.formula.response)
    caption = _("Means of {y}, beside the values of the equation").format(y=response)
    return replace(table_of(frame), header=titles, caption=caption)


def optimum(_subject: Subject, analysis: Analysis) -> list[Block]:
    return list(analysis.result.document().blocks)


def calibration(subject: Subject, analysis: Analysis) -> list[Block]:
    result = analysis.result
    alt = _("The standards and the calibration curve, with each reading carried to its value.")
    return [*classical(subject), *result.document().blocks, Figure(result.plot, alt, alt)]


def validation(_subject: Subject, analysis: Analysis) -> list[Block]:
    result = analysis.result
    alt = _("Each observation against its prediction by a fit that did not include it.")
    return [*result.document().blocks, Figure(result.plot, alt, alt)]


_BLOCKS = {
    "means": means,
    "slopes": means,
    "trend": trend,
    "optimum": optimum,
    "calibration": calibration,
    "validation": validation,
}
