"""One function for each section on a model. Each gives the blocks that go under its heading."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from reta.document import Block, Code, Heading, Live, Paragraph, Table, fill, tables
from reta.messages import ModelError, _
from reta.prose.check.verdict import sentences
from reta.report import figures
from reta.report.scripts.lines import enclosed
from reta.report.scripts.python import keywords
from reta.report.subject import Subject

_MOST_COEFFICIENTS = 60
_KEPT_OF_A_TERM = 10


def plot(subject: Subject) -> list[Block]:
    is_straight = subject.is_line and subject.fit is subject.typed
    finder = figures.line_finder(subject.fit) if is_straight and subject.has_residuals else None
    figure = Live(f"{subject.variable}.plot_fit()", [figures.fit_figure(subject)])
    return [figure, *filter(None, [finder])]


def equation(subject: Subject) -> list[Block]:
    options = subject.options
    found = subject.kind.explanation(subject.explain_options)
    blocks = [*found.equation_blocks(counts="data" not in options.sections), *found.terms]
    strength = found.strength_blocks(
        findings="conclusion" not in options.sections,
        advise_check="diagnostics" not in options.sections,
    )
    blocks += [Heading(_("Strength and significance"), 2), *strength] if strength else []
    given = {"units": dict(options.units), "labels": dict(options.labels)}
    arguments = keywords({key: names for key, names in given.items() if names})
    return [Live(enclosed(f"{subject.variable}.explain(", arguments), blocks)]


def coefficients(subject: Subject) -> list[Block]:
    fit = subject.fit
    table, measures = tables(subject.kind.summary())
    notes = [] if subject.opens_with_notes else subject.kind.notes
    blocks: list[Block] = [shortened(table, fit.design.spans), measures, *map(Paragraph, notes)]
    guide = _(
        "Each t is the estimate divided by its standard error. Its p is the chance of a t at least"
        " this far from zero if the true coefficient were zero."
    )
    has_guide = subject.has_residuals and not subject.kind.is_logged
    return [Live(f"{subject.variable}.summary()", blocks), *[Paragraph(guide)] * has_guide]


def shortened(table: Table, spans: Iterable[Sequence[int]], height: int = 1) -> Table:
    """A long table keeps the first of the coefficients in each span. Each takes `height` rows."""
    if len(table.rows) <= height * _MOST_COEFFICIENTS:
        return table
    cut = {row for span in spans for row in span[height * _KEPT_OF_A_TERM :]}
    if not cut:
        return table
    message = _(
        "Only the first {kept} coefficients of each term are listed. The Python or R code prints"
        " the other {count} too."
    )
    note = message.format(kept=_KEPT_OF_A_TERM, count=len(cut) // height)
    rows = [
        ["⋮", *[""] * (len(row) - 1)] if at in cut else row
        for at, row in enumerate(table.rows)
        if not (at in cut and at - 1 in cut)
    ]
    return replace(table, rows=rows, note=sentences(table.note, note))


def anova(subject: Subject) -> list[Block]:
    tests, response = subject.kind.tests, subject.fit.formula.response_name
    (table,) = tables(subject.kind.anova())
    table = replace(table, caption=fill(_("Response: {name}"), name=Code(response)))
    said = []
    if len(tests.terms) > 1 and subject.has_residuals:
        said.append(
            _(
                "The table splits the variation in the response between the model and the"
                " residuals. A small p means that a term accounts for more than chance would."
            )
        )
    if len(tests.terms) > 2 and subject.has_residuals:
        said.append(_("Each term is tested after those above it, so their order matters."))
    return [Live(f"{subject.variable}.anova()", [table]), *[Paragraph(" ".join(said))] * bool(said)]


def diagnostics(subject: Subject) -> list[Block]:
    fit, check, model = subject.fit, subject.check, subject.variable
    verdicts = Live(f"{model}.check()", [*check.verdict_blocks(), *check.table_blocks()])
    if not subject.has_residuals:
        return [verdicts]
    histogram: Block = figures.histogram_figure(fit)
    if (
        fit.design.request.weights is None and not subject.kind.is_logged
    ):  # residuals() gives these very values
        label = figures.histogram_label(fit)
        histogram = Live(f"reta.hist({model}.residuals(), label={label!r})", [histogram])
    return [
        verdicts,
        Heading(_("The residual plots"), 2),
        figures.reading_guide(),
        histogram,
        Live(f"{model}.plot()", [figures.panels_figure(fit)]),
    ]


def next_steps(subject: Subject) -> list[Block]:
    return [*_suggestions(subject), *subject.kind.alternatives()]


def _suggestions(subject: Subject) -> list[Block]:
    check = subject.check
    if blocks := check.step_blocks():  # live, the cell of the diagnostics has already said this
        return [Live(f"{subject.variable}.check().suggestions", blocks)]
    if not subject.has_residuals:
        message = _("Before using this model, test it on more rows than it was made to fit.")
    elif check.ok:
        message = _(
            "The checks suggest no other formula. The model may be used to predict within the range"
            " of the data, with a prediction interval beside each value."
        )
    else:
        message = _("Follow the advice given with each check that needs attention.")
        if subject.curve is None:  # another form of curve may well do better
            message = " ".join([_("No other formula that was tried does clearly better."), message])
    return [Paragraph(message)]


def steps(subject: Subject) -> list[Block]:
    try:
        blocks = subject.kind.worked_steps()
    except ModelError as refusal:
        return [Paragraph(str(refusal))]
    return [Live(f"{subject.variable}.by_hand()", demoted(blocks))]


def demoted(blocks: Iterable[Block]) -> list[Block]:
    """With every heading one level down."""
    lowered: list[Block] = []
    for block in blocks:
        if isinstance(block, Heading):
            block = Heading(block.text, 2 if block.level == 1 else 3)
        lowered.append(
            Live(block.code, demoted(block.blocks)) if isinstance(block, Live) else block
        )
    return lowered
