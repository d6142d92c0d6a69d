"""Tests on the scores of cross-validation folds.

Folds share training rows, so their scores are not independent and the classical tests find
differences too readily. Only the corrected test allows for this. The others are here because
published studies report them.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike

from diarisk.arrays import Floats
from diarisk.errors import InputError
from diarisk.evaluate.results import Difference
from diarisk.evaluate.weighted import weight_below


@dataclass(frozen=True)
class FoldComparison:
    corrected: Difference
    paired_t: Difference
    wilcoxon_p: float


@dataclass(frozen=True)
class PairwiseTest:
    first: str
    second: str
    tukey: Difference
    """First minus second, with an interval that holds for all pairs at once."""
    bonferroni_p: float


@dataclass(frozen=True)
class Anova:
    f: float
    degrees_of_freedom: tuple[int, int]
    p_value: float
    pairs: tuple[PairwiseTest, ...]


def corrected_t_test(first: ArrayLike, second: ArrayLike, test_to_train: float) -> Difference:
    """The corrected resampled t-test of Nadeau and Bengio (2003).

    `test_to_train` is the ratio of the parts' sizes: 1 / (K - 1) for K folds, however often they
    are repeated. Folds in which either score is NaN are left out.
    """
    from scipy.special import stdtr, stdtrit

    differences = np.subtract(*_complete_folds([first, second]))
    folds = len(differences)
    if folds < 2:
        return Difference(float(differences[0]) if folds else np.nan, np.nan, np.nan, np.nan)
    mean = float(differences.mean())
    error = float(np.sqrt((1 / folds + test_to_train) * differences.var(ddof=1)))
    half = float(stdtrit(folds - 1, 0.975)) * error
    p = 2 * stdtr(folds - 1, -_standardised(mean, error))
    return Difference(mean, mean - half, mean + half, float(p))


def train_test_gap(train: ArrayLike, test: ArrayLike, test_to_train: float) -> Difference:
    """The training score minus the held-out one, with the corrected interval."""
    return corrected_t_test(train, test, test_to_train)


def compare_folds(first: ArrayLike, second: ArrayLike, test_to_train: float) -> FoldComparison:
    """The corrected test, beside the paired t-test and Wilcoxon's (1945) signed-rank test."""
    return FoldComparison(
        corrected=corrected_t_test(first, second, test_to_train),
        paired_t=corrected_t_test(first, second, 0.0),
        wilcoxon_p=_signed_rank_p(np.subtract(*_complete_folds([first, second]))),
    )


def anova(scores: Mapping[str, ArrayLike]) -> Anova:
    """One-way analysis of variance, then each pair by Tukey's (1949) and Bonferroni's methods."""
    from scipy.special import fdtrc, stdtr

    if len(scores) < 2:
        raise InputError("An analysis of variance needs the scores of at least two models.")
    table = _complete_folds(list(scores.values()))
    models, folds = table.shape
    between, within = models - 1, models * max(folds - 1, 0)
    if not within:
        return Anova(np.nan, (between, within), np.nan, ())
    means = dict(zip(scores, map(float, table.mean(axis=1)), strict=True))
    error = float(np.sqrt(table.var(axis=1, ddof=1).mean() / folds))
    f = _standardised(float(np.std(list(means.values()), ddof=1)), error) ** 2
    half = _critical_range(models, within) * error
    pairs = []
    for a, b in combinations(scores, 2):
        gap = means[a] - means[b]
        q = _standardised(gap, error)
        tukey = Difference(gap, gap - half, gap + half, _range_tail(q, models, within))
        bonferroni = models * between * stdtr(within, -q / np.sqrt(2))
        pairs.append(PairwiseTest(a, b, tukey, min(float(bonferroni), 1.0)))
    return Anova(f, (between, within), float(fdtrc(between, within, f)), tuple(pairs))


def _complete_folds(scores: list[ArrayLike]) -> Floats:
    rows = [np.ravel(np.asarray(values, float)) for values in scores]
    if len({len(row) for row in rows}) > 1:
        raise InputError(
            f"The scores cover {[len(row) for row in rows]} folds. Give the same folds for each."
        )
    table = np.array(rows)
    return table[:, np.isfinite(table).all(axis=0)]


def _standardised(value: float, error: float) -> float:
    """The size of a value in standard errors. Rounding error is no difference."""
    if abs(value) < 1e-14:
        return 0.0
    return abs(value) / error if error else np.inf


def _signed_rank_p(differences: Floats) -> float:
    """Exact, ties included: the null distribution is built up one rank at a time."""
    if not len(differences):
        return np.nan
    differences = differences.round(12)  # so that equal accuracies tie
    differences = differences[differences != 0]
    doubled = (2 * weight_below(abs(differences), np.ones(len(differences))) + 1).astype(int)
    smaller = min(doubled[differences > 0].sum(), doubled[differences < 0].sum())
    chance = np.append(1.0, np.zeros(smaller))
    for rank in doubled:
        chance[rank:] += chance[:-rank]
        chance /= 2
    return min(2 * float(chance.sum()), 1.0)


def _range_tail(q: float, groups: int, freedom: int) -> float:
    """The upper tail of the studentised range, by fixed quadrature.

    SciPy's adaptive version takes seconds for the pairs of twenty models, and may warn.
    """
    from scipy.special import chdtri, ndtr

    least, most = np.sqrt(chdtri(freedom, [1 - 1e-12, 1e-12]) / freedom)
    scale = np.geomspace(least, most, 96)
    density = np.exp(freedom * (np.log(scale) - (scale**2 - 1) / 2))
    lowest = np.linspace(-8, 8, 65)
    inside = (ndtr(lowest + q * scale[:, None]) - ndtr(lowest)) ** (groups - 1)
    lowest_density = np.exp(-(lowest**2) / 2)
    below = density @ inside @ lowest_density / density.sum()
    return float(np.clip(1 - below / (ndtr(-lowest) ** (groups - 1) @ lowest_density), 0, 1))


def _critical_range(groups: int, freedom: int) -> float:
    from scipy.optimize import brentq

    return float(brentq(lambda q: _range_tail(q, groups, freedom) - 0.05, 0, 50))
