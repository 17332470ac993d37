"""From the arguments `vcov`, `cluster` and `lags` to standard errors, and words that name them."""

from numbers import Integral
from typing import Any

import numpy as np

from reta.data.names import find_column
from reta.data.opening import with_column
from reta.design.sample import Sample
from reta.estimate import Estimate
from reta.fit import Fit
from reta.inference.distributions import f_p_value
from reta.inference.robust.clusters import clustered
from reta.inference.robust.sandwich import Sandwich, white
from reta.inference.robust.serial import newey_west, usual_lags
from reta.messages import DataError, ModelError, _, listing, ngettext, warn
from reta.tables.summary import Errors

_WHITE = ("HC0", "HC1", "HC2", "HC3")
_SPELLINGS = {"NEWEYWEST": "NW", "HAC": "NW", "CL": "CLUSTER", "CLUSTERED": "CLUSTER"}
MOST_LAGS = 10_000


def errors_of(fit: Fit, vcov: str | None, cluster: Any, lags: int | None) -> Errors:
    sandwich, label = sandwich_of(fit, vcov, cluster, lags)
    found, f = sandwich.estimates(fit), sandwich.model_f(fit)
    lost = fit.solution.kept & ~(found.se > 0)
    if fit.sigma > 0 and sandwich.blind is None and lost.any():
        message = _(
            "The robust variance of these coefficients is zero or negative, so they cannot be"
            " tested: {names}. Too few rows or clusters bear on them."
        )
        warn(message.format(names=listing(np.array(found.names)[lost])))
    df_model = fit.solution.rank - fit.formula.intercept
    return Errors(label, found, f, float(f_p_value(f, df_model, sandwich.df)))


def sandwich_if_asked(
    fit: Estimate, vcov: str | None, cluster: Any, lags: int | None
) -> tuple[Sandwich | None, str]:
    """None for the classical errors, which need no rows and no words."""
    if vcov is None and cluster is None and lags is None:
        return None, ""
    return sandwich_of(fit.with_rows(), vcov, cluster, lags)


def sandwich_of(fit: Fit, vcov: str | None, cluster: Any, lags: int | None) -> tuple[Sandwich, str]:
    """The covariance asked for, and a sentence that says which it is."""
    kind = _kind(vcov, cluster, lags)
    if cluster is not None:
        return _clustered(fit, cluster, adjust=kind != "HC0")
    if kind == "NW":
        lags = usual_lags(fit.nobs) if lags is None else _checked_lags(lags, fit.nobs)
        label = ngettext(
            "Standard errors: Newey-West, with {count} lag.",
            "Standard errors: Newey-West, with {count} lags.",
            lags,
        )
        return newey_west(fit, lags), label.format(count=lags)
    sandwich, alone = white(fit, _WHITE.index(kind))
    if alone and fit.df_residual:
        message = _(
            "A row of leverage 1 has no residual, so {kind} is undefined for the coefficients that"
            " depend on it. Rows of leverage 1: {rows}."
        )
        warn(message.format(kind=kind, rows=listing(alone)))
    return sandwich, _("Standard errors: robust to unequal variances ({kind}).").format(kind=kind)


def _kind(vcov: object, cluster: Any, lags: int | None) -> str:
    if vcov is None:
        vcov = "NW" if cluster is None else "cluster"
    kind = "".join(filter(str.isalnum, str(vcov))).upper()
    kind = _SPELLINGS.get(kind, kind)
    if kind not in (*_WHITE, "NW", "CLUSTER"):
        message = _(
            'There is no vcov {vcov!r}. Use "HC0", "HC1", "HC2", "HC3" or "NW", or name a column'
            " in cluster."
        )
        raise ModelError(message.format(vcov=vcov))
    if lags is not None and kind != "NW":
        raise ModelError(_('lags goes with vcov="NW" only, and not with cluster.'))
    if cluster is None and kind == "CLUSTER":
        raise ModelError(_('Clustered errors need the column of clusters, as in cluster="state".'))
    if cluster is not None and kind not in ("CLUSTER", "HC0", "HC1"):
        raise ModelError(_('With cluster, vcov is "HC1", which is the default, or "HC0".'))
    return kind


def _checked_lags(lags: object, nobs: int) -> int:
    most = min(nobs - 1, MOST_LAGS)
    if isinstance(lags, bool) or not isinstance(lags, Integral) or not 0 <= int(lags) <= most:
        message = _("lags must be a whole number from 0 to {most}, not {lags!r}.")
        raise ModelError(message.format(most=most, lags=lags))
    return int(lags)


def _clustered(fit: Fit, cluster: Any, adjust: bool) -> tuple[Sandwich, str]:
    """`cluster` is a column, two in a list or as `"a + b"`, or a value for each row of the data."""
    columns = fit.source.names
    if isinstance(cluster, str):
        typed = [cluster] if cluster in columns else cluster.lstrip(" ~").split("+")
        cluster = [name if name in columns else name.strip(" `") for name in typed]
    is_list = isinstance(cluster, list | tuple) and all(isinstance(c, str) for c in cluster)
    if is_list and (len(cluster) != fit.source.nrows or set(cluster) <= set(columns)):
        names = tuple(dict.fromkeys(find_column(name, columns) for name in cluster))
    else:
        names = ("(cluster)",)
        source = with_column(fit.source, names[0], cluster, "cluster")
        fit = Fit(Sample(fit.design, source), fit.solution)
    if len(names) not in (1, 2):
        raise DataError(_("cluster takes one column or two, not {count}.").format(count=len(names)))
    sandwich, counts = clustered(fit, names, adjust)
    groups = listing(f"{name} ({count})" for name, count in zip(names, counts, strict=True))
    label = ngettext(
        "Standard errors: clustered by {groups}, with tests on {df} degree of freedom.",
        "Standard errors: clustered by {groups}, with tests on {df} degrees of freedom.",
        sandwich.df,
    )
    return sandwich, label.format(groups=groups, df=sandwich.df)
