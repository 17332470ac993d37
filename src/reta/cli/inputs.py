"""The file and the fitting options of a command, as arguments for the library."""

from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import reta
from reta.cli.options import READING
from reta.data.source import Source
from reta.messages import RetaError, _


def located(file: str) -> str:
    if file.startswith("example:") and not Path(file).exists():
        from reta.data.examples.bundled import example_path

        return str(example_path(file.removeprefix("example:")))
    return file


@dataclass(frozen=True)
class Inputs:
    data: Any  # a path, or a Source that workers read
    reading: dict[str, Any]
    fitting: dict[str, Any]
    curve: dict[str, Any]
    files: list[str] = field(default_factory=list)  # those read, which no output may replace

    @classmethod
    def taken_from(cls, values: dict[str, Any], stack: ExitStack) -> "Inputs":
        """Remove from `values` what every verb shares. A cluster stays open as long as `stack`."""

        def given(*names: str) -> dict[str, Any]:
            found = {name: values.pop(name, None) for name in names}
            return {name: value for name, value in found.items() if value not in (None, (), {})}

        file = located(values.pop("file"))
        data: Any = file
        reading, curve = given(*READING), given("form", "degree")
        if values.pop("nls", False):
            curve["method"] = "nls"
        if address := values.pop("scheduler", None):
            from reta.data.workers.remote import remote_source

            data, reading = stack.enter_context(remote_source(address, data, reading)), {}
        return cls(data, reading, given("weights", "subset", "contrasts"), curve, [file])

    def model(self, formula: str) -> Any:
        """A Model, or a Curve if a form was given."""
        if self.curve and "form" not in self.curve:
            raise RetaError(_("--degree and --nls describe a curve, so they need --form."))
        fit: Any = reta.curve if self.curve else reta.lm
        model = fit(formula, self.data, **self.curve, **self.fitting, **self.reading)
        self.guard(model._fit.source)
        return model

    def guard(self, source: Source) -> None:
        self.files.extend(map(str, source.reading.paths if source.reading else ()))

    def models(self, formulas: tuple[str, ...]) -> list[Any]:
        """Several models, from one reading of the file."""
        first = self.model(formulas[0])
        if len(formulas) > 1 and self.curve:
            raise RetaError(_("--form takes one formula."))
        return [first, *(reta.lm(f, first._fit.source, **self.fitting) for f in formulas[1:])]
