from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

from diarisk.fitting import FitContext
from diarisk.learners.networks import HSSAEClassifier, SSAEClassifier
from diarisk.learners.networks.pretraining import pretrain
from diarisk.predictors.compose import chain
from diarisk.prepare.basic import Needs, meet_needs
from tests.synthetic import mixed_sample

SAMPLE = mixed_sample(600)


def mean_activations(**settings):
    """Of each unit of the encoder, over all its layers."""
    *preparation, dense = SSAEClassifier(**settings).learn(SAMPLE, FitContext()).steps
    h, means = chain(*preparation)(SAMPLE.X), []
    for weight, bias in zip(dense.weights[:-1], dense.biases[:-1], strict=True):
        h = expit(h @ weight + bias)
        means.extend(h.mean(axis=0))
    return np.array(means)


@pytest.mark.parametrize("target", [0.05, 0.2])
def test_the_kl_term_brings_mean_activation_to_its_target(target):
    without, gentle, firm = (
        np.abs(mean_activations(sparsity=target, sparsity_weight=weight) - target).mean()
        for weight in (0, 1, 10)
    )
    assert without > 0.08
    assert firm < gentle < 0.05
    assert firm < 0.015


def test_the_sparse_encoder_never_sees_the_outcome():
    network = SSAEClassifier(epochs=2, early_stopping=False)
    samples = SAMPLE, replace(SAMPLE, y=SAMPLE.y[::-1])
    first, second = (network.learn(sample, FitContext()).steps[-1] for sample in samples)
    np.testing.assert_array_equal(first.weights[-2], second.weights[-2])


def test_alpha_makes_the_hybrid_autoencoders_weights_sparser():
    def share_near_zero(alpha):
        network = HSSAEClassifier(l1_ratio=alpha, penalty=0.003, epochs=30, early_stopping=False)
        weights = network.learn(SAMPLE, FitContext()).steps[-1].weights
        return np.concatenate([abs(w.ravel()) < 0.01 * abs(w).max() for w in weights]).mean()

    ridge, mixed, lasso = map(share_near_zero, [0.0, 0.5, 1.0])
    assert ridge < mixed < lasso
    assert lasso > 5 * ridge


def test_fine_tuning_starts_from_the_pretrained_encoder():
    def first_layer(epochs):
        network = HSSAEClassifier(pretraining_epochs=epochs, epochs=1, learning_rate=1e-9)
        return network.learn(SAMPLE, FitContext()).steps[-1].weights[0]

    assert not np.allclose(first_layer(1), first_layer(30), atol=0.01)


def test_pretraining_finds_a_code_from_which_the_rows_can_be_rebuilt():
    _, sample = meet_needs(SAMPLE, Needs())

    def unexplained(epochs):
        encoder = pretrain(sample, (64, 4), epochs, np.random.default_rng(0))
        design = np.column_stack([encoder(sample.X).clip(0), np.ones(len(sample))])
        return np.linalg.lstsq(design, sample.X)[1].sum() / (sample.X**2).sum()

    assert unexplained(40) < min(0.25, 0.7 * unexplained(1))
