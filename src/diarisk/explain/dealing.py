"""Arrange given values into rows, so that the columns vary together as a cohort's do."""

from collections.abc import Callable, Sequence

import numpy as np

from diarisk.arrays import Floats, Ints

SWEEPS = 12


class Deal:
    """Rows that change only by swaps within a column, which keep each column's distribution.

    The loss is the squared distance of their correlations from those of `X`, weighted by `share`.
    """

    def __init__(
        self, rows: Floats, levels: Sequence[int] | Ints, X: Floats, share: Floats
    ) -> None:
        self.rows = rows.copy()
        parts = [_traits(rows[:, j], count, rows[:, j]) for j, count in enumerate(levels)]
        self._owner = np.repeat(np.arange(len(parts)), [part.shape[1] for part in parts])
        self._traits = np.hstack(parts)
        cohort = np.hstack([_traits(X[:, j], count, rows[:, j]) for j, count in enumerate(levels)])
        cohort -= share @ cohort
        self._target = np.round((cohort.T * share) @ cohort, 6) * len(rows)

    def improve(self) -> None:
        """Make each column's best swap in turn, until none lowers the loss."""
        for _ in range(SWEEPS * len(self.rows)):
            settled = True
            for j in np.unique(self._owner):
                costs = self._costs(j)
                a, b = divmod(int(costs.argmin()), len(costs))
                if costs[a, b] < 0:
                    self._swap(j, a, b)
                    settled = False
            if settled:
                return

    def avoid(self, unwanted: Callable[[Floats], bool]) -> None:
        """Change each unwanted row by the cheapest swap that leaves two acceptable rows, if any."""
        for a in range(len(self.rows)):
            if unwanted(self.rows[a]):
                costs = np.stack([self._costs(j)[a] for j in range(self.rows.shape[1])])
                for place in np.argsort(costs, axis=None, kind="stable"):
                    j, b = divmod(int(place), len(self.rows))
                    self._swap(j, a, b)
                    if not (unwanted(self.rows[a]) or unwanted(self.rows[b])):
                        break
                    self._swap(j, a, b)

    def _costs(self, j: int) -> Floats:
        """The change in loss from swapping each pair of column j's values."""
        mine = self._owner == j
        own, others = self._traits[:, mine], self._traits[:, ~mine]
        excess = own.T @ others - self._target[mine][:, ~mine]
        size = _pair_products(own, own) * _pair_products(others, others)
        return np.round(size - 2 * _pair_products(own, others @ excess.T), 6)

    def _swap(self, j: int, a: int, b: int) -> None:
        mine = np.flatnonzero(self._owner == j)
        self.rows[[a, b], j] = self.rows[[b, a], j]
        self._traits[[[a], [b]], mine] = self._traits[[[b], [a]], mine]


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


def _pair_products(left: Floats, right: Floats) -> Floats:
    """`(left[a] - left[b]) @ (right[a] - right[b])` for every pair of rows."""
    cross = left @ right.T
    return cross.diagonal()[:, None] + cross.diagonal() - cross - cross.T
