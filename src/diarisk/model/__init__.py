"""A fitted risk model, and the file that holds it."""

from diarisk.model.card import ModelCard
from diarisk.model.risk_model import RiskModel

__all__ = ["ModelCard", "RiskModel"]
