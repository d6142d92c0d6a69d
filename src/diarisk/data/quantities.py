"""Cells that carry their own unit, as laboratory exports do: `5.4 mmol/L`."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from diarisk.clinical.variables import Variable
from diarisk.data import cells

_QUANTITY = re.compile(r"([<>≤≥]?=? ?[\d.,]*\d) ?([^\d.,].*)")


def usual_unit(series: pd.Series, numbers: cells.Numbers, variable: Variable) -> str | None:
    """The commonest unit, if more cells carry one than do not."""
    found = cells.labels(series[numbers.unreadable])
    units: Counter[str] = Counter()
    for text, count in zip(found.categories, found.value_counts(), strict=True):
        if quantity := _split(text, variable):
            units[quantity[1]] += count
    bare = np.count_nonzero(~np.isnan(numbers.values))
    return units.most_common(1)[0][0] if units.total() > bare else None


def with_quantities(
    series: pd.Series, numbers: cells.Numbers, variable: Variable, unit: str | None
) -> cells.Numbers:
    """`numbers`, with such cells read and converted to `unit`."""
    found = cells.labels(series[numbers.unreadable])
    read = [cells.Number(np.nan, unreadable=True)] * (len(found.categories) + 1)
    for code, text in enumerate(found.categories):
        if quantity := _split(text, variable):
            number = cells.number(quantity[0], series.attrs.get("decimal"))
            read[code] = number._replace(value=variable.convert(number.value, quantity[1], unit))
    arrays = {name: getattr(numbers, name).copy() for name in ("values", "unreadable", "censored")}
    for array, part in zip(arrays.values(), zip(*read, strict=True), strict=True):
        array[numbers.unreadable] = np.array(part)[found.codes]
    return replace(numbers, **arrays)


def _split(text: str, variable: Variable) -> tuple[str, str] | None:
    match = _QUANTITY.fullmatch(text)
    # "60+ years" and "7-8 h" are bands.
    if match and match[2][0] not in "+-" and (unit := variable.find_unit(match[2])):
        return match[1], unit
    return None
