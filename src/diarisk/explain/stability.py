"""How much explanations would change with other patients, or with another fit."""

from typing import TYPE_CHECKING

import numpy as np

from diarisk.arrays import Floats, Ints
from diarisk.explain.background import MIN_PEOPLE, Background, summarise
from diarisk.explain.mixing import Mixing
from diarisk.explain.shapley import Shapley
from diarisk.predictors.compose import bagged_members
from diarisk.predictors.step import Step

if TYPE_CHECKING:
    from diarisk.fitting import FitContext, Sample

# Choosing a blend weight needs a mean over patients, not each patient's values to many digits.
MIXTURE_SIZE, MIXTURE_COALITIONS = (64, 12), 64
"""Patients and background rows, and coalitions against each row."""
OPAQUE_MIXTURE_SIZE = 24, 8
"""For models with a step that has no fast path, such as imputation by chained equations."""


def bootstrap_importance(
    values: Floats,
    weight: Floats | None = None,
    groups: Ints | None = None,
    resamples: int = 1000,
    seed: int = 0,
) -> Floats:
    """Mean absolute `values` in each resample of patients: (resamples, variables, outputs)."""
    weight = np.ones(len(values)) if weight is None else weight
    person = np.arange(len(values)) if groups is None else np.unique(groups, return_inverse=True)[1]
    people, rng = int(person.max()) + 1, np.random.default_rng(seed)
    sizes = np.abs(values).reshape(len(values), -1)
    means = np.empty((resamples, sizes.shape[1]))
    for mean in means:
        drawn = weight * np.bincount(rng.integers(people, size=people), minlength=people)[person]
        mean[:] = drawn @ sizes / drawn.sum()
    return means.reshape(resamples, *values.shape[1:])


def bootstrap_instability(
    values: Floats,
    weight: Floats | None = None,
    groups: Ints | None = None,
    resamples: int = 1000,
    seed: int = 0,
) -> Floats:
    """The SD of each variable's importance over resamples of patients: (variables, outputs).

    Nothing is refitted, so this is the standard error of a mean, and shrinks with more patients.
    """
    return bootstrap_importance(values, weight, groups, resamples, seed).std(axis=0, ddof=1)


def member_instability(
    predictor: Step,
    background: Background,
    outputs: Floats,
    X: Floats,
    weight: Floats | None = None,
    coalitions: int | None = None,
) -> Floats:
    """The SD of each patient's values across bagged members, averaged: (variables, outputs).

    NaN for a model that is not bagged.
    """
    members = bagged_members(predictor)
    if len(members) < 2:
        return np.full((X.shape[1], outputs.shape[1]), np.nan)
    values = _values(members, background, outputs, X, coalitions)
    return np.average(values.std(axis=0, ddof=1), axis=0, weights=weight)


def mixture_instability(
    first: Step, second: Step, sample: "Sample", grid: Floats, context: "FitContext"
) -> Floats:
    """`member_instability`, averaged over variables, of `a * p1 + (1 - a) * p2` for each `a`.

    Shapley values are linear in `a`, so each member is explained only once.
    """
    bags = bagged_members(first), bagged_members(second)
    if (count := min(map(len, bags))) < 2:
        raise ValueError("Shapley instability needs two bagged models.")
    opaque = any(Mixing(bag[0], sample.X[:1]).opaque for bag in bags)
    size = OPAQUE_MIXTURE_SIZE if opaque else MIXTURE_SIZE
    X, background = patients_and_background(sample, *size, context.seed)
    outputs = class_outputs(sample.n_classes)
    one, other = (_values(bag[:count], background, outputs, X, MIXTURE_COALITIONS) for bag in bags)
    return np.array([(a * one + (1 - a) * other).std(axis=0, ddof=1).mean() for a in grid])


def patients_and_background(
    sample: "Sample", patients: int, size: int, seed: int
) -> tuple[Floats, Background]:
    """Rows drawn in proportion to their weights, and a background that is never saved."""
    order = np.random.default_rng(seed).permutation(len(sample))
    reached = np.cumsum(sample.weight[order])
    count = min(patients, len(sample))
    rows = order[np.searchsorted(reached, (np.arange(count) + 0.5) / count * reached[-1])]
    if len(sample) < MIN_PEOPLE * size:
        return sample.X[rows], Background(sample.X, sample.weight / sample.weight.sum())
    return sample.X[rows], summarise(
        sample.X, sample.layout.levels, sample.weight, None, size, seed
    )


def class_outputs(n_classes: int) -> Floats:
    """The event of two classes, or each of more."""
    return np.eye(n_classes)[:, 1:] if n_classes == 2 else np.eye(n_classes)


def _values(
    members: tuple[Step, ...],
    background: Background,
    outputs: Floats,
    X: Floats,
    budget: int | None,
) -> Floats:
    return np.stack([Shapley(m, background, outputs)(X, coalitions=budget).values for m in members])
