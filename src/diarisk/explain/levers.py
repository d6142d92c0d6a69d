"""The changes that are healthy and within reach for one patient.

Limits are what lifestyle programmes and first-line treatment commonly achieve. Goals are the usual
bounds of "healthy", past which nothing is suggested. All are in the catalogue's units.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from diarisk.arrays import Floats
from diarisk.explain.changes import BODY, Patient

MOST_WEIGHT_LOST = 15
"""Per cent, in steps of one."""
# The first measure that is known decides whether there is weight to lose. Those for waist and
# weight are high enough to be safe without knowing sex or height.
BODY_GOALS = {"bmi": 23, "waist_to_height": 0.5, "waist": 94, "waist_to_hip": 0.9, "weight": 85}
HABIT_EFFORT = 0.5


class Reach(NamedTuple):
    change: float
    goal: float


REACH = {
    "systolic": Reach(-20, 120),
    "diastolic": Reach(-10, 80),
    "ldl": Reach(-40, 100),
    "cholesterol": Reach(-40, 190),
    "hdl": Reach(10, 60),
    "triglycerides": Reach(-60, 150),
}
# A column that says only "blood pressure" is diastolic if its median is below this.
SYSTOLIC_FROM = 100


@dataclass(frozen=True, eq=False)
class Lever:
    """One thing to do, in growing amounts."""

    actions: Sequence[str]
    """Each amount in words."""
    rows: Floats
    """The patient after each amount."""
    effort: Floats
    """Each amount as a share of the largest that is plausible for anyone."""


def levers(patient: Patient) -> list[Lever]:
    """No two of them move the same variable."""
    cholesterol = "ldl" if "ldl" in patient.known else "cholesterol"
    pressures = ("systolic", "diastolic", "blood_pressure")
    found = (
        _weight(patient),
        _measures(patient, "lower blood pressure", pressures, steps=4),
        _measures(patient, "lower cholesterol", (cholesterol,), steps=2),
        _measures(patient, "higher HDL cholesterol", ("hdl",), steps=2),
        _measures(patient, "lower triglycerides", ("triglycerides",), steps=2),
        _habit(patient, "regular physical activity", active=("no", "yes")),
        _habit(patient, "daily fruit or vegetables", fruit_or_vegetables=("no", "yes")),
        _habit(patient, "not smoking", smoker=("yes", "no"), smoking_status=("current", "former")),
    )
    return [lever for lever in found if lever is not None]


def _weight(patient: Patient) -> Lever | None:
    known = patient.known
    key = next((key for key in BODY_GOALS if key in known), None)
    pregnant = "pregnant" in known and known["pregnant"] == patient.column("pregnant").code("yes")
    if key is None or pregnant:
        return None
    lost = np.arange(1, MOST_WEIGHT_LOST + 1)
    values = known[key] * (1 - lost / 100) ** BODY[key]
    allowed = values >= max(BODY_GOALS[key], _seen(patient, key)[0])
    options = [{key: value} for value in values[allowed]]
    actions = [f"{share}% less weight" for share in lost[allowed]]
    return _lever(patient, actions, options, lost[allowed] / MOST_WEIGHT_LOST)


def _measures(patient: Patient, action: str, keys: tuple[str, ...], steps: int) -> Lever | None:
    shares = np.arange(1, steps + 1) / steps
    paths = dict(_paths(patient, keys, shares))
    options = [{key: path[step] for key, path in paths.items()} for step in range(steps)]
    return _lever(patient, [action] * steps, options if paths else [], shares)


def _paths(patient: Patient, keys: tuple[str, ...], shares: Floats) -> Iterator[tuple[str, Floats]]:
    """The values through which each measure passes, if it is short of its goal."""
    for key in filter(patient.known.__contains__, keys):
        now, (change, goal) = patient.known[key], _reach(patient, key)
        low, high = _seen(patient, key)
        goal = max(goal, low) if change < 0 else min(goal, high)
        if (goal - now) * change > 0:
            yield key, np.clip(now + shares * change, min(now, goal), max(now, goal))


def _reach(patient: Patient, key: str) -> Reach:
    if key != "blood_pressure":
        return REACH[key]
    median = _canonical(patient, key, patient.column(key).median, np.inf)
    return REACH["diastolic" if median < SYSTOLIC_FROM else "systolic"]


def _habit(patient: Patient, action: str, **switches: tuple[str, str]) -> Lever | None:
    changes = {}
    for key, labels in switches.items():
        if key in patient.known:
            before, after = map(patient.column(key).code, labels)
            if patient.known[key] == before and after is not None:
                changes[key] = after
    return _lever(patient, [action], [changes] if changes else [], np.array([HABIT_EFFORT]))


def _lever(
    patient: Patient, actions: list[str], options: list[dict[str, float]], effort: Floats
) -> Lever | None:
    return Lever(actions, np.array(list(map(patient.moved, options))), effort) if options else None


def _seen(patient: Patient, key: str) -> tuple[float, float]:
    """The range in training, outside which the model knows nothing."""
    column = patient.column(key)
    low = _canonical(patient, key, column.low, -np.inf)
    return low, _canonical(patient, key, column.high, np.inf)


def _canonical(patient: Patient, key: str, value: float | None, otherwise: float) -> float:
    column = patient.column(key)
    assert column.entry is not None
    if value is None:
        return otherwise
    return float(column.entry.convert(value, column.unit, column.entry.unit))
