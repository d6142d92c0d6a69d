"""Who is analysed: eligibility, the outcome, weights, and the flow that accounts for each row."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from diarisk.arrays import Bools, Floats
from diarisk.data import cells
from diarisk.data.diagnosis import DERIVED_OUTCOMES, derived_outcome
from diarisk.data.draws import beyond_quota
from diarisk.data.findings import listing
from diarisk.data.headers import headers_called
from diarisk.data.outcome import Outcome, banded_outcome, no_outcome_error, recorded_outcome
from diarisk.data.rules import is_missing, meets
from diarisk.data.sheet import Sheet
from diarisk.data.spec import CohortSpec
from diarisk.errors import InputError


@dataclass(frozen=True)
class FlowStep:
    reason: str
    removed: int
    remaining: int


@dataclass(frozen=True, eq=False)
class Participants:
    """The rows that are analysed. `outcome.y` and `weight` have one entry for each."""

    sheet: Sheet
    outcome: Outcome
    weight: Floats | None
    flow: tuple[FlowStep, ...]


def select_participants(sheet: Sheet, spec: CohortSpec) -> Participants:
    flow = [FlowStep("Rows in the table", 0, len(sheet.rows))]
    leaving = [(f"Does not meet {rule}", ~meets(sheet, rule)) for rule in spec.include]
    leaving += [(f"Excluded by {rule}", meets(sheet, rule)) for rule in spec.exclude]
    sheet = sheet.take(_account(flow, leaving))

    outcome = _outcome(sheet, spec)
    leaving = [*outcome.ineligible, ("Outcome not known", outcome.y < 0)]
    weight = _weight(sheet, sheet.find(spec.weight, "--weight")) if spec.weight else None
    if weight is not None:
        leaving.append(("Weight zero or missing", ~(weight > 0)))
    if spec.max_row_missing is not None:
        reason = f"More than {100 * spec.max_row_missing:g}% of predictors missing"
        leaving.append((reason, _missing_shares(sheet, spec) > spec.max_row_missing))
    if spec.max_class_rows:
        eligible = ~np.any([rows for _, rows in leaving], axis=0)
        leaving.append(("Not drawn for the sample", _not_drawn(sheet, outcome, eligible, spec)))
    staying = _account(flow, [(reason, rows) for reason, rows in leaving if rows.any()])
    outcome = replace(outcome, y=outcome.y[staying], ineligible=())
    _require_every_class(outcome)
    weight = None if weight is None else weight[staying]
    return Participants(sheet.take(staying), outcome, weight, tuple(flow))


def _account(flow: list[FlowStep], leaving: list[tuple[str, Bools]]) -> Bools:
    """Add a step to the flow for each reason, and return the rows that stay."""
    staying = np.ones(flow[-1].remaining, dtype=bool)
    for reason, rows in leaving:
        staying &= ~rows
        remaining = int(staying.sum())
        flow.append(FlowStep(reason, flow[-1].remaining - remaining, remaining))
        if not remaining:
            raise InputError(
                f"No rows are left after this step: {reason}. Check it and its column."
            )
    return staying


def _missing_shares(sheet: Sheet, spec: CohortSpec) -> Floats:
    """Of the columns that `predictors` names or, without it, of all that have no other job."""

    def called(names: Iterable[str | None]) -> set[str]:
        return {h for name in names if name for h in headers_called(name, sheet.headers)}

    others = called([spec.outcome, *spec.roles.values(), *spec.drop])
    headers = (called(spec.predictors) or set(sheet.headers)) - others
    gaps = sum((is_missing(sheet, header) for header in headers), np.zeros(len(sheet.rows)))
    return gaps / max(len(headers), 1)


def _not_drawn(sheet: Sheet, outcome: Outcome, eligible: Bools, spec: CohortSpec) -> Bools:
    if len(spec.max_class_rows) != len(outcome.classes):
        raise InputError(f"max_class_rows needs one number for each of {listing(outcome.classes)}.")
    leaving = np.zeros(len(eligible), bool)
    leaving[eligible] = beyond_quota(
        sheet.table[eligible], outcome.y[eligible], spec.max_class_rows
    )
    return leaving


def _outcome(sheet: Sheet, spec: CohortSpec) -> Outcome:
    if spec.outcome is None:
        raise no_outcome_error(sheet.headers)
    name = spec.outcome.strip().lower()
    if spec.outcome not in sheet.headers and name.startswith(("ada:", "who:")):
        if name not in DERIVED_OUTCOMES:
            raise InputError(f"--outcome: the derived outcomes are {listing(DERIVED_OUTCOMES)}.")
        if spec.event or spec.classes or spec.bands:
            raise InputError(f"{name} has its own classes. Leave out --event, classes and bands.")
        return derived_outcome(sheet, name)
    header = sheet.find(spec.outcome, "--outcome")
    if spec.bands:
        return banded_outcome(sheet, header, spec.bands, spec)
    return recorded_outcome(sheet, header, spec)


def _weight(sheet: Sheet, header: str) -> Floats:
    series = sheet.table[header]
    numbers = cells.parse_numbers(series)
    bad = numbers.unreadable | numbers.censored | (numbers.values < 0)
    if bad.any():
        raise InputError(
            f"--weight: {header!r} is negative or not a number in "
            f"{cells.row_name(series, int(np.argmax(bad)))}. Correct it, or leave the cell empty."
        )
    return numbers.values


def _require_every_class(outcome: Outcome) -> None:
    counts = np.bincount(outcome.y, minlength=len(outcome.classes))
    if not counts.all():
        raise InputError(
            f"No row has {outcome.name} = {outcome.classes[int(np.argmin(counts))]}. A model needs "
            "people in every class: check the outcome's columns, their units and any rules."
        )
