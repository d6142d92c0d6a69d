"""Patients' records as a table, with the latest value of each variable and its date."""

from collections.abc import Iterable

import pandas as pd

from diarisk.clinical.care import CarePlan, care_plans
from diarisk.clinical.variables import CATALOGUE, Variable
from diarisk.data.fhir.records import PatientRecord
from diarisk.data.reading.fhir import NO_RISK

_DUE = {True: "yes", False: "no", None: None}


def table_of(records: Iterable[PatientRecord]) -> pd.DataFrame:
    records = list(records)
    frame = pd.DataFrame(map(_row, records, care_plans([record.chart for record in records])))
    variables = (name for each in CATALOGUE.values() for name in (_header(each), _dated(each)))
    order = ["id", *variables, "test_due", "next_step", "notes", NO_RISK]
    return frame[[name for name in order if name in frame]]


def _row(record: PatientRecord, plan: CarePlan) -> dict[str, object]:
    chart = record.chart
    row: dict[str, object] = {"id": record.id}
    for key, value in chart.values.items():
        if variable := CATALOGUE.get(key):
            row[_header(variable)] = value
            if key != "age" and (day := chart.latest[key].when):
                row[_dated(variable)] = day.isoformat()
    return row | {
        "test_due": _DUE[plan.due],
        "next_step": plan.headline,
        "notes": " ".join(record.notes),
        NO_RISK: plan.no_risk or "",
    }


def _header(variable: Variable) -> str:
    """With the unit wherever there is a choice, since a model may have been trained in another."""
    has_choice = len(variable.units) > 1 and variable.key != "age"
    return f"{variable.key} ({variable.unit})" if has_choice else variable.key


def _dated(variable: Variable) -> str:
    return f"{variable.key}_date"
