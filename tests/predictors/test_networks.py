import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.interpolate import BSpline
from scipy.special import expit

from diarisk.predictors.networks import (
    AdditiveMultiplicative,
    Convolution,
    Dense,
    LongShortTermMemory,
    SplineEdges,
)

COLUMNS = 5


def draw(*shape):
    return np.random.default_rng(shape).normal(size=shape)


def identity(width):
    return Dense((np.eye(width),), (np.zeros(width),))


X = draw(40, COLUMNS)
DENSE = Dense((draw(5, 64), draw(64, 3)), (draw(64), draw(3)))
AMNN = AdditiveMultiplicative(draw(5, 4), draw(4), draw(5, 4) + 1, draw(5, 4) - 2, identity(4))
KAN = SplineEdges(np.full(5, 2.0), draw(5) + 2, draw(5, 8, 3), draw(5, 3), draw(3))
CNN = Convolution(draw(3, 2), draw(2), identity(10))
LSTM = LongShortTermMemory(draw(4, 3), draw(4, 3, 3), draw(4, 3)[::-1], identity(15))


@pytest.mark.parametrize(
    ("name", "activation"), [("relu", lambda z: z.clip(0)), ("sigmoid", expit)]
)
def test_dense_activates_all_layers_but_the_last(name, activation):
    (w0, w1), (b0, b1) = DENSE.weights, DENSE.biases
    step = Dense(DENSE.weights, DENSE.biases, name)
    np.testing.assert_allclose(step(X), activation(X @ w0 + b0) @ w1 + b1, atol=1e-12)


def test_product_units_are_added_to_the_relu_layer():
    products = [np.prod(X * AMNN.slopes[:, u] + AMNN.intercepts[:, u], axis=1) for u in range(4)]
    expected = (X @ AMNN.weight + AMNN.bias).clip(0) + np.column_stack(products)
    np.testing.assert_allclose(AMNN(X), expected, atol=1e-12)


def test_spline_edges_match_scipy_and_are_flat_beyond_the_knots():
    position = X * KAN.scale + KAN.shift
    assert position.min() < 0 and position.max() > 5
    knots = np.arange(-3.0, 9.0)
    curves = [BSpline(knots, KAN.splines[j], 3)(position[:, j].clip(0, 5)) for j in range(COLUMNS)]
    expected = sum(curves) + (X * expit(X)) @ KAN.base + KAN.bias
    np.testing.assert_allclose(KAN(X), expected, atol=1e-12)


def test_convolution_matches_numpy():
    maps = [[np.correlate(row, kernel, "same") for kernel in CNN.filters.T] for row in X]
    expected = (np.transpose(maps, (0, 2, 1)) + CNN.bias).clip(0).reshape(len(X), -1)
    np.testing.assert_allclose(CNN(X), expected, atol=1e-12)


def test_lstm_follows_the_textbook_equations():
    output, cell, outputs = np.zeros(3), np.zeros(3), []
    for x in X[7]:
        i, f, g, o = (
            x * w + output @ u + b
            for w, u, b in zip(LSTM.entry, LSTM.recurrent, LSTM.bias, strict=True)
        )
        cell = expit(f) * cell + expit(i) * np.tanh(g)
        output = expit(o) * np.tanh(cell)
        outputs.extend(output)
    np.testing.assert_allclose(LSTM(X)[7], outputs, atol=1e-12)


@pytest.mark.parametrize("step", [DENSE, AMNN, KAN, CNN, LSTM], ids=lambda step: step.kind)
class TestServing:
    @given(cut=st.integers(0, 5000))
    def test_rows_do_not_depend_on_their_batch(self, step, cut):
        rows = draw(5000, COLUMNS).astype(np.float32)
        parts = np.vstack([step(rows[:cut]), step(rows[cut:])])
        assert parts.dtype == np.float64
        np.testing.assert_allclose(parts, step(rows), rtol=1e-12, atol=1e-12)

    def test_memory_is_little_more_than_the_output(self, step):
        rows = draw(100_000, COLUMNS)
        tracemalloc.start()
        output = step(rows)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < 2 * output.nbytes + 5e6
