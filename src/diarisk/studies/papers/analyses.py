"""What the papers compute that an ordinary study does not."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from diarisk.arrays import Floats
from diarisk.evaluate import FoldComparison, compare_folds
from diarisk.explain.local_rules import LocalRules
from diarisk.model.intake import Intake
from diarisk.studies.papers.paper import Power
from diarisk.studies.papers.reproduction import Reproduction
from diarisk.studies.results import Study


def majority_accuracy(study: Study) -> float:
    """Of calling every held-out row the commonest class."""
    observed = study.performance[study.final].confusion.sum(axis=1)
    return float(observed.max() / observed.sum())


def split_count(study: Study) -> int:
    return len(study.folds.scores["auroc"][study.final])


def repeats_holdout(study: Study) -> bool:
    return study.plan.validation.split == "holdout" and split_count(study) > 1


@dataclass(frozen=True)
class Spread:
    """One model's scores over repeated splits."""

    scores: Floats

    @property
    def mean(self) -> float:
        return float(self.scores.mean())

    @property
    def limits(self) -> tuple[float, float]:
        return float(self.scores.min()), float(self.scores.max())

    def share_below(self, value: float) -> float:
        """Ties count half. A paper prints four places at most, and may cut rather than round."""
        gaps = value - self.scores
        return float(np.mean(np.where(abs(gaps) < 1e-4, 0.5, gaps > 0)))


def spread(study: Study, model: str, metric: str) -> Spread | None:
    scores = study.folds.scores.get(metric, {}).get(model)
    return None if scores is None else Spread(scores)


def final_against_rivals(study: Study, metric: str) -> dict[str, FoldComparison]:
    """The final model minus each other one, split by split."""
    scores, validation = study.folds.scores[metric], study.plan.validation
    share = validation.test_share
    if validation.split != "holdout":
        share = (validation.repeats or 1) / split_count(study)
    return {
        name: compare_folds(scores[study.final], own, share / (1 - share))
        for name, own in scores.items()
        if name != study.final
    }


def wins(scores: Mapping[str, Floats]) -> dict[str, int]:
    """In how many splits each model has the highest score, alone or in a tie."""
    best = np.max(list(scores.values()), axis=0)
    return {
        name: int(np.isclose(own, best, rtol=0, atol=1e-12).sum()) for name, own in scores.items()
    }


def isotonic_curve(study: Study, model: str) -> tuple[Floats, Floats]:
    """Held-out risks, and the rising step function of them that best fits the outcomes."""
    from sklearn.isotonic import IsotonicRegression

    cohort, rows = study.cohort, study.held_out.rows
    risk = study.held_out.predictions[model].proba[0, :, -1]
    weight = None if cohort.weight is None else cohort.weight[rows]
    fit = IsotonicRegression().fit(risk, cohort.y[rows] == len(cohort.classes) - 1, weight)
    return fit.X_thresholds_, fit.y_thresholds_


def rows_for_power(claim: Power) -> int:
    """In all, for a two-sided t-test of two equal groups (Cohen 1988)."""
    from statsmodels.stats.power import TTestIndPower

    each = TTestIndPower().solve_power(claim.effect, alpha=claim.alpha, power=claim.power)
    return 2 * math.ceil(each)


def example_rules(study: Study) -> LocalRules:
    """LIME for the made-up patients whose Shapley values the study holds."""
    assert study.explanations is not None
    X = study.explanations.examples.X
    return study.model.lime(Intake(X, [""] * len(X), np.ones(len(X), bool)), seed=study.plan.seed)


def quotable(reproduction: Reproduction) -> dict[str, float]:
    """Every figure that a passage may quote, by its dotted name. Counts are integers."""
    figures: dict[str, float] = {}
    for run, study in reproduction.studies.items():
        figures |= {f"{run}.n": study.n, f"{run}.tested": len(study.held_out.rows)}
        figures |= {f"{run}.events": study.events, f"{run}.majority": majority_accuracy(study)}
        for model, performance in study.performance.items():
            figures |= {f"{run}.{model}.{m}": e.value for m, e in performance.metrics.items()}
            for metric, scores in study.folds.scores.items():
                figures[f"{run}.{model}.mean_{metric}"] = float(scores[model].mean())
        if found := study.explanations:
            sizes = zip(study.cohort.schema.names, found.importance[:, -1], strict=True)
            figures |= {f"{run}.shapley.{name}": float(size) for name, size in sizes}
    return figures
