"""The summary of a cohort that its models carry, so that they can explain their risks."""

import numpy as np

from diarisk.explain.background import MIN_PEOPLE, SIZE, Background, summarise
from diarisk.studies.arranged import Arranged

SMALL_BACKGROUND = 8


def background_of(
    arranged: Arranged, prevalence: float | None, size: int = SIZE
) -> Background | None:
    """The population to which risks are calibrated. None if it is too small to hide anyone in."""
    sample = arranged.sample
    if len(np.unique(sample.groups)) < MIN_PEOPLE:
        return None
    design = arranged.design(np.arange(len(sample)), prevalence)
    if design.weight is not None:
        # No one may fill more than a tenth of a row, so with too many rows weights would be lost.
        honoured = int(design.weight.sum() / design.weight.max()) // MIN_PEOPLE
        size = min(size, max(honoured, SMALL_BACKGROUND))
    summary = summarise(sample.X, sample.layout.levels, design.weight, design.clusters, size)
    return Background(summary.rows[:, np.argsort(sample.layout.variables)], summary.weights)
