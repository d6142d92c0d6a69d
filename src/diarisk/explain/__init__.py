"""Why a model gives the risk that it does. Nothing here imports a training library until asked."""

from diarisk.explain.agreement import Agreement, RankAgreement, agreement, rank_agreement
from diarisk.explain.background import Background, summarise
from diarisk.explain.ranking import shap_ranking
from diarisk.explain.shapley import Attribution, Shapley
from diarisk.explain.stability import (
    bootstrap_importance,
    bootstrap_instability,
    member_instability,
    mixture_instability,
)
from diarisk.explain.surrogate import LimeFit, lime

__all__ = [
    "Agreement",
    "Attribution",
    "Background",
    "LimeFit",
    "RankAgreement",
    "Shapley",
    "agreement",
    "bootstrap_importance",
    "bootstrap_instability",
    "lime",
    "member_instability",
    "mixture_instability",
    "rank_agreement",
    "shap_ranking",
    "summarise",
]
