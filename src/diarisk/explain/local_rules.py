"""LIME's fits for a table of patients, with their rules in clinical units."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from diarisk.arrays import Floats
from diarisk.data.schema import Schema
from diarisk.explain import wording
from diarisk.explain.agreement import Agreement, agreement
from diarisk.explain.explanation import Explanation, Outputs
from diarisk.explain.surrogate import LimeFit


@dataclass(frozen=True, eq=False, repr=False)
class LocalRules:
    schema: Schema
    outputs: Outputs
    fits: Sequence[LimeFit | None]
    """None for a patient who is given no risk."""

    def rules(self, row: int = 0) -> list[str]:
        """For each variable, the rule that the patient meets, such as "over 140 mg/dL"."""
        fit = self.fits[row]
        return (
            [] if fit is None else list(map(wording.rule, self.schema.columns, fit.low, fit.high))
        )

    def weights(self, output: str | None = None) -> Floats:
        """The risk that goes with meeting each rule: (patients, variables)."""
        k, empty = self.outputs.index(output), np.full(len(self.schema.columns), np.nan)
        weights = [empty if fit is None else fit.weights[:, k] for fit in self.fits]
        return np.reshape(weights, (len(self.fits), len(empty)))

    def r_squared(self, output: str | None = None) -> Floats:
        """For each patient, how much of the variation in risk nearby the rules account for."""
        k = self.outputs.index(output)
        return np.array([np.nan if fit is None else fit.r_squared[k] for fit in self.fits])

    def agreement(self, explanation: Explanation, output: str | None = None) -> Agreement:
        """With the Shapley values of the same patients, one figure each."""
        found = agreement(explanation.values[..., self.outputs.index(output)], self.weights(output))
        fitted = np.array([fit is not None for fit in self.fits])
        return Agreement(**{name: np.where(fitted, v, np.nan) for name, v in vars(found).items()})
