"""Columns that name or number people. In a file sorted by outcome, they predict it perfectly."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from diarisk.arrays import Floats
from diarisk.clinical import roles
from diarisk.clinical.variables import CATALOGUE
from diarisk.data.cells import looks_like_dates
from diarisk.data.column_types import FEWEST_IDENTIFIERS, count_distinct
from diarisk.data.sheet import Sheet

_FEWEST_PEOPLE = 5  # "Patient" may also say inpatient, outpatient or day case
_MOST_VISITS = 30
_MIXED_BY_ERROR = 0.1


def find_identifiers(sheet: Sheet, headers: Iterable[str]) -> list[str]:
    """A column whose type or variable is known is never taken for an identifier."""
    unknown = (h for h in headers if not (sheet.suspects(h) or sheet.spec(h).type))
    return [header for header in unknown if _is_identifier(header, sheet)]


def _is_identifier(header: str, sheet: Sheet) -> bool:
    series = sheet.table[header]
    if roles.is_identifier(header):
        fewest = _FEWEST_PEOPLE if roles.is_person(header) else FEWEST_IDENTIFIERS
        return count_distinct(series) > min(fewest, len(series) / 4)
    if count_distinct(series) < FEWEST_IDENTIFIERS or looks_like_dates(series):
        return False
    filled = series.dropna()
    counts = (filled if filled.dtype.kind in "iuf" else filled.astype(str)).value_counts()
    numbers = pd.to_numeric(counts.index, errors="coerce").to_numpy(np.float64, na_value=np.nan)
    numbers = numbers[np.isfinite(numbers)]
    if len(numbers) < 0.9 * len(counts):
        return _are_repeated_names(counts) and _keeps_sex(header, sheet)
    if (numbers != np.round(numbers)).any():
        return False
    # Measurements collide long before they fill their range; serial numbers do not.
    serial = counts.max() == 1 and len(numbers) ** 2 > 20 * np.ptp(numbers)
    own = len(numbers) > 0.9 * len(series)
    if own and (serial or roles.may_be_identifier(header)):
        return True
    # Six digits may be an income or a platelet count, unless they come back with a person.
    returning = counts.median() > 1 and _are_codes(numbers, digits=6) and _keeps_sex(header, sheet)
    return bool(returning) or _are_codes(numbers, digits=7)


def _are_codes(distinct: Floats, digits: int) -> bool:
    """Long numbers of one length. Amounts that are rounded, and months, have few endings."""
    lengths = np.log10(np.maximum(distinct, 1)).astype(np.int64) + 1
    usual, endings = np.bincount(lengths).argmax(), len(np.unique(distinct % 100))
    alike = usual >= digits and np.mean(lengths == usual) > 0.85
    return bool(alike and endings > min(31, len(distinct) / 2))


def _keeps_sex(header: str, sheet: Sheet) -> bool:
    """One person's rows agree on sex, and a town's do not. With no such column, assume so."""
    sexes = [other for other in sheet.headers if CATALOGUE["sex"] in sheet.suspects(other)]
    if not sexes:
        return True
    pairs = pd.DataFrame({"key": sheet.codes(header), "sex": sheet.codes(min(sexes))})
    by_key = pairs[(pairs >= 0).all(axis=1)].groupby("key").sex
    return not (by_key.nunique()[by_key.size() > 1] > 1).mean() > _MIXED_BY_ERROR


def _are_repeated_names(counts: pd.Series) -> bool:
    """Each is on a few rows, whereas a real category has some common answers."""
    few_each = 1 < counts.max() <= 0.05 * counts.sum() and counts.median() <= _MOST_VISITS
    # "120/80" and "54 years" are measurements.
    return bool(few_each and counts.index.str.match(r"[^\d<>.+-]|\S{16}").mean() > 0.9)
