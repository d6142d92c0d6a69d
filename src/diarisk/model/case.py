"""All that a model can say of one patient."""

from dataclasses import dataclass
from typing import Any, Self

from diarisk.explain.agreement import Agreement
from diarisk.explain.explanation import Explanation
from diarisk.explain.local_rules import LocalRules
from diarisk.explain.what_if import WhatIf
from diarisk.model.risk_model import RiskModel, Units


@dataclass(frozen=True, eq=False)
class Case:
    model: RiskModel
    output: str
    """The risk column that is explained."""
    explanation: Explanation
    interval: tuple[float, float] | None
    """None for a model that is not bagged."""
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
        output, interval = what_if.output, None
        if model.has_intervals:
            limits = model.risk_columns(intake, interval=True)
            interval = float(limits[f"{output}_low"][0]), float(limits[f"{output}_high"][0])
        return cls(model, output, model.explanation(intake), interval, model.lime(intake), what_if)

    @property
    def risks(self) -> dict[str, float]:
        return dict(zip(self.model.outputs.names, self.explanation.risk[0].tolist(), strict=True))

    @property
    def base(self) -> float:
        return float(self.explanation.base[self.model.outputs.index(self.output)])

    @property
    def agreement(self) -> Agreement:
        return self.rules.agreement(self.explanation, self.output)
