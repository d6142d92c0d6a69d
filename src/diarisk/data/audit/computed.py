"""Columns computed from one that defines the outcome. They carry the leak under another name."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from diarisk.arrays import Floats
from diarisk.clinical.derived import DERIVATIONS
from diarisk.clinical.spelling import compact, words
from diarisk.data.column_types import Typed

_ENOUGH_ROWS = 2_000
_FEWEST_ROWS = 20
_EXACT = 0.99  # the share of variance explained; rounding takes a little


def is_computed_from(typed: Typed, source: Typed, others: Sequence[Typed]) -> bool:
    """By a known formula, by name, or by the values themselves."""
    key = source.column.variable
    if any(each.variable == typed.column.variable and key in each.parts for each in DERIVATIONS):
        return True
    if key is not None and typed.column.variable == key:
        return True
    if source.column.levels or (typed.column.variable and not typed.column.levels):
        return False
    if key == "fasting_glucose" and {"tyg", "homa", "quicki"} & set(words(typed.name)):
        return True
    rows = np.flatnonzero(~np.isnan(typed.values) & ~np.isnan(source.values))
    # Spread over the source's range, so that the order of the file plays no part.
    rows = rows[np.lexsort((typed.values[rows], source.values[rows]))]
    rows = rows[:: max(1, len(rows) // _ENOUGH_ROWS)]
    if len(rows) < _FEWEST_ROWS:
        return False
    values, basis = typed.values[rows], source.values[rows]
    if _is_banding(values, basis):
        return True
    if typed.column.levels or np.ptp(values) == 0 or np.ptp(basis) == 0:
        return False
    if _r_squared(_ranks(values), _ranks(basis)) > _EXACT:
        return True
    partners = (other for other in others if _may_be_partner(other, typed, source))
    return _r_squared(values, basis) > 0.01 and any(
        _is_combination(values, basis, partner.values[rows]) for partner in partners
    )


def _is_banding(values: Floats, rising: Floats) -> bool:
    """Whether the values change only a few times as the source rises, and never within a tie."""
    changes = np.flatnonzero(np.diff(values))
    counts = np.unique(values, return_counts=True)[1]
    telling = len(values) - counts.max() >= _FEWEST_ROWS / 2 and len(np.unique(rising)) > 10
    return bool(telling and len(changes) <= len(counts) <= len(values) / 5)


def _may_be_partner(other: Typed, typed: Typed, source: Typed) -> bool:
    """Of two unknown columns that give the source back, the one more like it is to blame."""
    if other is typed or other is source or other.column.levels:
        return False
    return bool(other.column.variable) or _likeness(other, source) < _likeness(typed, source)


def _likeness(typed: Typed, source: Typed) -> tuple[float, str]:
    known = ~np.isnan(typed.values) & ~np.isnan(source.values)
    enough = np.count_nonzero(known) >= _FEWEST_ROWS
    likeness = _r_squared(typed.values[known], source.values[known]) if enough else 0
    return round(likeness, 9), compact(typed.name)


def _is_combination(values: Floats, basis: Floats, partner: Floats) -> bool:
    """A sum, product or ratio of the source and a partner, or the logarithm of one."""
    known = (partner > 0) & (basis > 0)
    if np.count_nonzero(known) < _FEWEST_ROWS:
        return False
    values, basis, partner = values[known], basis[known], partner[known]
    forms = [(basis, values, partner), (np.log(basis), values, np.log(partner))]
    if (values > 0).all():
        forms.append((np.log(basis), np.log(values), np.log(partner)))
    return any(_r_squared(a, b, c) > _EXACT > _r_squared(a, c) for a, b, c in forms)


def _r_squared(target: Floats, *inputs: Floats) -> float:
    design = np.column_stack([np.ones(len(target)), *inputs])
    residual = target - design @ np.linalg.lstsq(design, target)[0]
    return float(1 - residual.var() / target.var()) if np.ptp(target) else 0.0


def _ranks(values: Floats) -> Floats:
    return pd.Series(values).rank().to_numpy()
