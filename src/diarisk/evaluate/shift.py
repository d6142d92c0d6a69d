"""How a new cohort's predictors differ from those on which a model was developed."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from diarisk.arrays import Floats
from diarisk.evaluate.descriptives import Summary, describe_column
from diarisk.evaluate.design import row_weights
from diarisk.evaluate.weighted import ratio


@dataclass(frozen=True)
class Profile:
    """What a model file keeps of a predictor's distribution. `asdict` gives valid JSON."""

    missing: float
    mean: float | None = None
    sd: float | None = None
    shares: Sequence[float] = ()
    """Of each level, for a yes/no or categorical predictor."""


@dataclass(frozen=True)
class Shift:
    development: Profile
    new: Profile
    smd: float
    """The standardised mean difference, new minus development (Austin 2009). It has no sign for
    three levels or more (Yang and Dalton 2012), and is NaN if either cohort shows no values."""

    @property
    def missing_change(self) -> float:
        return self.new.missing - self.development.missing


def profile(X: Floats, levels: Sequence[int], weight: Floats | None = None) -> tuple[Profile, ...]:
    """Summarise each column. One with a single value shows none, as that would be a patient's."""
    weight = row_weights(weight, len(X))
    rows = np.flatnonzero(weight)
    profiles = []
    for j, n_levels in enumerate(levels):
        column = describe_column(X[rows, j], n_levels, weight[rows])
        if column.n < 2:
            profiles.append(Profile(column.missing))
        elif isinstance(column, Summary):
            profiles.append(Profile(column.missing, column.mean, column.sd))
        else:
            profiles.append(Profile(column.missing, shares=column.shares))
    return tuple(profiles)


def predictor_shift(development: Sequence[Profile], new: Sequence[Profile]) -> tuple[Shift, ...]:
    """Compare the profiles of the same columns in two cohorts."""
    return tuple(Shift(a, b, _smd(a, b)) for a, b in zip(development, new, strict=True))


def _smd(old: Profile, new: Profile) -> float:
    if old.shares and new.shares:
        return _level_smd(np.array(old.shares), np.array(new.shares))
    if old.mean is None or old.sd is None or new.mean is None or new.sd is None:
        return np.nan
    change, pooled = new.mean - old.mean, np.hypot(old.sd, new.sd) / np.sqrt(2)
    if not pooled:
        return float(np.copysign(np.inf, change)) if change else 0.0
    return float(change / pooled)


def _level_smd(old: Floats, new: Floats) -> float:
    """The Mahalanobis distance under the mean multinomial covariance, in closed form.

    It is infinite if the cohorts share no level.
    """
    sign = np.sign(new[1] - old[1]) if len(old) == 2 else 1
    if not (old * new).any():
        return float(sign * np.inf)
    separation = np.nansum(ratio((new - old) ** 2, old + new)) / 2
    return float(sign * 2 * np.sqrt(separation / (1 - separation)))
