"""From a table to the arrays that are modelled: rows chosen, columns typed, the audit acted on."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from diarisk.arrays import Floats, Ints
from diarisk.data import audit
from diarisk.data.candidates import Choice, type_candidates
from diarisk.data.findings import Finding
from diarisk.data.origin import reading_notes
from diarisk.data.participants import FlowStep, Participants, select_participants
from diarisk.data.pseudonyms import pseudonyms
from diarisk.data.schema import Schema
from diarisk.data.sheet import Sheet
from diarisk.data.spec import CohortSpec
from diarisk.data.typed import Typed
from diarisk.errors import InputError

__all__ = ["Cohort", "FlowStep", "build_cohort"]


@dataclass(frozen=True, eq=False)
class Cohort:
    """Everything that a study needs. Each array has one entry for each row analysed."""

    X: Floats
    y: Ints
    schema: Schema
    outcome: str
    classes: tuple[str, ...]
    """In order of severity; the last is the event."""
    weight: Floats | None
    groups: Ints
    """Rows with the same number stay together."""
    rows: Ints
    """Positions in the table given."""
    ids: tuple[str, ...] | None
    """Pseudonyms, empty where the identifier is missing."""
    flow: tuple[FlowStep, ...]
    findings: tuple[Finding, ...]
    sites: tuple[str, ...] | None = None
    """Each row's site, empty where it is missing."""

    @property
    def events(self) -> int:
        return int(np.count_nonzero(self.y == len(self.classes) - 1))


def build_cohort(table: pd.DataFrame, spec: CohortSpec) -> Cohort:
    """Choose the rows, make the outcome, type the columns, run the audit and act on it."""
    participants = select_participants(Sheet.of(table, spec), spec)
    sheet, outcome = participants.sheet, participants.outcome
    choice = Choice.of(spec, sheet.headers)
    reserved = _reserved(participants, spec, choice)
    headers = [header for header in sheet.headers if header not in reserved.values()]

    identifiers = audit.find_identifiers(sheet, headers)
    people, on_people = audit.group_people(sheet, reserved.get("id"), identifiers)
    headers = [header for header in headers if header not in identifiers or header in choice.keep]
    candidates = type_candidates(sheet, headers, choice, people if on_people else None, spec.derive)
    named = [header for header in identifiers if choice.allows(header)]
    predictors, on_columns = audit.screen_columns(candidates, named, outcome, sheet, choice.keep)
    _require_predictors(predictors, on_columns)
    people, on_copies = audit.group_copies(candidates, identifiers, people)
    group = reserved.get("group")
    groups, on_groups = audit.group_by(sheet, group, people) if group else (people, [])

    schema = Schema(tuple(typed.column for typed in predictors))
    findings = (
        *(Finding("reading", (), note, "note") for note in reading_notes(table)),
        *outcome.findings,
        *on_columns,
        *on_people,
        *on_copies,
        *on_groups,
        *(finding for typed in predictors for finding in typed.findings),
        *audit.placeholders(predictors),
        *audit.sample_size(schema, outcome.y, people),
        *audit.enrichment(outcome, participants.weight, spec.prevalence),
    )
    return Cohort(
        X=np.column_stack([typed.values for typed in predictors]),
        y=outcome.y,
        schema=schema,
        outcome=outcome.name,
        classes=outcome.classes,
        weight=participants.weight,
        groups=groups,
        rows=sheet.rows,
        ids=per_row(sheet, reserved["id"], hidden=True) if "id" in reserved else None,
        flow=participants.flow,
        findings=tuple(dict.fromkeys(findings)),
        sites=per_row(sheet, reserved["site"], hidden=False) if "site" in reserved else None,
    )


def _reserved(participants: Participants, spec: CohortSpec, choice: Choice) -> dict[str, str]:
    """The headers of the columns that have another job than predicting."""
    sheet, outcome = participants.sheet, participants.outcome
    reserved = sheet.find_roles(spec)
    if not outcome.sources:
        if outcome.name in reserved.values():
            raise InputError(f"{outcome.name!r} is the outcome. It cannot have another job too.")
        reserved["outcome"] = outcome.name
    for role, header in reserved.items():
        if header in choice.keep | choice.only:
            raise InputError(f"{header!r} is the {role} column, so it cannot be a predictor too.")
    return reserved


def _require_predictors(predictors: list[Typed], findings: list[Finding]) -> None:
    if not predictors:
        reasons = " ".join(finding.message for finding in findings[:5])
        raise InputError(f"No predictor is left. {reasons or 'Add columns, or drop fewer.'}")


def per_row(sheet: Sheet, header: str, hidden: bool) -> tuple[str, ...]:
    found = sheet.labels(header)
    texts = pseudonyms(found.categories) if hidden else sheet.spellings(header, found)
    return tuple(np.array([*texts, ""], dtype=object)[found.codes].tolist())
