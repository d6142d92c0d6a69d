"""What a column holds, judged from its own header and cells. The outcome plays no part."""

from dataclasses import replace

import numpy as np
import pandas as pd

from diarisk.arrays import Ints
from diarisk.clinical import roles
from diarisk.clinical.naming import header_unit
from diarisk.clinical.variables import Variable
from diarisk.data import cells
from diarisk.data.column import Column
from diarisk.data.findings import Finding, counted, listing
from diarisk.data.quantities import usual_unit, with_quantities
from diarisk.data.recognition import suspects
from diarisk.data.spec import ColumnSpec
from diarisk.data.stand_ins import stand_ins
from diarisk.data.typed import Typed, Unusable
from diarisk.data.typed_categories import (
    FEWEST_PEOPLE,
    FREE_TEXT,
    MAX_CATEGORIES,
    type_categories,
)
from diarisk.data.typed_numbers import type_numbers
from diarisk.errors import InputError

__all__ = ["FEWEST_IDENTIFIERS", "Typed", "Unusable", "count_distinct", "type_column"]

FEWEST_IDENTIFIERS = 20
"""Fewer values than this are the codes of a category, such as `clinic_id`."""
_FEW_VALUES = 10
_ANSWER_CODES = 5
_PROSE_ROWS = 1_000


def type_column(
    series: pd.Series, spec: ColumnSpec, unit: str | None = None, people: Ints | None = None
) -> Typed | Unusable:
    """Type one column. Rows with the same number in `people` are one person's."""
    typed = _type(series, spec, unit, people)
    if isinstance(typed, Typed):
        _check_against_plan(typed, spec)
    return typed


def count_distinct(series: pd.Series) -> int:
    """A frame or a Parquet file may hold lists, which cannot be hashed."""
    return int((series.astype(str) if series.dtype == object else series).nunique())


def _type(
    series: pd.Series, spec: ColumnSpec, unit: str | None, people: Ints | None
) -> Typed | Unusable:
    name = str(series.name)
    missing = tuple(text for code in spec.missing if (text := cells.label(code)))
    labels = tuple((cells.label(k) or k, cells.label(v) or v) for k, v in spec.labels.items())
    blank = Column(name, required=spec.required, missing=missing, labels=labels)
    if cells.looks_like_dates(series):
        return Unusable(name, "date", "it holds dates")
    named = suspects(name, spec)
    if spec.type != "numeric" and not named and _is_prose(series):
        return Unusable(name, "free_text", FREE_TEXT)
    if spec.type != "numeric" and (spec.type or labels):
        return type_categories(blank, cells.labels(series), spec, people)
    numbers = cells.parse_numbers(series)
    if named and named[0].kind == "numeric" and numbers.unreadable.any():
        unit = unit or header_unit(name, named[0]) or usual_unit(series, numbers, named[0])
        if symbol := unit and named[0].find_unit(unit):
            numbers = with_quantities(series, numbers, named[0], symbol)
        if not spec.type and _is_compound(series, numbers):
            reason = "its cells are not plain numbers; give each number a column of its own"
            return Unusable(name, "unreadable_values", reason)
    return _type_coded(blank, series, numbers, spec, unit, people)


def _type_coded(
    blank: Column,
    series: pd.Series,
    numbers: cells.Numbers,
    spec: ColumnSpec,
    unit: str | None,
    people: Ints | None,
) -> Typed | Unusable:
    """Set aside the codes for "not known", and judge the column by what is left."""
    name = blank.name
    values = np.where(np.isin(numbers.values, blank.missing_numbers), np.nan, numbers.values)
    codes = stand_ins(values)
    coded = np.isin(values, codes)
    numbers = replace(numbers, values=np.where(coded, np.nan, values))
    spelt = tuple(cells.label(code) or "" for code in codes)
    blank = replace(blank, missing=blank.missing + spelt)
    if spec.type or _is_numeric(series, numbers, suspects(name, spec)):
        typed: Typed | Unusable = type_numbers(blank, series, numbers, spec, unit)
    else:
        typed = type_categories(blank, cells.labels(series), spec, people)
    if isinstance(typed, Unusable) or not spelt:
        return typed
    message = (
        f"{name}: {listing(spelt)}, far from all other values, taken as a code for "
        f'"not known" in {counted(coded.sum(), "row")} and treated as missing.'
    )
    finding = Finding("placeholder", (name,), message, "action")
    return replace(typed, findings=(*typed.findings, finding))


def _check_against_plan(typed: Typed, spec: ColumnSpec) -> None:
    column = typed.column
    if spec.type == "binary" and column.kind != "binary":
        claim = "binary"
    elif spec.type == "numeric" and column.low is None:
        claim = "numeric"
    elif spec.variable not in {None, "none", column.variable}:
        claim = f"the variable {spec.variable}"
    else:
        return
    held = f"the categories {listing(column.levels)}" if column.levels else "numbers"
    raise InputError(
        f"The plan says that {column.name!r} is {claim}, but it holds "
        f"{'no numbers' if claim == 'numeric' else held}. Correct the plan, or say what its codes "
        "mean with `labels` and `missing`."
    )


def _is_prose(series: pd.Series) -> bool:
    """A quick look that spares a large table the spelling out of every name and note."""
    if series.dtype.kind in "biuf" or count_distinct(series) < max(_PROSE_ROWS, len(series) / 2):
        return False
    return bool(
        cells.parse_numbers(series.iloc[:: len(series) // _PROSE_ROWS], ".").unreadable.all()
    )


def _is_compound(series: pd.Series, numbers: cells.Numbers) -> bool:
    """Measurements such as 120/80 or 5'11", as opposed to a few bands such as 30-39."""
    text = series[numbers.unreadable].astype(str)
    compound = text[text.str.match(r"\s*\d+ ?[/']")]
    return len(compound) > int(np.count_nonzero(~np.isnan(numbers.values)))


def _is_numeric(series: pd.Series, numbers: cells.Numbers, named: tuple[Variable, ...]) -> bool:
    exact = numbers.values[~np.isnan(numbers.values) & ~numbers.censored]
    distinct = pd.unique(exact)
    others = int((numbers.unreadable | numbers.censored).sum())
    measured = any(variable.kind == "numeric" for variable in named)
    if set(distinct[:3]) <= {0, 1}:
        # 0 and 1 are no and yes, unless the name says that they are a count.
        return measured and len(named) == 1 and not others and named[0].plausible[0] == 0
    if not measured and set(distinct[:3]) == {1, 2}:
        return False  # yes and no, in an order that only the code book knows
    if not measured and len(distinct) <= _most_codes(str(series.name), named):
        return False
    if len(distinct) > _FEW_VALUES:
        return len(exact) >= others or count_distinct(series[numbers.unreadable]) <= _FEW_VALUES
    # Among few values, a common word such as "3+" is a category like the rest.
    return others < (len(exact) if measured else min(FEWEST_PEOPLE, len(exact) / 2))


def _most_codes(name: str, named: tuple[Variable, ...]) -> int:
    """Up to this many different numbers are codes, to judge by the column's name."""
    if named:
        # "Exercise" may be yes, no, refused and unknown, or minutes a week.
        return MAX_CATEGORIES if named[0].kind == "categorical" else _ANSWER_CODES
    return FEWEST_IDENTIFIERS if roles.is_identifier(name) else 0
