import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from diarisk.errors import InputError
from diarisk.evaluate import anova, compare_folds, corrected_t_test, train_test_gap
from tests.evaluate.helpers import triple


def fold_scores(models, folds):
    return np.random.default_rng(0).normal(np.linspace(0.8, 0.84, models), 0.02, (folds, models)).T


def test_the_corrected_test_shrinks_t_by_the_overlap_of_the_folds():
    first, second = fold_scores(2, 10)
    plain = stats.ttest_rel(first, second)
    result = compare_folds(first, second, test_to_train=1 / 4)
    assert result.paired_t.p_value == pytest.approx(plain.pvalue)
    assert_allclose([result.paired_t.low, result.paired_t.high], plain.confidence_interval())
    t = plain.statistic / np.sqrt(1 + 10 / 4)
    assert result.corrected.p_value == pytest.approx(2 * stats.t.sf(abs(t), 9))


@pytest.mark.parametrize(("folds", "digits"), [(5, 9), (40, 9), (9, 2)])
def test_wilcoxon_matches_scipy(folds, digits):
    first, second = np.random.default_rng(1).normal(0.8, 0.02, (2, folds)).round(digits)
    expected = stats.wilcoxon((first - second).round(digits)).pvalue
    assert compare_folds(first, second, 0.25).wilcoxon_p == pytest.approx(expected)


@pytest.mark.parametrize(("models", "folds"), [(2, 2), (3, 5), (5, 50)])
def test_anova_matches_scipy(models, folds):
    scores = fold_scores(models, folds)
    result = anova({str(k): row for k, row in enumerate(scores)})
    assert_allclose([result.f, result.p_value], stats.f_oneway(*scores))
    tukey = stats.tukey_hsd(*scores)
    limits, error = (
        tukey.confidence_interval(),
        np.sqrt(scores.var(axis=1, ddof=1).mean() * 2 / folds),
    )
    assert len(result.pairs) == models * (models - 1) // 2
    for pair in result.pairs:
        at = int(pair.first), int(pair.second)
        expected = [tukey.statistic[at], limits.low[at], limits.high[at], tukey.pvalue[at]]
        assert_allclose([*triple(pair.tukey), pair.tukey.p_value], expected, atol=1e-6)
        p = 2 * stats.t.sf(abs(tukey.statistic[at]) / error, models * (folds - 1))
        assert pair.bonferroni_p == pytest.approx(min(1, p * len(result.pairs)))


@pytest.mark.parametrize("folds", [2, 10])
def test_tukey_is_accurate_for_many_models(folds):
    scores = fold_scores(22, folds)
    pair = max(anova(dict(enumerate(scores))).pairs, key=lambda pair: abs(pair.tukey.value))
    q = abs(pair.tukey.value) / np.sqrt(scores.var(axis=1, ddof=1).mean() / folds)
    expected = stats.studentized_range.sf(q, 22, 22 * (folds - 1))
    assert pair.tukey.p_value == pytest.approx(expected, abs=1e-6)


def test_identical_scores_do_not_differ():
    result = compare_folds([0.8] * 5, [0.8] * 5, 0.25)
    assert [result.corrected.p_value, result.paired_t.p_value, result.wilcoxon_p] == [1, 1, 1]
    result = anova({"a": [0.8] * 5, "b": [0.8] * 5})
    assert [result.p_value, result.pairs[0].tukey.p_value] == pytest.approx([1, 1])
    assert anova({"a": [1, 1], "b": [0, 0]}).pairs[0].tukey.p_value == pytest.approx(0, abs=1e-6)


def test_the_gap_skips_folds_without_a_score():
    gap = train_test_gap([0.9, 0.9, 0.9], [0.8, np.nan, 0.7], 0.5)
    assert gap == corrected_t_test([0.9, 0.9], [0.8, 0.7], 0.5)
    assert_allclose(triple(train_test_gap([0.9], [0.8], 0.25)), [0.1, np.nan, np.nan])


def test_bad_input_is_named():
    with pytest.raises(InputError, match=r"cover \[2, 1\] folds"):
        compare_folds([1, 2], [1], 0.25)
    with pytest.raises(InputError, match="at least two models"):
        anova({"a": [1, 2]})
