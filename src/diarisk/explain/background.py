"""A few made-up rows that stand in for a cohort.

Each column is cut into slices of equal weight, and each slice gives one value. The values are then
dealt into rows so that the columns vary together as they do in the cohort. Centroids of clusters
would lose the spread within clusters, and with it part of the mean risk.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from diarisk.arrays import Floats, Ints
from diarisk.errors import InputError

SIZE = 32
MIN_PEOPLE = 10
# This many rows settle a correlation far more finely than a few dozen rows can express it.
MAX_ROWS = 50_000
SWEEPS = 12


@dataclass(frozen=True, eq=False)
class Background:
    """The population with which a patient is compared."""

    rows: Floats
    weights: Floats
    """They sum to one."""


def summarise(
    X: Floats,
    levels: Sequence[int] | Ints,
    weight: Floats | None = None,
    groups: Ints | None = None,
    size: int = SIZE,
    seed: int = 0,
) -> Background:
    """Up to `size` rows, each of whose values stands for at least ten people (`groups`)."""
    X = np.asarray(X, np.float64)
    weight = np.ones(len(X)) if weight is None else np.asarray(weight, np.float64)
    person = np.arange(len(X)) if groups is None else np.unique(groups, return_inverse=True)[1]
    people = np.count_nonzero(np.bincount(person, weight))
    if people < MIN_PEOPLE:
        raise InputError(
            f"An explanation compares a patient with at least {MIN_PEOPLE} people, and there are "
            f"{people}. Use a larger cohort."
        )
    size = min(size, people // MIN_PEOPLE)
    share = _capped_shares(weight, person, 1 / (MIN_PEOPLE * size))
    values = [_slices(X[:, j], share, count, size) for j, count in enumerate(levels)]
    rows = _dealt(values, levels, *_draw(X, share), np.random.default_rng(seed))
    return Background(rows, np.full(size, 1 / size))


def _capped_shares(weight: Floats, person: Ints, cap: float) -> Floats:
    """Each row's share of the cohort, trimmed so that no person holds more than `cap`."""
    totals = np.bincount(person, weight)
    if totals.max() <= cap * totals.sum():
        return weight / totals.sum()
    ordered = np.sort(totals[totals > 0])[::-1]
    # With the heaviest i people at the cap, the others share what is left in proportion.
    factors = (1 - cap * np.arange(len(ordered))) / np.cumsum(ordered[::-1])[::-1]
    factor = factors[np.argmax(factors * ordered <= cap * (1 + 1e-9))]
    return weight * (cap / np.maximum(totals, cap / factor))[person]


def _slices(column: Floats, share: Floats, levels: int, size: int) -> Floats:
    """`size` values with the column's distribution, gaps included."""
    known = ~np.isnan(column)
    column, share = column[known], share[known]
    count = int(np.floor(share.sum() * size + 0.5 + 1e-9))
    if levels:
        values = _codes(np.bincount(column.astype(np.intp), share, levels), count)
    else:
        # Rounding up would make the slices thinner than ten people.
        slices = min(count, int(share.sum() * size + 1e-9))
        values = np.resize(_slice_means(column, share, slices), count if slices else 0)
    return np.concatenate([values, np.full(size - len(values), np.nan)])


def _codes(shares: Floats, count: int) -> Floats:
    """Share out `count` places by largest remainder."""
    if count == 0:
        return np.empty(0)
    quota = np.round(shares / shares.sum() * count, 6)
    places = np.floor(quota).astype(np.intp)
    places[np.argsort(places - quota, kind="stable")[: count - places.sum()]] += 1
    return np.repeat(np.arange(len(shares), dtype=np.float64), places)


