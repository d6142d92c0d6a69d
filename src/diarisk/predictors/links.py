"""Between margins and class probabilities."""

from dataclasses import dataclass

import numpy as np

from diarisk.arrays import Floats
from diarisk.predictors.step import Step


def probabilities(margins: Floats) -> Floats:
    """One column per class, summing to one, from margins on the last axis."""
    margins = np.asarray(margins, dtype=np.float64)
    if margins.shape[-1] == 1:
        # Beyond this the exponential overflows; the probability is 0 or 1 long before.
        odds = np.exp(np.clip(margins, -700, 700))
        return np.concatenate([1 / (1 + odds), odds / (1 + odds)], axis=-1)
    scaled = np.exp(margins - margins.max(axis=-1, keepdims=True))
    return scaled / scaled.sum(axis=-1, keepdims=True)


def margins_of(proba: Floats, floor: float = 1e-12) -> Floats:
    """The inverse of `probabilities`. No class is taken as less likely than `floor`."""
    logs = np.log(np.maximum(proba, floor))
    return logs[..., 1:] - logs[..., :1] if logs.shape[-1] == 2 else logs


def margin_width(n_classes: int) -> int:
    """How many margins describe this many classes."""
    return 1 if n_classes == 2 else n_classes


@dataclass(frozen=True, eq=False)
class ToProbabilities(Step, kind="to_probabilities"):
    """Probabilities from the margins of `members` classifiers that stand side by side."""

    members: int = 1

    def __call__(self, X: Floats) -> Floats:
        return np.hstack([probabilities(part) for part in np.hsplit(X, self.members)])


@dataclass(frozen=True, eq=False)
class ToMargins(Step, kind="to_margins"):
    """Margins from one column of probability per class."""

    floor: float = 1e-12

    def __call__(self, X: Floats) -> Floats:
        return margins_of(X, self.floor)
