"""Factors as partitions of the rows, and the balance that an analysis by strata needs.

Averaging over the classes of two orthogonal partitions, in either order, is averaging over those of
their supremum (Tjur 1984, International Statistical Review 52).
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from reta.data.columns import Factor, Floats, Ints
from reta.messages import DataError, _, listing, ngettext


@dataclass(frozen=True, eq=False)
class Partition:
    """The rows in classes, numbered from 0, that share their levels of the factors `names`."""

    codes: Ints
    names: tuple[str, ...] = ()

    @classmethod
    def of(cls, names: Sequence[str], factors: Mapping[str, Factor]) -> "Partition":
        codes = np.zeros(len(factors[names[0]]), np.intp)
        for name in names:
            crossed = codes * len(factors[name].levels) + factors[name].codes
            codes = np.unique(crossed, return_inverse=True)[1]
        return cls(codes, tuple(names))

    @cached_property
    def sizes(self) -> Ints:
        return np.bincount(self.codes)

    def __len__(self) -> int:
        return len(self.sizes)

    @cached_property
    def examples(self) -> Ints:
        """A row of each class."""
        rows = np.empty(len(self), np.intp)
        rows[self.codes] = np.arange(len(self.codes))
        return rows

    def refines(self, other: "Partition") -> bool:
        """Whether each class lies within one of `other`."""
        return bool((other.codes[self.examples][self.codes] == other.codes).all())

    def equals(self, other: "Partition") -> bool:
        return len(self) == len(other) and self.refines(other)

    def is_orthogonal(self, other: "Partition") -> bool:
        """Whether the counts of their cells are in proportion, wherever the two are crossed."""
        cells = np.unique(self.codes * len(other) + other.codes, return_inverse=True)[1]
        each = self, other, Partition(cells), self.supremum(other)
        own, others, both, either = (one.sizes[one.codes] for one in each)
        return bool((own * others == both * either).all())

    def sums(self, values: Floats) -> Floats:
        """By class, along the first axis."""
        order = np.argsort(self.codes, kind="stable")
        return np.add.reduceat(values[order], np.cumsum(self.sizes) - self.sizes)

    def supremum(self, other: "Partition") -> "Partition":
        """The finest partition that both refine: rows are together if any classes link them."""
        codes = self.codes
        while True:
            before = codes
            for each in (other, self):
                least = np.full(len(each), len(self))
                np.minimum.at(least, each.codes, codes)
                codes = least[each.codes]
            codes = codes[self.examples][codes]  # follow the links, so that a chain takes few turns
            if (codes == before).all():
                return Partition(np.unique(codes, return_inverse=True)[1])


def closure(partitions: Sequence[Partition]) -> list[Partition]:
    """These and all their suprema, each once, from the fewest classes to the most."""
    found: list[Partition] = []
    for partition in partitions:
        for each in [partition, *(partition.supremum(other) for other in found)]:
            if not any(map(each.equals, found)):
                found.append(each)
    return sorted(found, key=len)


def check_balance(partitions: Sequence[Partition], factors: Mapping[str, Factor]) -> None:
    """Each two must be nested or fully crossed, with equal cells. A fault is named."""
    rows = len(partitions[0].codes)
    proper = sorted((each for each in partitions if len(each) < rows), key=len, reverse=True)
    faults = (_fault(first, second, factors) for first, second in combinations(proper, 2))
    alone = (_fault(each, each, factors) for each in proper)
    if found := [fault for group in (faults, alone) for fault in group if fault]:
        cell, count, usual = min(found, key=_precedence)
        message = ngettext(
            "Error() needs a balanced design, but the cell with {cell} has {count} observation,"
            " where others have {usual}.",
            "Error() needs a balanced design, but the cell with {cell} has {count} observations,"
            " where others have {usual}.",
            count,
        )
        if not count:
            message = _(
                "Error() needs a balanced design, but no complete observation has {cell}, where"
                " other cells have {usual}."
            )
        advice = _(
            "Look there for a missing value, a repeated row or a mistyped level. If the data are"
            " right, leave out whole blocks or subjects with subset until they balance, or fit a"
            " mixed model in another program."
        )
        raise DataError(f"{message.format(cell=listing(cell), count=count, usual=usual)} {advice}")


def _precedence(fault: tuple[list[str], int, int]) -> tuple[int, ...]:
    """The largest empty cell, as a whole plot that was lost, or else the smallest odd one."""
    cell, count, usual = fault
    return (1, usual, -len(cell)) if count else (0, len(cell))


def _fault(
    first: Partition, second: Partition, factors: Mapping[str, Factor]
) -> tuple[list[str], int, int] | None:
    """The levels of a cell that is unlike the others, its count of rows, and theirs."""
    cells, counts = np.unique(first.codes * len(second) + second.codes, return_counts=True)
    left, right = np.divmod(cells, len(second))
    tally = np.bincount(counts)
    usual = len(tally) - 1 - int(tally[::-1].argmax())
    linked = first.supremum(second).codes
    of_left, of_right = linked[first.examples], linked[second.examples]
    lacking = np.flatnonzero(np.bincount(left) < np.bincount(of_right)[of_left])
    if (counts != usual).any():
        odd = int((counts != usual).argmax())
        one, other, count = left[odd], right[odd], int(counts[odd])
    elif len(lacking):
        one, count = lacking[0], 0
        other = np.setdiff1d(np.flatnonzero(of_right == of_left[one]), right[left == one])[0]
    else:
        return None
    rows = dict.fromkeys(first.names, first.examples[one])
    rows |= dict.fromkeys(second.names, second.examples[other])
    own = ((name, factor) for name, factor in factors.items() if name in rows)
    cell = [f"{name} = {factor.levels[factor.codes[rows[name]]]}" for name, factor in own]
    return cell, count, usual
