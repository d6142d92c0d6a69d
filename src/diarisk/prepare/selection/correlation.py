"""Screening variables by their correlation with the outcome."""

from dataclasses import replace

import numpy as np
from scipy.special import betainc

from diarisk.arrays import Floats
from diarisk.fitting import Sample
from diarisk.prepare.selection.result import Selection, best
from diarisk.prepare.settings import Selector
from diarisk.prepare.weighted import effective_size


def by_correlation(sample: Sample, selector: Selector) -> Selection:
    """Keep the variables that meet every rule given. Classes count in their order."""
    width = sample.X.shape[1]
    r, p = np.array([_test(sample, j, selector.method == "spearman") for j in range(width)]).T
    passed = np.ones(width, bool)
    if selector.threshold is not None:
        passed &= np.abs(r) > selector.threshold
    if selector.significance is not None:
        passed &= p <= selector.significance / (width if selector.bonferroni else 1)
    if selector.keep is not None:
        passed &= best(np.where(passed, np.abs(r), -1), selector.keep)
    return replace(
        Selection.of(passed, np.abs(r)),
        scores=dict(enumerate(r.tolist())),
        p_values=dict(enumerate(p.tolist())),
    )


def _test(sample: Sample, column: int, ranked: bool) -> tuple[float, float]:
    """The correlation among rows that have the variable, and the p-value of its F test.

    Categories have no order, so theirs is the correlation ratio (Pearson 1905): the correlation
    of the outcome with its mean in each category.
    """
    known = ~np.isnan(sample.X[:, column])
    x, y, weight = sample.X[known, column], sample.y[known].astype(float), sample.weight[known]
    if not known.any() or np.ptp(x) == 0 or np.ptp(y) == 0:
        return 0.0, 1.0
    if ranked:
        y = _midranks(y, weight)
    terms = 1
    if sample.layout.levels[column] > 2:
        codes = np.unique(x, return_inverse=True)[1]
        x = (np.bincount(codes, weight * y) / np.bincount(codes, weight))[codes]
        terms = int(codes.max())
    elif ranked:
        x = _midranks(x, weight)
    (xx, xy), (_, yy) = np.cov(x, y, aweights=weight, ddof=0)
    r = float(np.clip(xy / np.sqrt(xx * yy), -1, 1)) if xx > 0 else 0.0
    residual = effective_size(sample, known) - terms - 1
    return r, float(betainc(residual / 2, terms / 2, 1 - r * r)) if residual > 0 else 1.0


def _midranks(values: Floats, weight: Floats) -> Floats:
    codes = np.unique(values, return_inverse=True)[1]
    totals = np.bincount(codes, weight)
    return (np.cumsum(totals) - totals / 2)[codes]
