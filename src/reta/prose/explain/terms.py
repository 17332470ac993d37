"""The interpretation: a short section for the intercept, for each term, and for each curve."""

import math

from reta.document import Block, Heading, Paragraph
from reta.formula.syntax import Call, Expr, Name, unwrapped
from reta.inference.interpretation.curves import PartialCurve
from reta.messages import _, listing
from reta.prose.explain import sentences
from reta.prose.explain.contrasts import TermContrasts
from reta.prose.explain.curves import curve_section
from reta.prose.explain.slopes import SimpleSlopes
from reta.prose.explain.wording import Wording, figure, paragraph

MOST_TERMS = 40
_LARGEST_LOG = 700  # past this, a geometric mean is 0 or infinite in a float
_MOST_DENSE_LEVELS = 500  # past this, Helmert or polynomial contrasts are too slow to undo
_COLLINEAR = 10  # the usual limit for a variance inflation factor


def sections(words: Wording) -> list[Block]:
    terms, blocks, drawn = words.effects.terms, _intercept(words), set()
    for term, variables in enumerate(terms[:MOST_TERMS]):
        curves = [curve for v in variables if (curve := PartialCurve.of(words.effects, v))]
        if not curves:
            blocks += [Heading(" × ".join(map(words.title, variables)), 2), *_term(words, term)]
        for curve in curves:
            if curve.column not in drawn:
                drawn.add(curve.column)
                blocks += curve_section(words, curve)
    if len(terms) > MOST_TERMS:
        message = _(
            "Only the first {shown} of {count} terms are read here. summary() has them all."
        )
        blocks.append(Paragraph(message.format(shown=MOST_TERMS, count=len(terms))))
    return blocks


def _intercept(words: Wording) -> list[Block]:
    effects, fit = words.effects, words.fit
    if fit.formula.absorbed:
        message = _(
            "Each level of {factors} has its own intercept, which is fitted but not listed. So the"
            " coefficients come from the variation within those levels, and say nothing of the"
            " differences between them."
        )
        return paragraph([message.format(factors=listing(map(words.label, fit.formula.absorbed)))])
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
            "The intercept, {value}, only sets the height of the equation for {y}, and has no"
            " simple reading in this model."
        )
        value = figure(fit.solution.coef[0], 4, effect.se if effect else math.nan)
        said = [message.format(value=value, y=words.modelled)]
    else:
        conditions, notes = words.setting(needed)
        said = [sentences.mean(words, effect, listing(conditions)), *notes]
    return [Heading(_("Intercept"), 2), *paragraph(said)]


def _term(words: Wording, term: int) -> list[Block]:
    effects, fit = words.effects, words.fit
    span, codings = fit.design.spans[term], effects.codings(term)
    needed, compared = effects.conditions(term), effects.compared(term)
    aliasing = sentences.aliasing(words, [term])
    if effects.confounded[span].all():
        return paragraph(aliasing)
    is_dense = any(coding.kind in ("helmert", "poly") for coding in codings.values())
    if needed is None or len(compared) > 2 or (is_dense and len(span) > _MOST_DENSE_LEVELS):
        said = _at_the_mean(words, term) or [_no_reading(words, term)]
        return paragraph([*said, *aliasing, *_tests(words, term)])
    conditions, notes = words.setting(needed)
    contrasts = TermContrasts(words, term, conditions)
    before = [said for v in compared if v in codings for said in _coding(contrasts, v)]
    if compared and conditions:
        message = _("Because of the interaction, what follows holds only with {conditions}.")
        before += [message.format(conditions=listing(conditions)), *notes]
        notes = []
    comparisons = list(contrasts.comparisons())
    after = [*notes, *_scale_notes(words, term), *_collinearity(words, term), *aliasing]
    after += _tests(words, term)
    if len(comparisons) > 1 and (factors := [v for v in compared if v in codings]):
        message = _(
            "The intervals and p-values of the differences are not adjusted for multiple"
            " comparisons."
        )
        after.append(message)
        if len(compared) == 1 and conditions:
            message = _("To compare the levels of {name} within the interaction, use means().")
            after.append(message.format(name=words.label(factors[0])))
        elif len(compared) == 1:
            message = _("To compare all the levels of {name} with an adjustment, use means().")
            after.append(message.format(name=words.label(factors[0])))
    body = contrasts.blocks(comparisons)
    if len(body) == 1 and isinstance(body[0], Paragraph):
        blocks = paragraph([*before, str(body[0].text), *after])
    else:
        blocks = [*paragraph(before), *body, *paragraph(after)]
    slopes = SimpleSlopes.of(words, term)
    return blocks + slopes.blocks() if slopes else blocks


