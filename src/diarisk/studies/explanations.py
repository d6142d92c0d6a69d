"""What drives the final model's risks over the whole cohort, and how firmly."""

from collections.abc import Sequence
from concurrent.futures import Executor, Future
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from diarisk.arrays import Floats, Ints
from diarisk.evaluate import Design, Estimate
from diarisk.explain import wording
from diarisk.explain.agreement import RankAgreement, rank_agreement
from diarisk.explain.background import Background
from diarisk.explain.bands import NO_BAND, DecisionBand, decision_band
from diarisk.explain.explanation import Explanation
from diarisk.explain.local_rules import LocalRules
from diarisk.explain.shapley import Shapley
from diarisk.explain.stability import bootstrap_importance, member_instability
from diarisk.fitting import FitContext
from diarisk.model.intake import Intake
from diarisk.model.risk_model import RiskModel
from diarisk.parallel.progress import Progress, ticker
from diarisk.predictors.step import Step
from diarisk.studies.background import SMALL_BACKGROUND, background_of
from diarisk.studies.development import Development
from diarisk.studies.explanation_budget import COARSE, MOST_FOLDS, Budget
from diarisk.studies.nested import FoldResult

EXAMPLE_QUANTILES = (0.2, 0.95)
NEGLIGIBLE = 0.01
"""Of the leading variable's importance. Below it, the sign of a contribution means nothing."""


@dataclass(frozen=True)
class LimeAgreement:
    """Means over patients, for the risk of the event."""

    patients: int
    rank_correlation: float
    top_overlap: float
    sign_agreement: float
    r_squared: float


@dataclass(frozen=True, eq=False, repr=False)
class Explanations:
    sample: Explanation
    """Of patients drawn at random from the cohort."""
    budget: Budget
    importance: Floats
    """The mean size of each contribution. It has the shape (variables, outputs), as do the next."""
    importance_low: Floats
    importance_high: Floats
    bootstrap_instability: Floats
    """The SD of `importance` over resamples of patients, with nothing refitted."""
    member_instability: Floats
    """The SD of each patient's contribution across bagged members, averaged. NaN if unbagged."""
    fold_agreement: RankAgreement
    lime: LimeAgreement
    examples: Explanation
    """Of made-up patients, from a low risk to a high one."""

    @cached_property
    def ranking(self) -> Ints:
        """The variables, from the most important down."""
        return np.argsort(-self.importance.sum(axis=1), kind="stable")

    @cached_property
    def material(self) -> list[int]:
        """The ranking, without the variables that the model all but ignores."""
        sizes = self.importance.sum(axis=1)
        return [j for j in self.ranking.tolist() if sizes[j] >= NEGLIGIBLE * sizes.max()]

    def estimate(self, variable: int, output: int) -> Estimate:
        parts = self.importance, self.importance_low, self.importance_high
        return Estimate(*(float(part[variable, output]) for part in parts))

    def band(self, variable: int, output: int) -> DecisionBand:
        if variable not in self.material:
            return NO_BAND
        sample, categorical = self.sample, bool(self.sample.schema.levels[variable])
        return decision_band(sample.X[:, variable], sample.values[:, variable, output], categorical)

    def key_figures(self) -> dict[str, Any]:
        """For programs. Nothing in it is about one patient."""
        names = self.sample.schema.names
        return {
            "patients": len(self.sample),
            "outputs": {
                output: {names[j]: self._variable(j, k) for j in self.ranking}
                for k, output in enumerate(self.sample.outputs.names)
            },
            "instability": {
                "bootstrap": self.bootstrap_instability.mean(),
                "members": self.member_instability.mean(),
            },
            "fold_agreement": self.fold_agreement,
            "lime": self.lime,
        }

    def _variable(self, j: int, k: int) -> dict[str, Any]:
        band, column = self.band(j, k), self.sample.schema.columns[j]
        raising = [column.show(low) for low, _ in band.ranges] if column.levels else band.ranges
        return {"importance": self.estimate(j, k), "band": raising, "unit": column.unit}


