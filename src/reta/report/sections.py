"""One function for each section on the fit itself. Each gives the blocks under its heading."""

from collections.abc import Iterable

from reta.document import Block, Bullets, Code, Heading, Live, Paragraph, Strong, Text, fill
from reta.messages import ModelError, _, listing
from reta.prose.check.verdict import sentences
from reta.report import data as of_data
from reta.report import figures
from reta.report.calls import MethodCall
from reta.report.subject import Subject


def data(subject: Subject) -> list[Block]:
    """In brief it is there only if rows were left out or weighted."""
    fit = subject.typed
    if subject.options.is_whole("data"):
        return [*of_data.origin(fit, fit.design.columns), *of_data.rows_used(fit)]
    request, counts = fit.design.request, fit.solution.counts
    is_plain = request.subset is None and request.weights is None and not counts.missing
    return [] if is_plain else of_data.rows_used(fit)


def plot(subject: Subject) -> list[Block]:
    blocks = subject.live(figures.fit_call(subject), [figures.fit_figure(subject)])
    return [*blocks, *line(subject)] if subject.options.is_whole("plot") else blocks


def line(subject: Subject) -> list[Block]:
    """The line to move by hand, if the model is one."""
    is_straight = subject.is_line and subject.fit is subject.typed and subject.has_residuals
    finder = figures.line_finder(subject.fit, subject.labels) if is_straight else None
    return [finder] if finder else []


def equation(subject: Subject) -> list[Block]:
    options, found = subject.options, subject.kind.explanation(subject.explain_options)
    blocks = [*found.equation_blocks(counts=not subject.shows("data")), *found.terms]
    if options.is_whole("equation"):
        strength = found.strength_blocks(
            findings=not subject.shows("conclusion"), advise_check=not subject.shows("diagnostics")
        )
        blocks += [Heading(_("Strength and significance"), 2), *strength] if strength else []
    elif found.details:  # the correlation, and the residual standard deviation
        said = dict.fromkeys([found.details[0], found.details[-1]])
        blocks = [*_run_in(blocks), Paragraph(" ".join(said))]
    asked = options.wording | options.levelled | options.errors
    return subject.live(MethodCall("explain", (), asked), blocks)


def _run_in(blocks: Iterable[Block]) -> list[Block]:
    """With each heading at the start of the paragraph under it."""
    joined: list[Block] = []
    for block in blocks:
        if isinstance(block, Paragraph) and joined and isinstance(last := joined[-1], Heading):
            joined[-1] = Paragraph([Strong([last.text, "."]), " ", block.text])
        else:
            joined.append(block)
    return joined


def diagnostics(subject: Subject) -> list[Block]:
    is_whole = subject.options.is_whole("diagnostics")
    check, model = subject.check, subject.checked
    blocks = [*check.verdict_blocks(), *check.table_blocks()] if is_whole else _doubts(subject)
    blocks = [*map(Paragraph, _basis(subject)), Live(f"{model}.check()", blocks)]
    drawn = residual_plots(subject, is_whole)
    return [*blocks, *([Heading(_("The residual plots"), 2)] if drawn and is_whole else []), *drawn]


def residual_plots(subject: Subject, is_whole: bool = True) -> list[Block]:
    if not subject.residual_fit.sigma > 0:
        return []
    which = (1, 2, 3, 5) if is_whole else (1, 2)
    call = MethodCall("plot", () if is_whole else (which,), subject.options.wording)
    panels = Live(call.code(subject.checked), [figures.panels_figure(subject, which)])
    return [figures.reading_guide(), _histogram(subject), panels] if is_whole else [panels]


def _basis(subject: Subject) -> list[Text]:
    if subject.plots is not None:
        message = _("The residuals examined are those of the smallest plots, from {formula}.")
        return [fill(message, formula=Code(str(subject.residual_fit.formula)))]
    if subject.options.errors:
        return [_("The p-values in this section do not use the robust standard errors.")]
    return []


def _doubts(subject: Subject) -> list[Block]:
    """The checks that need a word, without their advice, and the names of the rest."""
    check = subject.check
    blocks = check.table_blocks() if subject.treatments else []
    if blocks and (check.table["p"] < 0.05).any():
        message = _("Each p-value is that of one test alone. The verdicts allow for their number.")
        blocks.append(Paragraph(message))
    if doubts := [each for each in check.verdicts if each.finding]:
        blocks.append(Bullets([sentences(Strong(f"{v.title}."), v.statement) for v in doubts]))
    passed = [each.title.lower() for each in check.verdicts if each.status == "ok"]
    if check.status == "neutral" and not doubts:
        return [*blocks, Paragraph(check.headline())]
    if passed:
        message = _("No clear problem was found in these checks: {checks}.")
        blocks.append(Paragraph(message.format(checks=listing(passed, len(passed)))))
    return blocks


def _histogram(subject: Subject) -> Block:
    fit = subject.residual_fit
    figure = figures.histogram_figure(fit)
    if fit.design.request.weights is not None or subject.kind.is_logged:
        return figure  # residuals() gives other values
    label = figures.histogram_label(fit)
    return Live(f"reta.hist({subject.checked}.residuals(), label={label!r})", [figure])


def next_steps(subject: Subject) -> list[Block]:
    return [*_suggestions(subject), *subject.kind.alternatives()]


def _suggestions(subject: Subject) -> list[Block]:
    check, whole = subject.check, subject.robust or subject.kind.goodness
    if blocks := check.step_blocks():  # live, the cell of the diagnostics has already said this
        return [Live(f"{subject.variable}.check().suggestions", blocks)]
    if any(each.finding for each in check.verdicts):
        message = _("Each check that needs attention has its own advice.")
        if subject.curve is None:  # another form of curve may well do better
            message = " ".join([_("No other formula that was tried does clearly better."), message])
    elif check.status != "ok":
        message = _(
            "There are too few residuals to judge this model. It needs more observations before"
            " its predictions can be trusted."
        )
    elif not whole.p_value < 1 - subject.options.level:
        message = _(
            "The checks suggest no other formula. But no relation was established, so the model is"
            " not known to predict better than the mean."
        )
    else:
        message = _(
            "The checks suggest no other formula. The model may be used to predict within the range"
            " of the data, with a prediction interval beside each value."
        )
    return [Paragraph(message)]


def steps(subject: Subject) -> list[Block]:
    call = MethodCall("by_hand", (), subject.options.levelled)
    try:
        blocks = subject.live(call, demoted(call.on(subject.model).blocks))
    except ModelError as refusal:
        return [Paragraph(str(refusal))]
    return [*classical(subject), *blocks]


def classical(subject: Subject) -> list[Block]:
    """A warning for a section that cannot take the robust errors of the rest."""
    said = _("This section uses the classical standard errors, not the robust ones.")
    return [Paragraph(said)] if subject.options.errors else []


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
