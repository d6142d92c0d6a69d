"""One patient over time, from a table of visits or a FHIR Bundle."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property

import pandas as pd

from diarisk.clinical import roles
from diarisk.clinical.care import GLYCAEMIC, Chart, Reading
from diarisk.clinical.criteria import TESTS, cut_offs
from diarisk.clinical.spelling import compact, words
from diarisk.clinical.variables import CATALOGUE
from diarisk.data import cells
from diarisk.data.headers import match_headers
from diarisk.data.origin import reading_notes, row_name
from diarisk.errors import InputError
from diarisk.explain.wording import percent
from diarisk.model import RiskModel
from diarisk.service.assessment import Assessment, assess
from diarisk.service.dashboard import figures
from diarisk.service.dashboard.columns import FOR_CARE, SYMPTOMS
from diarisk.service.dashboard.uploads import read_dates, read_rows, without_options
from diarisk.service.fields import input_columns

MAX_ROWS, MAX_SHOWN = 500, 24
_BODY = ("bmi", "weight", "waist", "systolic")
_BIRTH = {"birth", "dob", "born", "birthdate"}


@dataclass(frozen=True)
class History:
    chart: Chart
    notes: tuple[str, ...]
    others: Mapping[date, Mapping[str, object]] = field(default_factory=dict)
    """For each visit, the predictors that a chart cannot hold, by column name."""

    def assess_on(self, model: RiskModel, day: date) -> Assessment:
        earlier = (self.others[each] for each in sorted(self.others) if each <= day)
        others = {name: cell for visit in earlier for name, cell in visit.items()}
        return assess(model, self.chart if day == self.chart.today else self.chart.on(day), others)


def read_history(model: RiskModel, table: pd.DataFrame, today: date) -> History:
    """One row a visit. A cell left empty keeps the value of the visit before."""
    _check_one_patient(table)
    columns, headers = input_columns(model), list(map(str, table.columns))
    days = _visit_days(table, today)
    rows = read_rows(table, model, [*FOR_CARE, *(c.variable for c in columns if c.variable)])
    readings = [
        replace(r, when=day) for row, day in zip(rows.readings, days, strict=True) for r in row
    ]
    if all(isinstance(reading.value, str) for reading in readings) and not any(
        column.variable is None for column in columns
    ):
        raise InputError("The file holds no measurement. Name columns such as BMI or HbA1c.")
    symptoms = Reading(SYMPTOMS, "yes", when=max(days)) in readings
    others: dict[date, dict[str, object]] = {day: {} for day in days}
    as_typed = {column.name for column in columns if column.levels or not column.variable}
    as_typed -= {c.name for c in columns if c.variable == "pregnant"}  # the chart lets it lapse
    for name, header in match_headers(columns, headers).items():
        for day, cell, gap in zip(
            days, table[header], cells.is_missing(table[header]), strict=True
        ):
            others[day] |= {name: cell} if name in as_typed and not gap else {}
    flags = [f"{day}: {said}." for day, said in zip(days, rows.flags, strict=True) if said]
    notes = (*map(without_options, reading_notes(table)), *flags)
    return History(Chart(tuple(readings), today, symptoms=symptoms), notes, others)


def _check_one_patient(table: pd.DataFrame) -> None:
    for header in map(str, table.columns):
        is_name = compact(header) in ("id", "name") or roles.is_person(header)
        if (
            is_name
            and not roles.is_date(header)
            and len(cells.labels(table[header]).categories) > 1
        ):
            raise InputError(
                f"{header!r} names more than one patient. Give the visits of one patient here, "
                "or use the Panel view."
            )


def _visit_days(table: pd.DataFrame, today: date) -> list[date]:
    found = [
        header
        for header in map(str, table.columns)
        if (roles.is_date(header) or cells.looks_like_dates(table[header]))
        and not _BIRTH & set(words(header))
    ]
    found = [header for header in found if compact(header) in ("date", "visitdate")] or found
    if len(found) != 1:
        raise InputError("The file needs one column with each visit’s date. Name it “Date”.")
    days = read_dates(table[found[0]], today)
    if None in days:
        raise InputError(f"There is no date in {row_name(table, days.index(None))}. Add it.")
    return list(filter(None, days))


@dataclass(frozen=True)
class Visit:
    day: date
    assessment: Assessment
    measured: Mapping[str, Reading]


@dataclass(frozen=True)
class Shift:
    """A value that differs between two visits."""

    label: str
    before: str
    after: str
    effect: float | None = None
    """How much more it adds to the risk than it did."""


@dataclass(frozen=True, eq=False)
class FollowUp:
    model: RiskModel
    history: History

    @cached_property
    def now(self) -> Assessment:
        return self.history.assess_on(self.model, self.history.chart.today)

    @cached_property
    def days(self) -> list[date]:
        return sorted({*self.history.chart.visits, *self.history.others})

    @cached_property
    def visits(self) -> list[Visit]:
        """The latest ones. Each has the risk from what was known on its day."""
        visits = []
        for day in self.days[-MAX_SHOWN:]:
            then = self.history.assess_on(self.model, day)
            measured = {k: r for k, r in then.plan.chart.latest.items() if r.when == day}
            visits.append(Visit(day, then, measured))
        return visits

    @property
    def measures(self) -> list[str]:
        seen = {key for visit in self.visits for key in visit.measured}
        return [key for key in (*GLYCAEMIC, *_BODY) if key in seen]

    @property
    def trends(self) -> list[figures.Trend]:
        main, charted = self.model.outputs.main, [*GLYCAEMIC, *_BODY[:1]]
        risks = [
            figures.Reading(v.day, 100 * risk, percent(risk), _in_points(v.assessment, main))
            for v in self.visits
            if (risk := v.assessment.risk) is not None
        ]
        trends = [figures.trend("Risk (%)", risks, {}, from_zero=True)] if risks else []
        return trends + [self._trend(key) for key in self.measures if key in charted]

    def _trend(self, key: str) -> figures.Trend:
        """In the unit of the latest reading."""
        variable = CATALOGUE[key]
        readings = [(v.day, v.measured[key]) for v in self.visits if key in v.measured]
        unit = readings[-1][1].symbol or ""
        points = []
        for day, reading in readings:
            value = float(variable.convert(float(reading.value), reading.symbol, unit))
            text = replace(reading, value=value, unit=unit).shown.removesuffix(f" {unit}")
            points.append(figures.Reading(day, value, text))
        ends = cut_offs(key, unit) if key in TESTS else ()
        limits = dict(zip(("Prediabetes", "Diabetes"), ends, strict=False))
        return figures.trend(f"{variable.label} ({unit})", points, limits)

    @property
    def shifts(self) -> list[Shift]:
        """Between the last two visits, with what moved the risk most first."""
        before, after = (visit.assessment for visit in self.visits[-2:])
        old, new = before.plan.chart.latest, after.plan.chart.latest
        shifts = [
            Shift(new[key].label, old[key].shown if key in old else "unknown", new[key].shown)
            for key in GLYCAEMIC
            if key in new and (key not in old or old[key].shown != new[key].shown)
            if key not in {column.variable for column in self.model.schema.columns}
        ]
        effects: list[float | None] = [None] * len(self.model.schema.columns)
        if before.explanation and after.explanation:
            moved = after.explanation.values - before.explanation.values
            effects = moved[0, :, self.model.outputs.index()].tolist()
        changed = [
            Shift(column.label, *shown, effect)
            for j, (column, effect) in enumerate(
                zip(self.model.schema.columns, effects, strict=True)
            )
            if len(set(shown := (_shown(before, j), _shown(after, j)))) > 1
        ]
        return shifts + sorted(changed, key=lambda shift: -abs(shift.effect or 0))


def _shown(assessment: Assessment, j: int) -> str:
    column = assessment.model.schema.columns[j]
    reading = assessment.plan.chart.latest.get(column.variable or "")
    shown = reading.shown if reading else column.show(assessment.intake.X[0, j])
    return "unknown" if shown == "missing" else shown


def _in_points(assessment: Assessment, output: str) -> tuple[float, float] | None:
    limits = assessment.intervals.get(output)
    return (100 * limits[0], 100 * limits[1]) if limits else None
