"""A chart, the care plan and the model's risk, joined once for the dashboard, FHIR and CDS."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from diarisk.clinical.care import CarePlan, Chart, Reading, care_plan
from diarisk.data.column import Column
from diarisk.explain import wording
from diarisk.explain.explanation import Explanation
from diarisk.model.risk_model import Intake, RiskModel
from diarisk.service.fields import input_columns


@dataclass(frozen=True, eq=False)
class Assessment:
    model: RiskModel
    plan: CarePlan
    intake: Intake
    """The patient as the model sees them, for `model.what_if`, `model.after` and the like."""
    risks: dict[str, float]
    """By output. Empty where no risk is given."""
    no_risk: str | None
    """Why there is none."""
    used: tuple[Reading, ...]
    """The readings that the model was given."""

    @property
    def risk(self) -> float | None:
        """The risk of the event."""
        return self.risks.get(self.model.outputs.main)

    @property
    def flags(self) -> str:
        return self.intake.flags[0]

    @property
    def unknown(self) -> tuple[Column, ...]:
        """The predictors that the model had to do without."""
        pairs = zip(self.model.schema.columns, self.intake.X[0], strict=True)
        return tuple(column for column, value in pairs if math.isnan(value))

    @cached_property
    def intervals(self) -> dict[str, tuple[float, float]]:
        """Each risk's 95 % limits. Empty if there is no risk, or the model is not bagged."""
        if not (self.risks and self.model.has_intervals):
            return {}
        found = self.model.risk_columns(self.intake, interval=True)
        return {n: (float(found[f"{n}_low"][0]), float(found[f"{n}_high"][0])) for n in self.risks}

    @cached_property
    def explanation(self) -> Explanation | None:
        if not self.risks or self.model.background is None:
            return None
        return self.model.explanation(self.intake)

    def outcome(self, output: str) -> str:
        """What an output is the risk of."""
        card = self.model.card
        if output == "risk":
            return card.outcome
        return wording.subject(output).removeprefix("risk of ")

    def estimate(self, output: str) -> str:
        """A risk in a sentence, with its interval."""
        said = f"Estimated risk of {self.outcome(output)}: {wording.percent(self.risks[output])}"
        if output not in self.intervals:
            return f"{said}."
        low, high = map(wording.percent, self.intervals[output])
        return f"{said} (95% interval {low} to {high})."

    def described(self, reading: Reading) -> str:
        """A value with its age, such as "BMI 30.1 kg/m² (2024-03-01, 14 months ago)"."""
        ageless = reading.key == "age" or (reading.when is None and isinstance(reading.value, str))
        when = "" if ageless else f" ({self.plan.chart.dated(reading)})"
        return f"{reading.label} {reading.shown}{when}"


def assess(
    model: RiskModel, chart: Chart, others: Mapping[str, object] | None = None
) -> Assessment:
    """`others` holds, by column name, the predictors that are not catalogue variables."""
    record: dict[str, object] = {}
    units: dict[str, str] = {}
    used = []
    for column in input_columns(model):
        reading = chart.latest.get(column.variable or "")
        record[column.name] = (others or {}).get(column.name)
        if reading and reading.comparator is None and record[column.name] is None:
            record[column.name] = reading.value
            units |= {column.name: reading.symbol} if reading.symbol else {}
            used.append(reading)
    plan, intake = care_plan(chart), model.intake(record, units)
    if plan.no_risk or not intake.applies[0]:
        why = plan.no_risk or intake.flags[0].removeprefix("no risk given: ")
        return Assessment(model, plan, intake, {}, why, tuple(used))
    risks = dict(zip(model.outputs.names, model.risks(intake.X)[0].tolist(), strict=True))
    plan = plan.with_risk(risks[model.outputs.main], model.card.threshold)
    return Assessment(model, plan, intake, risks, None, tuple(used))
