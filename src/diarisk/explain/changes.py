"""Change what a person can change, and move with it whatever cannot stay behind."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from diarisk.arrays import Floats
from diarisk.data import cells
from diarisk.data.column import Column, figure
from diarisk.data.schema import Schema
from diarisk.errors import InputError

# The slopes of log girth on log weight, given height, age and sex, in 4,872 adults of NHANES
# 2017-2018: a tenth less weight goes with about a fifteenth less waist.
WAIST, HIP = 0.66, 0.51
BODY = {
    "weight": 1.0,
    "bmi": 1.0,
    "waist": WAIST,
    "waist_to_height": WAIST,
    "waist_to_hip": WAIST - HIP,
    "hip": HIP,
}
"""The power of weight to which each measure of one person's size is proportional."""


@dataclass(frozen=True, eq=False)
class Patient:
    """One row of X, read by catalogue key and in the catalogue's units."""

    schema: Schema
    x: Floats

    @cached_property
    def known(self) -> dict[str, float]:
        """Missing values are left out, so that nothing can change them."""
        return {
            column.entry.key: float(column.entry.convert(value, column.unit, column.entry.unit))
            for column, value in zip(self.schema.columns, self.x, strict=True)
            if column.entry and not math.isnan(value)
        }

    def column(self, key: str) -> Column:
        return next(column for column in self.schema.columns if column.variable == key)

    def moved(self, changes: Mapping[str, float]) -> Floats:
        """The row with these values, and with the variables that are linked to them."""
        wanted = self._body(changes) | self._cholesterol(changes) | self._smoking(changes)
        wanted |= changes
        x = self.x.copy()
        for j, column in enumerate(self.schema.columns):
            entry = column.entry
            if entry and entry.key in wanted and not math.isnan(x[j]):
                x[j] = entry.convert(wanted[entry.key], entry.unit, column.unit)
        return x

    def _body(self, changes: Mapping[str, float]) -> dict[str, float]:
        ratios = {key: changes[key] / self.known[key] for key in BODY if key in changes}
        if not ratios:
            return {}
        lead = next(iter(ratios))
        weight = ratios[lead] ** (1 / BODY[lead])
        factors = {key: weight**power for key, power in BODY.items()}
        # A waist that is set along with the weight takes its own ratios with it.
        if waist := ratios.get("waist") or ratios.get("waist_to_height"):
            factors |= {"waist": waist, "waist_to_height": waist}
            factors["waist_to_hip"] = waist / factors["hip"]
        return {key: self.known[key] * factors[key] for key in BODY if key in self.known}

    def _cholesterol(self, changes: Mapping[str, float]) -> dict[str, float]:
        """LDL is the part of the total that treatment moves."""
        for lead, other in (("ldl", "cholesterol"), ("cholesterol", "ldl")):
            if lead in changes and other in self.known:
                return {other: max(self.known[other] + changes[lead] - self.known[lead], 0.0)}
        return {}

    def _smoking(self, changes: Mapping[str, float]) -> dict[str, float]:
        if "smoker" not in changes or "smoking_status" not in self.known:
            return {}
        smokes = changes["smoker"] == self.column("smoker").code("yes")
        status = self.column("smoking_status").code("current" if smokes else "former")
        same = changes["smoker"] == self.known["smoker"]
        return {} if same or status is None else {"smoking_status": status}


def apply_changes(schema: Schema, x: Floats, changes: Mapping[str, object]) -> Floats:
    """One patient's row after `changes`, with linked variables moved to match.

    Keys are column names or catalogue keys. Values are labels, or numbers in the model's units.
    """
    patient, wanted = Patient(schema, x), {}
    for name, value in changes.items():
        column = next((c for c in schema.columns if name in (c.name, c.variable)), None)
        if column is None:
            raise InputError(f"The model has no {name!r}. It has {', '.join(schema.names)}.")
        entry = column.entry
        if entry is None or not entry.modifiable:
            raise InputError(f"{column.label} is not something that a person can change.")
        if entry.key not in patient.known:
            raise InputError(f"{column.label} is missing. Give its present value first.")
        wanted[entry.key] = float(entry.convert(_encoded(column, value), column.unit, entry.unit))
    return patient.moved(wanted)


def _encoded(column: Column, value: object) -> float:
    assert column.entry is not None
    if column.levels:
        code = column.code(cells.label(value, column.levels) or "")
        if code is None or math.isnan(code):
            raise InputError(f"{column.label} must be one of: {', '.join(column.levels)}.")
        return code
    low, high = column.entry.plausible_in(column.unit)
    number = cells.number(value).value
    if not low <= number <= high:
        raise InputError(
            f"{column.label} must be a number from {figure(low)} to {column.show(high)}."
        )
    return number
