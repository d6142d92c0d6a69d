"""From held-out predictions to an `Evaluation`: the part that `study` and `validate` share."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import astuple, dataclass, replace

import numpy as np
import pandas as pd

from diarisk.arrays import Floats, Ints
from diarisk.data.audit import implausible_auroc
from diarisk.data.findings import Finding
from diarisk.evaluate import (
    Capacity,
    Description,
    Design,
    Predictions,
    Subgroup,
    assess,
    assess_subgroups,
    capacity,
    correlations,
    describe,
)
from diarisk.evaluate.design import label_rows, row_weights
from diarisk.evaluate.gains import SHARES
from diarisk.model.risk_model import RiskModel
from diarisk.studies import provenance
from diarisk.studies.arranged import Arranged
from diarisk.studies.follow_up import Onset, site_labels
from diarisk.studies.nested import HeldOut
from diarisk.studies.plan import Plan
from diarisk.studies.published import Published, compare_with_published
from diarisk.studies.results import Evaluation
from diarisk.studies.subgroups import protected

CARD_METRICS = ("auroc", "log_loss", "brier", "calibration_slope", "observed_expected")


def appraise(
    table: pd.DataFrame,
    plan: Plan,
    arranged: Arranged,
    model: RiskModel,
    held_out: HeldOut,
    executor: Executor,
    *,
    labels: dict[str, str],
    findings: Sequence[Finding] = (),
    reference: str | None = None,
) -> Evaluation:
    """`held_out.rows` are the arranged sample's. `findings` are added to the audit's."""
    cohort, submit = arranged.cohort, executor.submit
    final = _Final.of(plan, arranged, model, held_out)
    described = submit(_descriptions, arranged)
    correlated = submit(correlations, cohort.X, arranged.sampling_weight)
    subgroups = {h: submit(final.by, c) for h, c in arranged.structure.subgroups.items()}
    sites = submit(final.by_site)
    tested, published, onset = submit(final.capacity), submit(final.published), submit(final.onset)
    performance = assess(
        cohort.y[final.rows],
        held_out.predictions,
        final.design,
        classes=cohort.classes,
        reference=reference,
        resamples=plan.validation.resamples,
        seed=plan.seed,
        executor=executor,
    )
    stamp, observed = provenance.record(table, plan.data), onset.result()
    too_good = implausible_auroc(cohort, performance[model.card.name].metrics["auroc"].value)
    return Evaluation(
        plan=plan.model_copy(update={"provenance": stamp}),
        cohort=cohort,
        structure=arranged.structure,
        model=model,
        findings=(
            *cohort.findings,
            *findings,
            *([too_good] if too_good else []),
            *(observed.findings() if observed else ()),
            *provenance.differences(plan.provenance, stamp),
        ),
        labels=labels,
        performance=performance,
        held_out=replace(held_out, rows=final.rows),
        descriptions=described.result(),
        correlations=correlated.result(),
        subgroups={header: task.result() for header, task in subgroups.items()},
        sites=sites.result(),
        capacity=tested.result(),
        published=published.result(),
        onset=observed,
    )


def with_figures(evaluation: Evaluation) -> Evaluation:
    """With the final model's held-out figures on its card."""
    model, performance = evaluation.model, evaluation.performance[evaluation.final]
    figures = {metric: astuple(performance.metrics[metric]) for metric in CARD_METRICS}
    card = model.card.model_copy(update={"performance": figures})
    return replace(evaluation, model=replace(model, card=card))


def _descriptions(arranged: Arranged) -> tuple[Description, ...]:
    cohort = arranged.cohort
    parts = cohort.X, cohort.schema.levels, cohort.y, len(cohort.classes)
    described = describe(*parts, cohort.weight)
    if arranged.structure.follow_up is None:
        return described
    # Those who left early belong to no class, but they are part of the cohort.
    everyone = describe(*parts, arranged.sampling_weight)
    return tuple(replace(d, overall=e.overall) for d, e in zip(described, everyone, strict=True))


@dataclass(frozen=True, eq=False)
class _Final:
    """The final model's held-out predictions of the event, and the analyses made of them alone."""

    plan: Plan
    arranged: Arranged
    rows: Ints
    """In the cohort."""
    design: Design
    predictions: Predictions
    threshold: float
    """For net benefit. A model that calls the likeliest class is judged at its prevalence."""

    @classmethod
    def of(cls, plan: Plan, arranged: Arranged, model: RiskModel, held_out: HeldOut) -> "_Final":
        design = arranged.test_design(held_out.rows, plan.prevalence)
        rows, own = arranged.rows[held_out.rows], held_out.predictions[model.card.name]
        return cls(plan, arranged, rows, design, own, model.card.decision_threshold)

    @property
    def y(self) -> Ints:
        return self.arranged.cohort.y[self.rows]

    @property
    def event(self) -> Ints:
        return (self.y == self.arranged.sample.n_classes - 1).astype(np.int64)

    @property
    def risk(self) -> Floats:
        return self.predictions.proba[..., -1]

    def by(self, labels: pd.Categorical) -> tuple[Subgroup, ...]:
        labels, design, unfollowed = labels[self.rows], self.design, {}
        if follow_up := self.arranged.structure.follow_up:
            outcome = follow_up.weights_within(self.rows, labels)
            design, unfollowed = replace(design, weight=outcome.weight), outcome.not_estimable
        subgroups = assess_subgroups(
            self.y,
            self.predictions,
            labels,
            design,
            threshold=self.threshold,
            resamples=self.plan.validation.resamples,
            seed=self.plan.seed,
        )
        subgroups = tuple(
            replace(s, reason=f"not estimable: {unfollowed[s.label]}")
            if s.label in unfollowed
            else s
            for s in subgroups
        )
        event, known = self.event, row_weights(design.weight, len(labels)) > 0
        members = (rows[known[rows]] for _, rows in label_rows(labels, len(labels)))
        return protected(subgroups, [(event[r].sum(), len(r) - event[r].sum()) for r in members])

    def by_site(self) -> tuple[Subgroup, ...]:
        cohort = self.arranged.cohort
        return () if cohort.sites is None else self.by(site_labels(cohort))

    def capacity(self) -> Capacity:
        extras, resamples = self.plan.report, self.plan.validation.resamples
        population = extras.population or len(self.rows)
        tests = np.append(np.ceil(np.round(SHARES * population, 6)), extras.tests)
        return capacity(
            self.event,
            self.risk,
            self.design,
            tests=np.unique(np.minimum(tests, population)),
            population=population,
            resamples=resamples,
            seed=self.plan.seed,
        )

    def published(self) -> Published:
        answers = {key: v[self.rows] for key, v in self.arranged.structure.answers.items()}
        resampling = self.plan.validation.resamples, self.plan.seed
        return compare_with_published(answers, self.event, self.risk, self.design, *resampling)

    def onset(self) -> Onset | None:
        follow_up = self.arranged.structure.follow_up
        return follow_up.onset(self.rows, self.risk.mean(axis=0)) if follow_up else None
