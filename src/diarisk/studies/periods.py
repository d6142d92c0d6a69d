"""Putting a column of dates, years or survey waves in the order of time."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from diarisk.arrays import Floats
from diarisk.data import cells
from diarisk.data.findings import listing
from diarisk.data.sheet import Sheet
from diarisk.errors import InputError

_CLOCK = re.compile(r"[ t]\d{1,2}:\d\d.*")
_YEAR_FIRST = re.compile(r"\d{4}([-/.–_ qhw]+\d+)*")
_NUMBERED = re.compile(r"(\D*)\d+")
_DATES = (
    *(f"%d/%{month}/%{year}" for month in "mbB" for year in "Yy"),
    *(f"%{month}/%d/%{year}" for month in "mbB" for year in "Yy"),
    *(form for month in "mbB" for form in (f"%{month}/%Y", f"%Y/%{month}/%d")),
)


def read_periods(sheet: Sheet, header: str) -> pd.Categorical:
    """Each row's period, with the categories from the earliest to the latest."""
    found = sheet.labels(header)
    texts = [_CLOCK.sub("", text) for text in found.categories]
    ranks = _ranks(texts, header)
    distinct, first, code = np.unique(ranks, return_index=True, return_inverse=True)
    if len(distinct) < 2:
        raise InputError(f"period: {header!r} needs at least two different dates or periods.")
    codes = np.append(code, -1)[found.codes]
    return pd.Categorical.from_codes(codes, pd.Index([texts[i] for i in first]), ordered=True)


def _ranks(texts: Sequence[str], header: str) -> Floats:
    series = pd.Series(texts, dtype=object)
    if all(map(cells.looks_like_number, texts)):
        return cells.parse_numbers(series, ".").values
    stems = {match and match[1] for match in map(_NUMBERED.fullmatch, texts)}
    if all(map(_YEAR_FIRST.fullmatch, texts)) or (len(stems) == 1 and None not in stems):
        keys = pd.Series([tuple(map(int, re.findall(r"\d+", text))) for text in texts])
        return pd.factorize(keys, sort=True)[0].astype(float)
    tidy = series.str.replace(r"\W+", "/", regex=True)
    readings = (pd.to_datetime(tidy, format=form, errors="coerce") for form in _DATES)
    orders = {tuple(dates.rank(method="dense")) for dates in readings if dates.notna().all()}
    if len(orders) == 1:
        return np.array(orders.pop())
    cause = "could have the day or the month first" if orders else "have no evident order"
    raise InputError(
        f"period: the values of {header!r} ({listing(map(repr, texts), 3)}) {cause}. "
        "Write them as numbers, or with the year first, as in 2021-03-31."
    )
