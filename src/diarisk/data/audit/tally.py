"""Cases and non-cases by the value of one column: all that the checks for leaks need."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from diarisk.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Tally:
    """Counts at each distinct value, rising, and then one more entry for the missing values."""

    values: Floats
    cases: Ints
    others: Ints

    @classmethod
    def per_split(cls, values: Floats, y: Ints, classes: int) -> list[Self]:
        """Tallies for the worst class against the rest and, with three, for the other splits."""
        codes, distinct = pd.factorize(values, sort=True)
        cells = (codes % (len(distinct) + 1)) * classes + y
        counts = np.bincount(cells, minlength=(len(distinct) + 1) * classes).reshape(-1, classes)
        splits = [(counts[:, k:], counts[:, :k]) for k in range(classes - 1, 0, -1)]
        if classes == 3:
            splits.append((counts[:, 1:2], counts[:, :1]))
        return [cls(distinct, cases.sum(axis=1), others.sum(axis=1)) for cases, others in splits]

    def from_above(self) -> tuple[Ints, Ints]:
        """The cases and non-cases at or above each value."""
        return self.cases[-2::-1].cumsum()[::-1], self.others[-2::-1].cumsum()[::-1]

    def from_below(self) -> tuple[Ints, Ints]:
        return self.cases[:-1].cumsum(), self.others[:-1].cumsum()


def at_most(count: Ints | int, trials: Ints | int, rate: Floats | float) -> Floats:
    """The binomial probability of `count` or fewer."""
    from scipy.special import bdtr

    return bdtr(count, trials, rate)
