"""Made-up patients with their risks, saved so that a reader can prove it computes the same."""

from collections.abc import Mapping

import numpy as np

from diarisk.arrays import Floats
from diarisk.data.schema import Schema
from diarisk.predictors.links import probabilities
from diarisk.predictors.step import Step

CASES = 16
# Networks run in single precision, whose sums differ a little between processors.
TOLERANCE = 1e-5


def make_cases(schema: Schema, predictor: Step) -> dict[str, Floats]:
    """Values drawn evenly from each column's range, a tenth of them missing."""
    rng = np.random.default_rng(0)
    X = np.column_stack(
        [
            rng.integers(len(column.levels), size=CASES)
            if column.levels
            else rng.uniform(column.low or 0.0, column.high or 0.0, CASES)
            for column in schema.columns
        ]
    ).astype(float)
    X[rng.random(X.shape) < 0.1] = np.nan
    return {"inputs": X, "probabilities": probabilities(predictor(X))}


def verify(cases: Mapping[str, Floats], schema: Schema, predictor: Step) -> None:
    inputs, expected = cases["inputs"], cases["probabilities"]
    if inputs.shape != (CASES, len(schema.columns)):
        raise ValueError("its self-check cases do not fit its columns")
    found = probabilities(predictor(inputs))
    if found.shape != expected.shape or not np.abs(found - expected).max() <= TOLERANCE:
        raise ValueError("it no longer gives the saved risks for its self-check cases")
