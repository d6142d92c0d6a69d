import asyncio
import logging
from contextlib import contextmanager

import pytest
from fhir.resources.R4B.servicerequest import ServiceRequest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response

from diarisk.service.markdown import escaped
from tests import fhir_samples as f
from tests.service.models import HOSTILE, client_of, clinic, fields_named
from tests.service.servers import running

SERVICE = "/cds-services/diabetes-screening"
KEYS = ["patient", "observations", "conditions", "familyHistory"]


def prefetch(*observations, person=None, conditions=()):
    found = [person or f.patient(), f.bundle(f.bmi(36), *observations), f.bundle(*conditions), None]
    return dict(zip(KEYS, found, strict=True))


def call(client, prefetched, **more):
    context = {"userId": "Practitioner/1", "patientId": "p1"}
    body = {"hook": "patient-view", "hookInstance": "1", "context": context}
    return client.post(SERVICE, json=body | {"prefetch": prefetched} | more)


@pytest.fixture(scope="module")
def client():
    return client_of()


def test_discovery(client):
    (service,) = client.get("/cds-services").json()["services"]
    assert (service["hook"], f"/cds-services/{service['id']}") == ("patient-view", SERVICE)
    assert list(service["prefetch"]) == KEYS
    for code in ("4548-4", "39156-5", "85354-9", "72166-2", "751-8", "82810-3"):
        assert f"http://loinc.org|{code}" in service["prefetch"]["observations"]


def test_a_card_gives_reasons_and_suggests_the_order(client):
    (card,) = call(client, prefetch()).json()["cards"]
    assert "A blood test is due" in card["summary"]
    assert (card["indicator"], card["selectionBehavior"]) == ("warning", "at-most-one")
    for said in ("Age 35 or over", "raised most by BMI (36 kg/m²)", "Standards of Care"):
        assert said in card["detail"]
    order = ServiceRequest.model_validate(card["suggestions"][0]["actions"][0]["resource"])
    assert (order.code.coding[0].code, order.subject.reference) == ("4548-4", "Patient/p1")


@pytest.mark.parametrize(
    ("prefetched", "indicator", "order"),
    [
        (prefetch(f.bmi(20, days=1), person=f.patient(36, "female")), "info", True),
        (prefetch(f.hba1c(6.0, 400), f.bmi(20, days=1), person=f.patient(25)), "info", True),
        (prefetch(f.hba1c(6.9)), "warning", True),
        (prefetch(f.hba1c(6.9), f.hba1c(7, 40)), "warning", False),
        (prefetch(f.observation("2345-7", 420, "mg/dL")), "critical", True),
        (prefetch(f.observation("2345-7", 420, "mg/dL"), person=f.patient(12)), "critical", False),
        (prefetch(f.hba1c(7.5), conditions=[f.condition("77386006")]), "warning", False),
    ],
)
def test_the_card_follows_the_plan_whatever_the_risk(client, prefetched, indicator, order):
    (card,) = call(client, prefetched).json()["cards"]
    assert (card["indicator"], "suggestions" in card) == (indicator, order)
    assert len(card["summary"]) < 140
    assert all(card.values())


@pytest.mark.parametrize(
    "prefetched",
    [
        prefetch(f.hba1c(5.2, 700)),
        prefetch(f.hba1c(6.1, 200)),
        prefetch(f.bmi(22, days=1), person=f.patient(25)),
        prefetch(f.hba1c(11), conditions=[f.condition("44054006")]),
        prefetch(person=f.patient(36, "female"), conditions=[f.condition("77386006")]),
        prefetch(person=f.patient(deceasedDateTime="2020")),
    ],
)
def test_no_card_when_no_test_is_due(client, prefetched):
    assert call(client, prefetched).json() == {"cards": []}


def test_a_models_names_stay_text_in_the_card():
    (card,) = call(client_of(clinic(3)), prefetch()).json()["cards"]
    html = MarkdownIt().render(card["detail"])
    assert HOSTILE.replace("<b>", "&lt;b&gt;") in html
    assert "<a " not in html


@given(st.text("ab1 \n\\`*_[]()<>!#&;|~-+=:/@", min_size=1).filter(str.strip))
def test_escaped_text_renders_as_itself(text):
    tokens = MarkdownIt().enable("strikethrough").parse(f"- {escaped(text)}")
    (inline,) = (token for token in tokens if token.type == "inline")
    assert [(t.type, t.content) for t in inline.children] == [("text", " ".join(text.split()))]


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"hook": "order-sign"}, "hook"),
        ({"context": {"patientId": "p1&patient=p2"}}, "context.patientId"),
        ({"context": {"patientId": ".."}}, "context.patientId"),
        ({"context": {"patientId": "p2"}}, "context.patientId"),
        ({"fhirAuthorization": {"access_token": "a\r\nb"}}, "fhirAuthorization.access_token"),
    ],
)
def test_a_faulty_call(client, change, field):
    response = call(client, prefetch(), **change)
    assert (response.status_code, fields_named(response)) == (400, [field])


FAILED = {"resourceType": "OperationOutcome", "issue": [{"severity": "error", "code": "timeout"}]}


@pytest.mark.parametrize(
    "conditions", [FAILED, f.bundle(FAILED), f.bundle(next_page="more"), f.patient()]
)
def test_a_failed_or_partial_query_is_not_taken_for_no_data(client, conditions):
    response = call(client, prefetch() | {"conditions": conditions})
    assert (response.status_code, fields_named(response)) == (412, ["prefetch.conditions"])


