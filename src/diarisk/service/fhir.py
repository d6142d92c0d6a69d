"""A Bundle in, a RiskAssessment out."""

from datetime import UTC, date, datetime
from typing import Any

from fastapi import APIRouter, Request, Response
from starlette.concurrency import run_in_threadpool
from starlette.responses import JSONResponse

from diarisk import __version__
from diarisk.clinical.care import Reading
from diarisk.data.fhir import PatientRecord, read_bundle
from diarisk.explain import wording
from diarisk.model import RiskModel
from diarisk.service.assessment import Assessment, assess
from diarisk.service.bodies import json_bytes, parse_json
from diarisk.service.markdown import escaped
from diarisk.service.problems import FHIR_JSON
from diarisk.service.settings import Settings

Json = dict[str, Any]

_DECIDING = ("known_diabetes", "pregnant", "high_glucose_history")


def router(model: RiskModel, settings: Settings) -> APIRouter:
    routes = APIRouter()

    def answer(body: bytes) -> Response:
        record = read_bundle(parse_json(body), date.today(), settings.condition_codes)
        resource = risk_assessment(record, assess(model, record.chart))
        return JSONResponse(resource, media_type=FHIR_JSON)

    async def assess_bundle(request: Request) -> Response:
        return await run_in_threadpool(answer, await json_bytes(request))

    routes.add_route("/fhir/assess", assess_bundle, ["POST"])
    return routes


def risk_assessment(record: PatientRecord, found: Assessment) -> Json:
    card, plan = found.model.card, found.plan
    sources = dict.fromkeys(source for reading in _evidence(found) for source in reading.sources)
    steps = [f"{step.text} ({step.guideline})" for step in plan.steps]
    resource = {
        "resourceType": "RiskAssessment",
        "status": "final",
        "subject": subject_of(record),
        "occurrenceDateTime": datetime.now(UTC).isoformat(timespec="seconds"),
        "method": {"text": f"diarisk {__version__}, model {card.name}"},
        "basis": [{"reference": source} for source in sources],
        "prediction": [_prediction(found, output) for output in _outputs(found)],
        "mitigation": " ".join([f"{plan.headline}.", *steps]),
        "note": [{"text": escaped(note)} for note in _notes(record, found)],
    }
    return {name: value for name, value in resource.items() if value}  # FHIR has no empty lists


def subject_of(record: PatientRecord) -> Json:
    return {"reference": record.reference} if record.reference else {"display": "The Patient sent"}


def _evidence(found: Assessment) -> list[Reading]:
    """What the risk and the plan rest on."""
    chart = found.plan.chart
    readings = [
        *(found.used if found.risks else ()),
        *(result.reading for result in found.plan.glycaemia.results),
        *(chart.latest[key] for key in _DECIDING if key in chart.latest),
    ]
    return list(dict.fromkeys(readings))


def _outputs(found: Assessment) -> list[str]:
    """The event's comes first. The others are left out where a test has shown prediabetes."""
    main = found.model.outputs.main
    settled = found.plan.glycaemia.category == "prediabetes"
    outputs = sorted(found.risks, key=lambda name: name != main)
    return outputs[:1] if settled else outputs


def _prediction(found: Assessment, output: str) -> Json:
    risk, outcome = found.risks[output], found.outcome(output)
    return {
        "outcome": {"text": outcome},
        "probabilityDecimal": round(100 * risk, 8),  # R4 defines it as a percentage
        "rationale": f"{found.estimate(output)} probabilityDecimal is in percent.",
    }


def _notes(record: PatientRecord, found: Assessment) -> list[str]:
    plan = found.plan
    notes = [f"No risk is given: {found.no_risk}."] if found.no_risk else []
    notes += [f"{r.sentence} Taken {plan.chart.dated(r.reading)}." for r in plan.glycaemia.results]
    if found.risks:
        notes += filter(None, [plan.caveat, found.model.card.calibration_statement])
        notes.append(f"Values used: {'; '.join(map(found.described, found.used))}.")
        if found.unknown:
            notes.append(f"Not in the record: {wording.joined([c.label for c in found.unknown])}.")
        if found.flags:
            notes.append(f"Flags: {found.flags}.")
    return [*notes, *record.notes, "This supports a decision, and is not a diagnosis."]
