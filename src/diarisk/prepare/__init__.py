"""Imputing, scaling, selecting and resampling, each learned from training rows alone."""

from importlib import import_module
from typing import Any

# Names are imported on first use, because scikit-learn is slow to import.
_HOMES = {
    "Preparation": "settings",
    "Selector": "settings",
    "CategoryCoder": "transformers",
    "Imputer": "transformers",
    "NumberScaler": "transformers",
    "SparseColumnDropper": "transformers",
    "OutlierRemover": "samplers",
    "Oversampler": "samplers",
    "AICSelector": "selectors",
    "BorutaSelector": "selectors",
    "CorrelationSelector": "selectors",
    "ForestSelector": "selectors",
    "MRMRSelector": "selectors",
    "MutualInformationSelector": "selectors",
    "RFESelector": "selectors",
    "VoteSelector": "selectors",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
