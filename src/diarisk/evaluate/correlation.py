"""Pearson's and Spearman's (1904) correlations, weighted, on the rows that each pair shares."""

from dataclasses import dataclass

import numpy as np

from diarisk.arrays import Floats, Ints
from diarisk.evaluate.design import row_weights
from diarisk.evaluate.weighted import mid_ranks, ratio


@dataclass(frozen=True)
class Correlations:
    """Square matrices, with NaN where either column is constant on the shared rows."""

    pearson: Floats
    spearman: Floats
    n: Ints


def correlations(X: Floats, weight: Floats | None = None) -> Correlations:
    """Columns with the same gaps are taken together, so a complete table is one product."""
    weight = row_weights(weight, len(X))
    columns = np.ascontiguousarray(X.T, float)
    present = np.isfinite(columns) & (weight > 0)
    levels = np.array([np.unique(column, return_inverse=True)[1] for column in columns])
    alike: dict[bytes, list[int]] = {}
    for j, mask in enumerate(present):
        alike.setdefault(mask.tobytes(), []).append(j)
    groups = list(alike.values())
    pearson, spearman = np.full((2, len(columns), len(columns)), np.nan)
    n = np.zeros(pearson.shape, int)
    for g, first in enumerate(groups):
        for second in groups[g:]:
            members = first if first is second else first + second
            rows = np.flatnonzero(present[first[0]] & present[second[0]])
            kept = weight.take(rows)
            ranks = [mid_ranks(levels[j].take(rows), kept) for j in members]
            values = [columns[j].take(rows) for j in members]
            for matrix, data in ((pearson, values), (spearman, ranks)):
                unit = _unit_vectors(np.array(data), kept)
                _fill(matrix, first, second, unit[: len(first)] @ unit[-len(second) :].T)
            _fill(n, first, second, np.array(len(rows)))
    pearson[n < 2] = spearman[n < 2] = np.nan
    return Correlations(np.clip(pearson, -1, 1), np.clip(spearman, -1, 1), n)


def _unit_vectors(data: Floats, weight: Floats) -> Floats:
    data = data - data[:, :1]  # makes a constant column exactly zero
    data -= ratio(data @ weight, weight.sum())[:, None]
    data *= np.sqrt(weight)
    return data * ratio(1, np.sqrt(np.einsum("ij,ij->i", data, data)))[:, None]


def _fill(matrix: np.ndarray, first: list[int], second: list[int], block: np.ndarray) -> None:
    matrix[np.ix_(first, second)], matrix[np.ix_(second, first)] = block, block.T
