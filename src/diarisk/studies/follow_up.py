"""Onset within a horizon, in a cohort whose people were followed for different times."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from diarisk.arrays import Bools, Floats, Ints
from diarisk.clinical.spelling import words
from diarisk.data import audit, cells
from diarisk.data.cohort import Cohort
from diarisk.data.findings import Finding, counted, listing
from diarisk.data.origin import row_name
from diarisk.data.sheet import Sheet
from diarisk.errors import InputError
from diarisk.evaluate import Estimate, HorizonOutcome, horizon_outcome, kaplan_meier
from diarisk.evaluate.censoring import MAX_WEIGHT
from diarisk.evaluate.design import label_rows
from diarisk.evaluate.weighted import quantiles
from diarisk.studies.subgroups import in_natural_order

_UNITS = {"year": "years?|yrs?|py", "month": "months?|mos?", "week": "weeks?|wks?", "day": "days?"}
RISK_GROUPS = ("lowest fifth", "second fifth", "middle fifth", "fourth fifth", "highest fifth")
TOLERANCE = 0.1
"""The relative gap between the mean risk and the Kaplan-Meier risk that deserves a warning."""


@dataclass(frozen=True)
class OnsetGroup:
    label: str
    n: int
    mean_risk: float
    """Over everyone in the group, whether or not they stayed to the horizon."""
    kaplan_meier: Estimate


@dataclass(frozen=True)
class Onset:
    """Held-out risks beside the risk that was observed."""

    horizon: float
    period: str
    censored: int
    overall: OnsetGroup
    by_risk: tuple[OnsetGroup, ...]

    def findings(self) -> Iterator[Finding]:
        risk, observed = self.overall.mean_risk, self.overall.kaplan_meier
        far = abs(risk - observed.value) > TOLERANCE * observed.value
        if far and not observed.low <= risk <= observed.high:
            message = (
                f"The mean risk is {risk:.2%}, but the Kaplan-Meier risk within {self.period} is "
                f"{observed.value:.2%}. Either the risks do not carry over to the people tested, "
                "or those who left early differ from those who stayed."
            )
            yield Finding("onset_mismatch", (), message, "warning")


@dataclass(frozen=True, eq=False)
class FollowUp:
    """Each array has one entry for each row of the cohort."""

    column: str
    horizon: float
    time: Floats
    event: Bools
    """Whether follow-up ended with the event, before the horizon or after it."""
    weight: Floats
    """The sampling weights alone."""
    sites: pd.Categorical | None

    @classmethod
    def of(cls, cohort: Cohort, column: str, time: Floats, horizon: float) -> Self:
        if len(cohort.classes) > 2:
            raise InputError(
                f"--time needs one event, and {cohort.outcome} has the classes "
                f"{listing(cohort.classes)}. Name the event with --event."
            )
        weight = np.ones(len(time)) if cohort.weight is None else cohort.weight
        sites = None if cohort.sites is None else site_labels(cohort)
        return cls(column, horizon, time, cohort.y == 1, weight, sites)

    @property
    def period(self) -> str:
        """The horizon in words, with its unit if the column's name gives one."""
        named = words(self.column)
        for unit, spellings in _UNITS.items():
            if any(re.fullmatch(spellings, word) for word in named):
                return f"{self.horizon:g} {unit}{'s' * (self.horizon != 1)}"
        return f"{self.horizon:g} (in the unit of {self.column})"

    @property
    def censored(self) -> Bools:
        return ~self.event & (self.time < self.horizon)

    def weights(self, rows: Ints) -> Floats:
        """Weights for these rows, from censoring curves that no other row has a part in."""
        if self.time[rows].max(initial=0) < self.horizon:
            return np.zeros(len(rows))
        return self._outcome(rows).weight

    def weights_within(self, rows: Ints, labels: pd.Categorical) -> HorizonOutcome:
        """A curve for each subgroup, so that its share of events is its own Kaplan-Meier risk."""
        parts = self.time[rows], self.event[rows], self.horizon, self.weight[rows]
        return horizon_outcome(*parts, groups=labels, max_weight=np.inf)

    def _outcome(self, rows: Ints) -> HorizonOutcome:
        """Where a site's weights are too heavy, those of its cases and non-cases shrink alike.

        The heaviest are the non-cases'. Cutting those alone would make the site look sick.
        """
        time, event, sampling = self.time[rows], self.event[rows], self.weight[rows]
        if self.sites is None:
            return horizon_outcome(time, event, self.horizon, sampling)
        exact = self.weights_within(rows, self.sites[rows])
        weight, factor = exact.weight.copy(), exact.weight / sampling
        for _, own in label_rows(self.sites[rows], len(rows)):
            weight[own] /= max(1, factor[own].max() / MAX_WEIGHT)
        return replace(exact, weight=weight, truncated=int(np.sum(factor > MAX_WEIGHT)))

    def at_horizon(self, cohort: Cohort) -> Cohort:
        """The cohort with onset by the horizon as its outcome. Whoever left early has no weight."""
        outcome = self._outcome(np.arange(len(self.time)))
        known = outcome.weight > 0
        if not outcome.y[known].any() or outcome.y[known].all():
            raise InputError(
                f"The risk within {self.period} is not estimable: it needs people who had the "
                "event by then, and people who were followed that long without it. Check --horizon "
                f"and the unit of {self.column!r}."
            )
        # The audit judged the sample's size by every event, however late, and by everyone.
        stale = {f.code for f in audit.sample_size(cohort.schema, cohort.y, cohort.groups)}
        findings = [finding for finding in cohort.findings if finding.code not in stale]
        if len(findings) < len(cohort.findings):
            findings += audit.sample_size(cohort.schema, outcome.y[known], cohort.groups[known])
        findings += self._findings(outcome)
        return replace(cohort, y=outcome.y, weight=outcome.weight, findings=tuple(findings))

    def _findings(self, outcome: HorizonOutcome) -> Iterator[Finding]:
        later = self.event.sum() - outcome.y.sum()
        message = (
            f"The outcome is onset within {self.period}. Later onsets ({later:,}) are non-cases. "
            f"Those who left earlier without it ({outcome.censored:,}) are neither cases nor "
            "non-cases: those who stayed are weighted to stand for them."
        )
        yield Finding("horizon", (), message, "note")
        if outcome.truncated:
            message = (
                f"Censoring weights over {MAX_WEIGHT:g} were cut down in "
                f"{counted(outcome.truncated, 'row')}, so that a few people do not decide the "
                "result. A shorter horizon would rest on more of them."
            )
            yield Finding("weights_truncated", (), message, "note")
        if sites := outcome.not_estimable:
            message = (
                f"No one was followed for {self.period} at site {listing(sites)}, so the people "
                "there are given a risk, but have no weight in fitting or in testing."
            )
            yield Finding("site_not_followed", (), message, "warning")
        if at_start := int(np.sum(self.event & (self.time == 0))):
            message = (
                f"The event is at time 0 in {counted(at_start, 'row')}. If those people had it "
                f'before follow-up began, leave them out with include = ["{self.column} > 0"].'
            )
            yield Finding("event_at_start", (self.column,), message, "warning")

    def onset(self, rows: Ints, risk: Floats) -> Onset:
        """Judge the risks of these rows without the censoring weights by which they were fitted."""
        time, event, weight = self.time[rows], self.event[rows], self.weight[rows]

        def group(label: str, own: Ints) -> OnsetGroup:
            observed = kaplan_meier(time[own], event[own], weight[own]).risk_by(self.horizon)
            mean = float(np.average(risk[own], weights=weight[own]))
            return OnsetGroup(label, len(own), mean, observed)

        cuts = quantiles(risk, weight, np.arange(1, len(RISK_GROUPS)) / len(RISK_GROUPS))
        fifths = label_rows(cuts.searchsorted(risk), len(risk))
        return Onset(
            self.horizon,
            self.period,
            int(self.censored[rows].sum()),
            group("everyone", np.arange(len(rows))),
            tuple(group(RISK_GROUPS[int(k)], own) for k, own in fifths),
        )


def read_times(sheet: Sheet, header: str) -> Floats:
    """Follow-up times; NaN where there is none."""
    series = sheet.table[header]
    if cells.looks_like_dates(series):
        raise InputError(
            f"--time: {header!r} holds dates. Give the time from the start of follow-up to the "
            "event or the last contact, as a number."
        )
    if sheet.spec(header).missing:
        series = series.mask(sheet.labels(header).isna())
    numbers = cells.parse_numbers(series)
    if (bad := numbers.unreadable | numbers.censored | (numbers.values < 0)).any():
        raise InputError(
            f"--time: {header!r} is negative or not a number in "
            f"{row_name(series, int(np.argmax(bad)))}. Correct it, or leave the cell empty."
        )
    return numbers.values


def site_labels(cohort: Cohort) -> pd.Categorical:
    """People whose site is not known form a site of their own."""
    assert cohort.sites is not None
    codes, names = pd.factorize(np.array(cohort.sites, dtype=object))
    return in_natural_order(np.where(names == "", "missing", names), codes)
