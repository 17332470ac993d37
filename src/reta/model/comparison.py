"""What `reta.compare` returns: models side by side, as a table or as a whole report."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reta.document.output import PathLike
from reta.kinds.linear import LinearKind
from reta.messages import ModelError, _, language, warn
from reta.model.numbers import kinds_of
from reta.tables.compare import ModelTable, incomparable
from reta.tables.errors import errors_of
from reta.tables.table_options import TableOptions

if TYPE_CHECKING:
    from reta.model.linear import Model


class Comparison(ModelTable[LinearKind]):
    """Models side by side. `table` has their coefficients, and `measures` their measures of fit."""

    models: "Sequence[Model]"

    def report(self, path: PathLike, lang: str | None = None, **options: Any) -> Path:
        """Write the comparison in any format of `Model.report`, with the same options."""
        from reta.report.writing import comparison_report

        with language(lang):
            return comparison_report(self, path, **options)


def comparison(
    models: Sequence[Any],
    names: Sequence[str] | None,
    vcov: str | None,
    cluster: Any,
    lags: int | None,
    **table: Any,
) -> Comparison:
    kinds = kinds_of(models)
    if not kinds:
        raise ModelError(_("Give the models to compare, as in reta.compare(m1, m2)."))
    if names is None:
        names = [f"({place})" for place in range(1, len(kinds) + 1)]
    is_one = isinstance(names, str) or not isinstance(names, Iterable)
    names = [str(names)] if is_one else [str(name) for name in names]
    if not len(names) == len(set(names)) == len(kinds):
        message = _("names must have a different name for each of the {count} models.")
        raise ModelError(message.format(count=len(kinds)))
    options = {"vcov": vcov, "cluster": cluster, "lags": lags}
    given = {name: value for name, value in options.items() if value is not None}
    errors = [
        errors_of(kind.plain("vcov").with_rows(), vcov, cluster, lags) if given else None
        for kind in kinds
    ]
    found = Comparison(kinds, names, errors, given, TableOptions.of(**table))
    found.models = tuple(models)
    if not found.is_comparable:
        warn(incomparable())
    return found
