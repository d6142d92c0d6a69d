"""Shapley values with the names, units and words that make them readable."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from diarisk.arrays import Floats
from diarisk.data.column import Column
from diarisk.data.schema import Schema
from diarisk.errors import InputError
from diarisk.explain import wording

# A reason is named if it would not print as zero, and is this share of the largest.
LEAST_POINTS, LEAST_SHARE = 0.0005, 0.1
RAISING, LOWERING = 3, 2


@dataclass(frozen=True)
class Outputs:
    """A model's risk columns."""

    names: tuple[str, ...]
    main: str
    """The risk of the event, which is meant where none is named."""

    def index(self, name: str | None = None) -> int:
        if name is not None and name not in self.names:
            known = wording.joined(self.names)
            raise InputError(f"The model gives no {name!r}. It gives {known}.")
        return self.names.index(name or self.main)


@dataclass(frozen=True)
class Reason:
    """What one variable adds to one patient's risk."""

    column: Column
    shown: str
    """The patient's value with its unit, or "missing"."""
    contribution: float
    error: float


@dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    """`base + values.sum(axis=1)` is `risk`. All are NaN for a patient who is given no risk."""

    schema: Schema
    outputs: Outputs
    X: Floats
    """Shape (patients, variables), in the model's units. NaN is missing."""
    values: Floats
    """Shape (patients, variables, outputs), as shares: 0.05 is five percentage points."""
    errors: Floats
    """The standard errors of `values`: zero where they are exact."""
    base: Floats
    """For each output, the mean risk of the people with whom patients are compared."""
    risk: Floats
    """Shape (patients, outputs)."""
    flags: tuple[str, ...]

    def shown(self, row: int = 0) -> list[str]:
        """A patient's values in clinical units."""
        return [c.show(value) for c, value in zip(self.schema.columns, self.X[row], strict=True)]

    def reasons(self, row: int = 0, output: str | None = None) -> list[Reason]:
        """Every variable, from the largest contribution down; none if there is no risk."""
        k, shown = self.outputs.index(output), self.shown(row)
        if np.isnan(self.risk[row, k]):
            return []
        values, errors = self.values[row, :, k], self.errors[row, :, k]
        return [
            Reason(self.schema.columns[j], shown[j], float(values[j]), float(errors[j]))
            for j in np.argsort(-np.abs(values), kind="stable")
        ]

    def sentence(self, row: int = 0, output: str | None = None) -> str:
        """The risk and its main reasons, or why there is no risk."""
        k, reasons = self.outputs.index(output), self.reasons(row, output)
        if not reasons:
            return f"{self.flags[row][:1].upper()}{self.flags[row][1:]}."
        least = max(LEAST_POINTS, LEAST_SHARE * abs(reasons[0].contribution))
        # A gap is no reason that anyone can act on, so it is named only where it outweighs all.
        reasons = [reasons[0], *(reason for reason in reasons[1:] if reason.shown != "missing")]
        clauses = [
            _clause("raised", [r for r in reasons if r.contribution >= least][:RAISING]),
            _clause("lowered", [r for r in reasons if r.contribution <= -least][:LOWERING]),
        ]
        if self.risk[row, k] < self.base[k]:
            clauses.reverse()
        why = ", and ".join(filter(None, clauses))
        return (
            f"The estimated {wording.subject(self.outputs.names[k])} is "
            f"{wording.percent(self.risk[row, k])}, against {wording.percent(self.base[k])} on "
            f"average. {f'It is {why}.' if why else 'No variable moves it much.'}"
        )

    def columns(self) -> dict[str, Floats]:
        """For each output, `base_risk` and one `shap_<predictor>` each, with its suffix."""
        columns = {}
        for k, output in enumerate(self.outputs.names):
            suffix = output.removeprefix("risk")
            columns[f"base_risk{suffix}"] = np.where(
                np.isnan(self.risk[:, k]), np.nan, self.base[k]
            )
            for j, name in enumerate(self.schema.names):
                columns[f"shap_{name}{suffix}"] = self.values[:, j, k]
        return columns

    def to_shap(self, output: str | None = None) -> Any:
        """One output as a `shap.Explanation`, for that package's plots."""
        try:
            import shap
        except ModuleNotFoundError as error:
            raise InputError("`to_shap` needs the shap package: pip install shap") from error
        k = self.outputs.index(output)
        return shap.Explanation(
            values=self.values[..., k],
            base_values=np.full(len(self), self.base[k]),
            data=self.X,
            display_data=np.array([self.shown(row) for row in range(len(self))], object),
            feature_names=[column.label for column in self.schema.columns],
            error_std=self.errors[..., k],
        )

    def __len__(self) -> int:
        return len(self.X)

    def __repr__(self) -> str:
        return f"<Explanation of {len(self):,} × {len(self.schema.columns)} values>"


def _clause(verb: str, reasons: list[Reason]) -> str:
    named = [f"{wording.in_sentence(r.column)} ({r.shown})" for r in reasons]
    return f"{verb} most by {wording.joined(named)}" if named else ""