def explain_study(
    development: Development,
    model: RiskModel,
    folds: Sequence[FoldResult],
    context: FitContext,
    progress: Progress,
) -> Explanations | None:
    """None if the plan turns explanations off, or the model has no background."""
    plan, arranged, executor = development.plan, development.arranged, context.executor
    if not plan.report.explanations or model.background is None:
        return None
    tick = ticker(progress, "Explanations", 2)
    budget = Budget.of(model.predictor, model.background, len(arranged.rows), len(folds))
    chosen = np.random.default_rng(plan.seed).permutation(len(arranged.rows))[: budget.patients]
    X, design = arranged.cohort.X[arranged.rows[chosen]], arranged.design(chosen, plan.prevalence)
    small = background_of(arranged, plan, SMALL_BACKGROUND)
    assert small is not None

    refits = [arranged.for_schema(fold.final) for fold in folds[:MOST_FOLDS] if fold.final]
    members, by_fold = _start_refits(model, refits, small, X[: budget.refitted], executor)
    rules = executor.submit(model.lime, _as_intake(X[: budget.lime]), seed=plan.seed)
    examples = executor.submit(_examples, model, X, budget.coalitions)
    background = small if budget.background == SMALL_BACKGROUND else model.background
    sample = _explained(model, background, X, budget.coalitions, executor)
    tick()
    explanations = Explanations(
        sample,
        budget,
        *_importance(sample.values, design, plan.validation.resamples, plan.seed),
        member_instability=members.result(),
        fold_agreement=rank_agreement(np.array([fold.result() for fold in by_fold])),
        lime=_lime_agreement(rules.result(), sample),
        examples=examples.result(),
    )
    tick()
    return explanations


def _explained(
    model: RiskModel,
    background: Background,
    X: Floats,
    coalitions: int,
    executor: Executor | None = None,
) -> Explanation:
    explain = Shapley(model.predictor, background, model.output_weights)
    found = explain(X, coalitions=coalitions, executor=executor)
    parts = found.values, found.errors, found.base, found.risk
    return Explanation(model.schema, model.outputs, X, *parts, flags=("",) * len(X))


def _importance(
    values: Floats, design: Design, resamples: int, seed: int
) -> tuple[Floats, Floats, Floats, Floats]:
    """The mean size, its 95 % limits and its standard error."""
    resampled = bootstrap_importance(values, design.weight, design.clusters, resamples, seed)
    low, high = np.quantile(resampled, [0.025, 0.975], axis=0)
    mean = np.average(np.abs(values), axis=0, weights=design.weight)
    return mean, low, high, resampled.std(axis=0, ddof=1)


def _start_refits(
    model: RiskModel, refits: Sequence[Step], background: Background, X: Floats, executor: Executor
) -> tuple[Future[Floats], list[Future[Floats]]]:
    """The members' instability and each fold's importances, all for the same patients."""

    def importance(predictor: Step) -> Floats:
        explain = Shapley(predictor, background, model.output_weights)
        return np.abs(explain(X, coalitions=COARSE).values).mean(axis=(0, 2))

    members = executor.submit(
        member_instability, model.predictor, background, model.output_weights, X, None, COARSE
    )
    return members, [executor.submit(importance, predictor) for predictor in refits]


def _lime_agreement(rules: LocalRules, sample: Explanation) -> LimeAgreement:
    count = len(rules.fits)
    found = rules.agreement(replace(sample, values=sample.values[:count]))
    figures = found.rank_correlation, found.top_overlap, found.sign_agreement, rules.r_squared()
    defined = (figure[~np.isnan(figure)] for figure in figures)
    return LimeAgreement(count, *(float(f.mean()) if f.size else np.nan for f in defined))


def _examples(model: RiskModel, X: Floats, coalitions: int) -> Explanation:
    """Rows of the background, since a real patient's values together could identify them."""
    assert model.background is not None
    rows = model.background.rows
    whole = np.all(np.nan_to_num(X) % 1 == 0, axis=0)
    rows = np.where(whole, rows.round(), [list(map(wording.rounded, r)) for r in rows.tolist()])
    order = np.argsort(model.risks(rows)[:, model.outputs.index()], kind="stable")
    picks = np.unique((np.array(EXAMPLE_QUANTILES) * len(rows)).astype(int))
    return _explained(model, model.background, rows[order[picks]], coalitions)


def _as_intake(X: Floats) -> Intake:
    return Intake(X, [""] * len(X), np.ones(len(X), bool))
