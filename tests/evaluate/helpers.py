import numpy as np

from diarisk.evaluate import Design, Predictions, assess, classify
from tests.evaluate.samples import expit


def binary(risk, threshold=0.3):
    """Predictions from one risk a row, or one row of risks a repeat."""
    risk = np.atleast_2d(np.asarray(risk, float))
    proba = np.stack([1 - risk, risk], axis=-1)
    return Predictions(proba, classify(proba, threshold))


def assess_risk(y, risk, design=None, **options):
    models = {"model": binary(risk)}
    return assess(y, models, design or Design(), classes=("no", "yes"), **options)["model"]


def calibrated(n, seed=0):
    rng = np.random.default_rng(seed)
    risk = expit(rng.normal(-1, 1.5, n))
    return (rng.random(n) < risk).astype(int), risk


def triple(estimate):
    return [estimate.value, estimate.low, estimate.high]


def width(estimate):
    return estimate.high - estimate.low
