"""The card. There is none unless something is to be done, since needless alerts get ignored."""

from collections.abc import Iterable
from typing import Any
from uuid import uuid4

from diarisk.clinical.care import CarePlan
from diarisk.data.fhir import PatientRecord
from diarisk.data.fhir.codes import LOINC
from diarisk.explain import wording
from diarisk.service.assessment import Assessment
from diarisk.service.markdown import escaped

Json = dict[str, Any]

OVERRIDES = {
    "tested-elsewhere": "Tested elsewhere",
    "has-diabetes": "Known to have diabetes",
    "declined": "The patient declined",
    "not-appropriate": "Not clinically appropriate",
}
_OVERRIDE_SYSTEM = "urn:diarisk:override-reason"
_INDICATORS = {"routine": "info", "high": "warning", "urgent": "critical"}
_LONGEST_SUMMARY = 139
_HBA1C = {"system": LOINC, "code": "4548-4", "display": "Hemoglobin A1c/Hemoglobin.total in Blood"}


def cards_for(record: PatientRecord, found: Assessment) -> list[Json]:
    plan = found.plan
    if plan.priority is None or plan.chart.values.get("known_diabetes") == "yes":
        return []
    card = {
        "uuid": str(uuid4()),
        "summary": _summary(found)[:_LONGEST_SUMMARY],
        "indicator": _INDICATORS[plan.priority],
        "detail": _detail(record, found),
        "source": {"label": "diarisk"},
        "overrideReasons": [
            {"system": _OVERRIDE_SYSTEM, "code": code, "display": display}
            for code, display in OVERRIDES.items()
        ],
    }
    order = {"suggestions": [_suggestion(record, plan)], "selectionBehavior": "at-most-one"}
    return [card | order if plan.due else card]


def _summary(found: Assessment) -> str:
    said = f"Diabetes screening. {found.plan.headline}."
    if found.risk is None or found.plan.caveat:
        return said
    return f"{said} Estimated risk {wording.percent(found.risk)}."


def _detail(record: PatientRecord, found: Assessment) -> str:
    plan, chart = found.plan, found.plan.chart
    results = [f"{r.sentence} Taken {chart.dated(r.reading)}." for r in plan.glycaemia.results]
    guidelines = dict.fromkeys(step.guideline for step in (*plan.steps, *plan.reasons))
    measured = [r for r in found.used if not isinstance(r.value, str)] if found.risks else []
    sections = (
        _section("Next step", (step.text for step in plan.steps)),
        _section("Results", results),
        _section("Why test", (r.text[0].upper() + r.text[1:] for r in plan.reasons)),
        _section("Risk", _risk(found)),
        _section("Measurements used", map(found.described, measured)),
        _section("Left out", record.notes),
        _section("Guidelines", guidelines),
        "This supports a decision, and is not a diagnosis.",
    )
    return "\n\n".join(filter(None, sections))


def _risk(found: Assessment) -> list[str | None]:
    if not found.risks:
        return [f"No risk is given: {found.no_risk}."]
    reasons = found.explanation.sentence() if found.explanation else None
    unknown = wording.joined([wording.in_sentence(column) for column in found.unknown])
    return [
        found.estimate(found.model.outputs.main),
        reasons,
        found.plan.caveat,
        unknown and f"Not in the record: {unknown}.",
        found.flags and f"Flags: {found.flags}.",
    ]


def _section(title: str, items: Iterable[str | None]) -> str:
    lines = [f"- {escaped(item)}" for item in items if item]
    return "\n".join([f"**{title}**", "", *lines]) if lines else ""


def _suggestion(record: PatientRecord, plan: CarePlan) -> Json:
    order = {
        "resourceType": "ServiceRequest",
        "status": "draft",
        "intent": "proposal",
        "priority": "urgent" if plan.priority == "urgent" else "routine",
        "code": {"coding": [_HBA1C], "text": "HbA1c"},
        "subject": {"reference": f"Patient/{record.id}"},
        "reasonCode": [{"text": plan.headline}],
    }
    action = {"type": "create", "description": "Order an HbA1c test", "resource": order}
    return {
        "label": "Order HbA1c",
        "uuid": str(uuid4()),
        "isRecommended": True,
        "actions": [action],
    }
