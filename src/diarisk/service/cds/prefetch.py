"""The record that a call needs: as prefetched, and the rest from a configured FHIR server."""

import asyncio
from typing import Any

from diarisk.clinical.care import GLYCAEMIC
from diarisk.clinical.derived import DERIVATIONS
from diarisk.clinical.guidelines import GUIDELINES
from diarisk.clinical.variables import CATALOGUE
from diarisk.data.fhir.codes import LOINC
from diarisk.data.fhir.resources import Bundle, OperationOutcome, parse
from diarisk.model import RiskModel
from diarisk.service.cds.fhir_server import FhirServer, Unobtainable
from diarisk.service.cds.messages import Call
from diarisk.service.fields import input_columns
from diarisk.service.problems import Problem, Refusal
from diarisk.service.settings import Settings

MOST_PAGES = 50
_TOKEN = "{{context.patientId}}"
_PRESSURE_PANELS = ("85354-9", "55284-4")

Page = tuple[str, dict[str, Any]]
"""A resource, after the name of its place in error messages."""


def templates(model: RiskModel) -> dict[str, str]:
    """Ask for no more Observations than the model and the guidelines read."""
    keys = {column.variable for column in input_columns(model)}
    keys |= {key for guideline in GUIDELINES.values() for key in guideline.inputs}
    keys |= {*GLYCAEMIC, "pregnant", *["smoking_status"] * ("smoker" in keys)}
    keys |= {part for each in DERIVATIONS if each.variable in keys for part in each.parts}
    codes = [code for key in CATALOGUE if key in keys - {"sex"} for code in CATALOGUE[key].loinc]
    wanted = ",".join(f"{LOINC}|{code}" for code in (*codes, *_PRESSURE_PANELS))
    return {
        "patient": f"Patient/{_TOKEN}",
        "observations": f"Observation?patient={_TOKEN}&code={wanted}",
        "conditions": f"Condition?patient={_TOKEN}",
        "familyHistory": f"FamilyMemberHistory?patient={_TOKEN}",
    }


async def gather(call: Call, templates: dict[str, str], settings: Settings) -> list[Page]:
    """All or nothing: advice from half a record could miss the diagnosis, or last week's test."""
    token = call.fhir_authorization.access_token if call.fhir_authorization else None
    async with FhirServer(call.fhir_server, token, settings) as server:
        searches = (
            _pages(key, template.replace(_TOKEN, call.context.patient_id), call, server)
            for key, template in templates.items()
        )
        found = await asyncio.gather(*searches, return_exceptions=True)
    pages, problems = [], []
    for key, each in zip(templates, found, strict=True):
        if isinstance(each, Unobtainable):
            problems.append(Problem(f"This is missing or partial, and {each}.", ("prefetch", key)))
        elif isinstance(each, BaseException):
            raise each
        else:
            pages += each
    if problems:
        raise Refusal(412, *problems)
    return pages


async def _pages(key: str, query: str, call: Call, server: FhirServer) -> list[Page]:
    where, given = f"prefetch.{key}", call.prefetch or {}
    page = given.get(key)
    if page is None and key in given and key != "patient":
        return []  # null says that the client has no such data
    if page is None or _has_failed(page, where):
        page = await server.search(query)
    pages: list[Page] = []
    while len(pages) < MOST_PAGES:
        kinds = ("Bundle", "Patient") if key == "patient" else ("Bundle",)
        if page.get("resourceType") not in kinds or _has_failed(page, where):
            raise Unobtainable(f"what came is not a whole {kinds[-1]}")
        pages.append((where, page))
        following = (
            parse(Bundle, page, where).next_page if page["resourceType"] == "Bundle" else None
        )
        if following is None:
            return pages
        page = await server.follow(following)
    raise Unobtainable(f"it runs to more than {MOST_PAGES} pages")


def _has_failed(page: dict[str, Any], where: str) -> bool:
    """Whether a query failed, which a server may also say in an entry among the matches."""
    if page.get("resourceType") != "Bundle":
        return page.get("resourceType") == "OperationOutcome"
    resources = (entry.resource or {} for entry in parse(Bundle, page, where).entry)
    outcomes = (r for r in resources if r.get("resourceType") == "OperationOutcome")
    issues = (issue for each in outcomes for issue in parse(OperationOutcome, each, where).issue)
    return any(issue.severity in ("error", "fatal") for issue in issues)