def test_no_prefetch_and_no_server(client):
    response = call(client, None)
    assert (response.status_code, fields_named(response)) == (412, [f"prefetch.{k}" for k in KEYS])


class Ehr:
    """A FHIR server that answers from `pages`, by path, and keeps the requests that it gets."""

    def __init__(self):
        self.pages, self.requests = {}, []

    async def __call__(self, scope, receive, send):
        self.requests.append(Request(scope))
        page = self.pages.get(scope["path"], f.bundle())
        if page == "slow":
            await receive()
            await asyncio.wait_for(receive(), 5)  # until the caller gives up
        await (page if isinstance(page, Response) else JSONResponse(page))(scope, receive, send)


@contextmanager
def started(ehr):
    with running(ehr) as url:
        ehr.url = f"{url}/r4"
        yield ehr


@pytest.fixture(scope="module")
def servers():
    with started(Ehr()) as configured, started(Ehr()) as other:
        yield configured, other


@pytest.fixture
def ehr(servers):
    """The configured server. The other one, `ehr.other`, must never be called."""
    configured, configured.other = servers
    configured.pages, configured.requests = {"/r4/Patient/p1": f.patient()}, []
    yield configured
    assert configured.other.requests == []


def test_what_is_missing_is_fetched_page_by_page(ehr, caplog):
    caplog.set_level(logging.INFO)
    client = client_of(fhir_servers=[ehr.url])
    ehr.pages["/r4/Observation"] = f.bundle(f.bmi(36), next_page=f"{ehr.url}?_getpages=2")
    server = {"fhirServer": f"{ehr.url}/", "fhirAuthorization": {"access_token": "abc"}}
    assert len(call(client, {"familyHistory": None}, **server).json()["cards"]) == 1
    asked = {r.url.path: r.query_params.get("patient") for r in ehr.requests}
    assert asked == {
        "/r4/Patient/p1": None,
        "/r4/Observation": "p1",
        "/r4/Condition": "p1",
        "/r4": None,
    }
    assert {request.headers["authorization"] for request in ehr.requests} == {"Bearer abc"}
    ehr.pages["/r4"] = f.bundle(f.hba1c(5.2))
    assert call(client, {}, **server).json() == {"cards": []}
    assert not [r for r in caplog.records if "p1" in r.getMessage() and "uvicorn" not in r.name]


def test_a_partial_prefetch_is_completed_and_a_whole_one_needs_no_call(ehr):
    client = client_of(fhir_servers=[ehr.url])
    assert call(client, prefetch(), fhirServer=ehr.url).json()["cards"]
    assert ehr.requests == []
    ehr.pages["/r4/more"] = f.bundle(f.condition("44054006"))
    partial = prefetch() | {"conditions": f.bundle(next_page=f"{ehr.url}/more")}
    assert call(client, partial, fhirServer=ehr.url).json() == {"cards": []}


@pytest.mark.parametrize("configured", [True, False])
def test_a_server_that_is_not_configured_is_never_called(ehr, configured):
    client = client_of(fhir_servers=[ehr.url] * configured)
    response = call(client, {}, fhirServer=ehr.other.url)
    assert (response.status_code, "fhir_servers" in response.text) == (412, True)


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        (lambda e: f.bundle(next_page=f"{e.other.url}/more"), "not on the configured server"),
        (lambda e: f.bundle(next_page=f"{e.url}x/more"), "not on the configured server"),
        (lambda e: f.bundle(next_page=f"{e.url}/%2e%2e/more"), "not on the configured server"),
        (lambda e: RedirectResponse(f"{e.other.url}/Condition"), "status 307"),
        (lambda e: f.bundle(next_page=f"{e.url}/Condition"), "more than 50 pages"),
        (lambda e: Response("<html>"), "a resource in JSON"),
        (lambda e: Response(" " * 60_000), "larger than max_body_bytes"),
        (lambda e: FAILED, "not a whole Bundle"),
    ],
)
def test_fetching_stays_on_the_configured_server_and_ends(ehr, page, cause):
    client = client_of(fhir_servers=[ehr.url], max_body_bytes=50_000)
    ehr.pages["/r4/Condition"] = page(ehr)
    response = call(client, {}, fhirServer=ehr.url)
    assert (response.status_code, cause in response.text) == (412, True)
    assert all(request.url.path.startswith("/r4/") for request in ehr.requests)


def test_a_slow_server_is_given_up(ehr):
    ehr.pages["/r4/Condition"] = "slow"
    response = call(client_of(fhir_servers=[ehr.url], fetch_seconds=0.2), {}, fhirServer=ehr.url)
    assert (response.status_code, "did not answer in time" in response.text) == (412, True)


def test_feedback_is_logged_without_the_clinicians_words(client, caplog):
    caplog.set_level(logging.INFO, "diarisk.service")
    card = {"card": "c1", "outcomeTimestamp": "2025-01-01T10:00:00Z", "outcome": "overridden"}
    reasons = [{"reason": {"code": code}, "userComment": "Jo"} for code in ("declined", "Jo")]
    feedback = [card | {"overrideReason": reason} for reason in reasons]
    assert client.post(f"{SERVICE}/feedback", json={"feedback": feedback}).status_code == 200
    assert caplog.messages == ["A card was overridden (declined).", "A card was overridden."]
    response = client.post(
        f"{SERVICE}/feedback", json={"feedback": [card | {"outcome": "accepted"}]}
    )
    assert (response.status_code, "acceptedSuggestions" in response.text) == (400, True)
