import numpy as np
import pytest

from diarisk.studies.papers.analyses import Spread, rows_for_power, wins
from diarisk.studies.papers.paper import Power


@pytest.mark.parametrize(("effect", "each"), [(0.5, 64), (0.8, 26)])
def test_power_agrees_with_cohens_table(effect, each):
    """Cohen, Psychological Bulletin 1992, table 2."""
    assert rows_for_power(Power(effect=effect, alpha=0.05, power=0.8, stated_rows=0)) == 2 * each


def test_a_printed_figure_ties_with_the_score_that_it_rounds():
    spread = Spread(np.array([160, 168, 175, 180]) / 231)
    assert spread.share_below(0.7576) == 2.5 / 4
    assert spread.share_below(0.7272) == 1.5 / 4


def test_a_tie_is_a_win_for_each():
    assert wins({"a": np.array([0.7, 0.8, 0.6]), "b": np.array([0.7, 0.7, 0.5])}) == {
        "a": 3,
        "b": 1,
    }
