"""What-if sliders: one for each change that is healthy and within this patient's reach."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from diarisk.arrays import Bools, Floats
from diarisk.data.schema import Schema
from diarisk.explain import wording
from diarisk.explain.changes import Patient
from diarisk.explain.levers import Lever, levers
from diarisk.service.assessment import Assessment


@dataclass(frozen=True)
class Slider:
    action: str
    stops: tuple[str, ...]
    """The values at each position, for people. The first is the patient as they are."""


def sliders(assessment: Assessment, units: Mapping[str, str]) -> list[Slider]:
    schema, x = assessment.model.schema, assessment.intake.X[0]
    found = []
    for lever in levers(Patient(schema, x)):
        shown, rows = in_units(schema, np.vstack([x, lever.rows]), units)
        moved = np.flatnonzero(_moved(lever, x))
        stops = tuple(", ".join(_stop(shown, j, row[j]) for j in moved[:2]) for row in rows)
        found.append(Slider(_name(lever), stops))
    return found


def risk_after(assessment: Assessment, positions: Mapping[str, int]) -> float:
    """The risk with each slider, named by its action, at a position."""
    model, x = assessment.model, assessment.intake.X[0]
    row = x.copy()
    for lever in levers(Patient(model.schema, x)):
        if position := min(positions.get(_name(lever), 0), len(lever.rows)):
            row = np.where(_moved(lever, x), lever.rows[position - 1], row)
    return float(model.risks(row[None])[0, model.outputs.index()])


def in_units(schema: Schema, X: Floats, units: Mapping[str, str]) -> tuple[Schema, Floats]:
    """For display alone: rows in the units that were typed, which are by catalogue key."""
    columns, X = list(schema.columns), X.copy()
    for j, column in enumerate(columns):
        if column.entry and column.entry.key in units:
            columns[j] = replace(column, unit=units[column.entry.key])
            X[:, j] = column.entry.convert(X[:, j], column.unit, columns[j].unit)
    return Schema(tuple(columns)), X


def _name(lever: Lever) -> str:
    """Only weight loss has its amount in its wording, as in "5% less weight"."""
    return "weight loss" if lever.actions[0].endswith("less weight") else lever.actions[0]


def _moved(lever: Lever, x: Floats) -> Bools:
    same = np.isclose(lever.rows, x, rtol=1e-9, atol=0, equal_nan=True)
    return np.logical_not(same.all(axis=0))


def _stop(schema: Schema, j: int, value: float) -> str:
    column = schema.columns[j]
    if column.levels:
        return f"{column.label}: {column.show(value)}"
    return f"{column.label.removesuffix(' pressure')} {column.show(wording.rounded(value))}"
