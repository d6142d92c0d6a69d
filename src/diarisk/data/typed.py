"""A column once it has been typed, or found unusable."""

from dataclasses import dataclass, replace

import numpy as np

from diarisk.arrays import Floats
from diarisk.data.column import Column
from diarisk.data.findings import Finding


@dataclass(frozen=True, eq=False)
class Typed:
    """A column with its training values, and what was noticed on the way."""

    column: Column
    values: Floats
    findings: tuple[Finding, ...] = ()

    @property
    def name(self) -> str:
        return self.column.name


@dataclass(frozen=True)
class Unusable:
    """A column that cannot become a predictor. `reason` completes "It is left out: ..."."""

    name: str
    code: str
    reason: str


def with_range(column: Column, values: Floats) -> Column:
    known = values[~np.isnan(values)]
    if not len(known):
        return column
    low, median, high = float(known.min()), float(np.median(known)), float(known.max())
    return replace(column, low=low, median=median, high=high)
