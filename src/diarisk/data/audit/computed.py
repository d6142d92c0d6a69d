"""Columns computed from one that defines the outcome. They carry the leak under another name."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from diarisk.arrays import Bools, Floats
from diarisk.clinical import roles
from diarisk.data.typed import Typed

_ENOUGH_ROWS = 1_000
_FEWEST_ROWS = 20
_EXACT = 0.99  # the share of variance explained; rounding takes a little
_GLUCOSE = frozenset({"glucose", "fasting_glucose"})


def computed_from(source: Typed, columns: Sequence[Typed]) -> set[str]:
    """The names of the columns that follow from `source`, by a known formula or by their values."""
    columns = [typed for typed in columns if typed.name != source.name]
    found = set()
    if source.column.variable in _GLUCOSE:
        indices = (t for t in columns if t.column.variable == "homa_ir" or roles.is_index(t.name))
        found = {typed.name for typed in indices}
    rows = np.flatnonzero(~np.isnan(source.values))
    if source.column.levels or len(rows) < _FEWEST_ROWS or not columns:
        return found
    rows = rows[np.argsort(source.values[rows])][:: max(1, len(rows) // _ENOUGH_ROWS)]
    basis = source.values[rows]
    found |= {typed.name for typed in columns if _is_transform(typed.values[rows], basis)}
    if numbers := [typed for typed in columns if not typed.column.levels]:
        X = np.column_stack([typed.values[rows] for typed in numbers])
        measured = np.array([bool(t.column.variable) and not t.column.derived for t in numbers])
        found |= {numbers[j].name for j in np.flatnonzero(_are_combinations(X, basis, measured))}
    return found


def _is_transform(values: Floats, rising: Floats) -> bool:
    """Another unit, a logarithm, or bands: values that only follow the rise of the source."""
    known = ~np.isnan(values)
    values, rising = values[known], rising[known]
    counts = np.unique(values, return_counts=True)[1]
    if len(np.unique(rising)) <= 10 or len(values) - counts.max() < _FEWEST_ROWS / 2:
        return False
    if np.count_nonzero(np.diff(values)) <= len(counts) <= len(values) / 5:
        return True
    ranks = pd.DataFrame({"values": values, "source": rising}).rank().to_numpy()
    return bool(np.corrcoef(ranks, rowvar=False)[0, 1] ** 2 > _EXACT)


def _are_combinations(X: Floats, basis: Floats, measured: Bools) -> Bools:
    """Columns that give the source back with one partner: a sum, product, ratio, or its logarithm.

    The relation is symmetric. The blame goes to the column that is not a known measurement or,
    if neither is, to the one that is more like the source.
    """
    logs, log_basis = (np.log(np.where(each > 0, each, np.nan)) for each in (X, basis))
    blamed = np.zeros(X.shape[1], dtype=bool)
    for target, own, partner in ((basis, X, X), (log_basis, X, logs), (log_basis, logs, logs)):
        with_own, with_partner, between = _correlations(target, own, partner)
        explained = with_own**2 + with_partner**2 - 2 * with_own * with_partner * between
        exact = explained > _EXACT * (1 - between**2) + 1e-9
        needed = with_partner**2 < 0.9
        blamed |= (exact & needed & (measured | (with_own**2 > with_partner**2))).any(axis=1)
    return blamed & ~measured


def _correlations(target: Floats, A: Floats, B: Floats) -> tuple[Floats, Floats, Floats]:
    """For each pair of a column of A and one of B, over the rows that have both and the target:
    the correlations of target with A, target with B, and A with B. NaN where rows are few."""
    rows = ~np.isnan(target)
    has_a, has_b = (~np.isnan(each[rows]) * 1.0 for each in (A, B))
    t, a, b = target[rows, None], np.nan_to_num(A[rows]), np.nan_to_num(B[rows])
    n = has_a.T @ has_b
    n[n < _FEWEST_ROWS] = np.nan
    mean_t, mean_a, mean_b = (t * has_a).T @ has_b / n, a.T @ has_b / n, has_a.T @ b / n

    def spread(squares: Floats, mean: Floats) -> Floats:
        variance = squares / n - mean**2
        return np.sqrt(np.where(variance > 1e-9 * mean**2, variance, np.nan))

    sd_t = spread((t**2 * has_a).T @ has_b, mean_t)
    sd_a, sd_b = spread((a**2).T @ has_b, mean_a), spread(has_a.T @ b**2, mean_b)
    return (
        ((t * a).T @ has_b / n - mean_t * mean_a) / (sd_t * sd_a),
        (has_a.T @ (t * b) / n - mean_t * mean_b) / (sd_t * sd_b),
        (a.T @ b / n - mean_a * mean_b) / (sd_a * sd_b),
    )
