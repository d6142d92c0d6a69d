import numpy as np
import pytest
import statsmodels.api as sm

from diarisk.prepare.selection.stepwise import stepwise
from tests.synthetic import sample_of

WIDTH = 8


def cohort(n_classes):
    """Column 2 is a noisy sum of the first two: best alone, and useless beside them."""
    rng = np.random.default_rng(3)
    X = rng.normal(size=(500, WIDTH))
    X[:, 2] = X[:, 0] + X[:, 1] + 0.6 * X[:, 2]
    X[:, 3] = rng.integers(4, size=500)
    score = 1.5 * (X[:, 0] + X[:, 1]) + (X[:, 3] == 1) + 0.4 * X[:, 4] + rng.logistic(size=500)
    return sample_of(X, np.digitize(score, [0, 2][: n_classes - 1]), levels=[0, 0, 0, 4] + 4 * [0])


def exhaustive_path(sample, direction):
    def aic(variables):
        blocks = [sample.X[:, [j]] == [1, 2, 3] if j == 3 else sample.X[:, [j]] for j in variables]
        return sm.MNLogit(sample.y, np.hstack([np.ones((500, 1)), *blocks])).fit(disp=0).aic

    everything = set(range(WIDTH))
    model = everything if direction == "backward" else set()
    path = [("start", None, aic(model))]
    while True:
        moves = {"forward": everything - model, "backward": model, "both": everything}[direction]
        value, j = min((aic(model ^ {j}), j) for j in moves)
        if value >= path[-1][2]:
            return path, model
        model = model ^ {j}
        path.append(("add" if j in model else "drop", j, value))


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("direction", ["forward", "backward", "both"])
def test_the_path_matches_an_exhaustive_search_with_statsmodels(direction, n_classes):
    sample = cohort(n_classes)
    path, model = exhaustive_path(sample, direction)
    chosen = stepwise(sample, direction)
    assert [move[:2] for move in chosen.path] == [move[:2] for move in path]
    np.testing.assert_allclose([m.aic for m in chosen.path], [m[2] for m in path], atol=1e-4)
    assert set(chosen.variables) == model


def test_both_directions_drop_a_variable_that_later_ones_replace():
    moves = [move[:2] for move in stepwise(cohort(2), "both").path]
    assert moves[1] == ("add", 2)
    assert ("drop", 2) in moves
