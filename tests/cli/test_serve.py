import json
import signal
import socket
import subprocess
import sys

import httpx2
import pandas as pd
import pytest

from tests import fhir_samples as f

TOKEN = "a-token-for-these-tests"


@pytest.fixture(autouse=True)
def _no_tokens(monkeypatch):
    monkeypatch.delenv("DIARISK_TOKENS", raising=False)


@pytest.fixture
def no_listening(monkeypatch):
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: pytest.fail("it tried to listen"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--host", "0.0.0.0"], "callers must authenticate. Set DIARISK_TOKENS"),
        (["--port", "99999"], "Setting port"),
        (["--config", "absent.toml"], "Cannot read absent.toml"),
        (["absent.diarisk"], "absent.diarisk"),
    ],
)
def test_bad_input_is_refused_before_anything_listens(run, no_listening, arguments, message):
    outcome = run("serve", *arguments)
    assert (outcome.status, message in outcome.err) == (2, True)


def test_a_port_in_use(run):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        outcome = run("serve", "--port", taken.getsockname()[1])
    assert (outcome.status, "Choose another with --port" in outcome.err) == (2, True)


def test_it_gives_the_commands_risk_and_logs_nothing_of_the_patient(run, tmp_path, monkeypatch):
    """The first request is sent as soon as the URL is printed."""
    data = f.bundle(f.patient(), f.bmi(31.417))
    (tmp_path / "bundle.json").write_text(json.dumps(data))
    assert run("predict", "screening", "bundle.json", "--out", "out.csv").status == 0
    monkeypatch.setenv("DIARISK_TOKENS", TOKEN)
    command = [sys.executable, "-m", "diarisk", "serve", "--port", "0"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as server:
        try:
            url = server.stdout.readline().split()[-1]
            assert url.startswith("http://127.0.0.1:")
            with httpx2.Client(base_url=url, trust_env=False, timeout=60) as client:
                assert client.post("/fhir/assess?bmi=31.417", json=data).status_code == 401
                client.headers["Authorization"] = f"Bearer {TOKEN}"
                prediction = client.post("/fhir/assess", json=data).json()["prediction"][0]
                assert client.post("/v1/predict", json=data).status_code == 422
        finally:
            server.send_signal(signal.SIGINT)
        log = server.stdout.read()
    risk = pd.read_csv("out.csv")["risk"][0]
    assert prediction["probabilityDecimal"] == pytest.approx(100 * risk)
    assert [text for text in ("31.417", TOKEN, "Traceback") if text in log] == []
