"""Who is analysed: eligibility, the outcome, weights, and the flow that accounts for each row."""

from dataclasses import dataclass, replace

import numpy as np

from diarisk.arrays import Bools, Floats
from diarisk.data import cells
from diarisk.data.diagnosis import DERIVED_OUTCOMES, derived_outcome
from diarisk.data.findings import listing
from diarisk.data.outcome import Outcome, banded_outcome, no_outcome_error, recorded_outcome
from diarisk.data.rules import meets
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
