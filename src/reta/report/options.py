"""What a person may choose about a report."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from reta.data.collation import folded
from reta.messages import RetaError, _, current_language, listing

# In the order of the report. Either language's names serve in both, so they are not translations.
SECTIONS = {
    "conclusion": "conclusão",
    "data": "dados",
    "plot": "gráfico",
    "equation": "equação",
    "coefficients": "coeficientes",
    "anova": "anova",
    "diagnostics": "diagnóstico",
    "next": "sugestões",
    "steps": "cálculos",
    "code": "código",
}
_ALSO = {
    "plot": ["fit", "ajuste"],
    "equation": ["explain", "interpretation", "interpretação"],
    "coefficients": ["summary", "sumário"],
    "diagnostics": ["check", "residuals", "resíduos"],
    "next": ["next steps", "próximos passos"],
    "steps": ["by hand", "step by step", "passos", "passo a passo"],
}


@dataclass(frozen=True)
class ReportOptions:
    title: str = ""
    author: str = ""
    sections: tuple[str, ...] = tuple(SECTIONS)
    units: Mapping[str, str] = field(default_factory=dict)
    labels: Mapping[str, str] = field(default_factory=dict)
    force: bool = False


def options_of(given: Mapping[str, Any]) -> ReportOptions:
    """None leaves an option as it is by default."""
    known = [each.name for each in fields(ReportOptions)]
    if unknown := [name for name in given if name not in known]:
        message = _("A report has no option {option}. Its options are {options}.")
        raise RetaError(message.format(option=unknown[0], options=listing(known)))
    chosen = {name: value for name, value in given.items() if value is not None}
    for name in chosen.keys() & {"title", "author"}:
        value = chosen[name]
        chosen[name] = listing(value, len(value)) if isinstance(value, list | tuple) else str(value)
    if "sections" in chosen:
        chosen["sections"] = _sections(chosen["sections"])
    return ReportOptions(**chosen)


def _plain(name: str) -> str:
    return "".join(filter(str.isalnum, folded(name))).removesuffix("s")


def _sections(asked: object) -> tuple[str, ...]:
    keys = {
        _plain(name): key
        for key, portuguese in SECTIONS.items()
        for name in (key, portuguese, *_ALSO.get(key, ()))
    }
    parts = asked if isinstance(asked, Iterable) and not isinstance(asked, str) else [asked]
    names = [name.strip() for part in parts for name in str(part).split(",") if name.strip()]
    choices = listing(SECTIONS.values() if current_language() == "pt" else SECTIONS, len(SECTIONS))
    if not names:
        message = _("Name at least one section. The sections are {sections}.")
        raise RetaError(message.format(sections=choices))
    if unknown := [name for name in names if _plain(name) not in keys]:
        message = _("A report has no section {name!r}. The sections are {sections}.")
        raise RetaError(message.format(name=unknown[0], sections=choices))
    wanted = {keys[_plain(name)] for name in names}
    return tuple(key for key in SECTIONS if key in wanted)
