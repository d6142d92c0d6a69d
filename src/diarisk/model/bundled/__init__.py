"""`screening`, the model that comes with diarisk, and the figures of its card."""

import json
from pathlib import Path
from typing import Any

from diarisk.model.risk_model import RiskModel

MODEL_FILE = Path(__file__).with_name("screening.diarisk")
FIGURES_FILE = MODEL_FILE.with_suffix(".json")


def load_screening() -> RiskModel:
    return RiskModel.load(MODEL_FILE)


def screening_figures() -> dict[str, Any]:
    """The validation of `screening`, laid out as docs/screening.md says."""
    return json.loads(FIGURES_FILE.read_text("utf-8"))
