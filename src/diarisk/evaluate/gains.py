"""What testing people in order of risk finds: the cumulative gains curve (Ling and Li 1998).

People with tied risks are taken in random order, which draws a straight line across the tie.
`risk` has one value a row, or shape (repeats, rows).
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from diarisk.arrays import Bools, Floats, Ints
from diarisk.errors import InputError
from diarisk.evaluate.bootstrap import Bootstrap, Tally
from diarisk.evaluate.design import UNWEIGHTED, Design, SamplingUnits, events_of
from diarisk.evaluate.intervals import Intervals
from diarisk.evaluate.results import Band, Difference, Estimate
from diarisk.evaluate.weighted import quantiles, ratio

CELLS = 500
SHARES = np.arange(1, 101) / 100


@dataclass(frozen=True)
class Capacity:
    """In each band, `x` is the number of people tested."""

    population: float
    cases_found: Band
    share_found: Band
    tests_per_case: Band


@dataclass(frozen=True)
class Workload:
    """The share of people that a model and a rival score send for a test, to find equally many."""

    sensitivity: Estimate
    model: Estimate
    rival: Estimate
    difference: Difference
    reduction: Estimate
    """One minus the model's share over the rival's: 0.1 is 10 % fewer tests."""


@dataclass(frozen=True)
class _Gains:
    """Events and people so far, from the highest risk down, as shares of all people."""

    exact: Floats
    """Shape (2, steps): at every distinct risk, in the sample."""
    binned: Floats
    """Shape (replicates, 2, steps): at a few hundred cuts, which is enough for the intervals."""

    def found(self, tested: Floats) -> Floats:
        """The replicates of the events found for each share tested."""
        values = [
            np.interp(tested, people, events) for events, people in (self.exact, *self.binned)
        ]
        return _centred(np.array(values).T)

    def tested(self, sensitivity: Floats) -> Floats:
        """The replicates of the least share tested that reaches each replicate's sensitivity."""
        pairs = zip((self.exact, *self.binned), (sensitivity[0], *sensitivity), strict=True)
        return np.clip(_centred(np.array([_share_to_find(*pair) for pair in pairs])), 0, 1)


def capacity(
    y: Ints,
    risk: Floats,
    design: Design = UNWEIGHTED,
    *,
    tests: ArrayLike | None = None,
    population: float | None = None,
    resamples: int = 1000,
    seed: int = 0,
) -> Capacity:
    """The cases found by each number of `tests` in a `population` like this sample.

    By default the population is the rows given, and each percent of it is tested in turn.
    """
    bootstrap = Bootstrap(SamplingUnits.of(design, len(y)), resamples, seed)
    size = float(len(y) if population is None else population)
    tested = SHARES * size if tests is None else np.atleast_1d(np.asarray(tests, float))
    if not ((tested > 0) & (tested <= size)).all():
        raise InputError(f"The number of tests must be above 0 and at most the {size:,.0f} people.")
    shares = np.append(tested / size, 1)
    found = size * np.mean([g.found(shares) for g in _gains(y, risk, bootstrap)], axis=0)
    cases = np.clip(found[:-1], 0, np.minimum(found[-1], tested[:, None]))
    intervals = Intervals(bootstrap.units.degrees_of_freedom)
    return Capacity(
        population=size,
        cases_found=intervals.band(tested, cases),
        share_found=intervals.band(tested, ratio(cases, found[-1])),
        tests_per_case=intervals.band(
            tested, np.divide(tested[:, None], cases, np.full_like(cases, np.inf), where=cases > 0)
        ),
    )


def compare_workload(
    y: Ints,
    risk: Floats,
    rival: Floats,
    design: Design = UNWEIGHTED,
    *,
    cutoff: float | None = None,
    sensitivity: float = 0.8,
    resamples: int = 1000,
    seed: int = 0,
) -> Workload:
    """Compare the shares tested at a given `sensitivity`, or at that of the rule `rival >= cutoff`.

    With a cutoff, the sensitivity to be matched is found again in each resample.
    """
    if not 0 < sensitivity <= 1:
        raise InputError("The sensitivity must be above 0 and at most 1. Write 80 % as 0.8.")
    bootstrap = Bootstrap(SamplingUnits.of(design, len(y)), resamples, seed)
    if cutoff is None:
        matched = np.full(resamples + 1, sensitivity)
        theirs = np.mean([g.tested(matched) for g in _gains(y, rival, bootstrap)], axis=0)
    else:
        rows = bootstrap.units.rows
        cell = 2 * (_scores(rival, rows, len(y))[0] >= cutoff) + events_of(y)[rows]
        cells = bootstrap.replicate([Tally.of(cell, 4)])[0][:, 0]
        matched = ratio(cells[3], cells[1] + cells[3])
        theirs = ratio(cells[2] + cells[3], cells.sum(axis=0))
    ours = np.mean([g.tested(matched) for g in _gains(y, risk, bootstrap)], axis=0)
    intervals = Intervals(bootstrap.units.degrees_of_freedom)
    return Workload(
        sensitivity=intervals.percentile(matched),
        model=intervals.percentile(ours),
        rival=intervals.percentile(theirs),
        difference=intervals.paired(ours - theirs),
        reduction=intervals.percentile(1 - ratio(ours, theirs)),
    )


def _gains(y: Ints, risk: Floats, bootstrap: Bootstrap) -> list[_Gains]:
    rows, weight = bootstrap.units.rows, bootstrap.units.weight
    event = events_of(y)[rows]
    return [_one_gains(event, score, weight, bootstrap) for score in _scores(risk, rows, len(y))]


def _one_gains(event: Bools, score: Floats, weight: Floats, bootstrap: Bootstrap) -> _Gains:
    levels, level = np.unique(-score, return_inverse=True)
    cell = level
    if len(levels) > CELLS:
        cell = quantiles(-score, weight, np.arange(1, CELLS) / CELLS).searchsorted(-score)
    (sums,) = bootstrap.replicate([Tally.of(cell, cell.max() + 1, event.astype(float))])
    exact = np.stack([np.bincount(level, weight * event), np.bincount(level, weight)])
    return _Gains(_so_far(exact), _so_far(sums.T[:, ::-1]))


def _scores(risk: Floats, rows: Ints, n: int) -> Floats:
    scores = np.atleast_2d(np.asarray(risk, float))
    if scores.shape[1:] != (n,) or not np.isfinite(scores[:, rows]).all():
        raise InputError(f"Each of the {n} rows needs a score. Leave out the rows without one.")
    return scores[:, rows]


def _so_far(sums: np.ndarray) -> Floats:
    passed = np.cumulative_sum(sums, axis=-1, include_initial=True)
    return ratio(passed, passed[..., 1:, -1:])


def _centred(values: Floats) -> Floats:
    """From the exact value and the binned replicates: replicates about the exact value."""
    return values[..., :1] + (values[..., 1:] - values[..., 1:2])


def _share_to_find(gains: Floats, sensitivity: float) -> float:
    events, people = gains
    wanted = sensitivity * events[-1]
    if not wanted > 0:
        return 0.0 if events[-1] > 0 and wanted == 0 else np.nan
    i = events.searchsorted(wanted * (1 - 1e-12))
    return float(np.interp(wanted, events[i - 1 : i + 1], people[i - 1 : i + 1]))
