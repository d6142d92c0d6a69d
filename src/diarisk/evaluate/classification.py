"""The measures of a confusion matrix (Sokolova and Lapalme 2009)."""

import numpy as np

from diarisk.arrays import Floats
from diarisk.evaluate.weighted import ratio


def class_measures(confusion: Floats) -> dict[str, Floats]:
    """Each class against the rest. `confusion` has shape (observed, called, resamples)."""
    others = 1 - np.eye(len(confusion))
    hits = np.einsum("kkr->kr", confusion)
    # Sums rather than differences, so that an empty cell is exactly zero.
    misses = np.einsum("kj,kjr->kr", others, confusion)
    false_alarms = np.einsum("ki,ikr->kr", others, confusion)
    rejections = np.einsum("ki,kj,ijr->kr", others, others, confusion)
    return {
        "sensitivity": ratio(hits, hits + misses),
        "specificity": ratio(rejections, rejections + false_alarms),
        "ppv": ratio(hits, hits + false_alarms),
        "npv": ratio(rejections, rejections + misses),
        "f1": ratio(2 * hits, 2 * hits + misses + false_alarms),
    }


def averages(measures: dict[str, Floats], support: Floats) -> dict[str, Floats]:
    """The plain (macro) mean over classes, and the mean weighted by their size.

    As in scikit-learn, an undefined predictive value counts as zero: a model gains nothing by
    never calling a class.
    """
    means = {}
    for name, values in measures.items():
        counted = np.nan_to_num(values) if name in ("ppv", "npv") else values
        means[f"macro_{name}"] = counted.mean(axis=0)
        weighted = np.where(support > 0, counted * support, 0)
        means[f"weighted_{name}"] = ratio(weighted.sum(axis=0), support.sum(axis=0))
    return means
