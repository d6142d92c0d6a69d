"""From the arguments of a scikit-learn `fit` to a `Sample`."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_consistent_length, validate_data

from diarisk.arrays import Floats
from diarisk.fitting.sample import Layout, Sample


def validated_sample(
    estimator: BaseEstimator,
    X: ArrayLike,
    y: ArrayLike,
    sample_weight: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    levels: ArrayLike | None = None,
) -> tuple[Sample, NDArray[Any]]:
    """Validate once, and return the rows of positive weight with the class labels."""
    rows, labels = validate_data(estimator, X, y, dtype=np.float64, ensure_all_finite="allow-nan")
    check_classification_targets(labels)
    classes, codes = np.unique(labels, return_inverse=True)
    weight = _weights(sample_weight, len(codes))
    if len(np.unique(codes[weight > 0])) < 2:
        raise ValueError("The outcome has only one class. At least 2 classes are needed.")
    group = np.arange(len(codes)) if groups is None else np.asarray(groups)
    check_consistent_length(codes, group)
    layout = Layout.of(np.zeros(rows.shape[1], int) if levels is None else np.asarray(levels))
    if len(layout.levels) != rows.shape[1]:
        raise ValueError(f"levels has {len(layout.levels)} entries for {rows.shape[1]} columns.")
    group_codes = np.unique(group, return_inverse=True)[1]
    return Sample(rows, codes, weight, group_codes, len(classes), layout).take(weight > 0), classes


def _weights(sample_weight: ArrayLike | None, n: int) -> Floats:
    if sample_weight is None:
        return np.ones(n)
    weight = check_array(sample_weight, ensure_2d=False, dtype=np.float64, ensure_non_negative=True)
    if weight.shape != (n,):
        raise ValueError(f"sample_weight has shape {weight.shape}, but there are {n} rows.")
    if not weight.any():
        raise ValueError("Every sample weight is zero. At least one must be positive.")
    return weight
