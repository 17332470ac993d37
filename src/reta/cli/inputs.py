"""What every verb shares: its file and its fitting options, as arguments for the library."""

import re
import sys
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

import reta
from reta.cli import options
from reta.messages import RetaError, _
from reta.messages.console import explaining_full_disk

_SUM = r"(\w+)\s*=\s*([^\s;=/\\]*[^\s;=/\\,])"  # no slash: year=2020/month=1 is a folder
_SUMS = re.compile(rf"\s*(?:{_SUM}[\s,;]+)+{_SUM}[\s,;]*")


class _Verb(click.Command):
    """A verb whose FILE may be the sums of an exercise, typed with or without quotes."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        names: list[str] = []
        for word in args:  # what follows them may be a hypothesis, such as "x = 1" or x=1
            found = re.fullmatch(rf"{_SUM}[,;]?", word)
            if not found or " " in word or found[1] in names:
                break
            names.append(found[1])
        if len(names) > 1:
            args = [" ".join(args[: len(names)]), *args[len(names) :]]
        return super().parse_args(ctx, args)


def _sums_in(file: str) -> dict[str, str]:
    """The figures of "n=14 x=43 ...", and none if this is the name of a file."""
    if not _SUMS.fullmatch(file) or Path(file).exists():
        return {}
    pairs = [each.split("=") for each in re.split(r"[\s,;]+(?=\w+\s*=)", file.strip(" ,;\n"))]
    sums = {name.strip().lower(): value.strip() for name, value in pairs}
    if len(sums) < len(pairs):
        raise RetaError(_("A sum is given twice. The names are n, x, y, xx, xy and yy."))
    return sums


def verb(
    name: str, help: str, action: Callable[..., None], *parameters: click.Parameter
) -> click.Command:
    """`action` gets the `Inputs`, then its own options, with those of robust errors as `errors`."""

    def run(**values: Any) -> None:
        with explaining_full_disk(), ExitStack() as stack:
            inputs = Inputs.taken_from(values, stack)
            if inputs.sums and name in ("describe", "compare"):
                raise _needs_rows()
            if "vcov" in values:
                values["errors"] = _taken(values, "vcov", "cluster", "lags")
            action(inputs, **values)

    everything = [*parameters, *options.reading()]
    return _Verb(name, None, run, everything, help, short_help=help, options_metavar=_("[OPTIONS]"))


def _taken(values: dict[str, Any], *names: str) -> dict[str, Any]:
    """Remove these options from `values`, and return those that were given."""
    found = {name: values.pop(name, None) for name in names}
    return {name: value for name, value in found.items() if value not in (None, (), {})}


def _needs_rows() -> RetaError:
    return RetaError(
        _("This needs a file of data. With sums, use fit, test, cor, predict, explain or by-hand.")
    )


def located(file: str) -> str:
    if file.startswith("example:") and not Path(file).exists():
        return str(reta.example_path(file.removeprefix("example:")))
    return file


@dataclass(frozen=True)
class Inputs:
    """A verb's data, and the options that say how to read it and fit it."""

    data: Any  # a path, or files that the workers of a cluster read
    reading: dict[str, Any]
    fitting: dict[str, Any]
    curve: dict[str, Any]

    @property
    def sums(self) -> dict[str, str]:
        return _sums_in(self.data) if isinstance(self.data, str) else {}

    @classmethod
    def taken_from(cls, values: dict[str, Any], stack: ExitStack) -> "Inputs":
        """Remove from `values` what every verb shares. A cluster stays open as long as `stack`."""
        data: Any = located(values.pop("file"))
        reading, curve = _taken(values, *options.READING), _taken(values, "form", "degree")
        if values.pop("nls", False):
            curve["method"] = "nls"
        if address := values.pop("scheduler", None):
            data, reading = stack.enter_context(reta.on_cluster(address, data, **reading)), {}
        return cls(data, reading, _taken(values, "weights", "subset", "contrasts"), curve)

    @property
    def is_saved(self) -> bool:
        return isinstance(self.data, str) and Path(self.data).suffix.lower() == ".reta"

    def model(self, formula: str | None) -> "reta.Model":
        """A linear model, a curve if a form was given, or with no formula a saved model.

        Sums in place of the file need no formula, but one names their variables.
        """
        if self.sums:
            if self.fitting or self.curve:
                raise _needs_rows()
            return reta.from_sums(**{"formula": formula or "y ~ x", **self.sums})
        if formula is None:
            return self._saved()
        if self.is_saved:
            message = _("A saved model has its own formula and no rows, so it takes no formula.")
            raise RetaError(message)
        if self.curve and "form" not in self.curve:
            raise RetaError(_("--degree and --nls describe a curve, so they need --form."))
        fit: Callable[..., reta.Model] = reta.curve if self.curve else reta.lm
        return fit(formula, self.data, **self.curve, **self.fitting, **self.reading)

    def _saved(self) -> "reta.Model":
        try:
            model = reta.load(self.data)
        except reta.ReadError as error:
            if self.is_saved:
                raise
            message = _('The formula is missing. Write it after the file, in quotes: "y ~ x".')
            raise click.UsageError(message) from error
        if self.fitting or self.curve:
            raise RetaError(
                _("A saved model is already fitted, so it takes no option for fitting.")
            )
        return model

    def models(self, formulas: tuple[str, ...]) -> list["reta.Model"]:
        """Several models, from one reading of the file."""
        first = self.model(formulas[0])
        if len(formulas) > 1 and self.curve:
            raise RetaError(_("--form takes one formula."))
        return [first, *(reta.lm(f, first.data, **self.fitting) for f in formulas[1:])]


def show(result: Any, output: str | None) -> None:
    """Print a result, or write it to the file `output`."""
    if output is None:
        print(result)
    else:
        wrote(result.save_as(output))


def wrote(path: object) -> None:
    print(_("Wrote {path}").format(path=path), file=sys.stderr)
