"""All that a model can say of one patient."""

from dataclasses import dataclass
from typing import Any, Self

from diarisk.explain.agreement import Agreement
from diarisk.explain.explanation import Explanation
from diarisk.explain.local_rules import LocalRules
from diarisk.explain.what_if import WhatIf
from diarisk.model.intake import Units
from diarisk.model.risk_model import RiskModel


@dataclass(frozen=True, eq=False)
class Case:
    model: RiskModel
    output: str
    """The risk column that is explained."""
    explanation: Explanation
    intervals: dict[str, tuple[float, float]]
    """For each output, the 95 % limits of its risk. Empty for a model that is not bagged."""
    rules: LocalRules
    what_if: WhatIf

    @classmethod
    def of(
        cls,
        model: RiskModel,
        patient: Any,
        units: Units = None,
        *,
        output: str | None = None,
        threshold: float | None = None,
    ) -> Self:
        intake = model.intake(patient, units)
        what_if = model.what_if(intake, threshold=threshold, output=output)
        intervals = {}
        if model.has_intervals:
            limits = model.risk_columns(intake, interval=True)
            for name in model.outputs.names:
                intervals[name] = float(limits[f"{name}_low"][0]), float(limits[f"{name}_high"][0])
        explanation, rules = model.explanation(intake), model.lime(intake)
        return cls(model, what_if.output, explanation, intervals, rules, what_if)

    @property
    def risks(self) -> dict[str, float]:
        return dict(zip(self.model.outputs.names, self.explanation.risk[0].tolist(), strict=True))

    @property
    def base(self) -> float:
        return float(self.explanation.base[self.model.outputs.index(self.output)])

    @property
    def agreement(self) -> Agreement:
        return self.rules.agreement(self.explanation, self.output)
