"""How much of the response the model describes, and whether that could be chance."""

import math

from reta.inference.combination import WaldTest
from reta.inference.goodness import goodness
from reta.messages import _, listing
from reta.prose.explain.contrasts import TermContrasts
from reta.prose.explain.slopes import SimpleSlopes
from reta.prose.explain.wording import Wording, f_test_text, figure, share


def significance(words: Wording) -> list[str]:
    fit, good = words.fit, goodness(words.fit)
    if not good.df_model:
        return [_("The model has no predictor, so there is no relation to test.")]
    if not fit.df_residual or not fit.sigma:
        return [_("The model passes through every point, so there are no intervals or tests.")]
    test = _overall(words)
    if test is None or math.isnan(test.p):
        message = _(
            "The standard errors chosen give no test of the whole model: too few clusters or"
            " observations bear on its coefficients."
        )
        return [message]
    is_significant = words.is_significant(test.p)
    if fit.formula.absorbed:
        message = relation_message(is_significant)
    elif not fit.formula.intercept and is_significant:
        message = _(
            "At the {alpha} level, the model fits {y} better than a constant zero ({test})."
        )
    elif not fit.formula.intercept:
        message = _(
            "At the {alpha} level, the data do not show that the model fits {y} better than a"
            " constant zero ({test}). That does not show that there is no relation."
        )
    elif is_significant and len(_predictors(words)) > 1:
        message = _(
            "At the {alpha} level, there is a significant relation between {y} and the predictors"
            " taken together ({test})."
        )
    else:
        message = relation_message(is_significant)
    names = {"y": words.y, "x": listing(_predictors(words))}
    return [message.format(alpha=words.alpha, test=f_test_text(test), **names)]


def _overall(words: Wording) -> WaldTest | None:
    if words.effects.sandwich is not None:
        return words.effects.joint(list(range(len(words.fit.formula.terms))))
    good = goodness(words.fit)
    return WaldTest(good.df_model, good.df_residual, math.nan, good.f_statistic)


def relation_message(is_significant: bool) -> str:
    if is_significant:
        return _(
            "At the {alpha} level, there is a significant relation between {y} and {x} ({test})."
        )
    return _(
        "At the {alpha} level, the data are not enough to establish a relation of {y} with {x}"
        " ({test}). That does not show that there is none."
    )


def direction_message(rises: bool) -> str:
    if rises:
        return _("The relation is positive: on average, higher values of {x} go with higher {y}.")
    return _("The relation is negative: on average, higher values of {x} go with lower {y}.")


def _predictors(words: Wording) -> list[str]:
    return list(dict.fromkeys(map(words.predictor, words.effects.variables)))


def directions(words: Wording) -> list[str]:
    """The sign of each significant slope that holds throughout the data, or throughout a group."""
    effects, fit = words.effects, words.fit
    if not effects.has_constant:  # a line through the origin can rise where the points fall
        return []
    if (test := _overall(words)) and test.p >= 1 - effects.level:
        return []
    names: dict[bool, list[str]] = {True: [], False: []}
    by_group: list[str] = []
    for place, (variable, *others) in enumerate(effects.terms):
        if slopes := SimpleSlopes.of(words, place):
            by_group += slopes.directions()
        if others or effects.is_grouping(variable) or effects.conditions(place) != []:
            continue
        scale = effects.transformations[variable]
        effect = effects.coefficient(fit.design.spans[place].start, scale.slope)
        if effect and (words.is_significant(effect.p) or (not fit.sigma and effect.value)):
            names[words.rises(effect)].append(words.label(scale.subject))
    if names[True] and names[False]:
        message = _(
            "With the other predictors held fixed, the relation is positive for {x}, and negative"
            " for {z}."
        )
        return [message.format(x=listing(names[True]), z=listing(names[False])), *by_group]
    if len(fit.formula.terms) == 1 and not fit.formula.absorbed:
        positive, negative = direction_message(True), direction_message(False)
    else:
        positive = _("With the other predictors held fixed, the relation is positive for {x}.")
        negative = _("With the other predictors held fixed, the relation is negative for {x}.")
    messages = {True: positive, False: negative}
    said = [messages[up].format(x=listing(x), y=words.y) for up, x in names.items() if x]
    return [*said, *by_group]


def group_difference(words: Wording) -> list[str]:
    """Which of two groups is higher, where that is all the model says."""
    fit = words.fit
    if not fit.formula.intercept or len(fit.design.names) != 2 or _is_line(words):
        return []
    reading = TermContrasts(words, 0, [])
    return [reading.said(c) for c in reading.comparisons() if words.is_significant(c.effect.p)]


def _is_line(words: Wording) -> bool:
    """Whether the model is one slope and an intercept."""
    fit, is_grouped = words.fit, all(map(words.effects.is_grouping, words.effects.variables))
    return fit.formula.intercept and len(fit.design.names) == 2 and not is_grouped


def description(words: Wording) -> list[str]:
    fit, good = words.fit, goodness(words.fit)
    if not good.df_model or math.isnan(good.r_squared) or not fit.df_residual:
        return []
    if fit.formula.absorbed:
        message = _(
            "With the absorbed factors, R² is {r2}. Of the variation in {y} that they leave, the"
            " listed terms account for {share}, which is the within R²."
        )
        within = share(good.r_squared_within, 100) + "%"
        return [message.format(y=words.modelled, share=within, r2=share(good.r_squared))]
    if not fit.formula.intercept:
        message = _(
            "R² is {r2}, but with no intercept it is measured from zero and not from the mean, so"
            " it cannot be compared with the R² of a model that has one."
        )
    elif good.r_squared > 0.5:
        message = _("The model accounts for most of the variation in {y}: {share} (R² = {r2}).")
    elif good.r_squared >= 0.25:
        message = _("The model accounts for part of the variation in {y}: {share} (R² = {r2}).")
    else:
        message = _("The model accounts for little of the variation in {y}: {share} (R² = {r2}).")
    r2, percentage = share(good.r_squared), share(good.r_squared, 100) + "%"
    return [message.format(y=words.modelled, share=percentage, r2=r2)]


def details(words: Wording) -> list[str]:
    """r or the adjusted R², and σ."""
    fit, good, said = words.fit, goodness(words.fit), []
    if not fit.df_residual or not fit.sigma:
        return []
    if fit.formula.intercept and good.df_model > 1:
        message = _("Allowing for the number of coefficients, the adjusted R² is {value}.")
        said.append(message.format(value=share(good.adj_r_squared)))
    elif _is_line(words) and good.df_model:
        size = math.sqrt(good.r_squared)
        if size >= 0.7:
            message = _("The linear correlation between {x} and {y} is strong (r = {r}).")
        elif size >= 0.3:
            message = _("The linear correlation between {x} and {y} is moderate (r = {r}).")
        else:
            message = _("The linear correlation between {x} and {y} is weak (r = {r}).")
        r = f"−{share(size)}" if fit.solution.coef[1] < 0 and size > 1e-14 else share(size)
        x = ":".join(map(words.label, fit.formula.terms[0]))
        said.append(message.format(x=x, y=words.modelled, r=r))
        said.append(
            _("A curve or one extreme observation can give the same r, so look at the plot.")
        )
    if fit.design.request.weights is None:
        message = _(
            "The residual standard deviation, the typical distance between an observed and a"
            " fitted value of {y}, is {sigma}."
        )
    else:
        message = _(
            "For an observation of weight 1, the residual standard deviation of {y} is {sigma}."
        )
    sigma = figure(fit.sigma) if words.is_ratio else words.change(fit.sigma)
    return [*said, message.format(y=words.modelled, sigma=sigma)]
