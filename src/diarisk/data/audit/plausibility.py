"""Discrimination better than the field has found without a leak."""

from typing import Protocol

from diarisk.clinical import roles
from diarisk.data.findings import Finding
from diarisk.data.schema import Schema

# Validated models reach about 0.75 to 0.86 without a measure of glycaemia, and about 0.85 to 0.93
# with one (Noble et al. 2011, BMJ 343:d7163; Dinh et al. 2019, BMC Med Inform Decis Mak 19:211).
_CEILING = 0.90
_CEILING_WITH_GLYCAEMIA = 0.95


class _HasSchema(Protocol):
    @property
    def schema(self) -> Schema: ...


def implausible_auroc(cohort: _HasSchema, auroc: float) -> Finding | None:
    """A warning for the verdict, if a held-out AUROC is too good to take on trust."""
    glycaemic = any(
        column.entry.role == "glycaemic" if column.entry else roles.is_glycaemic(column.name)
        for column in cohort.schema.columns
    )
    ceiling = _CEILING_WITH_GLYCAEMIA if glycaemic else _CEILING
    if not auroc > ceiling:
        return None
    message = (
        f"An AUROC of {auroc:.2f} is implausibly high: validated diabetes models "
        f"{'with' if glycaemic else 'without'} a glucose or HbA1c result rarely pass {ceiling:.2f}. "
        "Look for a predictor recorded after diagnosis, or for cases and non-cases recruited in "
        "different ways, and validate on another cohort before relying on it."
    )
    return Finding("implausible_auroc", (), message, "warning")
