"""The interpretation: a short section for the intercept, for each term, and for each curve."""

import math

from reta.document import Block, Bullets, Heading, Paragraph
from reta.formula.syntax import Call, Expr, Name, columns_of, unwrapped
from reta.messages import _, listing
from reta.prose.explain import sentences
from reta.prose.explain.contrasts import TermContrasts
from reta.prose.explain.slopes import SimpleSlopes
from reta.prose.explain.wording import Wording, figure, p_text, paragraph, range_digits

MOST_TERMS = 40
_LARGEST_LOG = 700  # past this, a geometric mean is 0 or infinite in a float
_MOST_DENSE_LEVELS = 500  # past this, Helmert or polynomial contrasts are too slow to undo


def sections(words: Wording) -> list[Block]:
    formula, blocks = words.fit.formula, _intercept(words)
    for term in range(min(len(formula.terms), MOST_TERMS)):
        if not (curve := words.effects.curve(term)):
            title = " × ".join(words.label(variable) for variable in formula.terms[term])
            blocks += [Heading(title, 2), *_term(words, term)]
        elif curve[0] == term:
            blocks += _curve(words, curve)
    if len(formula.terms) > MOST_TERMS:
        message = _(
            "Only the first {shown} of {count} terms are read here. summary() has them all."
        )
        blocks.append(Paragraph(message.format(shown=MOST_TERMS, count=len(formula.terms))))
    return blocks


def _intercept(words: Wording) -> list[Block]:
    effects, fit = words.effects, words.fit
    if not fit.formula.intercept:
        if effects.has_constant:
            return paragraph([_("The model has no common intercept: each level gets its own.")])
        message = _(
            "The model has no intercept: it is forced to give zero where every term is zero. That"
            " is an assumption, not a finding, and the other coefficients depend on it."
        )
        return paragraph([message])
    effect, needed = effects.coefficient(0), effects.conditions(None)
    if effect is None or needed is None or abs(effect.value * words.log_base) > _LARGEST_LOG:
        message = _(
            "The intercept, {value}, sets the height of the fitted equation and has no simple"
            " reading in this model. predict() gives the mean at any values of the predictors."
        )
        said = [message.format(value=figure(fit.solution.coef[0], 4))]
    else:
        conditions, notes = words.setting(needed)
        said = [*sentences.mean(words, effect, listing(conditions)), *notes]
    return [Heading(_("Intercept"), 2), *paragraph(said)]


def _term(words: Wording, term: int) -> list[Block]:
    effects, fit = words.effects, words.fit
    span, codings = fit.design.spans[term], effects.codings(term)
    needed, compared = effects.conditions(term), effects.compared(term)
    aliasing = _aliasing(words, [term])
    if effects.confounded[span].all():
        return paragraph(aliasing)
    is_dense = any(coding.kind in ("helmert", "poly") for coding in codings.values())
    if needed is None or len(compared) > 2 or (is_dense and len(span) > _MOST_DENSE_LEVELS):
        return paragraph([_no_reading(words, term), *aliasing, *_joint(words, [term])])
    conditions, notes = words.setting(needed)
    reading = TermContrasts(words, term, conditions)
    before = [said for v in compared if v in codings for said in _coding(reading, v)]
    if compared and conditions:
        message = _("Because of the interaction, what follows holds only with {conditions}.")
        before += [message.format(conditions=listing(conditions)), *notes]
        notes = []
    after = [*notes, *_scale_notes(words, term), *aliasing]
    if len(span) > 1 and compared:
        after += _joint(words, [term])
    body = reading.blocks(list(reading.comparisons()))
    if len(body) == 1 and isinstance(body[0], Paragraph):
        blocks = paragraph([*before, str(body[0].text), *after])
    else:
        blocks = [*paragraph(before), *body, *paragraph(after)]
    slopes = SimpleSlopes.of(words, term)
    return blocks + slopes.blocks() if slopes else blocks


def _no_reading(words: Wording, term: int) -> str:
    variables = words.fit.formula.terms[term]
    related = [str(k) for v in variables for k in words.effects.sharing(v) if k not in variables]
    if related:
        message = _(
            "This term has no simple reading, because it cannot change while the model holds"
            " {others} fixed. See the fitted relation with plot_fit()."
        )
        return message.format(others=listing(dict.fromkeys(related)))
    return _("This term has no simple reading. See the fitted relation with plot_fit().")


