"""Variables that are computed from others."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Derivation:
    """A formula over catalogue variables, all in their canonical units."""

    variable: str
    name: str
    """What the derived column is called."""
    parts: tuple[str, ...]
    formula: Callable[..., Any]


def _bmi(weight: Any, height: Any) -> Any:
    return weight / (height / 100) ** 2


def _homa_ir(glucose: Any, insulin: Any) -> Any:
    """Matthews et al. 1985, Diabetologia 28:412, with glucose in mg/dL."""
    return glucose * insulin / 405


def _ratio(top: Any, bottom: Any) -> Any:
    return top / bottom


# HOMA-IR holds only for a fasting sample, so glucose of unknown state gives none.
DERIVATIONS = (
    Derivation("bmi", "BMI", ("weight", "height"), _bmi),
    Derivation("waist_to_height", "waist_to_height", ("waist", "height"), _ratio),
    Derivation("homa_ir", "HOMA_IR", ("fasting_glucose", "fasting_insulin"), _homa_ir),
    Derivation("homa_ir", "HOMA_IR", ("fasting_glucose", "insulin"), _homa_ir),
    Derivation("nlr", "NLR", ("neutrophils", "lymphocytes"), _ratio),
    Derivation("nlr", "NLR", ("neutrophils_percent", "lymphocytes_percent"), _ratio),
)
