"""CDS Hooks 2.0: discovery, one `patient-view` service, and feedback."""

import logging
from datetime import date
from typing import Any

from fastapi import APIRouter, Request, Response
from starlette.concurrency import run_in_threadpool
from starlette.responses import JSONResponse

from diarisk.data.fhir import Records
from diarisk.model import RiskModel
from diarisk.service.access import CDS
from diarisk.service.assessment import assess
from diarisk.service.bodies import json_bytes, parse_json, validated
from diarisk.service.cds import prefetch
from diarisk.service.cds.cards import OVERRIDES, cards_for
from diarisk.service.cds.messages import HOOK, Call, Feedback, Outcome
from diarisk.service.problems import Problem, Refusal
from diarisk.service.settings import Settings

SERVICE_ID = "diabetes-screening"
SERVICE = f"{CDS}/{SERVICE_ID}"

log = logging.getLogger("diarisk.service")


def router(model: RiskModel, settings: Settings) -> APIRouter:
    routes, templates = APIRouter(), prefetch.templates(model)

    def advise(call: Call, pages: list[prefetch.Page]) -> Response:
        records = Records(date.today(), settings.condition_codes)
        for where, resource in pages:
            records.add(resource, where)
        record = records.only_patient("prefetch")
        if record.id != call.context.patient_id:
            raise Refusal(400, Problem("The Patient has another id.", ("context", "patientId")))
        return JSONResponse({"cards": cards_for(record, assess(model, record.chart))})

    async def discover(_: Request) -> Response:
        return JSONResponse({"services": [_description(templates)]})

    async def patient_view(request: Request) -> Response:
        call = await run_in_threadpool(_read, Call, await json_bytes(request))
        pages = await prefetch.gather(call, templates, settings)
        return await run_in_threadpool(advise, call, pages)

    async def feedback(request: Request) -> Response:
        received = await run_in_threadpool(_read, Feedback, await json_bytes(request))
        for outcome in received.feedback:
            log.info("A card was %s.", _loggable(outcome))
        return JSONResponse({})

    routes.add_route(CDS, discover, ["GET"])
    routes.add_route(SERVICE, patient_view, ["POST"])
    routes.add_route(f"{SERVICE}/feedback", feedback, ["POST"])
    return routes


def _read(kind: Any, body: bytes) -> Any:
    return validated(kind, parse_json(body), 400)


def _description(templates: dict[str, str]) -> dict[str, object]:
    return {
        "hook": HOOK,
        "id": SERVICE_ID,
        "title": "Type 2 diabetes screening",
        "description": "Says when a test for diabetes is due, why, and how urgently.",
        "prefetch": templates,
        "usageRequirements": (
            "Send every prefetch key, with null where there is no such data, or name a fhirServer "
            "that this service is set up to read."
        ),
    }


def _loggable(outcome: Outcome) -> str:
    """Only our own words: a comment may name the patient, and a card's uuid leads to them."""
    reason = outcome.override_reason.reason.code
    return outcome.outcome + (f" ({reason})" if reason in OVERRIDES else "")
