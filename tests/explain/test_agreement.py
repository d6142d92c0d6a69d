from itertools import combinations

import numpy as np
import pytest
from scipy import stats

from diarisk.explain import agreement, rank_agreement


def test_agreement_for_each_patient():
    shapley = np.array([[4.0, -3, 2, 1, 0], [1, 2, 3, 4, 5]])
    lime = np.array([[3.0, 4, 0, 2, 0], [2, 4, 6, 8, 10]])
    found = agreement(shapley, lime)
    expected = stats.spearmanr(np.abs(shapley[0]), lime[0]).statistic
    np.testing.assert_allclose(found.rank_correlation, [expected, 1])
    np.testing.assert_allclose(found.top_overlap, [2 / 3, 1])
    np.testing.assert_allclose(found.sign_agreement, [1 / 3, 1])
    assert agreement(shapley[0], lime[0]).top_overlap == pytest.approx(2 / 3)


def test_ranks_between_folds_match_scipy_with_ties():
    importance = (np.random.default_rng(0).random((5, 7)) + np.arange(7) / 5).round(1)
    found = rank_agreement(importance)
    pairs = [stats.spearmanr(a, b).statistic for a, b in combinations(importance, 2)]
    assert found.spearman == pytest.approx(np.mean(pairs))
    assert found.kendall_w == pytest.approx(stats.friedmanchisquare(*importance.T).statistic / 30)


@pytest.mark.parametrize("importance", [np.ones((3, 4)), np.arange(4.0)[None]])
def test_no_ranking_or_one_fold_gives_no_figure(importance):
    assert np.isnan(rank_agreement(importance).kendall_w)
