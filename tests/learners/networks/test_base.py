import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import jax
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from diarisk.data.reading import read_table
from diarisk.fitting import FitContext
from diarisk.learners import networks
from diarisk.learners.networks.losses import Batch, log_losses
from diarisk.predictors.links import probabilities
from diarisk.prepare.basic import Needs, meet_needs
from tests.synthetic import mixed_sample, sample_of

NETWORKS = [getattr(networks, name)() for name in networks.__all__ if name.endswith("Classifier")]
NETWORKS.append(networks.AMNNClassifier(products="published"))
every_network = pytest.mark.parametrize("network", NETWORKS, ids=repr)


def loss(step, sample):
    return log_losses(step(sample.X), sample.y).mean()


@every_network
def test_learns_much_of_the_signal(network):
    held = mixed_sample(2000, seed=1)
    step = network.learn(mixed_sample(600), FitContext())
    assert loss(step, held) < 0.8 * -held.class_shares @ np.log(held.class_shares)


@every_network
def test_a_seed_gives_one_model_from_any_thread(network):
    sample = mixed_sample(200)

    def margins(seed):
        return network.learn(sample, FitContext(seed=seed))(sample.X)

    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(margins, [1, 2])
    np.testing.assert_array_equal(first, margins(1))
    assert not np.allclose(first, second)


@every_network
def test_row_weights_move_the_risk(network):
    rng = np.random.default_rng(0)
    y = np.arange(800) % 2
    sample = sample_of(rng.normal(size=(800, 2)), y, weight=100 + 300 * y)
    risk = probabilities(network.learn(sample, FitContext())(sample.X))[:, 1]
    assert risk.mean() == pytest.approx(0.8, abs=0.04)


@pytest.mark.parametrize(
    "network",
    [n for n in NETWORKS if "SSAE" not in repr(n)] + [networks.DNNClassifier(batch_norm=True)],
    ids=repr,
)
def test_the_served_step_is_the_padded_network_that_is_trained(network):
    _, sample = meet_needs(mixed_sample(50, n_classes=3), Needs())
    rng = np.random.default_rng(0)
    problem = network._problem(sample, rng)
    parameters = {k: v + rng.normal(0, 0.1, v.shape) for k, v in problem.start.items()}
    padded = problem.packing.unpack(problem.packing.pack(parameters))
    X = np.pad(sample.X, ((0, 0), (0, problem.columns - sample.X.shape[1]))).astype(np.float32)
    batch = Batch(X, sample.y, sample.weight, np.zeros((50, problem.noise_width), np.uint8))
    in_training = float(jax.jit(problem.loss)(padded, batch, {"cuts": np.zeros(3)}))
    assert loss(network._export(parameters, sample), sample) == pytest.approx(in_training, 1e-5)


def test_three_classes_of_which_one_is_absent():
    sample = mixed_sample(600, n_classes=3)
    step = networks.DNNClassifier().learn(sample.take(sample.y != 1), FitContext())
    proba = probabilities(step(sample.X))
    assert proba[:, 1].mean() < 0.02
    assert roc_auc_score(sample.y == 2, proba[:, 2]) > 0.8


def test_early_stopping_restores_the_best_epoch_on_the_validation_rows():
    sample, held = mixed_sample(150), mixed_sample(300, seed=1)
    network = networks.MLPClassifier(learning_rate=0.01, penalty=0, early_stopping=False)
    context = FitContext(validation=held)
    losses = [
        loss(network.set_params(epochs=epochs).learn(sample, context), held)
        for epochs in range(1, 16)
    ]
    assert min(losses) < min(losses[0], losses[-1]) - 0.01
    stopped = network.set_params(early_stopping=True, patience=15).learn(sample, context)
    assert loss(stopped, held) == min(losses)


def test_without_early_stopping_the_validation_rows_play_no_part():
    sample = mixed_sample(150)
    network = networks.DNNClassifier(epochs=5, early_stopping=False)
    contexts = FitContext(), FitContext(validation=replace(sample, y=1 - sample.y))
    np.testing.assert_array_equal(*(network.learn(sample, c)(sample.X) for c in contexts))


def test_importing_and_predicting_leave_jax_alone(tmp_path):
    sample = mixed_sample(100)
    fitted = [clone(network).set_params(epochs=1).fit(sample.X, sample.y) for network in NETWORKS]
    (tmp_path / "fitted").write_bytes(pickle.dumps((fitted, sample.X)))
    code = (
        "import pickle, sys; networks, X = pickle.load(open(sys.argv[1], 'rb'));"
        "[network.predict(X) for network in networks]; assert 'jax' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code, tmp_path / "fitted"], check=True)


@every_network
def test_discriminates_on_pima(network):
    table = read_table("pima").astype(float)
    y = table.pop("Outcome").to_numpy()
    X = pd.concat([table.pop("Pregnancies"), table.replace(0, np.nan)], axis=1).to_numpy()
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    risk = cross_val_predict(network, X, y, cv=folds, method="predict_proba")[:, 1]
    assert roc_auc_score(y, risk) >= 0.77
    assert risk.mean() == pytest.approx(y.mean(), rel=0.1)