def _coding(reading: TermContrasts, variable: Expr) -> list[str]:
    words = reading.words
    coding = words.effects.codings(reading.term)[variable]
    names = {"name": words.label(variable), "level": words.level(variable, 0)}
    if reading.is_deviation:
        message = _(
            "With sum contrasts, each level of {name} is compared with the average of all the"
            " levels. The last has no coefficient: its difference is minus the sum of the others."
        )
    elif coding.kind == "poly":
        message = _(
            "The coefficients of {name} (.L, .Q and so on) measure linear, quadratic and higher"
            " trends across its ordered levels. Here they are turned into comparisons with {level}."
        )
    elif coding.kind != "treatment":
        message = _(
            "With these contrasts the coefficients of {name} are not differences between two"
            " levels. Here they are turned into comparisons with {level}."
        )
    elif len(words.fit.formula.terms[reading.term]) == 1:
        message = _("The baseline is {level}.")
    else:
        return []
    return [message.format(**names)]


def _scale_notes(words: Wording, term: int) -> list[str]:
    """What the coefficient itself is, where the reading took another step than its own."""
    variable, *others = words.fit.formula.terms[term]
    scale, column = words.effects.transformations.get(variable), words.fit.design.spans[term].start
    if others or scale is None or (effect := words.effects.coefficient(column)) is None:
        return []
    inner, x = unwrapped(variable), words.named(scale.subject)
    if scale.kind == "log" and words.is_ratio:
        message = _("The elasticity, the ratio between small percentage changes, is {value}.")
        return [message.format(value=figure(effect.value * scale.slope * words.log_base))]
    if scale.kind == "log":
        message = _(
            "The coefficient itself gives the change, {amount}, for multiplying {x} by {base}."
        )
        base = figure(math.exp(1 / scale.slope), 4)
        return [message.format(amount=words.change(effect.value), x=x, base=base)]
    if math.isclose(scale.slope, 1):
        return []
    if isinstance(inner, Call) and inner.function == "scale" and len(inner.arguments) == 1:
        message = _(
            "The coefficient itself gives the change, {amount}, for one standard deviation of {x},"
            " which is {step}."
        )
    else:
        message = _(
            "The coefficient itself gives the change, {amount}, for a step of {step} in {x}."
        )
    step = words.difference(scale.subject, 1 / scale.slope)
    return [message.format(amount=words.change(effect.value), x=x, step=step)]


def _curve(words: Wording, terms: list[int]) -> list[Block]:
    effects, fit = words.effects, words.fit
    (column,) = columns_of(*fit.formula.terms[terms[0]])
    subject, (low, high) = Name(column), fit.ranges[column]
    middle = round((low + high) / 2, 1 - math.floor(math.log10(high - low or 1)))
    message = _(
        "The relation with {x} is a curve ({terms}), so no single slope describes it and its"
        " coefficients have no simple reading. See it with plot_fit()."
    )
    labels = listing(fit.formula.labels[term] for term in terms)
    before = [message.format(x=words.named(subject), terms=labels)]
    shown = range_digits(low, high)
    if (vertex := effects.vertex(terms, low, high)) and low < vertex[0] < high:
        if vertex[1] == (words.log_base >= 0):
            message = _("The fitted curve has its maximum at {x} = {value}.")
        else:
            message = _("The fitted curve has its minimum at {x} = {value}.")
        value = words.value(subject, vertex[0], shown)
        before.append(message.format(x=words.label(subject), value=value))
    items = []
    for start, end in ((low, middle), (middle, high)):
        if effect := effects.rise(terms, start, end):
            that, this = (
                f"{words.label(subject)} = {words.value(subject, at, shown)}" for at in (start, end)
            )
            said = [sentences.contrast(words, effect, this, that), *words.interval(effect)]
            items.append(" ".join(said))
    return [
        Heading(words.label(subject), 2),
        *paragraph(before),
        *([Bullets(items)] if items else []),
        *paragraph([*_aliasing(words, terms), *_joint(words, terms)]),
    ]


def _aliasing(words: Wording, terms: list[int]) -> list[str]:
    fit = words.fit
    columns = [c for term in terms for c in fit.design.spans[term] if words.effects.confounded[c]]
    said = []
    if lost := [fit.design.names[c] for c in columns if not fit.solution.kept[c]]:
        message = _(
            "There is no estimate for {names}: the data hold no information beyond that of the"
            " earlier terms. That is not evidence that there is no relation."
        )
        said.append(message.format(names=listing(lost)))
    if shared := [fit.design.names[c] for c in columns if fit.solution.kept[c]]:
        message = _(
            "What was estimated for {names} also stands in for a column with no estimate, which"
            " the data cannot tell apart. To read it, drop the redundant term and fit again."
        )
        said.append(message.format(names=listing(shared)))
    return said


def _joint(words: Wording, terms: list[int]) -> list[str]:
    if math.isnan(p := words.effects.joint_p(terms)):
        return []
    if words.is_significant(p):
        message = _("Taken as a whole, this part of the model is significant (F test, {p}).")
    else:
        message = _("Taken as a whole, this part of the model is not significant (F test, {p}).")
    return [message.format(p=p_text(p))]
