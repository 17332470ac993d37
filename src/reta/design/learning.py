"""Learn from the data what a request needs, and freeze the Design."""

from collections.abc import Mapping
from functools import lru_cache, partial

from reta.data.columns import Batch, Factor
from reta.data.source import Source
from reta.design.design import Design
from reta.design.frame import columns_in, frame_of
from reta.design.groups import Groups
from reta.design.parts import Categorical, Numeric, factors_of, lay_out
from reta.design.refusals import (
    check_absorbed,
    check_levels,
    check_reading,
    check_variables,
    no_rows,
)
from reta.design.request import Request
from reta.formula.argument import Levels
from reta.formula.evaluate import Knowledge, evaluate, learn
from reta.formula.syntax import DOT, Expr, Name, columns_of
from reta.formula.values import Matrix, Value, as_factor
from reta.messages import DataError, FormulaError, _, listing

# These owe nothing to the data, so a simulation that fits one many times builds it once.
_numeric_designs: dict[Request, Design] = {}


def design_of(request: Request, source: Source, known: Knowledge | None = None) -> Design:
    """`known` holds what `poly` and the like have already learned from this source."""
    columns = _columns(request)
    head = source.head(columns)
    check_reading(source, head, _expressions(request))
    is_numeric = not any(isinstance(column, Factor) for column in head.columns.values())
    if is_numeric and (design := _numeric_designs.get(request)):
        return design
    design = _learned_design(request, source, head, known)
    if is_numeric and not (design.learned or design.factors or design.absorbed):
        if len(_numeric_designs) > 64:
            _numeric_designs.clear()
        _numeric_designs[request] = design
    return design


def _expressions(request: Request) -> list[Expr]:
    formula = request.formula
    always = [formula.response, *formula.offsets, *formula.variables, *request.required]
    return [*always, *filter(None, [request.weights, request.subset])]


@lru_cache(64)
def _columns(request: Request) -> tuple[str, ...]:
    formula = request.formula  # in the order of a design's, so that they share the first rows
    if DOT.name in (
        columns := columns_of(*formula.variables, *_expressions(request), *formula.absorbed)
    ):
        raise FormulaError(_("The dot stands for all other columns only as a term: y ~ ."))
    return columns


def _learned_design(
    request: Request, source: Source, head: Batch, known: Knowledge | None
) -> Design:
    formula, columns = request.formula, _columns(request)
    others = [formula.response, *formula.offsets, *filter(None, [request.weights])]
    learned = learn([*_expressions(request), *formula.absorbed], source, known)
    seen = {expr: evaluate(expr, head, learned) for expr in [*others, *formula.predictors]}
    check_variables(request, seen)

    inputs: dict[Expr, int] = {}
    bases: dict[tuple[int, int], int] = {}

    def base(expr: Expr, column: int = 0) -> int:
        return bases.setdefault((inputs.setdefault(expr, len(inputs)), column), len(bases))

    variables: dict[Expr, Numeric | Categorical] = {}
    factors = []
    for variable in formula.predictors:
        value = seen[variable]
        if isinstance(value, Factor):
            factors.append(variable)
        elif isinstance(value, Matrix):
            count = len(value.suffixes)
            monomials = tuple(
                (base(variable),) * (i + 1) if value.powers else (base(variable, i),)
                for i in range(count)
            )
            variables[variable] = Numeric(monomials, value.suffixes if count > 1 else ("",))
        else:
            variables[variable] = Numeric((tuple(map(base, factors_of(variable))),))
    # As in R, a variable taken out with a minus sign still drops the rows where it is missing.
    unused = [variable for variable in formula.variables if variable not in variables]
    for expr in (*others, *unused, *request.required, *formula.absorbed):
        inputs.setdefault(expr, len(inputs))
    if factors:
        places = [inputs[factor] for factor in factors]
        task = partial(_levels, tuple(inputs), places, request.subset, learned)
        found = source.unchecked().reduce(columns, task, _merge, _level_rows(head))
        if not found[0].counts:
            raise no_rows(request, source, learned)
        kinds = _contrasts(request, {factor: seen[factor] for factor in factors})
        for place, (factor, levels) in enumerate(zip(factors, found, strict=True)):
            variables[factor] = _categorical(factor, place, levels, kinds[factor])
    elif request.contrasts:
        _contrasts(request, {})
    layout = lay_out(formula, variables)
    roles = {name: c.role for name, c in head.columns.items() if isinstance(c, Factor)}
    absorbed = _absorbed(request, source, learned) if formula.absorbed else ()
    if absorbed:
        check_absorbed(absorbed, len(layout[0].dense_columns))
    return Design(
        request, learned, variables, tuple(inputs), tuple(bases), *layout, roles, absorbed
    )


def _level_rows(head: Batch) -> int:
    """Batches that stay in the cache, unless their counts by level would outweigh them."""
    levels = sum(len(c.levels) for c in head.columns.values() if isinstance(c, Factor))
    return max(2**19 // len(head.columns), 64 * levels, 8192)


def _absorbed(request: Request, source: Source, learned: Knowledge) -> tuple[Groups, ...]:
    variables = request.formula.absorbed
    found = source.unchecked().reduce(
        columns_of(*variables), partial(_groups, variables, learned), _merge_groups
    )
    if not all(map(len, found)):
        raise no_rows(request, source, learned)
    return tuple(sorted(found, key=len, reverse=True))


def _groups(variables: tuple[Expr, ...], learned: Knowledge, batch: Batch) -> list[Groups]:
    return [
        Groups.of(v, columns_in(v, evaluate(v, batch, learned), batch.size)[0]) for v in variables
    ]


def _merge_groups(first: list[Groups], second: list[Groups]) -> list[Groups]:
    return [a.merge(b) for a, b in zip(first, second, strict=True)]


def _levels(
    inputs: tuple[Expr, ...],
    places: list[int],
    subset: Expr | None,
    learned: Knowledge,
    batch: Batch,
) -> list[Levels]:
    frame = frame_of(inputs, subset, batch, learned)
    factors = [as_factor(frame.values[place][0]) for place in places]
    return [Levels.of(each if frame.kept is None else each[frame.kept]) for each in factors]


def _merge(first: list[Levels], second: list[Levels]) -> list[Levels]:
    return [a.merge(b) for a, b in zip(first, second, strict=True)]


def _categorical(variable: Expr, place: int, found: Levels, contrasts: str) -> Categorical:
    # R keeps both levels of a logical, so one that never varies is aliased, not an error.
    levels = found.in_order(keep_unused=found.kind.role == "logical")
    counts = tuple(found.counts.get(level, 0) for level in levels)
    check_levels(variable, levels, counts, is_text=found.kind.role == "text")
    return Categorical(place, levels, counts, contrasts)


def _contrasts(request: Request, factors: Mapping[Expr, Value]) -> dict[Expr, str]:
    kinds = {
        variable: "poly" if as_factor(value).role == "ordered" else "treatment"
        for variable, value in factors.items()
    }
    for key, kind in request.contrasts:
        named = [
            variable
            for variable in factors
            if key in (None, variable) or [key] == [*map(Name, columns_of(variable))]
        ]
        if key is not None and not named:
            if factors:
                message = _("contrasts names {name}, but the model's factors are {factors}.")
            else:
                message = _("contrasts names {name}, but the model has no factor.")
            raise DataError(message.format(name=key, factors=listing(factors)))
        kinds.update(dict.fromkeys(named, kind))
    return kinds
