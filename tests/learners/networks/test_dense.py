import numpy as np
import pytest

from diarisk.fitting import FitContext
from diarisk.learners.networks import DNNClassifier, MLPClassifier
from diarisk.learners.networks.losses import Batch, log_losses
from diarisk.learners.networks.trainer import _block
from diarisk.predictors.networks import Dense
from tests.synthetic import mixed_sample, sample_of


@pytest.mark.parametrize(
    ("network", "sizes"),
    [(DNNClassifier(), [128, 64, 32, 1]), (MLPClassifier(), [100, 50, 1])],
)
def test_the_default_shapes_export_as_one_dense_step(network, sizes):
    dense = network.learn(mixed_sample(100), FitContext()).steps[-1]
    assert isinstance(dense, Dense)
    assert [len(bias) for bias in dense.biases] == sizes


def test_each_layer_drops_its_own_share_independently_and_keeps_the_mean():
    rng = np.random.default_rng(0)
    sample = sample_of(np.ones((32, 1)), np.zeros(32))
    problem = DNNClassifier(hidden=(1, 1), dropout=(0.5, 0.25))._problem(sample, rng)
    chain_of_ones = {k: np.full(v.shape, k.startswith("weight")) for k, v in problem.start.items()}
    block = _block((sample.X, sample.y, sample.weight), np.zeros((32, 1024), int), 2, rng)
    batch = Batch(*(part.reshape(-1, *part.shape[2:]) for part in block))
    survives = 0.5 * 0.75
    expected = survives * np.logaddexp(0, 1 / survives) + (1 - survives) * np.log(2)
    assert problem.loss(chain_of_ones, batch, problem.constants) == pytest.approx(expected, 0.01)


def test_dropout_curbs_overfitting():
    sample, held = mixed_sample(200), mixed_sample(2000, seed=1)

    def held_out_loss(dropout):
        network = DNNClassifier(dropout=dropout, penalty=0, epochs=100, early_stopping=False)
        return log_losses(network.learn(sample, FitContext())(held.X), held.y).mean()

    assert held_out_loss(0.5) < held_out_loss(0.0) - 0.1
