"""A few made-up rows that stand in for a cohort.

Each column is cut into slices of equal weight, and each slice gives one value. The values are then
dealt into rows so that the columns vary together as they do in the cohort. Centroids of clusters
would lose the spread within clusters, and with it part of the mean risk.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from diarisk.arrays import Floats, Ints
from diarisk.errors import InputError
from diarisk.explain.dealing import Deal

SIZE = 32
MIN_PEOPLE = 10
# This many rows settle a correlation far more finely than a few dozen rows can express it.
MAX_ROWS = 20_000
# Arrangements to try, and columns in them all, since a wide table is slow to arrange.
MAX_DEALS, MAX_DEALT_COLUMNS = 16, 400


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
    risk: Callable[[Floats], Floats] | None = None,
) -> Background:
    """Up to `size` rows. Each stands for ten people or more, and so does each number in it.

    Rows with the same value in `groups` are one person. Given `risk`, a model's function from
    rows to risks, several arrangements are tried and the one nearest in mean risk is kept.
    """
    X = np.asarray(X, np.float64)
    weight = np.ones(len(X)) if weight is None else np.asarray(weight, np.float64)
    person = np.arange(len(X)) if groups is None else np.unique(groups, return_inverse=True)[1]
    people = int(np.count_nonzero(np.bincount(person, weight)))
    if people < MIN_PEOPLE:
        raise InputError(
            f"An explanation compares a patient with at least {MIN_PEOPLE} people, and there are "
            f"{people}. Use a larger cohort."
        )
    size = min(size, people // MIN_PEOPLE)
    share = _capped_shares(weight, person, 1 / (MIN_PEOPLE * size))
    values = [_slices(X[:, j].copy(), share, count, size) for j, count in enumerate(levels)]
    rng, census = np.random.default_rng(seed), _Census(X, share, person)
    drawn, drawn_share = census.draw()

    def dealt() -> Floats:
        shuffled = np.column_stack([rng.permutation(column) for column in values])
        deal = Deal(shuffled, levels, drawn, drawn_share)
        deal.improve()
        deal.avoid(census.singles_out)
        return deal.rows

    if risk is None:
        return Background(dealt(), np.full(size, 1 / size))
    mean = drawn_share @ risk(drawn)
    deals = (dealt() for _ in range(np.clip(MAX_DEALT_COLUMNS // len(values), 1, MAX_DEALS)))
    rows = min(deals, key=lambda rows: np.abs(risk(rows).mean(axis=0) - mean).sum())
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
    if not known.all():
        column, share = column[known], share[known]
    count = int(np.floor(share.sum() * size + 0.5 + 1e-9))
    if levels:
        values = _codes(np.bincount(column.astype(np.intp), share, levels).astype(float), count)
    else:
        values = _slice_means(column, share, count, size)
    return np.concatenate([values, np.full(size - len(values), np.nan)])


def _codes(shares: Floats, count: int) -> Floats:
    """Share out `count` places by largest remainder."""
    if count == 0:
        return np.empty(0)
    quota = np.round(shares / shares.sum() * count, 6)
    places = np.floor(quota).astype(np.intp)
    places[np.argsort(places - quota, kind="stable")[: count - places.sum()]] += 1
    return np.repeat(np.arange(len(shares), dtype=np.float64), places)


def _slice_means(column: Floats, share: Floats, count: int, size: int) -> Floats:
    """Slices overlap where they would otherwise hold less than one row's share of the cohort."""
    if share.sum() * size < 1 - 1e-9:
        return np.empty(0)
    width = max(1 / count, 1 / (share.sum() * size))
    if np.ptp(share) == 0:
        distinct, mass = np.unique(column, return_counts=True)
    else:
        distinct, tie = np.unique(column, return_inverse=True)
        mass = np.bincount(tie, share)
    reached = np.concatenate([[0], np.cumsum(mass)]) / mass.sum()
    area = np.concatenate([[0], np.cumsum(distinct * (mass / mass.sum()))])
    starts = np.linspace(0, 1 - width, count)
    means = (np.interp(starts + width, reached, area) - np.interp(starts, reached, area)) / width
    # A slice within one tied value is exactly that value, so that a patient can agree with it.
    nearest = distinct[np.searchsorted(reached[1:], starts + width / 2)]
    tied = np.isclose(means, nearest, rtol=1e-7, atol=1e-9 * np.abs(means).max())
    return np.where(tied, nearest, [float(f"{mean:.7g}") for mean in means])


class _Census:
    """The cohort's rows in an order that depends only on their content."""

    def __init__(self, X: Floats, share: Floats, person: Ints) -> None:
        self._X, self._share, self._person = X, share, person
        self._mixers = np.random.default_rng(0).random(X.shape[1])
        blocks = range(0, len(X), MAX_ROWS)
        keys = np.concatenate([self._key(X[start : start + MAX_ROWS]) for start in blocks])
        self._order = np.argsort(keys) if np.ptp(share) == 0 else np.lexsort((share, keys))
        self._keys = keys[self._order]

    def draw(self) -> tuple[Floats, Floats]:
        """Evenly spaced rows, and their shares."""
        rows = self._order[:: -(-len(self._X) // MAX_ROWS)]
        return self._X[rows], self._share[rows] / self._share[rows].sum()

    def singles_out(self, row: Floats) -> bool:
        """Whether some people have exactly these values, but fewer than ten."""
        key = self._key(row[None])[0]
        same = slice(np.searchsorted(self._keys, key), np.searchsorted(self._keys, key, "right"))
        return 0 < len(np.unique(self._person[self._order[same]])) < MIN_PEOPLE

    def _key(self, X: Floats) -> Floats:
        known = np.ascontiguousarray(np.where(np.isnan(X), -np.pi, X))
        return (known * self._mixers).sum(axis=1)
