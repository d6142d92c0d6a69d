"""The summary of a cohort that its models carry, so that they can explain their risks."""

import numpy as np

from diarisk.arrays import Ints
from diarisk.explain.background import MIN_PEOPLE, SIZE, Background, summarise
from diarisk.studies.arranged import Arranged
from diarisk.studies.plan import Plan

SMALL_BACKGROUND = 8


def background_of(arranged: Arranged, plan: Plan, size: int = SIZE) -> Background | None:
    """The population to which risks are calibrated. None if it is too small to hide anyone in."""
    sample, people = arranged.sample, _people(arranged, plan)
    if len(np.unique(people)) < MIN_PEOPLE:
        return None
    weight = arranged.design(np.arange(len(sample)), plan.prevalence).weight
    if weight is not None:
        # No one may fill more than a tenth of a row, so with too many rows weights would be lost.
        honoured = int(weight.sum() / weight.max()) // MIN_PEOPLE
        size = min(size, max(honoured, SMALL_BACKGROUND))
    summary = summarise(sample.X, sample.layout.levels, weight, people, size)
    return Background(summary.rows[:, np.argsort(sample.layout.variables)], summary.weights)


def _people(arranged: Arranged, plan: Plan) -> Ints:
    """Rows that stay together count as one person, unless they are a few groups such as clinics."""
    groups, ids = arranged.sample.groups, arranged.cohort.ids
    if plan.group is None or len(np.unique(groups)) >= SMALL_BACKGROUND * MIN_PEOPLE:
        return groups
    if ids is None:
        return np.arange(len(groups))
    return np.unique(ids, return_inverse=True)[1][arranged.rows]
