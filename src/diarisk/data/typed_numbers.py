"""A column of numbers: its variable, its unit, and the values that cannot be right."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from diarisk.arrays import Bools, Floats
from diarisk.clinical import magnitudes
from diarisk.clinical.naming import header_unit
from diarisk.data import cells
from diarisk.data.column import Column, figure
from diarisk.data.encoding import impossible_values
from diarisk.data.findings import Finding, counted
from diarisk.data.recognition import recognise, suspects
from diarisk.data.spec import ColumnSpec
from diarisk.data.typed import Typed, with_range


def type_numbers(
    blank: Column,
    series: pd.Series,
    numbers: cells.Numbers,
    spec: ColumnSpec,
    unit_text: str | None,
) -> Typed:
    values = numbers.values
    variable, unit = recognise(blank.name, values, spec, unit_text)
    column = replace(blank, variable=variable.key if variable else None, unit=unit)
    findings = list(_on_cells(column, series, numbers))
    impossible = impossible_values(column, values)
    findings += _on_impossible(column, values[impossible])
    values = np.where(impossible, np.nan, values)
    if variable and not (unit_text or header_unit(blank.name, variable)):
        stray = magnitudes.strays(variable, values, unit)
        findings += _on_strays(column, stray)
        values = np.where(stray, np.nan, values)
    findings += _on_meaning(column, spec, unit_text)
    return Typed(with_range(column, values), values, tuple(findings))


def _on_cells(column: Column, series: pd.Series, numbers: cells.Numbers) -> Iterator[Finding]:
    name, unreadable = column.name, numbers.unreadable
    if column.missing and unreadable.any():
        unreadable = unreadable & ~cells.labels(series).isin(column.missing)
    if unreadable.any():
        where = cells.row_name(series, int(np.argmax(unreadable)))
        message = (
            f"{name}: text in place of a number in {counted(unreadable.sum(), 'row')} "
            f"(first in {where}), treated as missing."
        )
        yield Finding("unreadable_values", (name,), message, "action")
    if numbers.censored.any():
        message = (
            f"{name}: a limit, such as <0.5, in {counted(numbers.censored.sum(), 'row')}. "
            "The limit is used as the value."
        )
        yield Finding("censored_values", (name,), message, "note")


def _on_impossible(column: Column, bad: Floats) -> Iterator[Finding]:
    zeros = int(np.count_nonzero(bad == 0))
    if zeros:
        message = (
            f"{column.name}: zero in {counted(zeros, 'row')}. No one has such a value, so it is "
            "treated as missing."
        )
        yield Finding("zero_as_missing", (column.name,), message, "action")
    if len(bad) > zeros:
        low, high = column.plausible
        message = (
            f"{column.name}: an impossible value (outside {figure(low)} to {column.show(high)}) "
            f"in {counted(len(bad) - zeros, 'row')}, treated as missing."
        )
        if column.entry and len(column.entry.units) > 1:
            message += " Check whether those rows are in another unit."
        yield Finding("impossible_values", (column.name,), message, "action")


def _on_strays(column: Column, stray: Bools) -> Iterator[Finding]:
    if stray.any():
        message = (
            f"{column.name}: a value that looks like another unit than {column.unit} in "
            f"{counted(stray.sum(), 'row')}, treated as missing. Convert those rows or, if they "
            "are right, state the unit with --unit."
        )
        yield Finding("mixed_units", (column.name,), message, "action")


def _on_meaning(column: Column, spec: ColumnSpec, unit_text: str | None) -> Iterator[Finding]:
    name, variable = column.name, column.entry
    named = [each for each in suspects(name, spec) if each.kind == "numeric"]
    if variable is None and named:
        message = (
            f"{name}: most values do not fit {named[0].label} in any unit, so it is taken as an "
            "ordinary number, such as a band or a score."
        )
        yield Finding("name_rejected", (name,), message, "note")
    elif (
        variable and column.unit != variable.unit and not (unit_text or header_unit(name, variable))
    ):
        message = (
            f"{name}: its values show the unit to be {column.unit!r}. If it is not, use --unit."
        )
        yield Finding("unit_inferred", (name,), message, "note")
