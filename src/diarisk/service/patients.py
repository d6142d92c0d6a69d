"""The body of a REST request, read into the rows that a model sees."""

import difflib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from diarisk.clinical.naming import header_unit, hints
from diarisk.data.column import Column
from diarisk.data.headers import match_headers
from diarisk.data.schema import absent_columns
from diarisk.errors import InputError
from diarisk.model.risk_model import Intake, RiskModel
from diarisk.service.bodies import validated
from diarisk.service.fields import input_columns, problem_with
from diarisk.service.problems import MOST_PROBLEMS, Problem, Refusal

ID = "id"
LONGEST_ID = 200
_SPARE_FIELDS, _SPARE_LENGTH = 100, 100

Path = tuple[str | int, ...]


class _Body(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    patients: list[Any] = Field(min_length=1)
    units: dict[str, Any] = {}
    interval: bool = False


@dataclass(frozen=True, eq=False)
class Batch:
    intake: Intake
    ids: list[str | int | None]
    interval: bool


@dataclass(frozen=True)
class _Layout:
    """What one set of field names means."""

    fields: tuple[tuple[str, Column, str | None], ...]
    """Each field's name, its column, and the unit that its name states."""
    unused: tuple[str, ...]
    problems: tuple[Problem, ...]


class PatientReader:
    """Names are matched as a table's headers are, but one that means nothing is refused."""

    def __init__(self, model: RiskModel) -> None:
        self._model, self._columns = model, input_columns(model)
        self._names = [column.name for column in self._columns]
        self._longest = max(map(len, self._names)) + _SPARE_LENGTH
        self._layout = lru_cache(maxsize=128)(self._lay_out)

    def read(self, data: object, most: int) -> Batch:
        body = validated(_Body, data, 422)
        if len(body.patients) > most:
            limit = f"The limit is {most:,} patients in one request. Send them in parts."
            raise Refusal(413, Problem(limit, ("patients",)))
        units, problems, rows = self._units(body.units), [], []
        for position, patient in enumerate(body.patients):
            layout = self._layout_of(patient, ("patients", position))
            found = [*layout.problems, *self._value_problems(patient, layout, units)]
            problems += [Problem(p.message, ("patients", position, *p.loc)) for p in found]
            if len(problems) >= MOST_PROBLEMS:
                break
            if not problems:
                rows.append(self._intake(patient, layout, units))
        if problems:
            raise Refusal(422, *problems)
        ids = [None if ID in self._names else patient.get(ID) for patient in body.patients]
        return Batch(_stacked(rows), ids, body.interval)

    def _units(self, stated: Mapping[str, object]) -> dict[str, str]:
        """By column name, the symbols of the units that the request states."""
        if not stated:
            return {}
        layout, units = self._layout_of(stated, ("units",)), {}
        for name in sorted(set(stated) - {name for name, _, _ in layout.fields}):
            raise Refusal(422, Problem(self._unknown(name), ("units", name)))
        for name, column, _ in layout.fields:
            entry, text = column.entry, stated[name]
            symbol = entry.find_unit(text) if entry and isinstance(text, str) else None
            if symbol is not None:
                units[column.name] = symbol
            elif entry or text != column.unit:
                known = " or ".join(entry.symbols) if entry else ""
                advice = f"Give {known}." if known else "The model knows no units of this field."
                raise Refusal(422, Problem(advice, ("units", name)))
        return units

    def _layout_of(self, fields: object, where: Path) -> _Layout:
        if not isinstance(fields, dict):
            raise Refusal(422, Problem("Give an object, with a field for each value.", where))
        too_many = len(fields) > len(self._names) + _SPARE_FIELDS
        if too_many or max(map(len, fields), default=0) > self._longest:
            raise Refusal(422, Problem("These are not the model's fields. See /docs.", where))
        try:
            return self._layout(tuple(fields))
        except InputError as error:
            raise Refusal(422, Problem(str(error).replace("column", "field"), where)) from None

    def _lay_out(self, names: tuple[str, ...]) -> _Layout:
        matched = match_headers(self._columns, names)
        fields = tuple(
            (name, column, header_unit(name, column.entry) if column.entry else None)
            for column in self._columns
            if (name := matched.get(column.name)) is not None
        )
        spare = [name for name in names if name not in (*matched.values(), ID)]
        unused = tuple(name for name in spare if self._is_unused(name))
        problems = [Problem(self._unknown(name), (name,)) for name in spare if name not in unused]
        problems += map(_required, absent_columns(self._model.schema.columns, matched))
        return _Layout(fields, unused, tuple(problems))

    def _is_unused(self, name: str) -> bool:
        """Whether it is the outcome, or a clinical variable that this model does not read."""
        named = {hint.variable.key for hint in hints(name)[:1]}
        known = {column.variable for column in self._columns}
        return name == self._model.card.outcome or bool(named - known)

    def _unknown(self, name: str) -> str:
        if close := difflib.get_close_matches(name, self._names, 1):
            return f"The model has no such field. Did you mean {close[0]!r}?"
        return f"The model has no such field. It has {', '.join(self._names)}."

    def _value_problems(
        self, patient: Mapping[str, object], layout: _Layout, units: Mapping[str, str]
    ) -> Iterator[Problem]:
        for name, column, named_unit in layout.fields:
            unit = units.get(column.name, named_unit)
            if named_unit not in (None, unit):
                yield Problem("Its name states one unit, and `units` another.", (name,))
            elif message := problem_with(column, patient[name], unit):
                yield Problem(message, (name,))
        label = None if ID in self._names else patient.get(ID)
        if label is not None and (type(label) not in (str, int) or len(str(label)) > LONGEST_ID):
            yield Problem(f"Give an integer, or at most {LONGEST_ID} characters.", (ID,))

    def _intake(
        self, patient: Mapping[str, object], layout: _Layout, stated: Mapping[str, str]
    ) -> Intake:
        """One at a time, so that no patient's answer depends on the others in the request."""
        record: dict[str, object] = dict.fromkeys(self._names)
        units = dict(stated)
        for name, column, named_unit in layout.fields:
            record[column.name] = patient[name]
            if named_unit:
                units[column.name] = named_unit
        intake = self._model.intake(record, units)
        remarks = [f"{name}: not used by this model" for name in layout.unused]
        return intake._replace(flags=["; ".join(filter(None, [*intake.flags, *remarks]))])


def _required(column: Column) -> Problem:
    parts = " and ".join(part.name for part in column.parts)
    either = f"this field, or {parts}" if parts else "this field"
    return Problem(f"The model needs {either}. Give null if it is not known.", (column.name,))


def _stacked(rows: list[Intake]) -> Intake:
    if len(rows) == 1:
        return rows[0]
    X, flags, applies = zip(*rows, strict=True)
    return Intake(np.concatenate(X), [each[0] for each in flags], np.concatenate(applies))
