"""Build, validate, explain and serve type 2 diabetes risk models."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from diarisk.errors import InputError

if TYPE_CHECKING:
    from diarisk.api import RiskModel, check, fit, load, read, reproduce, study, validate

__version__ = "0.1.0"
__all__ = [
    "InputError",
    "RiskModel",
    "check",
    "fit",
    "load",
    "read",
    "reproduce",
    "study",
    "validate",
]


def __getattr__(name: str) -> Any:
    """Import on first use, so that `diarisk --help` does not wait for pandas."""
    if name == "learners":
        return import_module("diarisk.learners")
    if name in __all__:
        return getattr(import_module("diarisk.api"), name)
    raise AttributeError(f"module 'diarisk' has no attribute {name!r}")
