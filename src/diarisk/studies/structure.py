"""What a table says of each person beyond the predictors and the outcome."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from diarisk.arrays import Bools, Floats, Ints
from diarisk.data.cohort import Cohort, FlowStep
from diarisk.data.findings import Finding
from diarisk.data.origin import row_name
from diarisk.data.sheet import Sheet
from diarisk.errors import InputError
from diarisk.studies.follow_up import FollowUp, read_times
from diarisk.studies.periods import read_periods
from diarisk.studies.plan import Plan
from diarisk.studies.published import answers_in
from diarisk.studies.subgroups import subgroup_columns


@dataclass(frozen=True, eq=False)
class Structure:
    """Each array has one entry for each row of the cohort."""

    strata: Ints | None = None
    clusters: Ints | None = None
    """A survey's primary sampling units, numbered across strata."""
    periods: pd.Categorical | None = None
    follow_up: FollowUp | None = None
    subgroups: dict[str, pd.Categorical] = field(default_factory=dict)
    answers: dict[str, Floats] = field(default_factory=dict)
    """By catalogue key, the items of published scores."""


def structured(cohort: Cohort, table: pd.DataFrame, plan: Plan) -> tuple[Cohort, Structure]:
    """Read the columns that have other jobs than predicting, and apply any horizon.

    The audit has by now seen every event, however late, which leaves a leak no place to hide.
    """
    _check_horizon(plan)
    whole = Sheet.of(table, plan)
    jobs = whole.find_roles(plan)

    def sheet() -> Sheet:
        return replace(whole, table=whole.table.iloc[cohort.rows], rows=cohort.rows)

    if plan.period:
        cohort = _without(cohort, "Period not known", sheet().labels(jobs["period"]).isna())
    follow_up = None
    if plan.horizon is not None:
        times = read_times(sheet(), jobs["time"])
        cohort = _without(cohort, "Follow-up time not known", np.isnan(times))
        follow_up = FollowUp.of(cohort, jobs["time"], times[~np.isnan(times)], plan.horizon)
        cohort = follow_up.at_horizon(cohort)

    rows = sheet()
    strata, clusters = _survey(rows, jobs, cohort.groups)
    structure = Structure(
        strata=strata,
        clusters=clusters,
        periods=read_periods(rows, jobs["period"]) if plan.period else None,
        follow_up=follow_up,
        subgroups=subgroup_columns(rows, plan.subgroups, cohort.y == len(cohort.classes) - 1),
        answers=answers_in(rows, cohort, {cohort.outcome, *jobs.values()}),
    )
    return replace(cohort, findings=(*cohort.findings, *_on_survey(structure))), structure


def _check_horizon(plan: Plan) -> None:
    if (plan.time is None) != (plan.horizon is None):
        raise InputError(
            "--time and --horizon go together: the column of follow-up times, and the time within "
            "which an onset counts, in the same unit."
        )
    if plan.time and plan.prevalence is not None:
        raise InputError(
            "With --time, the cohort's own follow-up gives the risk. Leave out --prevalence, or "
            "give sampling weights with --weight."
        )


def _without(cohort: Cohort, reason: str, leaving: Bools) -> Cohort:
    if not leaving.any():
        return cohort
    staying = np.flatnonzero(~leaving)
    if len(np.unique(cohort.y[staying])) < len(cohort.classes):
        raise InputError(
            f"Some class of {cohort.outcome} has no rows left after this step: {reason}. "
            "Fill in that column for cases and non-cases alike."
        )
    return replace(
        cohort,
        X=cohort.X[staying],
        y=cohort.y[staying],
        weight=None if cohort.weight is None else cohort.weight[staying],
        groups=cohort.groups[staying],
        rows=cohort.rows[staying],
        ids=cohort.ids and tuple(cohort.ids[i] for i in staying),
        sites=cohort.sites and tuple(cohort.sites[i] for i in staying),
        flow=(*cohort.flow, FlowStep(reason, int(leaving.sum()), len(staying))),
    )


def _survey(sheet: Sheet, jobs: dict[str, str], groups: Ints) -> tuple[Ints | None, Ints | None]:
    """Rows that stay together all take the stratum and the cluster of the first of them."""
    if "strata" not in jobs and "cluster" not in jobs:
        return None, None
    _, first, group = np.unique(groups, return_index=True, return_inverse=True)

    def codes(role: str) -> Ints | None:
        if role not in jobs:
            return None
        found = sheet.labels(jobs[role]).codes.astype(np.int64)
        if (found < 0).any():
            raise InputError(
                f"{role}: {jobs[role]!r} is empty in {row_name(sheet.table, int(found.argmin()))}. "
                f'Fill it in, or leave such rows out with exclude = ["{jobs[role]} is missing"].'
            )
        return found[first][group]

    strata, clusters = codes("strata"), codes("cluster")
    if clusters is not None:
        nested = clusters if strata is None else strata * (clusters.max() + 1) + clusters
        clusters = np.unique(nested, return_inverse=True)[1]
        if not clusters.any():
            raise InputError(f"cluster: {jobs['cluster']!r} has one value. It needs several.")
    return strata, clusters


def _on_survey(structure: Structure) -> list[Finding]:
    parts = {"clusters": structure.clusters, "strata": structure.strata}
    sizes = [f"{len(np.unique(c)):,} {name}" for name, c in parts.items() if c is not None]
    message = f"Intervals allow for the survey's {' in '.join(sizes)}."
    return [Finding("survey_design", (), message, "note")] if sizes else []
