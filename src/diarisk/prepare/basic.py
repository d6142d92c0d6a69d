"""The least preparation that a learner needs, whatever a plan did before it."""

from dataclasses import dataclass, replace

import numpy as np

from diarisk.arrays import Floats
from diarisk.fitting import Sample
from diarisk.predictors.columns import Clip, Fill, OneHot, Scale
from diarisk.predictors.compose import chain, in_blocks
from diarisk.predictors.step import Step

Fitted = tuple[Step, Sample]
"""A step learned from a sample, and that sample after the step."""

# A value is believed up to this many standard deviations, so that one wild entry cannot drive a
# linear model or a network to certainty.
STANDARD_LIMIT = 6.0
# Fewer gaps than this say nothing about the outcome that is not noise.
MIN_MISSING_FOR_INDICATOR = 10


@dataclass(frozen=True)
class Needs:
    """What a learner requires of its columns."""

    one_hot: bool = True
    complete: bool = True
    standardised: bool = True


NO_NEEDS = Needs(one_hot=False, complete=False, standardised=False)


def meet_needs(sample: Sample, needs: Needs) -> Fitted:
    stages = (
        (needs.one_hot, one_hot),
        (needs.complete, fill_typical),
        (needs.standardised and not sample.layout.scaled, standardise),
    )
    steps = []
    for needed, stage in stages:
        if needed:
            step, sample = stage(sample)
            steps.append(step)
    return chain(*steps), sample


def one_hot(sample: Sample) -> Fitted:
    """One yes/no column for each level of each variable with more than two."""
    levels = sample.layout.levels
    if not np.any(levels > 2):
        return chain(), sample
    codes = [np.arange(count) if count > 2 else np.array([-1]) for count in levels]
    columns = np.repeat(np.arange(len(levels)), [len(code) for code in codes])
    step = OneHot(columns, np.concatenate(codes))
    layout = sample.layout.take(columns)
    return step, sample.with_columns(
        step(sample.X), replace(layout, levels=layout.levels.clip(0, 2))
    )


def fill_typical(sample: Sample) -> Fitted:
    """Fill each column with its typical value, and mark the gaps."""
    columns = zip(sample.X.T, sample.layout.levels, strict=True)
    values = np.array([_typical(column, sample.weight, levels) for column, levels in columns])
    return fill(sample, values, indicators=True)


def _typical(column: Floats, weight: Floats, levels: int) -> float:
    """A number's median, the share of yeses (an unknown is not a no), a category's mode."""
    known = ~np.isnan(column)
    if not known.any():
        return 0.0
    column, weight = column[known], weight[known]
    if levels > 2:
        return float(np.bincount(column.astype(int), weight).argmax())
    return float(np.average(column, weights=weight)) if levels else weighted_median(column, weight)


def fill(sample: Sample, values: Floats, indicators: bool) -> Fitted:
    """Fill with `values`, adding one indicator for each variable that is often missing."""
    often = np.flatnonzero(indicators * np.isnan(sample.X).sum(axis=0) >= MIN_MISSING_FOR_INDICATOR)
    flagged = often[np.unique(sample.layout.variables[often], return_index=True)[1]]
    step = Fill(values, flagged)
    layout = replace(
        sample.layout,
        levels=np.concatenate([sample.layout.levels, np.full(len(flagged), 2)]),
        variables=sample.layout.variables[step.sources(len(values))],
    )
    return step, sample.with_columns(step(sample.X), layout)


def standardise(sample: Sample) -> Fitted:
    """Centre every column, and give numbers unit variance. Yes/no columns keep their unit step."""
    weight, total = sample.weight, sample.weight.sum()
    centre = np.einsum("i,ij->j", weight, sample.X) / total  # `average` would copy the table
    spread = np.sqrt(np.einsum("i,ij->j", weight, (sample.X - centre) ** 2) / total)
    varies = spread > 1e-12 * np.abs(centre)
    # A column that never varied taught nothing, so other values of it must change nothing.
    limit = np.where(varies, STANDARD_LIMIT, 0.0)
    spread = np.where(varies & (sample.layout.levels == 0), spread, 1.0)
    step = chain(Scale(centre, spread), Clip(-limit, limit))
    return step, sample.with_columns(in_blocks(step, sample.X), replace(sample.layout, scaled=True))


def weighted_median(values: Floats, weights: Floats) -> float:
    if np.ptp(weights) == 0:
        return float(np.median(values))
    return float(np.quantile(values, 0.5, weights=weights, method="inverted_cdf"))
