"""What the size of values says about their unit. Zeros say nothing: they often mean "missing"."""

import math

import numpy as np

from diarisk.arrays import Bools, Floats
from diarisk.clinical.variables import Variable

_FAR = 1.3


def informative(values: Floats) -> Floats:
    return values[np.isfinite(values) & (values != 0)]


def within(values: Floats, ends: tuple[float, float]) -> Bools:
    return (values >= ends[0]) & (values <= ends[1])


def mostly_within(values: Floats, ends: tuple[float, float]) -> bool:
    values = informative(values)
    return 2 * int(within(values, ends).sum()) >= len(values)


def likely_units(variable: Variable, values: Floats) -> list[str | None]:
    """The units in which most values are usual, the likeliest first. Empty if there is none.

    >>> from diarisk.clinical.variables import CATALOGUE
    >>> likely_units(CATALOGUE["weight"], np.array([150.0, 175, 190]))
    ['lb', 'kg']
    """
    units = [
        unit
        for unit in variable.symbols or (None,)
        if mostly_within(values, variable.usual_in(unit))
    ]
    values, typical = informative(values), variable.typical
    if typical is not None and len(values):
        median = float(np.median(values))
        units.sort(key=lambda unit: _apart(variable.convert(median, unit, variable.unit), typical))
    return units


def usual_elsewhere(variable: Variable, values: Floats, unit: str | None) -> Bools:
    """Which values would be usual in a unit other than `unit`."""
    found = np.zeros(len(values), dtype=bool)
    if variable.typical is not None:
        for other in set(variable.symbols) - {unit}:
            found |= within(values, variable.usual_in(other))
    return found


def strays(variable: Variable, values: Floats, unit: str | None) -> Bools:
    """Values far from usual in `unit` but usual in another: 65 among heights in centimetres."""
    low, high = variable.usual_in(unit)
    # A real tail reaches past the usual range in small steps.
    for value in np.unique(values[values > high]):
        high = value if value <= high * _FAR else high
    for value in np.unique(values[values < low])[::-1]:
        low = value if value >= low / _FAR else low
    return ~within(values, (low, high)) & usual_elsewhere(variable, values, unit)


def unit_by_median(variable: Variable, median: float, expected: float, unit: str) -> str:
    """The unit that brings a batch's `median` nearest to that `expected` in `unit`."""
    rivals = [
        other
        for other in variable.symbols
        if variable.usual_in(other)[0] <= median <= variable.usual_in(other)[1]
    ]
    return min(
        [unit, *rivals], key=lambda other: _apart(variable.convert(median, other, unit), expected)
    )


def _apart(a: float, b: float) -> float:
    return abs(math.log(a / b)) if a > 0 and b > 0 else math.inf
