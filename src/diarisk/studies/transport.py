"""Splits that test a model in another place, or at a later time."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from diarisk.arrays import Bools, Ints
from diarisk.data.findings import Finding, counted
from diarisk.errors import InputError
from diarisk.fitting import Sample, Split
from diarisk.studies.arranged import Arranged
from diarisk.studies.follow_up import site_labels

MAX_SITE_FOLDS = 20


def by_site(arranged: Arranged) -> list[Split]:
    """Leave one site out (Steyerberg and Harrell 2016). Its people train nothing at other sites."""
    sample = arranged.sample
    site = site_labels(arranged.cohort).codes[arranged.rows].astype(np.int64)
    fold = _site_folds(site, sample)[site]
    tested = (fold == k for k in range(fold.max() + 1))
    return [Split(np.flatnonzero(~_related(sample, test)), np.flatnonzero(test)) for test in tested]


def _site_folds(site: Ints, sample: Sample) -> Ints:
    """Each site's fold. A site that lacks a class, or is one too many, joins the smallest fold."""
    counts = np.zeros((site.max() + 1, sample.n_classes))
    np.add.at(counts, (site, sample.y), sample.weight > 0)
    sizes = counts.sum(axis=1)
    largest_first = np.argsort(-sizes, kind="stable")
    own = np.sort(largest_first[counts[largest_first].all(axis=1)][:MAX_SITE_FOLDS])
    if len(own) < 2:
        raise InputError(
            f"Leaving one site out needs two sites that have cases and non-cases, and there "
            f"{'is one' if len(own) else 'are none'}. Leave out --site or, for random folds with a "
            'table by site, set split = "folds" under [validation] in a plan.'
        )
    fold, filled = np.full(len(sizes), -1), sizes[own]
    fold[own] = np.arange(len(own))
    for k in largest_first[fold[largest_first] < 0]:
        fold[k] = filled.argmin()
        filled[fold[k]] += sizes[k]
    return fold


def by_time(arranged: Arranged, share: float, seed: int) -> Split:
    """Test on the latest whole periods, which hold about `share` of the rows.

    Of the people seen both before and after, a random half train on their earlier rows, and the
    others are tested on their later ones. Giving them all to one side would empty the other in a
    closed cohort.
    """
    sample, periods = arranged.sample, arranged.structure.periods
    assert periods is not None
    period = periods.codes[arranged.rows]
    from_here_on = 1 - np.cumsum(np.bincount(period))[:-1] / len(period)
    late = period > np.argmin(abs(from_here_on - share))
    both = _related(sample, late) & _related(sample, ~late)
    tested = (np.random.default_rng(seed).random(sample.groups.max() + 1) < 0.5)[sample.groups]
    return Split(np.flatnonzero(~late & ~(both & tested)), np.flatnonzero(late & (~both | tested)))


def _related(sample: Sample, chosen: Bools) -> Bools:
    """These rows, and any that must stay with them."""
    return np.isin(sample.groups, sample.groups[chosen])


def on_time_split(arranged: Arranged, split: Split) -> Iterator[Finding]:
    periods = arranged.structure.periods
    assert periods is not None
    train, test = (periods[arranged.rows[rows]] for rows in split)
    message = (
        f"Models were trained on {_span(train)} and tested on {_span(test)}. The saved model is "
        "fitted to every period."
    )
    both_sides = np.isin(arranged.sample.groups, arranged.sample.groups[split.test])
    if spared := int(both_sides.sum()) - len(split.test):
        message += (
            f" So that no one is on both sides, {counted(spared, 'earlier row')} of the people "
            "tested trained nothing, and people who trained a model were not tested later."
        )
    yield Finding("time_split", (), message, "note")


def _span(periods: pd.Categorical) -> str:
    return " to ".join(dict.fromkeys([periods.min(), periods.max()]))
