"""A model's inputs as the fields of a request, checked more strictly than a table's cells.

A table may hold a few bad cells among millions, which are flagged and scored as missing. A caller
who sends one can put it right, so here it is refused.
"""

import math

import numpy as np

from diarisk.clinical import magnitudes
from diarisk.data import cells
from diarisk.data.column import Column, figure
from diarisk.data.encoding import Flags, Source
from diarisk.errors import InputError
from diarisk.model import RiskModel

_LONGEST_TEXT = 200


def input_columns(model: RiskModel) -> tuple[Column, ...]:
    """All that the model reads: predictors, their parts, and what decides eligibility."""
    schemas = [model.schema] + ([model.eligibility.schema] if model.eligibility else [])
    columns: dict[str, Column] = {}
    for column in (column for each in schemas for column in (*each.columns, *each.inputs)):
        columns.setdefault(column.name, column)
    return tuple(columns.values())


def problem_with(column: Column, value: object, unit: str | None = None) -> str | None:
    """What is wrong with a value, without quoting it. `unit` is a symbol, if one is stated."""
    if value is None:
        return None
    too_long = isinstance(value, str | int) and len(str(value)) > _LONGEST_TEXT
    if too_long or not isinstance(value, str | int | float):
        return _wanted(column, unit)
    if not column.levels:
        return _number_problem(column, value, unit)
    text = cells.label(value, column.levels)
    return _wanted(column, unit) if text is not None and column.code(text) is None else None


def limits(column: Column, unit: str | None = None) -> tuple[float, float]:
    """The range outside which a number is refused."""
    return column.entry.plausible_in(unit or column.unit) if column.entry else column.plausible


def _number_problem(column: Column, value: str | float, unit: str | None) -> str | None:
    if isinstance(value, bool):
        return _wanted(column, unit)
    try:
        number, unreadable, censored = cells.number(value)
    except InputError:
        return "This number can be read in two ways. Write it with no separator of thousands."
    if (unreadable and value not in column.missing) or censored:
        return _wanted(column, unit)
    # Zero is how many records say "not measured". The model treats it so, and flags it.
    if math.isnan(number) or number == 0 or number in column.missing_numbers:
        return None
    low, high = limits(column, unit)
    if not low <= number <= high:
        return _wanted(column, unit)
    return _unit_problem(column, number, unit)


def _unit_problem(column: Column, number: float, unit: str | None) -> str | None:
    source = Source(column, column.name, unit)
    if column.entry is None or source.read_cell(number) is not None:
        return None
    try:
        source.read_odd_cell(number, Flags(1))
    except InputError:
        rivals = magnitudes.likely_units(column.entry, np.array([number]))
        likely = next((repr(each) for each in rivals if each != column.unit), "another one")
        return f"The unit looks like {likely}, not {column.unit!r}. State the unit."
    return None


def _wanted(column: Column, unit: str | None) -> str:
    if column.levels:
        return f"Give one of: {', '.join(column.levels)}."
    if column.entry is None:
        return "Give a number."
    low, high = limits(column, unit)
    wanted = f"Give a number from {figure(low)} to {figure(high)} {unit or column.unit or ''}"
    return wanted.rstrip() + (", or change the unit." if len(column.entry.units) > 1 else ".")
