"""The variance of AUROC without resampling (DeLong, DeLong and Clarke-Pearson 1988).

Weights, clusters (Obuchowski 1997) and strata enter through each row's influence on the area.
"""

import numpy as np

from diarisk.arrays import Bools, Floats, Ints
from diarisk.evaluate.bootstrap import ratio_up
from diarisk.evaluate.design import UNWEIGHTED, Design, SamplingUnits
from diarisk.evaluate.intervals import Intervals
from diarisk.evaluate.results import Difference, Estimate
from diarisk.evaluate.scores import one_versus_rest
from diarisk.evaluate.weighted import weight_below


def delong_interval(y: Ints, score: Floats, design: Design = UNWEIGHTED) -> Estimate:
    """AUROC and its interval. `score` is one number a row, or `Predictions.proba`."""
    units = SamplingUnits.of(design, len(y))
    area, influence = area_and_influence(y, score, units)
    wald = _wald(area, influence, units)
    return Estimate(area, *map(float, np.clip([wald.low, wald.high], 0, 1)))


def delong_test(y: Ints, first: Floats, second: Floats, design: Design = UNWEIGHTED) -> Difference:
    """The first AUROC minus the second, on the same rows."""
    units = SamplingUnits.of(design, len(y))
    return contrast(
        area_and_influence(y, first, units), area_and_influence(y, second, units), units
    )


def contrast(
    first: tuple[float, Floats], second: tuple[float, Floats], units: SamplingUnits
) -> Difference:
    """The paired test of two results of `area_and_influence`."""
    return _wald(first[0] - second[0], first[1] - second[1], units)


def area_and_influence(y: Ints, score: Floats, units: SamplingUnits) -> tuple[float, Floats]:
    """AUROC and each cluster's influence on it, averaged over repeats and classes."""
    parts = [
        _one_area(event[units.rows], risk[units.rows], units)
        for repeat in (score if np.ndim(score) == 3 else [score])
        for event, risk in one_versus_rest(y, repeat)
    ]
    return float(np.mean([area for area, _ in parts])), np.mean([u for _, u in parts], axis=0)


def _one_area(event: Bools, score: Floats, units: SamplingUnits) -> tuple[float, Floats]:
    influence = np.zeros(units.stratum_sizes.sum())
    if event.all() or not event.any() or np.isnan(score).any():
        return np.nan, influence + np.nan
    cases, controls = (units.weight * side / (units.weight @ side) for side in (event, ~event))
    outranks, outranked = weight_below(score, controls), 1 - weight_below(score, cases)
    area = float(cases @ outranks)
    for share, placement in ((cases, outranks), (controls, outranked)):
        clusters = np.count_nonzero(units.totals(share))
        # Without strata, DeLong takes the sample variance in each outcome group.
        factor = ratio_up(np.array(clusters)) if len(units.stratum_sizes) == 1 else 1.0
        influence += units.totals(share * (placement - area)) * np.sqrt(factor)
        if clusters == 1:
            influence += np.nan
    return area, influence


def _wald(value: float, influence: Floats, units: SamplingUnits) -> Difference:
    """For independent rows the reference is normal, as DeLong has it; for clusters, Student's t."""
    clustered = units.stratum_sizes.sum() < len(units.rows) or len(units.stratum_sizes) > 1
    intervals = Intervals(units.degrees_of_freedom if clustered else np.inf)
    return intervals.wald(value, _standard_error(influence, units))


def _standard_error(influence: Floats, units: SamplingUnits) -> float:
    sizes = units.stratum_sizes
    if len(sizes) == 1:
        return float(np.sqrt(influence @ influence))
    stratum = np.repeat(np.arange(len(sizes)), sizes)
    centred = influence - (np.bincount(stratum, influence) / sizes)[stratum]
    return float(np.sqrt(ratio_up(sizes)[stratum] @ centred**2))