def _at_the_mean(words: Wording, term: int) -> list[str]:
    """The slope of a number that interacts with poly() or a spline, which are zero nowhere."""
    effects, (x, *others) = words.effects, words.effects.terms[term]
    if others or not isinstance(x, Name) or not effects.is_simple(x) or effects.is_grouping(x):
        return []
    line = PartialCurve(effects, x.name, [x], effects.terms_with([x]))
    step, size = TermContrasts(words, term, []).steps()[x]
    if line.levels or x.name not in words.fit.ranges or not (effect := line.change(0, size, {})):
        return []
    held = dict.fromkeys(Name(column) for v in line.moderators for column in effects.columns(v))
    message = _("Because of the interaction, the slope varies with {names}, held here at the mean.")
    return [
        message.format(names=listing(map(words.label, held))),
        sentences.slope(words, effect, words.named(x), step),
    ]


def _no_reading(words: Wording, term: int) -> str:
    variables = words.effects.terms[term]
    related = [str(k) for v in variables for k in words.effects.sharing(v) if k not in variables]
    if related:
        message = _(
            "This term has no simple reading, because it cannot change while the model holds"
            " {others} fixed. See the fitted relation with plot_fit()."
        )
        return message.format(others=listing(dict.fromkeys(related)))
    if len(variables) == 1 and variables[0] in words.fit.design.factors:
        message = _(
            "Because of the interaction, the coefficients of {name} have no simple reading. Compare"
            " its levels with means()."
        )
        return message.format(name=words.label(variables[0]))
    return _("This term has no simple reading. See the fitted relation with plot_fit().")


def _coding(contrasts: TermContrasts, variable: Expr) -> list[str]:
    words = contrasts.words
    coding = words.effects.codings(contrasts.term)[variable]
    names = {"name": words.label(variable), "level": words.level(variable, 0)}
    if contrasts.is_deviation:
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
    elif len(words.effects.terms[contrasts.term]) == 1:
        message = _("The baseline is {level}.")
    else:
        return []
    return [message.format(**names)]


def _scale_notes(words: Wording, term: int) -> list[str]:
    """What the coefficient itself is, where the reading took another step than its own."""
    variable, *others = words.effects.terms[term]
    scale, column = words.effects.transformations.get(variable), words.fit.design.spans[term].start
    if others or scale is None or (effect := words.effects.coefficient(column)) is None:
        return []
    inner, x = unwrapped(variable), words.named(scale.subject)
    if scale.kind == "log" and words.is_ratio:
        message = _("The elasticity, the ratio between small percentage changes, is {value}.")
        times = scale.slope * words.log_base
        return [message.format(value=figure(effect.value * times, se=effect.se * abs(times)))]
    if scale.kind == "log":
        message = _(
            "The coefficient itself gives the change, {amount}, for multiplying {x} by {base}."
        )
        base = figure(math.exp(1 / scale.slope), 4)
        return [message.format(amount=words.change(effect.value, effect.se), x=x, base=base)]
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
    return [message.format(amount=words.change(effect.value, effect.se), x=x, step=step)]


def _collinearity(words: Wording, term: int) -> list[str]:
    """For a slope that stands alone, where the data seldom vary it with the others fixed."""
    effects, (variable, *others) = words.effects, words.effects.terms[term]
    is_alone = not others and effects.terms_with([variable]) == [term]
    if not (is_alone and variable in effects.transformations and words.fit.formula.intercept):
        return []
    if (factor := effects.inflation(words.fit.design.spans[term].start)) < _COLLINEAR:
        return []
    message = _(
        "In these data, {x} hardly varies apart from the other predictors (VIF = {factor}), so this"
        " slope is imprecise and may change much if one of them is dropped."
    )
    return [message.format(x=words.predictor(variable), factor=figure(factor))]


def _tests(words: Wording, term: int) -> list[str]:
    """The F test of a term of several columns, or of a variable with all its interactions."""
    effects = words.effects
    variables, compared = effects.terms[term], effects.compared(term)
    names, terms = [words.predictor(v) for v in compared], effects.terms_with(compared[:1])
    if len(compared) == 1 and any(compared[0] not in effects.compared(each) for each in terms):
        return []  # in g / x, dropping the terms with g would drop x too
    if len(variables) == len(compared) == 1 and len(terms) > 1:
        return sentences.variable_test(words, names[0], terms)
    if not compared or len(words.fit.design.spans[term]) == 1:
        return []
    if len(compared) > 1:
        return sentences.interaction_test(words, names, [term])
    if len(variables) == 1 and compared[0] in words.fit.design.factors:
        return sentences.factor_test(words, names[0], terms)
    return sentences.variable_test(words, names[0], terms)
