"""The model that a person has chosen and what they ask of it, as it is kept in the address."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any
from urllib.parse import parse_qsl, urlencode

from reta.messages import quoted

CURVES = ("power", "exponential")
_DEGREES = {"quadratic": 2, "cubic": 3}
_NAME = re.compile(r"""`(?:\\.|[^`\\])*`|"[^"]*"|'[^']*'|[\w.]+(?![\w.]*\()""")


@dataclass(frozen=True)
class ModelChoice:
    """The state of the model's controls. A typed `formula` overrides those that make one."""

    y: str = ""
    x: tuple[str, ...] = ()
    log: tuple[str, ...] = ()
    form: str = ""
    interaction: str = ""
    block: str = ""
    weights: str = ""
    errors: str = ""  # "HC3", "NW", or "cluster:" and a column
    formula: str = ""
    out: tuple[str, ...] = ()  # the rows left out, from 1
    before: str = ""  # the query of the model to compare with
    asked: Mapping[str, str] = field(default_factory=dict, compare=False)  # all other fields

    @classmethod
    def of(cls, query: str) -> "ModelChoice":
        own = {each.name: each.default for each in fields(cls) if each.name != "asked"}
        values: dict[str, Any] = {"asked": {}}
        for name, value in parse_qsl(query):
            if name not in own:
                values["asked"][name] = value
            elif own[name] == ():
                values[name] = tuple(dict.fromkeys([*values.get(name, ()), value]))
            else:
                values[name] = value
        return cls(**values)

    def pairs(self, *without: str) -> list[tuple[str, str]]:
        """Its fields as a form sends them, but for those whose names start as `without` do."""
        given = {**vars(self), **self.asked, "asked": ""}
        return [
            (name, str(value))
            for name, values in given.items()
            for value in (values if isinstance(values, tuple) else [values])
            if value and name.partition(":")[0] not in without
        ]

    def query(self, **changes: Any) -> str:
        own = {name: changes.pop(name) for name in list(changes) if name in vars(self)}
        changed = replace(self, **own)
        return urlencode(replace(changed, asked={**changed.asked, **changes}).pairs())

    def then(self, **changes: Any) -> str:
        """The query of a changed model that is to be compared with this one."""
        return self.query(before=self.query(before="", asked={}), **changes)

    def within(self, columns: Collection[str], numbers: Collection[str]) -> "ModelChoice":
        """Without what does not apply: `numbers` are the columns that are not categories."""
        y = self.y if self.y in numbers else ""
        block = self.block if self.block in columns and self.block != y else ""
        x = tuple(name for name in self.x if name in columns and name not in (y, block))
        if y and len(columns) == 2 and not block:
            x = tuple(name for name in columns if name != y)
        quantities = [name for name in x if name in numbers]
        is_simple = len(x) == len(quantities) == 1 and not block
        fits = is_simple if self.form in CURVES else self.form in _DEGREES and quantities
        form = self.form if fits else ""
        log = tuple(name for name in self.log if name in (y, *quantities) and form not in CURVES)
        interaction = self.interaction if len(x) > 1 else ""
        return replace(self, y=y, x=x, log=log, form=form, interaction=interaction, block=block)

    def written(self, numbers: Collection[str], coded: Collection[str]) -> str:
        """The formula, or "" while there is none. `coded` are numbers that stand for categories."""
        if self.formula or not (self.y and self.x):
            return self.formula

        def term(name: str) -> str:
            if name in coded or (name == self.block and name in numbers):
                return f"factor({quoted(name)})"
            return f"log({quoted(name)})" if name in self.log else quoted(name)

        def with_powers(name: str) -> str:
            degree = _DEGREES.get(self.form, 1) if name in numbers else 1
            terms = [term(name), *(f"I({term(name)}^{k})" for k in range(2, degree + 1))]
            return f"({' + '.join(terms)})" if self.interaction and terms[1:] else " + ".join(terms)

        right = (" * " if self.interaction else " + ").join(map(with_powers, self.x))
        return f"{term(self.y)} ~ {f'{term(self.block)} + ' if self.block else ''}{right}"

    def following(
        self,
        formula: str,
        columns: Collection[str],
        numbers: Collection[str],
        coded: Collection[str],
    ) -> "ModelChoice":
        """The controls that come nearest to `formula`, which is kept only if they fall short."""
        left, _tilde, right = formula.partition("~")
        used = mentioned(right, columns)
        near = replace(
            self,
            y=next(iter(mentioned(left, columns)), ""),
            x=tuple(used),
            log=tuple(name for name in columns if f"log({quoted(name)})" in formula),
            form="cubic" if "^3)" in right else "quadratic" if "^2)" in right else "",
            interaction="on" if "*" in right else "",
            block=self.block if self.block in used else "",
            formula="",
        ).within(columns, numbers)
        return near if near.written(numbers, coded) == formula else replace(near, formula=formula)


def mentioned(formula: str, columns: Iterable[str]) -> list[str]:
    """The columns in a formula as reta prints it, in its order."""
    spelled = {quoted(name): name for name in columns}
    return list(dict.fromkeys(spelled[word] for word in _NAME.findall(formula) if word in spelled))
