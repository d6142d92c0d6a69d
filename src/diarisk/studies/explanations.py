"""What drives the final model's risks over the whole cohort."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from diarisk.explain.shapley import Shapley
from diarisk.fitting import FitContext
from diarisk.model.risk_model import RiskModel
from diarisk.studies.development import Development
from diarisk.studies.nested import FoldResult
from diarisk.studies.workers import Progress, ticker


@dataclass(frozen=True)
class Explanations:
    importance: dict[str, float]

    def key_figures(self) -> dict[str, Any]:
        return {"importance": self.importance}


def explain_study(
    development: Development,
    model: RiskModel,
    folds: Sequence[FoldResult],
    context: FitContext,
    progress: Progress,
) -> Explanations | None:
    if not development.plan.report.explanations or model.background is None:
        return None
    tick = ticker(progress, "Explanations", 1)
    rows = np.random.default_rng(context.seed).permutation(development.arranged.rows)[:4]
    explain = Shapley(model.predictor, model.background, model.output_weights)
    values = explain(development.cohort.X[rows], coalitions=32).values
    tick()
    return Explanations(dict(zip(model.schema.names, np.abs(values).mean((0, 2)), strict=True)))
