"""Steps that flatter a model. They run only where a plan's `leaks` names them.

They exist to show what such a step does to a published figure. Kapoor and Narayanan (Patterns
2023) survey the kinds.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from diarisk.data.cohort import Cohort, FlowStep, build_cohort
from diarisk.data.findings import Finding, listing
from diarisk.fitting import FitContext
from diarisk.model.risk_model import DECLARED_LEAK
from diarisk.prepare.pipeline import Preparation, check_class_sizes, prepare
from diarisk.prepare.resampling import oversample
from diarisk.studies.arranged import Arranged
from diarisk.studies.plan import Leak, Plan
from diarisk.studies.sparsity import blanked

LEAKS: dict[Leak, str] = {
    "outcome_in_predictors": "predictors that define the outcome are kept",
    "prepare_before_split": "the preparation is learned from held-out rows too",
    "resample_before_split": "synthetic rows are made before the split, and tested on",
    "no_recalibration": "risks are not recalibrated after resampling",
    "split_copies": "copied and related rows are not kept together",
}
_GIVES_OUTCOME_AWAY = {"defines_outcome", "separates_classes", "computed_from_leak"}


def leak_mark(plan: Plan) -> str:
    """The caution that goes with every figure of a leaky study. Empty for any other."""
    return f"Leaky by design: {'; '.join(LEAKS[k] for k in plan.leaks)}." if plan.leaks else ""


def planned_cohort(table: pd.DataFrame, plan: Plan) -> Cohort:
    """The audited cohort, with whatever harm the plan asks to be done to it."""
    cohort = build_cohort(table, plan)
    if "outcome_in_predictors" in plan.leaks:
        left_out = (f for f in cohort.findings if f.code in _GIVES_OUTCOME_AWAY)
        keep = (*plan.keep, *(name for finding in left_out for name in finding.columns))
        cohort = build_cohort(table, plan.model_copy(update={"keep": keep}))
    if plan.blank:
        cohort = blanked(cohort, table, plan.blank)
    if "resample_before_split" in plan.leaks:
        cohort = _with_synthetic_rows(cohort, plan)
    if "split_copies" in plan.leaks:
        cohort = _ungrouped(cohort)
    if not plan.leaks:
        return cohort
    message = f"{leak_mark(plan)} The figures may not hold for new patients, and no model is saved."
    finding = Finding(DECLARED_LEAK, (), message, "warning")
    return replace(cohort, findings=(finding, *cohort.findings))


def _ungrouped(cohort: Cohort) -> Cohort:
    """The audit's promise to keep rows together is withdrawn, with a finding that says so."""
    people, findings = len(np.unique(cohort.groups)), cohort.findings
    if people < len(cohort.y):
        message = (
            f"The {len(cohort.y):,} rows form {people:,} groups of copied or related rows. "
            "Whatever the audit says of keeping them together, this plan splits them."
        )
        findings = (*findings, Finding("copies_split", (), message, "warning"))
    return replace(cohort, groups=np.arange(len(cohort.y)), findings=findings)


def _with_synthetic_rows(cohort: Cohort, plan: Plan) -> Cohort:
    """Each new row counts as a person, and has the place in the table of the row it grew from."""
    check_class_sizes(int(np.bincount(cohort.y).min()), plan.preparation)
    arranged, n = Arranged.of(cohort), len(cohort.y)
    filling = Preparation(impute=plan.preparation.imputation or "median")
    filled = prepare(arranged.sample, filling, FitContext(seed=plan.seed)).sample
    # A synthetic row takes its parent's group, so row numbers as groups trace each parent.
    grown = oversample(
        replace(filled, groups=arranged.rows), plan.preparation.neighbours, plan.seed
    )
    parents, added = grown.groups, len(grown) - n
    reason = f"Synthetic rows added to balance {listing(cohort.classes)}"
    return replace(
        cohort,
        X=grown.X[:, np.argsort(grown.layout.variables)],
        y=grown.y,
        weight=None if cohort.weight is None else grown.weight,
        groups=np.append(cohort.groups[parents[:n]], cohort.groups.max() + 1 + np.arange(added)),
        rows=cohort.rows[parents],
        ids=cohort.ids and tuple(cohort.ids[i] for i in parents),
        sites=cohort.sites and tuple(cohort.sites[i] for i in parents),
        flow=(*cohort.flow, FlowStep(reason, -added, len(grown))),
    )
