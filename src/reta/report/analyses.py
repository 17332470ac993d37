"""The analyses that follow a fit: those asked for, and those that an experiment calls for."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from reta.inference.hypotheses.adjusted import TermGroup
from reta.messages import ModelError, RetaError, _
from reta.report.calls import MethodCall
from reta.report.subject import Subject
from reta.report.treatments import Treatment, named_treatments, treatment_factors

# Each section's method, and the keyword that an option's value stands for unless it is a dict.
_METHODS = {
    "means": ("means", "of"),
    "slopes": ("slopes", "of"),
    "trend": ("trend", "dose"),
    "optimum": ("optimum", "dose"),
    "calibration": ("calibrate", "readings"),
    "validation": ("validate", "folds"),
}
OF_TREATMENTS = ("means", "slopes", "trend", "optimum")


@dataclass(frozen=True, eq=False)
class Analysis:
    """The result of a call, and the section that shows it."""

    section: str
    call: MethodCall
    result: Any
    is_asked: bool = True  # by an option, rather than chosen for an experiment

    @property
    def by(self) -> list[str]:
        return _names(self.call.keywords.get("by"))

    @property
    def of(self) -> list[str]:
        is_named = self.section in OF_TREATMENTS and self.call.arguments
        return _names(self.call.arguments[0]) if is_named else []


def _names(given: Any) -> list[str]:
    return [given] if isinstance(given, str) else list(given or ())


def analyses(subject: Subject) -> list[Analysis]:
    """An option such as `means` replaces the analyses of treatments that would have been chosen."""
    options, found = subject.options, list[Analysis]()
    asked = {key: getattr(options, method) for key, (method, _first) in _METHODS.items()}
    asked = {key: value for key, value in asked.items() if value is not None}
    if not asked.keys() & {*OF_TREATMENTS}:
        is_asked = options.treatment is not None
        found = [replace(each, is_asked=is_asked) for each in _planned(subject)]
    for key in _METHODS:
        if key in asked or (key in options.sections and all(e.section != key for e in found)):
            found.append(_analysis(subject, key, asked.get(key, True)))
    _refuse_unused(subject, found)
    return found


def _refuse_unused(subject: Subject, found: list[Analysis]) -> None:
    for name in ("by", "test", "control", "degree"):
        is_given = getattr(subject.options, name) is not None
        if is_given and not any(name in each.call.keywords for each in found):
            message = _(
                "Nothing in this report takes the option {option}. Name what to analyse with"
                " treatment, means, slopes, trend or optimum."
            )
            raise RetaError(message.format(option=name))


def _analysis(subject: Subject, section: str, asked: Any, by: Any = None) -> Analysis:
    """`asked` is True, the method's first argument, or a dict of its keywords."""
    options, (method, first) = subject.options, _METHODS[section]
    shared: dict[str, Any] = {}
    if section in OF_TREATMENTS:
        shared = {"by": by or options.by, **options.errors}
    if section in ("means", "slopes"):
        test = options.test or (None if options.control is None else "dunnett")
        shared |= {"test": test, "control": options.control}
    if section == "trend":
        shared["degree"] = options.degree
    if section != "validation":
        shared |= options.levelled
    own = dict(asked) if isinstance(asked, Mapping) else {first: None if asked is True else asked}
    given = {k: v for k, v in (shared | options.wording | own).items() if v is not None}
    if first == "dose" and first not in given:
        given[first] = _only_dose(subject, section)
    call = MethodCall(method, (given.pop(first),) if first in given else (), given)
    if section == "optimum" and _is_factor(subject, call.arguments[0]):
        return _analysis(subject, "trend", {**given, "dose": call.arguments[0], "degree": 2})
    return Analysis(section, call, call.on(subject.model))


def _is_factor(subject: Subject, name: object) -> bool:
    return not subject.curve and any(t.is_factor for t in named_treatments(subject.estimate, name))


def _only_dose(subject: Subject, option: str) -> str:
    doses = [each.name for each in subject.treatments if each.is_dose]
    if len(doses) != 1:
        raise RetaError(_('Name the dose, as in {option}="dose".').format(option=option))
    return doses[0]


def is_significant(subject: Subject, group: TermGroup) -> bool:
    return subject.term_tests[group].p < 1 - subject.options.level


def _planned(subject: Subject) -> Iterator[Analysis]:
    """Each treatment alone, or within the levels of those that it interacts with."""
    options, done = subject.options, list[set[str]]()
    chosen = [each for each in subject.treatments if each.name not in _names(options.by)]
    for each in chosen:
        within = _names(options.by) or _partners(subject, each)
        whole = {each.name, *within}
        is_compared = options.test is not None or options.control is not None
        if each.is_dose and each.is_factor and not (is_compared and len(chosen) == 1):
            yield from _tried(subject, "trend", each, within)
        elif not each.is_factor:
            found = _tried(subject, "optimum", each, within, is_sure=False)
            yield from found or _tried(subject, "slopes", each, within)
        elif whole not in done:  # a table of two factors has letters both ways
            done.append(whole)
            yield from _tried(subject, "means", each, within)


def _tried(
    subject: Subject, section: str, treatment: Treatment, by: list[str], is_sure: bool = True
) -> list[Analysis]:
    """A refusal is passed on only if the user chose the analysis or its options."""
    options = subject.options
    chosen = options.treatment, options.by, options.test, options.control, options.degree
    is_chosen = is_sure and any(each is not None for each in chosen)
    asked: dict[str, Any] = {_METHODS[section][1]: treatment.name}
    # The means are those over the doses tried, as the F test compares them, not at the mean dose.
    doses = {each.name: [*each.doses] for each in subject.treatments if each.doses}
    if section == "means" and doses:
        asked["at"] = doses
    with suppress(*(() if is_chosen else (ModelError,))):
        return [_analysis(subject, section, asked, by[0] if len(by) == 1 else by)]
    return []


def _partners(subject: Subject, treatment: Treatment) -> list[str]:
    """The factors, other than blocks, in a significant interaction with it."""
    columns = {
        column
        for group in subject.term_tests
        if treatment.columns < {*group.columns} and is_significant(subject, group)
        for column in group.columns
    }
    return [
        each.name
        for each in treatment_factors(subject.estimate)
        if each.name != treatment.name and each.columns <= columns
    ]
