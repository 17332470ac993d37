"""The form, method and degree of a curve, from the arguments as they were typed."""

from reta.data.collation import folded
from reta.formula.curves import MAX_DEGREE
from reta.inference.curves.curve import FORMS, Form, Method
from reta.messages import ModelError, _

_SPELLINGS: dict[str, Form] = {
    **{form: form for form in FORMS},
    "reta": "linear",
    "potencia": "power",
    "potencial": "power",
    "exponencial": "exponential",
    "polinomial": "polynomial",
    "polinomio": "polynomial",
}


def form_of(form: object) -> Form:
    if isinstance(form, str) and folded(form) in _SPELLINGS:
        return _SPELLINGS[folded(form)]
    message = _('form must be "linear", "power", "exponential" or "polynomial", not {value!r}.')
    raise ModelError(message.format(value=form))


def method_of(form: Form, method: object) -> Method:
    """A line or polynomial is always least squares on Y, so "nls" changes nothing there."""
    if method not in (None, "log", "nls"):
        raise ModelError(_('method must be "log" or "nls", not {value!r}.').format(value=method))
    if form in ("power", "exponential"):
        return "nls" if method == "nls" else "log"
    if method == "log":
        raise ModelError(_('method="log" is only for the power and exponential forms.'))
    return "ols"


def degree_of(form: Form, degree: object) -> int:
    if form != "polynomial":
        if degree is not None:
            raise ModelError(_('degree is only for form="polynomial".'))
        return 1
    degrees = range(2, MAX_DEGREE + 1)
    if degree is not None and degree not in degrees:
        message = _("degree must be a whole number from 2 to {most}, not {value!r}.")
        raise ModelError(message.format(most=MAX_DEGREE, value=degree))
    return next((each for each in degrees if each == degree), 2)
