"""`screening`, the model that comes with diarisk, and the figures of its card."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from diarisk.arrays import Floats
from diarisk.model.eligibility import Eligibility
from diarisk.model.risk_model import RiskModel

MODEL_FILE = Path(__file__).with_name("screening.diarisk")
FIGURES_FILE = MODEL_FILE.with_suffix(".json")


@dataclass(frozen=True)
class _NeedsRequired(Eligibility):
    """Gives no risk either to someone for whom a required column is unknown."""

    def reasons(self, X: Floats) -> list[str]:
        reasons = super().reasons(X)
        for j, column in enumerate(self.schema.columns):
            for row in np.flatnonzero(np.isnan(X[:, j])) if column.required else ():
                reasons[row] = reasons[row] or f"the model needs {column.name}"
        return reasons


def load_screening() -> RiskModel:
    model = RiskModel.load(MODEL_FILE)
    assert model.eligibility is not None
    rules = _NeedsRequired(model.eligibility.schema, model.eligibility.exclusions)
    return replace(model, eligibility=rules)


def screening_figures() -> dict[str, Any]:
    """The validation of `screening`, laid out as docs/screening.md says."""
    return json.loads(FIGURES_FILE.read_text("utf-8"))
