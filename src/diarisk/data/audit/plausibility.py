"""Discrimination better than the field has found without a leak."""

from typing import Protocol

from diarisk.clinical import roles
from diarisk.data.findings import Finding
from diarisk.data.schema import Schema

# Well above what holds up in validation. With 123 survey variables and no laboratory values, Dinh
# et al. 2019 (BMC Med Inform Decis Mak 19:211) reach 0.86; the Framingham Offspring model, which
# has fasting glucose, reaches 0.85 (Wilson et al. 2007, Arch Intern Med 167:1068).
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
        f"{'with' if glycaemic else 'without'} a glucose or HbA1c result rarely pass "
        f"{ceiling:.2f}. Look for a predictor recorded after diagnosis, or for cases and non-cases "
        "recruited in different ways, and validate on another cohort before relying on it."
    )
    return Finding("implausible_auroc", (), message, "warning")
