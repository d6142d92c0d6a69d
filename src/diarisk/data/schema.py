"""The predictors of a model, and how any table or patient becomes its X."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import Any, Self

import numpy as np
import pandas as pd
from pydantic import TypeAdapter, ValidationError

from diarisk.arrays import Floats
from diarisk.clinical.naming import header_unit, stated_unit
from diarisk.data.column import Column
from diarisk.data.encoding import Flags, Source, compute, in_training_range, screen
from diarisk.data.findings import listing
from diarisk.data.headers import find_header, headers_called, match_headers, suggest
from diarisk.errors import InputError

__all__ = ["Column", "Encoded", "Schema"]

_Units = tuple[tuple[str, str], ...]


@dataclass(frozen=True, eq=False)
class Encoded:
    X: Floats
    """One row a patient, one column a predictor. NaN is missing; categories are codes."""
    flags: tuple[str, ...]
    """One text a row, empty where there is nothing to say."""


@dataclass(frozen=True)
class Schema:
    """One column for each clinical variable, derived ones included."""

    columns: tuple[Column, ...]

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    @property
    def levels(self) -> tuple[int, ...]:
        """Each column's number of categories, or 0 for a number."""
        return tuple(len(column.levels) for column in self.columns)

    @cached_property
    def inputs(self) -> tuple[Column, ...]:
        """What a person supplies: the columns that are not derived, then any further parts."""
        return tuple(column for column in self._readable.values() if not column.derived)

    def encode(self, table: pd.DataFrame, units: Mapping[str, str] | None = None) -> Encoded:
        """Read a table with the meanings fixed at training. `units` names units by column."""
        headers = tuple(map(str, table.columns))
        flags = Flags(len(table))
        absent = np.full(len(table), np.nan)
        given = {
            name: source.read(table.iloc[:, headers.index(source.header)], flags)
            for name, source in self.sources(table, units).items()
        }
        X = np.empty((len(table), len(self.columns)))
        for j, column in enumerate(self.columns):
            X[:, j] = given.get(column.name, absent)
            if column.parts:
                gaps = np.isnan(X[:, j])
                computed = compute(column, lambda part: given.get(part.name, absent))
                computed = screen(column, np.where(gaps, computed, np.nan), column.name, flags)
                X[gaps, j] = computed[gaps]
        return Encoded(X, flags.texts())

    def sources(self, table: pd.DataFrame, units: Mapping[str, str] | None) -> dict[str, Source]:
        """Where the table holds each column, and in what unit."""
        return _sources(self, tuple(map(str, table.columns)), _frozen(units))

    def encode_record(
        self, record: Mapping[str, object], units: Mapping[str, str] | None = None
    ) -> Encoded:
        """`encode` for one patient, without the cost of a frame."""
        sources = _sources(self, tuple(record), _frozen(units))
        flags = Flags(1)
        given: dict[str, Any] = {}
        for name, source in sources.items():
            cell = record[source.header]
            value = source.read_cell(cell)
            given[name] = source.read_odd_cell(cell, flags) if value is None else value
        row = [given.get(column.name, math.nan) for column in self.columns]
        for j, column in enumerate(self.columns):
            if column.parts and math.isnan(row[j]):
                row[j] = compute(column, lambda part: given.get(part.name, math.nan))
                if not (math.isnan(row[j]) or in_training_range(column, row[j])):
                    row[j] = screen(column, np.array([row[j]]), column.name, flags)[0]
        return Encoded(np.array([row], dtype=np.float64), flags.texts())

    def derive(self, X: Floats) -> Floats:
        """A copy of X with each derived column computed anew, where X holds its parts."""
        X, names = np.array(X, dtype=np.float64), self.names
        for j, column in enumerate(self.columns):
            if column.derived and all(part.name in names for part in column.parts):
                X[..., j] = compute(column, lambda part: X[..., names.index(part.name)])
        return X

    def to_json(self) -> dict[str, Any]:
        return {"columns": _columns_format().dump_python(self.columns, mode="json")}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        try:
            return cls(_columns_format().validate_python(data.get("columns")))
        except ValidationError as error:
            raise InputError(
                f"The model's list of predictors is damaged ({error.errors()[0]['msg']}). "
                "Fetch the file again, or fit the model anew."
            ) from error

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        """Computed once: it is the key to the matching of headers, on every request."""
        return hash(self.columns)

    @cached_property
    def _readable(self) -> dict[str, Column]:
        own = {column.name: column for column in self.columns}
        parts = (part for column in self.columns for part in column.parts)
        return own | {part.name: part for part in parts if part.name not in own}


@cache
def _columns_format() -> TypeAdapter[tuple[Column, ...]]:
    return TypeAdapter(tuple[Column, ...])


def _frozen(units: Mapping[str, str] | None) -> _Units:
    return tuple(units.items()) if units else ()


@lru_cache(maxsize=256)
def _sources(schema: Schema, headers: tuple[str, ...], units: _Units) -> dict[str, Source]:
    """Where these headers hold each column, and in what unit."""
    columns = schema._readable
    matched = match_headers(list(columns.values()), headers)
    if absent := list(absent_columns(schema.columns, matched)):
        spare = [header for header in headers if header not in matched.values()]
        raise InputError(
            f"The model needs {listing(map(_wanted, absent), 30)}, which the data lacks. Add or "
            f"rename the column; leave cells empty where the value is not known. "
            f"{suggest((column.name for column in absent), spare)}".rstrip()
        )
    stated = dict(_units_by_header(units, headers, columns, matched))
    return {
        name: Source(column, header, _unit(column, header, stated.get(header)))
        for name, column in columns.items()
        if (header := matched.get(name)) is not None
    }


def absent_columns(columns: Sequence[Column], matched: Mapping[str, str]) -> Iterator[Column]:
    """The required columns that are neither among those `matched` nor computed from them."""
    names = {column.name for column in columns}
    for column in columns:
        if column.required and column.name not in matched:
            lacking = {part.name for part in column.parts} - set(matched)
            # The parts of a derived predictor answer for themselves, if they are predictors.
            if not column.parts or (lacking - names if column.derived else lacking):
                yield column


def _wanted(column: Column) -> str:
    parts = listing(repr(part.name) for part in column.parts)
    return f"{column.name!r} (or {parts})" if parts else repr(column.name)


def _units_by_header(
    units: _Units, headers: Sequence[str], columns: Mapping[str, Column], matched: Mapping[str, str]
) -> Iterator[tuple[str, str]]:
    """A unit may be given under the table's name for a column, or under the model's."""
    for name, text in units:
        known = headers_called(name, columns)
        if name in headers or len(known) != 1:
            yield find_header(name, headers, "--unit"), text
        elif known[0] in matched:
            yield matched[known[0]], text


def _unit(column: Column, header: str, text: str | None) -> str | None:
    if column.entry is not None:
        if text is None:
            return header_unit(header, column.entry)
        return stated_unit(header, column.entry, text)
    if text is not None and text.casefold() != (column.unit or "").casefold():
        raise InputError(
            f"--unit: the model cannot convert {header!r} from {text}, since it was not trained "
            "as a known clinical variable. Give the values as they were in the training file."
        )
    return None
