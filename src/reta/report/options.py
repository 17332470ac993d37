"""What a person may choose about a report."""

import datetime
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from reta.data.collation import folded
from reta.inference.distributions import checked_level
from reta.messages import RetaError, _, current_language, listing

# In the order of the report. Either language's names serve in both, so they are not translations.
SECTIONS = {
    "conclusion": "conclusão",
    "data": "dados",
    "plot": "gráfico",
    "equation": "equação",
    "coefficients": "coeficientes",
    "table": "tabela",
    "anova": "anova",
    "prediction": "predição",
    "diagnostics": "diagnóstico",
    "means": "médias",
    "slopes": "inclinações",
    "trend": "tendência",
    "optimum": "ótimo",
    "calibration": "calibração",
    "validation": "validação",
    "next": "sugestões",
    "steps": "cálculos",
    "code": "código",
}
_GROUPS = {"default": "padrão", "all": "tudo"}
_ALSO = {
    "plot": ["fit", "ajuste"],
    "equation": ["explain", "interpretation", "interpretação"],
    "coefficients": ["summary", "sumário"],
    "prediction": ["predict", "previsão"],
    "diagnostics": ["check", "residuals", "resíduos", "assumptions", "pressupostos"],
    "calibration": ["calibrate"],
    "validation": ["validate"],
    "next": ["next steps", "próximos passos"],
    "steps": ["by hand", "step by step", "passos", "passo a passo"],
    "all": ["todas", "todos"],
}


@dataclass(frozen=True)
class ReportOptions:
    """The keywords of `report`. Those from `means` to `table` each ask for a section."""

    title: str = ""
    author: str = ""
    student: str = ""
    date: Any = ""
    sections: frozenset[str] = frozenset(["default"])
    units: Mapping[str, str] = field(default_factory=dict)
    labels: Mapping[str, str] = field(default_factory=dict)
    level: float = 0.95
    vcov: str | None = None
    cluster: Any = None
    lags: int | None = None
    interval: str | None = None  # the figure's bands
    at: Any = None
    treatment: Any = None
    by: Any = None
    test: str | None = None
    control: Any = None
    degree: int | None = None
    means: Any = None
    slopes: Any = None
    trend: Any = None
    optimum: Any = None
    calibrate: Any = None
    validate: Any = None
    table: Any = None
    force: bool = False

    @property
    def errors(self) -> dict[str, Any]:
        """Those of `vcov`, `cluster` and `lags` that were given."""
        given = {"vcov": self.vcov, "cluster": self.cluster, "lags": self.lags}
        return {name: value for name, value in given.items() if value is not None}

    @property
    def wording(self) -> dict[str, Any]:
        given = {"units": self.units, "labels": self.labels}
        return {name: dict(words) for name, words in given.items() if words}

    @property
    def levelled(self) -> dict[str, Any]:
        """`level` as a keyword, unless it is the usual one."""
        return {} if self.level == 0.95 else {"level": self.level}

    def is_whole(self, section: str) -> bool:
        """A section that was asked for is given whole. By default it is brief."""
        return not self.sections.isdisjoint([section, "all"])

    @property
    def details(self) -> list[str]:
        """What stands beside the author."""
        is_number = any(map(str.isdigit, self.student))
        student = _("Student number: {student}") if is_number else _("Student: {student}")
        said = [self.student and student.format(student=self.student), _date(self.date)]
        return [each for each in said if each]


def _date(given: object) -> str:
    if given is True or str(given).lower() in ("today", "hoje"):
        given = datetime.datetime.now().astimezone()
    if isinstance(given, datetime.date):
        return given.strftime("%d/%m/%Y" if current_language() == "pt" else "%Y-%m-%d")
    return str(given)


def options_of(given: Mapping[str, Any]) -> ReportOptions:
    """None or False leaves an option as it is by default."""
    known = [each.name for each in fields(ReportOptions)]
    if unknown := [name for name in given if name not in known]:
        message = _("A report has no option {option}. Its options are {options}.")
        raise RetaError(message.format(option=unknown[0], options=listing(known, len(known))))
    chosen = {name: v for name, v in given.items() if v is not None and v is not False}
    for name in chosen.keys() & {"title", "author", "student"}:
        value = chosen[name]
        chosen[name] = listing(value, len(value)) if isinstance(value, list | tuple) else str(value)
    if "sections" in chosen:
        chosen["sections"] = section_keys(chosen["sections"])
    if "level" in chosen:
        chosen["level"] = float(checked_level(chosen["level"]))
    return ReportOptions(**chosen)


def _plain(name: str) -> str:
    return "".join(filter(str.isalnum, folded(name))).removesuffix("s")


def section_keys(asked: object) -> frozenset[str]:
    known = SECTIONS | _GROUPS
    keys = {
        _plain(name): key
        for key, portuguese in known.items()
        for name in (key, portuguese, *_ALSO.get(key, ()))
    }
    parts = asked if isinstance(asked, Iterable) and not isinstance(asked, str) else [asked]
    names = [name.strip() for part in parts for name in str(part).split(",") if name.strip()]
    choices = listing(known.values() if current_language() == "pt" else known, len(known))
    if not names:
        message = _("Name at least one section. The sections are {sections}.")
        raise RetaError(message.format(sections=choices))
    if unknown := [name for name in names if _plain(name) not in keys]:
        message = _("A report has no section {name!r}. The sections are {sections}.")
        raise RetaError(message.format(name=unknown[0], sections=choices))
    return frozenset(keys[_plain(name)] for name in names)
