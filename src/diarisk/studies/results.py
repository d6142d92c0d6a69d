"""What a study found: numbers only. The report and the terminal render them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from diarisk.arrays import Ints
from diarisk.data.cohort import Cohort
from diarisk.data.findings import Finding
from diarisk.evaluate import (
    Capacity,
    Correlations,
    Description,
    Performance,
    Predictions,
    Shift,
    Subgroup,
)
from diarisk.model.risk_model import RiskModel
from diarisk.prepare.pipeline import Selection
from diarisk.studies.comparison import FoldStatistics
from diarisk.studies.embedding import Embedding
from diarisk.studies.explanations import Explanations
from diarisk.studies.follow_up import Onset
from diarisk.studies.lineup import Lineup
from diarisk.studies.nested import HeldOut
from diarisk.studies.plan import Plan
from diarisk.studies.published import Published
from diarisk.studies.robustness import RobustnessCell
from diarisk.studies.structure import Structure
from diarisk.studies.updating import Recalibration


@dataclass(frozen=True, repr=False)
class Evaluation:
    """Models judged on people whom they had not seen."""

    plan: Plan
    cohort: Cohort
    structure: Structure
    model: RiskModel
    findings: tuple[Finding, ...]
    labels: dict[str, str]
    """What to call each model."""
    performance: dict[str, Performance]
    held_out: HeldOut
    """Its `rows` are the cohort's."""
    descriptions: tuple[Description, ...]
    """One for each of the schema's columns."""
    correlations: Correlations
    subgroups: dict[str, tuple[Subgroup, ...]]
    """By column. This and the four that follow are of the final model."""
    sites: tuple[Subgroup, ...]
    capacity: Capacity
    published: Published
    onset: Onset | None

    @property
    def final(self) -> str:
        """The name of the model that is saved."""
        return self.model.card.name

    @property
    def n(self) -> int:
        return len(self.cohort.y)

    @property
    def events(self) -> int:
        return self.cohort.events

    @property
    def saves_model(self) -> bool:
        return False

    @property
    def class_counts(self) -> Ints:
        """The people known to be in each class."""
        y, follow_up = self.cohort.y, self.structure.follow_up
        return np.bincount(
            y[~follow_up.censored] if follow_up else y, minlength=len(self.cohort.classes)
        )

    @cached_property
    def heldout(self) -> pd.DataFrame:
        """One line per person and repeat. `row` counts the table's data rows from 1."""
        cohort, rows, fold = self.cohort, self.held_out.rows, self.held_out.fold
        classes, people = np.array(cohort.classes, object), np.tile(rows, len(fold))
        columns: dict[str, Any] = {"row": cohort.rows[people] + 1}
        if cohort.ids is not None:
            columns["id"] = np.array(cohort.ids, object)[people]
        if cohort.sites is not None:
            columns["site"] = np.array(cohort.sites, object)[people]
        outcomes, weight = classes[cohort.y], cohort.weight
        if follow_up := self.structure.follow_up:
            outcomes[follow_up.censored] = None
            weight = np.zeros(self.n)
            weight[rows] = follow_up.weights(rows)
        if weight is not None:
            columns["weight"] = weight[people]
        final = self.held_out.predictions[self.final]
        columns |= {
            "repeat": np.repeat(np.arange(len(fold)), len(rows)) + 1,
            "fold": fold.ravel() + 1,
            "outcome": outcomes[people],
            "called": classes[final.predicted.ravel()],
            **self._risks(final, ""),
        }
        for name, predictions in self.held_out.predictions.items():
            if name != self.final:
                columns |= self._risks(predictions, f"{name}_")
        return pd.DataFrame(columns).sort_values(["repeat", "row"], ignore_index=True)

    def _risks(self, predictions: Predictions, prefix: str) -> dict[str, Any]:
        risks = np.concatenate(predictions.proba) @ self.model.output_weights
        return {prefix + name: risks[:, k] for k, name in enumerate(self.model.card.outputs)}

    def __repr__(self) -> str:
        auroc = self.performance[self.final].metrics["auroc"]
        interval = f"{auroc.value:.3f} ({auroc.low:.3f} to {auroc.high:.3f})"
        return f"<{type(self).__name__} of {self.n:,} rows: {self.final} has AUROC {interval}>"


@dataclass(frozen=True, repr=False)
class Study(Evaluation):
    """A recipe, validated in outer folds and then fitted to all the rows."""

    lineup: Lineup
    failures: dict[str, str]
    """The models that could not be fitted, and why."""
    folds: FoldStatistics
    fitted: dict[str, RiskModel]
    """Every model, fitted to all the rows. `model` is the final one."""
    details: dict[str, dict[str, Any]]
    """For each of those fits: members' `weights`, tuned `settings`, the hybrid's `pareto` front."""
    selection_shares: dict[str, dict[str, float]]
    embedding: Embedding | None
    robustness: tuple[RobustnessCell, ...]
    explanations: Explanations | None = None
    """Of the final model."""
    selections: tuple[dict[str, Selection], ...] = ()
    """What each selector chose in the fit to all the rows: once, or once per inner fold."""

    @property
    def saves_model(self) -> bool:
        allowed = self.plan.save_rows or not self.model.predictor.any_rows()
        return allowed and not self.plan.leaks


@dataclass(frozen=True, repr=False)
class ExternalValidation(Evaluation):
    """An existing model, judged on a new cohort. `model` is the recalibrated one, if asked for."""

    original: RiskModel
    shift: tuple[Shift, ...]
    """For each of the schema's columns; empty if the model's card has no profiles."""
    recalibration: Recalibration | None

    @property
    def saves_model(self) -> bool:
        allowed = self.plan.save_rows or not self.model.predictor.any_rows()
        return self.recalibration is not None and allowed