def _slice_means(column: Floats, share: Floats, count: int) -> Floats:
    if count == 0:
        return np.empty(0)
    if np.ptp(share) == 0:
        distinct, mass = np.unique(column, return_counts=True)
    else:
        distinct, tie = np.unique(column, return_inverse=True)
        mass = np.bincount(tie, share)
    reached = np.concatenate([[0], np.cumsum(mass)]) / mass.sum()
    area = np.concatenate([[0], np.cumsum(distinct * (mass / mass.sum()))])
    edges = np.linspace(0, 1, count + 1)
    means = np.diff(np.interp(edges, reached, area)) * count
    # A slice within one tied value is exactly that value, so that a patient can agree with it.
    nearest = distinct[np.searchsorted(reached[1:], edges[:-1] + 0.5 / count)]
    tied = np.isclose(means, nearest, rtol=1e-7, atol=1e-9 * np.abs(means).max())
    return np.where(tied, nearest, [float(f"{mean:.7g}") for mean in means])


def _draw(X: Floats, share: Floats) -> tuple[Floats, Floats]:
    """Evenly spaced rows in an order that depends only on their content."""
    mixers = np.random.default_rng(0).random(X.shape[1] + 1)
    key = np.zeros(len(X))
    for start in range(0, len(X), MAX_ROWS):
        block = X[start : start + MAX_ROWS]
        key[start : start + MAX_ROWS] = (np.nan_to_num(block, nan=-np.pi) * mixers[1:]).sum(axis=1)
    order = np.argsort(key + mixers[0] * np.round(share * len(X), 6))
    rows = order[:: -(-len(X) // MAX_ROWS)]
    return X[rows], share[rows] / share[rows].sum()


def _traits(column: Floats, levels: int, held: Floats) -> Floats:
    """The standardised numbers that describe `column`, for a variable that takes values `held`."""

    def describe(values: Floats) -> Floats:
        missing = np.isnan(values)
        if levels > 2:
            return np.column_stack([values[:, None] == known[None], missing]).astype(np.float64)
        bounded = values.clip(known[0], known[-1])
        return np.column_stack([np.where(missing, known.mean(), bounded), missing])

    known = np.unique(held[~np.isnan(held)])
    if not known.size:
        return np.empty((len(column), 0))
    reference = describe(held)
    varies = np.ptp(reference, axis=0) > 0
    return (describe(column) - reference.mean(axis=0))[:, varies] / reference.std(axis=0)[varies]


def _dealt(
    values: list[Floats],
    levels: Sequence[int] | Ints,
    X: Floats,
    share: Floats,
    rng: np.random.Generator,
) -> Floats:
    """Swap values within columns until the correlations come no closer to those of `X`."""
    rows = np.column_stack([rng.permutation(column) for column in values])
    parts = [_traits(rows[:, j], count, values[j]) for j, count in enumerate(levels)]
    owner = np.repeat(np.arange(len(parts)), [part.shape[1] for part in parts])
    traits = np.hstack(parts)
    cohort = np.hstack([_traits(X[:, j], count, values[j]) for j, count in enumerate(levels)])
    cohort -= share @ cohort
    target = np.round((cohort.T * share) @ cohort, 6) * len(rows)
    for _ in range(SWEEPS):
        before = rows.copy()
        for j in np.unique(owner):
            own = owner == j
            order = _best_order(traits[:, own], traits[:, ~own], target[own][:, ~own])
            rows[:, j], traits[:, own] = rows[order, j], traits[order][:, own]
        if np.array_equal(rows, before, equal_nan=True):
            break
    return rows


def _best_order(own: Floats, others: Floats, target: Floats) -> Ints:
    """Reorder `own` by greedy swaps to bring `own.T @ others` close to `target`."""
    order, apart = np.arange(len(own)), _pair_products(others, others)
    for _ in range(len(own)):
        placed = own[order]
        slope = _pair_products(placed, others @ (placed.T @ others - target).T)
        change = np.round(_pair_products(placed, placed) * apart - 2 * slope, 6)
        a, b = np.unravel_index(change.argmin(), change.shape)
        if change[a, b] >= 0:
            break
        order[[a, b]] = order[[b, a]]
    return order


def _pair_products(left: Floats, right: Floats) -> Floats:
    """`(left[a] - left[b]) @ (right[a] - right[b])` for every pair of rows."""
    cross = left @ right.T
    return cross.diagonal()[:, None] + cross.diagonal() - cross - cross.T
