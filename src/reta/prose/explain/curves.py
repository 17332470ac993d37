"""The section on a column whose relation is a curve, with each group's own if they differ."""

import math

from reta.document import Block, Bullets, Heading
from reta.document.maths import name, num
from reta.document.maths.text import linear
from reta.equation.linear import added, net_response
from reta.formula.syntax import Expr, Name
from reta.inference.interpretation.curves import Group, PartialCurve
from reta.messages import _, listing
from reta.prose.explain import sentences
from reta.prose.explain.contrasts import estimate_table
from reta.prose.explain.wording import Wording, paragraph, range_digits

_MOST_GROUPS = 30


def curve_section(words: Wording, curve: PartialCurve) -> list[Block]:
    x, labels = Name(curve.column), words.fit.formula.labels
    message = _(
        "The model fits a curve in {x} ({terms}), so no single slope describes it and its"
        " coefficients are read together. See it with plot_fit()."
    )
    said = [message.format(x=words.named(x), terms=listing(labels[t] for t in curve.terms))]
    numbers = [v for v in curve.moderators if v not in curve.levels]
    if held := dict.fromkeys(column for v in numbers for column in words.effects.columns(v)):
        message = _("The model lets it vary with {names}, held here at the mean.")
        said.append(message.format(names=listing(words.label(Name(each)) for each in held)))
    if not curve.levels:
        body = _one_curve(words, curve, said)
    elif math.prod(curve.levels.values()) <= _MOST_GROUPS:
        body = _by_group(words, curve, said)
    else:
        message = _("The model gives each group its own curve, and they are too many to list.")
        body = paragraph([*said, message])
    closing = [*sentences.aliasing(words, curve.terms), *_tests(words, curve)]
    return [Heading(words.title(x), 2), *body, *paragraph(closing)]


def _one_curve(words: Wording, curve: PartialCurve, said: list[str]) -> list[Block]:
    is_basis = any(len(words.fit.design.spans[term]) > 1 for term in curve.terms)
    if (is_basis or curve.moderators) and (equation := _equation(words, curve, {})):
        message = _("In powers of {x}, the curve is {equation}.")
        said += [message.format(x=words.label(Name(curve.column)), equation=equation)]
        said += _averaging(words, curve)
    items = [
        sentences.contrast(words, effect, _point(words, curve, end), _point(words, curve, start))
        for start, end in _halves(curve)
        if (effect := curve.change(start, end, {}))
    ]
    return [*paragraph([*said, *_turn(words, curve, {})]), *([Bullets(items)] if items else [])]


def _by_group(words: Wording, curve: PartialCurve, said: list[str]) -> list[Block]:
    x, items, rows = Name(curve.column), [], []
    digits, averaging = range_digits(*curve.range), []
    for group in curve.groups():
        own = _turn(words, curve, group)
        if equation := _equation(words, curve, group):
            own, averaging = [f"{equation}.", *own], _averaging(words, curve)
        if own:
            items.append(" ".join([f"{listing(words.level(*e) for e in group.items())}:", *own]))
        for half in _halves(curve):
            if effect := curve.change(*half, group):
                start, end = (words.value(x, at, digits) for at in half)
                span = _("{start} to {end}").format(start=start, end=end)
                rows.append(([*(words.level_name(*e) for e in group.items()), span], effect))
    blocks = paragraph([*said, _("The model gives each group its own curve."), *averaging])
    if items:
        blocks.append(Bullets(items))
    if rows:
        if words.is_ratio:
            message = _(
                "The table gives the change in the geometric mean of {y} over each half of the"
                " range of {x} in all the data, which a group may not cover."
            )
        else:
            message = _(
                "The table gives the change in the mean of {y} over each half of the range of {x}"
                " in all the data, which a group may not cover."
            )
        blocks += paragraph([message.format(y=words.y, x=words.label(x))])
        labels = [words.title(v) for v in (*curve.levels, x)]
        blocks.append(estimate_table(words, labels, rows, words.change))
    return blocks


def _halves(curve: PartialCurve) -> list[tuple[float, float]]:
    low, high = curve.range
    middle = round((low + high) / 2, 1 - math.floor(math.log10(high - low or 1)))
    return [(low, middle), (middle, high)]


def _point(words: Wording, curve: PartialCurve, at: float) -> str:
    x = Name(curve.column)
    return f"{words.title(x)} = {words.value(x, at, range_digits(*curve.range))}"


def _equation(words: Wording, curve: PartialCurve, group: Group) -> str:
    if not (found := curve.polynomial(group)):
        return ""
    (constant, *slopes), digits = found
    x = name(curve.column)
    powers = (num(b, digits) * (x**k if k > 1 else x) for k, b in enumerate(slopes, 1))
    return f"{linear(net_response(words.fit))} = {linear(added([num(constant, digits), *powers]))}"


def _averaging(words: Wording, curve: PartialCurve) -> list[str]:
    if {*words.effects.variables} <= {*curve.variables, *curve.moderators}:
        return []
    return [_("Other numeric predictors are at their means, and other factors are averaged over.")]


def _turn(words: Wording, curve: PartialCurve, group: Group) -> list[str]:
    if not (turn := curve.turning_point(group)):
        return []
    if turn.is_top == (words.log_base >= 0):
        message = _("The fitted curve has its maximum at {point}.")
    else:
        message = _("The fitted curve has its minimum at {point}.")
    said = [message.format(point=_point(words, curve, turn.at))]
    if not turn.is_clear:
        said.append(_("The data do not establish that the relation itself changes direction."))
    return said


def _tests(words: Wording, curve: PartialCurve) -> list[str]:
    """Tests of whole sets of terms, which do not depend on where the column has its zero."""
    effects, x = words.effects, words.label(Name(curve.column))
    said = sentences.variable_test(words, x, curve.terms)
    by_name: dict[str, list[Expr]] = {}
    for variable in curve.moderators:
        by_name.setdefault(words.predictor(variable), []).append(variable)
    for other, variables in by_name.items():
        terms = [term for term in effects.terms_with(variables) if term in curve.terms]
        if all({*variables} & {*effects.compared(term)} for term in terms):
            said += sentences.interaction_test(words, [x, other], terms)
    return said
