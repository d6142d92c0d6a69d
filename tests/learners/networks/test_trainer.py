import numpy as np
import pytest
from scipy.optimize import minimize

from diarisk.errors import InputError
from diarisk.fitting import FitContext
from diarisk.learners.networks import DNNClassifier, _adam
from diarisk.learners.networks.losses import batch_loss
from diarisk.learners.networks.parameters import Packing, dense_of
from diarisk.learners.networks.schedule import Schedule, last_epoch
from diarisk.learners.networks.trainer import Problem, descend
from tests.synthetic import mixed_sample, sample_of


def logistic_loss(parameters, batch, constants):
    return batch_loss(dense_of(parameters).forward(batch.X), batch)


def logistic_problem(columns, padded, loss=logistic_loss):
    def start(width):
        return {"weight0": np.zeros((width, 1)), "bias0": np.zeros(1)}

    return Problem(loss, start(columns), Packing.of(start(padded)), padded)


def weighted_sample(n, columns=3):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, columns))
    y = X[:, 0] - 0.5 * X[:, 1] + 1 > rng.logistic(size=n)
    return sample_of(X, y, weight=rng.uniform(1, 5, n) * (1 + (X[:, 2] > 0) * y))


@pytest.mark.parametrize("l1_ratio", [0.0, 0.5, 1.0])
def test_reaches_the_optimum_of_a_weighted_elastic_net(l1_ratio):
    sample, penalty = weighted_sample(1500), 0.02
    schedule = Schedule(60, 32, 0.003, penalty, l1_ratio)
    fit = last_epoch(descend(logistic_problem(3, 16), sample, schedule, np.random.default_rng(0)))

    def objective(values):
        coef, margin = values[1:], values[0] + sample.X @ values[1:]
        fitting = np.average(np.logaddexp(0, margin) - sample.y * margin, weights=sample.weight)
        return fitting + penalty * (l1_ratio * np.abs(coef).sum() + (1 - l1_ratio) * coef @ coef)

    optimum = minimize(objective, np.ones(4), method="Nelder-Mead").x
    np.testing.assert_allclose(np.append(fit["bias0"], fit["weight0"]), optimum, atol=0.02)


def test_rows_columns_and_rates_share_one_compilation():
    traces = []

    def counted(*arguments):
        traces.append(None)
        return logistic_loss(*arguments)

    for rows, columns, rate in [(5, 3, 0.1), (490, 11, 0.01), (3000, 12, 0.02)]:
        problem, schedule = logistic_problem(columns, 16, counted), Schedule(2, 32, rate, rate)
        list(descend(problem, weighted_sample(rows, columns), schedule, np.random.default_rng(0)))
    assert len(traces) == 1


def test_an_option_that_xla_has_dropped_is_passed_over(monkeypatch):
    monkeypatch.setitem(_adam.XLA_OPTIONS, "xla_no_such_option", True)
    monkeypatch.setattr(_adam, "_compiled_run", _adam._compiled_run.__wrapped__)
    schedule, rng = Schedule(1, 32, 0.1, 0.0), np.random.default_rng(0)
    (fit,) = descend(logistic_problem(3, 16), weighted_sample(500), schedule, rng)
    assert fit["weight0"][0, 0] > 0.2


def test_overflow_names_the_remedy():
    with pytest.raises(InputError, match=r"overflowed\. Lower its learning_rate"):
        DNNClassifier(learning_rate=1e30).learn(mixed_sample(200), FitContext())
