import json
import logging
import socket
from urllib.parse import urlsplit

import httpx2
import pytest

from diarisk.model import RiskModel
from diarisk.service import Settings, create_app
from diarisk.service.bodies import DEEPEST
from tests.service.models import client_of, screening
from tests.service.servers import running

BODY = {"patients": [{"age": 55, "sex": "male", "bmi": 31.417}]}
TOKEN, EHR = "a-token-for-these-tests", "https://ehr.example"


@pytest.mark.parametrize(
    ("host", "status"),
    [("localhost:8000", 200), ("[::1]:8000", 200), ("localhost.example", 400), ("", 400)],
)
def test_the_host_header(host, status):
    assert client_of().get("/health", headers={"Host": host}).status_code == status


def test_a_configured_host_is_allowed():
    client = client_of(allowed_hosts=["Risk.example"], tokens=[TOKEN])
    assert client.get("/health", headers={"Host": "risk.example:443"}).status_code == 200


@pytest.mark.parametrize("path", ["/docs", "/static/docs.css", "/absent", "/v1/model"])
def test_every_answer_carries_the_protective_headers(path):
    headers = client_of(tokens=[TOKEN]).get(path).headers
    assert headers["content-security-policy"].startswith("default-src 'none'; script-src 'self';")
    assert "unsafe" not in headers["content-security-policy"]
    assert (headers["cache-control"], headers["x-content-type-options"]) == ("no-store", "nosniff")


@pytest.mark.parametrize(
    ("origin", "status", "allowed"),
    [
        (EHR, 200, EHR),
        ("http://localhost", 200, None),
        (f"{EHR}.net", 403, None),
        ("null", 403, None),
    ],
)
def test_only_listed_origins_may_call(origin, status, allowed):
    response = client_of(cors_origins=[EHR]).post(
        "/v1/predict", json=BODY, headers={"Origin": origin}
    )
    assert response.status_code == status
    assert response.headers.get("access-control-allow-origin") == allowed


def test_a_preflight_needs_no_token_and_a_refusal_can_be_read():
    client = client_of(cors_origins=[EHR], tokens=[TOKEN])
    asking = {
        "Access-Control-Request-Method": "GET",
        "Access-Control-Request-Headers": "authorization",
    }
    assert client.options("/cds-services", headers={"Origin": EHR} | asking).status_code == 200
    refused = client.get("/cds-services", headers={"Origin": EHR})
    assert (refused.status_code, refused.headers["access-control-allow-origin"]) == (401, EHR)


@pytest.mark.parametrize("chunked", [False, True])
def test_the_limit_on_size(chunked):
    client, content = client_of(max_body_bytes=100), json.dumps(BODY).encode()
    for size, status in ((100, 200), (101, 413)):
        padded = content.ljust(size)
        sent = iter([padded[:60], padded[60:]]) if chunked else padded
        assert client.post("/v1/predict", content=sent).status_code == status


@pytest.mark.parametrize(
    ("content", "status", "message"),
    [
        (json.dumps(BODY).encode("utf-8-sig"), 200, "risk"),
        (b"[" * DEEPEST + b"]" * DEEPEST, 422, "should be an object"),
        (b"[" * (DEEPEST + 2) + b"]" * (DEEPEST + 2), 400, "nested more than 200"),
        (b"[" * 100_000, 400, "nested more than 200"),
        (b'{"patients": [{"age": NaN}]}', 400, "not JSON"),
        (b'{"patients": [{"\\ud800": 1}]}', 400, "not JSON"),
        (b'{"patients": [{"age": 1e999, "sex": "f", "bmi": 30}]}', 422, "patients[0].age"),
        (b"", 400, "not JSON"),
    ],
    ids=["mark", "deep", "too deep", "far too deep", "NaN", "surrogate", "infinite", "empty"],
)
def test_odd_json(content, status, message):
    response = client_of().post("/v1/predict", content=content)
    assert (response.status_code, message in response.text) == (status, True)


def test_a_form_is_refused():
    assert client_of().post("/v1/predict", data={"age": "55"}).status_code == 415


def test_slow_uploads_hold_up_no_one_and_are_ended():
    start = b"POST /v1/explain HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\n{"
    with running(create_app(screening(), Settings(upload_seconds=2))) as url:
        address = "127.0.0.1", urlsplit(url).port
        slow = [socket.create_connection(address, 20) for _ in range(50)]  # more than the threads
        for each in slow:
            each.sendall(start)
        with httpx2.Client(trust_env=False) as client:
            assert client.post(f"{url}/fhir/assess", json={}).status_code == 400
        with pytest.raises(BlockingIOError):  # it is still waiting, and so held up no one
            slow[0].setblocking(False) or slow[0].recv(1)
        slow[0].settimeout(20)
        for each in slow:
            with each:
                assert each.recv(12) == b"HTTP/1.1 408"


def test_a_failure_is_logged_without_the_patient(monkeypatch, caplog):
    def fail(self, X):
        raise ValueError(f"cannot score {X}")

    caplog.set_level(logging.DEBUG, "diarisk")
    monkeypatch.setattr(RiskModel, "risks", fail)
    response = client_of().post("/v1/predict", json=BODY)
    assert (response.status_code, "ValueError in a request" in caplog.text) == (500, True)
    assert "31.417" not in caplog.text + response.text
