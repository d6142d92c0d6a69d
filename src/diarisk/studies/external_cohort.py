"""A new cohort, read as an existing model reads patients. The audit may warn, but not act."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from diarisk.arrays import Floats, Ints
from diarisk.data import audit
from diarisk.data.audit.glycaemia import defines_outcome
from diarisk.data.audit.separation import separates
from diarisk.data.audit.tally import Tally
from diarisk.data.cohort import Cohort, FlowStep, per_row
from diarisk.data.column import Column
from diarisk.data.column_types import type_column
from diarisk.data.findings import Finding, counted
from diarisk.data.headers import match_headers
from diarisk.data.origin import reading_notes
from diarisk.data.outcome import Outcome
from diarisk.data.participants import Participants
from diarisk.data.sheet import Sheet
from diarisk.data.spec import ColumnSpec
from diarisk.errors import InputError
from diarisk.evaluate.subgroups import MIN_CELL
from diarisk.model.intake import Intake
from diarisk.model.risk_model import RiskModel
from diarisk.studies.plan import Plan

_LOST_SHARE = 0.05
"""A predictor that cannot be read in more of the rows than this is worth a warning."""
_QUOTE = re.compile(r"""unseen category (['"])(?:\\.|[^\\])*?\1""")


def external_cohort(
    table: pd.DataFrame, participants: Participants, model: RiskModel, plan: Plan
) -> Cohort:
    jobs = participants.sheet.find_roles(plan)
    readable = _readable(participants, model, jobs)
    units = {h: unit for h, unit in participants.sheet.units.items() if h in readable.columns}
    intake = model.intake(readable, units)
    participants = _eligible(participants, intake)
    sheet, outcome = participants.sheet, participants.outcome
    X = intake.X[intake.applies]
    groups, on_groups = _groups(sheet, outcome, jobs)
    sources = match_headers(model.schema.inputs, list(readable.columns))
    findings = (
        *(Finding("reading", (), note, "note") for note in reading_notes(table)),
        *outcome.findings,
        *_leaks(model.schema.columns, X, outcome, sources),
        *_on_flags([intake.flags[row] for row in np.flatnonzero(intake.applies)]),
        *on_groups,
        *audit.enrichment(outcome, participants.weight, plan.prevalence),
    )
    return Cohort(
        X=X,
        y=outcome.y,
        schema=model.schema,
        outcome=outcome.name,
        classes=outcome.classes,
        weight=participants.weight,
        groups=groups,
        rows=sheet.rows,
        ids=per_row(sheet, jobs["id"], hidden=True) if "id" in jobs else None,
        flow=participants.flow,
        findings=findings,
        sites=per_row(sheet, jobs["site"], hidden=False) if "site" in jobs else None,
    )


def _readable(participants: Participants, model: RiskModel, jobs: dict[str, str]) -> pd.DataFrame:
    """The table as the model may see it, with the plan's codes and names applied.

    An outcome called "diabetes" would be read as a known diagnosis, and a survey's "weight" as
    kilograms.
    """
    sheet = participants.sheet
    hidden = {participants.outcome.name, *(jobs.get(role) for role in ("weight", "time", "id"))}
    table = sheet.table.drop(columns=[header for header in sheet.headers if header in hidden])
    names = {column.variable: column.name for column in model.schema.inputs if column.variable}
    for header, spec in sheet.specs.items():
        if header not in table.columns:
            continue
        if spec.labels:
            table[header] = np.asarray(sheet.labels(header), dtype=object)
        elif spec.missing:
            table[header] = table[header].mask(sheet.labels(header).isna())
        if spec.variable in names and names[spec.variable] not in table.columns:
            table = table.rename(columns={header: names[spec.variable]})
    return table


def _eligible(participants: Participants, intake: Intake) -> Participants:
    """Those to whom the model applies. The others leave through the flow, with its reasons."""
    staying, outcome, flow = intake.applies, participants.outcome, list(participants.flow)
    reasons = Counter(intake.flags[row].split("; ")[0] for row in np.flatnonzero(~staying))
    for reason, count in reasons.most_common():
        flow.append(FlowStep(reason[:1].upper() + reason[1:], count, flow[-1].remaining - count))
    counts = np.bincount(outcome.y[staying], minlength=len(outcome.classes))
    if not counts.all():
        raise InputError(
            f"The model applies to no one with {outcome.name} = "
            f"{outcome.classes[counts.argmin()]} ({reasons.most_common(1)[0][0]}). Validate it on "
            "the people for whom it is meant."
        )
    weight = None if participants.weight is None else participants.weight[staying]
    outcome = replace(outcome, y=outcome.y[staying])
    return Participants(participants.sheet.take(staying), outcome, weight, tuple(flow))


def _groups(sheet: Sheet, outcome: Outcome, jobs: dict[str, str]) -> tuple[Ints, list[Finding]]:
    """Copies are sought in every column, since a model's few may well agree by chance."""
    headers = [h for h in sheet.headers if h != outcome.name and h not in jobs.values()]
    identifiers = audit.find_identifiers(sheet, headers)
    people, on_people = audit.group_people(sheet, jobs.get("id"), identifiers)
    plain = ColumnSpec(variable="none")
    typed = [type_column(sheet.table[h], plain, None) for h in headers if h not in identifiers]
    groups, on_copies = audit.group_copies(typed, identifiers, people)
    if "group" not in jobs:
        return groups, [*on_people, *on_copies]
    groups, on_groups = audit.group_by(sheet, jobs["group"], groups)
    return groups, [*on_people, *on_copies, *on_groups]


def _leaks(
    columns: Sequence[Column], X: Floats, outcome: Outcome, sources: dict[str, str]
) -> Iterator[Finding]:
    for column, values in zip(columns, X.T, strict=True):
        if reason := _leak(column, values, outcome, sources):
            message = (
                f"The model reads {column.name}, but in this cohort {reason}. The results may be "
                "far better than the model would achieve in use."
            )
            yield Finding("defines_outcome", (column.name,), message, "warning")


def _leak(column: Column, values: Floats, outcome: Outcome, sources: dict[str, str]) -> str | None:
    if any(sources.get(part.name) in outcome.sources for part in (column, *column.parts)):
        return "the outcome is derived from it"
    if len(np.unique(values[~np.isnan(values)])) < 2:
        return None
    tallies = Tally.per_split(values, outcome.y, len(outcome.classes))
    objections = [separates(column, tally) for tally in tallies]
    if column.entry and column.entry.role == "glycaemic" and not column.levels:
        objections[:0] = [defines_outcome(column, tally) for tally in tallies[:2]]
    return next((objection.reason for objection in objections if objection), None)


def _on_flags(flags: Sequence[str]) -> Iterator[Finding]:
    remarks: Counter[str] = Counter()
    for text, count in _without_rare_quotes(Counter(filter(None, flags))).items():
        remarks.update(dict.fromkeys(text.split("; "), count))
    for remark, count in remarks.most_common(20):
        # Zeros for "not measured" are common, and the shift in missing values speaks for them.
        lost = bool(re.search("unseen category|not a number|another unit", remark))
        lost &= count > _LOST_SHARE * len(flags)
        message = f"{remark}, in {counted(count, 'row')}."
        if lost:
            message += " If it is coded otherwise here, give its `labels` or `missing` in a plan."
        yield Finding("unusual_values", (), message, "warning" if lost else "note")


def _without_rare_quotes(flags: Counter[str]) -> Counter[str]:
    """A cell that few people share may be a name or a note, and the report is passed around."""
    rows: Counter[str] = Counter()
    for text, count in flags.items():
        rows.update({quote[0]: count for quote in _QUOTE.finditer(text)})

    def shown(quote: re.Match[str]) -> str:
        common = rows[quote[0]] >= MIN_CELL
        return quote[0].replace("; ", ", ") if common else "unseen category, too rare to quote"

    safe: Counter[str] = Counter()
    for text, count in flags.items():
        safe[_QUOTE.sub(shown, text)] += count
    return safe
