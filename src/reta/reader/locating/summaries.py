"""Which rows sum up others: totals, subtotals and means, above, below or among their rows.

Arithmetic decides. A label, or a place apart, only adds to the evidence of a row that agrees.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from reta.reader.locating.agreement import (
    ROUNDING,
    RunningSums,
    agreement,
    last_place,
    other_statistics,
    steps,
    sums_without,
)
from reta.reader.locating.figures import Figures, Flags, Floats, Ints

# Digits of evidence. benchmarks/totals.py measures how often honest data reaches them.
DECISIVE, DOUBTFUL, _AGREES = 4.5, 2.5, 0.5
_LABEL, _MISPLACED, _ODD, _APART = 3.5, 2.0, 2.0, 1.0
_FIRST, _LAST = 0.5, 1.3  # totals are likeliest at the ends, where less evidence raises a doubt
_UNNAMED_MEAN = 2.0  # many an observation is near the mean
_LAST_ROWS = 12  # how many statistics in a row are compared with the rows above them all


@dataclass(frozen=True)
class Finding:
    """Rows, by position, that sum up others."""

    digits: float = 0.0
    rows: Ints = field(default_factory=lambda: np.zeros(0, np.int64))
    end: int | None = None  # from this row on, none is an observation
    is_clear: bool = True  # whether it is plain which rows are left
    rows_follow: bool = False  # those below may be more observations, or workings

    @property
    def is_decisive(self) -> bool:
        return self.is_clear and self.digits >= DECISIVE


def find_summaries(figures: Figures) -> Finding | None:
    """The summaries of a table, if there is at least a doubt. One at each end takes two rounds."""
    first = _best_supported(figures)
    if not first or not first.is_clear:
        return first
    rest = np.setdiff1d(np.arange(first.end or len(figures)), first.rows)
    if not (second := _best_supported(figures[rest])):
        return first
    end = int(rest[second.end]) if second.end else first.end
    rows = np.union1d(first.rows, rest[second.rows])
    return replace(second, digits=min(first.digits, second.digits), rows=rows, end=end)


def _best_supported(figures: Figures) -> Finding | None:
    if len(figures) < 3 or not figures.values.size:
        return None
    with np.errstate(all="ignore"):
        step = steps(figures.single())
        upturned = replace(figures[::-1], apart=np.roll(figures.apart[::-1], 1))
        found = [
            *_below_their_rows(figures, step),
            *(
                # Nothing but titles belongs above an opening total.
                Finding(f.digits, len(figures) - 1 - f.rows[::-1], None, _ends_table(f, figures))
                for f in _below_their_rows(upturned, step)
            ),
            *_of_all_the_others(figures, step),
            *_at_the_ends(figures, step),
            *_above_tiers(figures, step),
        ]
        plain = np.flatnonzero((figures.labels == 0) & ~figures.misplaced & ~figures.odd)
        if len(plain) > 2 and plain[-1] + 1 < len(figures):
            found += _of_all_the_others(figures[: plain[-1] + 1], step)
    found = [finding for finding in found if finding.digits >= DOUBTFUL]
    return max(found, key=lambda f: (f.is_decisive, f.digits, len(f.rows)), default=None)


def _ends_table(finding: Finding, figures: Figures) -> bool:
    below = np.arange(finding.end or 0, len(figures))
    return finding.is_clear and bool(np.isin(below, finding.rows).all())


def _marks(figures: Figures, is_sum: Flags | bool = True) -> Floats:
    """The digits that each row has before any arithmetic, if it is one of few so marked."""
    labels = np.where(figures.labels > 0, is_sum, figures.labels < 0)
    return np.asarray(
        np.maximum(_LABEL * labels, _MISPLACED * figures.misplaced)
        + _ODD * figures.odd * ~figures.misplaced
        + _APART * figures.apart
    )


def _below_their_rows(figures: Figures, step: Floats) -> Iterator[Finding]:
    """Each guess at which rows close a group, or the whole table, with its evidence."""
    size, values, running = len(figures), figures.single(), RunningSums(figures)
    close = (np.abs(values - running.total[:-1]) < ROUNDING * np.abs(values)).any(axis=1)
    close[-_LAST_ROWS:] = True
    rows = np.flatnonzero(close[2:])[:1000] + 2
    digits = agreement(values[rows], running.between(0, rows), step).digits
    firsts = [row for at in np.argsort(-digits)[:4] if digits[at] >= _AGREES for row in [rows[at]]]
    named = figures.labels != 0
    marked = named | figures.misplaced | figures.odd
    starts = np.flatnonzero(marked[2:] & ~marked[1:-1]) + 2
    for cut in {*firsts, *starts[:2], *starts[-2:]}:
        yield _judged(figures, np.arange(cut, min(cut + _LAST_ROWS, size)), step, closing=True)
    guesses = [np.flatnonzero(named), np.flatnonzero(marked)]
    guesses += [_subtotals(values, figures.values, first, step) for first in firsts]
    for guess in {guess.tobytes(): guess for guess in guesses}.values():
        if len(guess) > 1 and guess[0] > 0:
            yield _judged(figures, guess, step, closing=False)


def _subtotals(single: Floats, values: Floats, first: int, step: Floats) -> Ints:
    """From `first` on, the rows that equal the sum of those since an earlier such row."""
    error = np.abs(np.nansum(values[:first], axis=0) - single[first])
    summed = np.flatnonzero(error < ROUNDING * np.abs(single[first]))
    if not len(summed):
        return np.array([first])
    values, step = np.nan_to_num(values[:, summed]), step[summed]
    # One number for each row makes the loop quick. Only its matches are checked column by column.
    weights = 1 / np.abs(single[first, summed])
    keys, running = (values @ weights).tolist(), values.cumsum(axis=0) - values
    rows, total, left_out = [first], sum(keys[:first]), values[first]
    beyond = 2 * max(keys) if min(keys) >= 0 else np.inf  # no later row can be so large a sum
    # Where the open group of each tier began: the sum of the keys, the row, and the column sums.
    tiers = [(total, first, running[first]), *[(0.0, 0, 0 * left_out)] * 3]
    for row, key in enumerate(keys[first + 1 :], first + 1):
        for tier, (before, start, sums) in enumerate(tiers):
            if abs(total - before - key) < ROUNDING * abs(key):
                so_far = running[row] - left_out
                slack = np.minimum(0.6 * step * (row - start) ** 0.5, ROUNDING * abs(values[row]))
                if 2 * (np.abs(so_far - sums - values[row]) <= slack).sum() > len(summed):
                    tiers[: min(tier + 1, 3)] = [(total, row, so_far)] * min(tier + 1, 3)
                    left_out = left_out + values[row]
                    rows.append(row)
                    break
        else:
            total += key
            if total - tiers[0][0] > beyond:
                break
    return np.array(rows)


def _judged(figures: Figures, rows: Ints, step: Floats, closing: bool) -> Finding:
    """The evidence that `rows` are summaries. Of `closing` ones, any may be something else."""
    order, values, own = np.arange(len(rows)), figures.single(rows), figures[rows]
    opens = np.diff(rows, prepend=-2) > 1
    depth = order - np.maximum.accumulate(order * opens)  # its place among consecutive ones
    stops, running = rows - depth, RunningSums(figures, rows)
    # A row may sum up all above it, those since the last summary, or since the last of its tier.
    since_last = np.concatenate([[0], stops[opens][:-1]])[np.cumsum(opens) - 1]
    since_tier = np.zeros_like(rows)
    for tier in (1, 2):
        since_tier[np.flatnonzero(depth == tier)[1:]] = rows[depth == tier][:-1]
    ways = [
        agreement(values, running.between(starts, stops), step, own.labels)
        for starts in ([0] if closing else [0, since_last, since_tier])
    ]
    best = np.argmax([way.digits for way in ways], axis=0)
    digits, is_sum, _nearly, _holds = (
        np.array(each)[best, order] for each in zip(*ways, strict=True)
    )
    marks = _marks(_singular(figures[: rows[-1] + 1], rows) if closing else own, is_sum)
    places = 0 if closing else np.log10(stops - since_last)  # where else a group could have ended
    cost = np.where(marks > 0, 0, _UNNAMED_MEAN * ~is_sum + places)
    agrees = digits - cost >= _AGREES
    data = figures.single(np.delete(np.arange(stops[-1]), rows[rows < stops[-1]]))
    if closing:  # a maximum, a count or a deviation
        statistics = other_statistics(values, data)
        is_other = ~agrees & (statistics > 0) & (own.labels < 0) & (marks >= _LABEL)
        digits, agrees = (
            np.where(is_other, np.minimum(statistics / 2, 2), digits),
            agrees | is_other,
        )
    if not agrees.any() or (not closing and 2 * agrees.sum() <= len(rows)):
        return Finding()
    total = (digits - cost)[agrees].sum() + marks[agrees].max()
    # A subtotal may be off where values were withheld, but it has the label of the others.
    alike = (own.labels != 0) & np.isin(own.labels, own.labels[agrees])
    if not closing:
        alike |= np.any([way.holds for way in ways], axis=0)
    found = rows[agrees | alike]
    end = stops[agrees | alike][-1]
    below = figures[end:]
    statistics = other_statistics(below.single(slice(_LAST_ROWS)), data)
    usual = np.median((~np.isnan(data)).sum(axis=1))
    is_regular = ((below.counts > 0).sum(axis=1) >= usual) & ~below.misplaced & ~below.odd
    is_regular &= (below.labels == 0) & ~np.isin(np.arange(end, len(figures)), found)
    is_regular[: len(statistics)] &= statistics == 0
    if is_regular.any():
        return Finding(total - 2, found, None, is_clear=False, rows_follow=True)
    return Finding(total, found, int(end))


def _singular(figures: Figures, rows: Ints) -> Figures:
    """The rows, with only the marks that no other has. A label that others have is a level."""
    own, others = figures[rows], np.ones(len(figures), np.bool_)
    others[rows] = False
    is_repeated = (own.labels == own.labels[:, None]).sum(axis=1) > 2
    labels = np.where(is_repeated | np.isin(own.labels, figures.labels[others]), 0, own.labels)
    misplaced = own.misplaced & ~figures.misplaced[others].any()
    return replace(
        own, labels=labels, misplaced=misplaced, odd=own.odd & ~figures.odd[others].any()
    )


def _of_all_the_others(figures: Figures, step: Floats) -> Iterator[Finding]:
    """A total may stand anywhere, as World does in alphabetical order."""
    values = figures.single()
    largest = np.nan_to_num(np.abs(values)).argmax(axis=0)
    sums = np.nansum(figures.values, axis=0)
    own = values[largest, np.arange(len(largest))]
    for row in set(largest[np.abs(own) >= 0.6 * np.abs(sums - own)].tolist()):
        rows = np.array([row])
        others = sums_without(figures, rows)
        named = int((marked := _singular(figures, rows)).labels[0] > 0)
        found = agreement(values[rows], others, step, named)
        digits, is_sum, nearly = found.digits[0], found.is_sum[0], found.nearly[0]
        marks = _marks(marked)[0]
        if is_sum and digits >= _AGREES:
            yield Finding(digits + marks - (0 < row < len(figures) - 1), rows)
        # Where values were withheld or rows deleted, a total is only near the sum.
        outweighs = np.abs(values[row]) >= 0.6 * np.abs(others.total[0])
        outweighs &= np.abs(values[row]) > np.fmax(-others.low[0], others.high[0])
        at_an_end = row == 0 or (figures.counts[row + 1 :] >= figures.counts[row]).all(1).sum() < 3
        if named and nearly >= 3:
            yield Finding(DECISIVE, rows)
        elif nearly >= 3.5 or (named and at_an_end and (nearly >= 1.5 or outweighs.mean() > 0.5)):
            yield Finding(DOUBTFUL, rows)


def _at_the_ends(figures: Figures, step: Floats) -> Iterator[Finding]:
    """A first or last row that agrees with the others in too few digits to be left out."""
    for row, place in ((0, _FIRST), (len(figures) - 1, _LAST)):
        rows = np.array([row])
        own, others = figures.single(rows), sums_without(figures, rows)
        found = agreement(own, others, step)
        digits, label = found.digits[0], figures.labels[row] and _singular(figures, rows).labels[0]
        if not found.is_sum[0] and not label and digits + place >= DOUBTFUL:
            # A mean gives itself away by decimals that no observation has.
            finest = last_place(np.delete(figures.single(), row, axis=0)).min(axis=0)
            digits -= 0 if (last_place(own) < 0.5 * np.minimum(finest, 1)).any() else _UNNAMED_MEAN
        # Where values were withheld, a total is only near their sum, but far above each of them.
        is_near = np.abs(own - others.total) < 0.1 * np.abs(own)
        is_near &= np.abs(own) > 3 * np.fmax(-others.low, others.high)
        # A row named like a mean may be a weighted one, or date from before the last edit.
        off_centre = np.abs(own - others.total / others.size) > (others.high - others.low) / 8
        is_central = label < 0 and len(figures) > 5 and not off_centre.any()
        if digits + place >= DOUBTFUL or is_near.mean() > 0.5 or is_central:
            yield Finding(DOUBTFUL, rows)


def _above_tiers(figures: Figures, step: Floats) -> Iterator[Finding]:
    """A first row that the next ones add up to, and then others again: country, regions, states."""
    first, running = figures.single([0]), RunningSums(figures, np.array([0]))
    ends, found_digits = [1], []
    while ends[-1] < len(figures) and len(ends) < 6:
        sums = running.total[ends[-1] + 1 :] - running.total[ends[-1]]
        close = (np.abs(sums - first) < ROUNDING * np.abs(first)).any(axis=1)
        if not len(stops := np.flatnonzero(close)[::-1] + ends[-1] + 1):
            break
        found = agreement(first.repeat(len(stops), 0), running.between(ends[-1], stops), step)
        cost = np.where(stops < len(figures), np.log10(stops - ends[-1]), 0)
        if (evidence := found.digits * found.is_sum - cost).max() < _AGREES:
            break
        ends.append(stops[evidence.argmax()])
        found_digits.append(evidence.max())
    if len(ends) > 2 or 1 < ends[-1] < len(figures):
        sizes = np.diff(ends)
        is_clear = ends[-1] == len(figures) and sizes[-1] > sizes[:-1].max(initial=0)
        is_clear &= min(found_digits) >= DOUBTFUL  # or a tier may have ended there by chance
        digits = sum(found_digits) if ends[-1] == len(figures) else found_digits[0]
        digits += _marks(_singular(figures, np.array([0])))[0] - 2
        yield Finding(digits, np.arange(ends[-2] if is_clear else 1), None, bool(is_clear))
