"""Letters that two means share exactly when they do not differ (Piepho 2004).

A letter is held as an integer with a bit for each mean that has it.
"""

from collections.abc import Iterator, Sequence
from string import ascii_lowercase

import numpy as np

from reta.data.columns import Mask


def letters_of(differ: Mask) -> list[tuple[int, ...]]:
    """The letters of each mean, numbered from 0, given which pairs differ. The highest is first.

    Insert and absorb: a letter held by two means that differ is split in two, one without each, and
    a letter whose means all share another is dropped. A mean's differences are inserted together.
    """
    size = len(differ)
    groups = [(1 << size) - 1]
    for mean, row in enumerate(np.packbits(np.triu(differ, 1), 1, "little")):
        own, unlike = 1 << mean, int.from_bytes(row.tobytes(), "little")
        split = [group for group in groups if group & own and group & unlike]
        groups = [group for group in groups if not (group & own and group & unlike)]
        halves = {group & ~gone for group in split for gone in (own, unlike)}
        for half in sorted(halves, key=lambda group: (-group.bit_count(), group)):
            if all(half & group != half for group in groups):
                groups.append(half)
        if len(groups) > size:  # with very unequal errors they could double at each step
            groups = _swept(groups, size)
    letters: list[list[int]] = [[] for _mean in range(size)]
    for letter, members in enumerate(sorted(list(_members(g)) for g in _swept(groups, size))):
        for mean in members:
            letters[mean].append(letter)
    return list(map(tuple, letters))


def _swept(groups: Sequence[int], size: int) -> list[int]:
    """Without the letters that say only what others say, the smallest going first.

    A letter goes whole or stays whole, so that abc is not thinned to ac, as no textbook prints it.
    """
    groups = sorted(groups, key=int.bit_count)
    packed = b"".join(group.to_bytes((size + 7) // 8, "little") for group in groups)
    bits = np.frombuffer(packed, np.uint8).reshape(len(groups), -1)
    held = np.unpackbits(bits, 1, size, "little").astype(np.float32)
    shared, kept = held.T @ held, []
    for group, row in zip(groups, held, strict=True):
        members = np.flatnonzero(row)
        pairs = np.ix_(members, members)
        if shared[pairs].min() > 1:
            shared[pairs] -= 1
        else:
            kept.append(group)
    return kept


def _members(group: int) -> Iterator[int]:
    return (place for place, bit in enumerate(bin(group)[:1:-1]) if bit == "1")


def spelled(letters: Sequence[int]) -> str:
    """After z come a1 to z1, then a2, and so on. Capitals are kept for a table's rows."""
    return "".join(f"{ascii_lowercase[letter % 26]}{letter // 26 or ''}" for letter in letters)
