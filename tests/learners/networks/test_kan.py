import numpy as np
from scipy.special import expit

from diarisk.fitting import FitContext
from diarisk.learners.networks import KANClassifier, edge_curves
from diarisk.predictors.compose import Bag, chain
from diarisk.predictors.linear import Linear
from tests.synthetic import mixed_sample


def test_recovers_a_known_curve_in_the_units_of_the_table():
    rng = np.random.default_rng(0)
    X = rng.uniform(100, 200, size=(3900, 2))

    def truth(x):
        return 2 * np.sin((x - 100) * 3 * np.pi / 100)

    model = KANClassifier().fit(X, rng.random(len(X)) < expit(truth(X[:, 0])))
    signal, noise, *_ = edge_curves(model.predictor_, X)
    margins = model.predictor_(np.column_stack([signal.x, np.full(len(signal.x), 150)]))[:, 0]
    assert np.sqrt(np.mean((margins - truth(signal.x)) ** 2)) < 0.3
    strongest = signal.y[:, signal.y.std(axis=0).argmax()]
    assert abs(np.corrcoef(strongest, truth(signal.x))[0, 1]) > 0.9
    assert np.ptp(noise.y) < 0.25 * np.ptp(signal.y)


def test_curves_add_up_to_the_first_layer_with_categories_and_gaps():
    sample = mixed_sample(50)
    step = KANClassifier().learn(sample, FitContext())
    curves = edge_curves(chain(Bag((step, step))), sample.X)
    assert [curve.layer for curve in curves] == [0] * 5 + [1] * 10
    assert curves[4].x.tolist() == [0, 1, 2, 3]
    first_layer = chain(*step.steps[:-1])
    ends = first_layer(np.array([[curve.x[end] for curve in curves[:5]] for end in (0, -1)]))
    np.testing.assert_allclose(ends[1] - ends[0], sum(c.y[-1] - c.y[0] for c in curves[:5]))


def test_another_model_has_no_curves():
    assert edge_curves(Linear(np.ones((2, 1)), np.zeros(1)), np.ones((3, 2))) == ()
