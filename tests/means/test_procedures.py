"""The distributions, letters and clusters, against SciPy and against their definitions."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from reta.inference.means.largest import among_correlated, among_pairs
from reta.inference.means.letters import letters_of, spelled
from reta.inference.means.scott_knott import clusters
from reta.tables.means_names import shortened


@pytest.mark.parametrize(("means", "df"), [(3, 1), (8, 21), (5, 2.5), (100, 297), (2000, 7)])
def test_the_studentized_range_is_scipys(means, df):
    t, largest = np.array([0, 0.4, 2, 3.5, 5, 9, 60]), among_pairs(means)
    expected = stats.studentized_range.sf(t * 2**0.5, means, df)
    assert largest.p(t, df) == pytest.approx(expected, abs=1e-6)
    critical = largest.critical(0.05, df) * 2**0.5
    assert stats.studentized_range.sf(critical, means, df) == pytest.approx(0.05, abs=1e-6)


@pytest.mark.parametrize("df", [1, 12, 1e8])
def test_the_range_of_two_is_students_t_far_into_the_tail(df):
    t = np.array([0.1, 1, 3, 7])
    assert among_pairs(2).p(t, df) == pytest.approx(2 * stats.t.sf(t, df), rel=1e-6)


@pytest.mark.parametrize(
    ("treatments", "df", "tabled"), [(2, 10, 2.57), (5, 20, 2.73), (9, 60, 2.77)]
)
def test_dunnetts_table(treatments, df, tabled):
    correlation = (np.eye(treatments) + 1) / 2
    assert among_correlated(correlation).critical(0.05, df) == pytest.approx(tabled, abs=0.006)


def test_correlations_that_are_no_product():
    """Two independent pairs, whose largest is known from each pair's."""
    pairs = [np.array([[1, rho], [rho, 1]]) for rho in (0.7, -0.4)]
    both = np.block([[pairs[0], np.zeros((2, 2))], [np.zeros((2, 2)), pairs[1]]])
    t = np.array([0.5, 1.5, 2.5, 3.5])
    inside = np.prod([1 - among_correlated(each).p(t, 1e9) for each in pairs], 0)
    assert among_correlated(both).p(t, 1e9) == pytest.approx(1 - inside, abs=1e-4)


def share_exactly_when_alike(differ):
    letters = [set(own) for own in letters_of(differ)]
    assert all(letters)
    for i, j in combinations(range(len(differ)), 2):
        assert bool(letters[i] & letters[j]) != differ[i, j]


@given(st.integers(1, 14), st.floats(0, 1), st.integers(0, 2**32))
def test_letters_are_shared_exactly_by_means_that_do_not_differ(size, share, seed):
    differ = np.triu(np.random.default_rng(seed).random((size, size)) < share, 1)
    share_exactly_when_alike(differ | differ.T)


def test_letters_stay_few_where_the_largest_groups_are_two_to_the_thirty():
    differ = np.kron(np.eye(30), [[0, 1], [1, 0]]) > 0
    share_exactly_when_alike(differ)


def test_letters_are_unbroken_runs_for_equal_errors():
    differ = np.abs(np.subtract.outer(*[np.arange(6)] * 2)) > 3
    assert [*map(spelled, letters_of(differ))] == ["a", "ab", "abc", "abc", "bc", "c"]


def test_letters_past_z():
    assert spelled([24, 25, 26, 27, 52]) == "yza1b1a2"
    assert shortened(spelled([0, 1, *range(20, 30), 40])) == "abu–d1o1"


@pytest.mark.parametrize(("gap", "groups"), [(0.99, [0, 0, 0, 0]), (1.01, [0, 0, 1, 1])])
def test_scott_knott_cuts_where_lambda_passes_chi_squared(gap, groups):
    """For means d, d, 0, 0 of variance 1 on 12 df, λ = π/(2(π − 2)) · 16d²/(d² + 12)."""
    ratio = stats.chi2.isf(0.05, 4 / (np.pi - 2)) * 2 * (np.pi - 2) / np.pi
    means = np.array([1, 1, 0, 0]) * gap * np.sqrt(12 * ratio / (16 - ratio))
    assert clusters(means, np.full((4, 4), 2**0.5), np.full((4, 4), 12), 0.05) == groups
