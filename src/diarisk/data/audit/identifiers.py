"""Columns that name or number people. In a file sorted by outcome, they predict it perfectly."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from diarisk.clinical import roles
from diarisk.data.column_types import FEWEST_IDENTIFIERS, count_distinct
from diarisk.data.sheet import Sheet

_FEWEST_PEOPLE = 5  # "Patient" may also say inpatient, outpatient or day case


def find_identifiers(sheet: Sheet, headers: Iterable[str]) -> list[str]:
    """A column whose type or variable is known is never taken for an identifier."""
    unknown = (h for h in headers if not (sheet.suspects(h) or sheet.spec(h).type))
    return [header for header in unknown if _is_identifier(header, sheet.table[header])]


def _is_identifier(header: str, series: pd.Series) -> bool:
    if roles.is_identifier(header):
        fewest = _FEWEST_PEOPLE if roles.is_person(header) else FEWEST_IDENTIFIERS
        return count_distinct(series) > min(fewest, len(series) / 4)
    if len(series) < FEWEST_IDENTIFIERS or count_distinct(series) <= 0.8 * len(series):
        return False
    series = series if series.dtype.kind in "iuf" else series.astype(str)
    numbers = pd.to_numeric(series, errors="coerce").to_numpy(np.float64, na_value=np.nan)
    numbers = numbers[np.isfinite(numbers)]
    if len(numbers) < 0.9 * len(series) or (numbers != np.round(numbers)).any():
        return False
    distinct = len(pd.unique(numbers))
    # Measurements collide long before they fill their range; serial numbers do not.
    serial = distinct == len(numbers) and distinct**2 > 20 * np.ptp(numbers)
    return bool(serial or (roles.may_be_identifier(header) and distinct > 0.9 * len(numbers)))
