import re
import subprocess
import sys

import pytest

from diarisk.service import create_app
from tests.service.models import client_of, clinic, screening
from tests.service.servers import running


def test_the_schema_is_made_from_the_models_variables():
    schemas = client_of().get("/openapi.json").json()["components"]["schemas"]
    fields = schemas["Patient"]["properties"]
    assert schemas["Patient"]["required"] == ["age", "sex"]
    assert fields["sex"]["enum"] == ["female", "male", None]
    assert (fields["bmi"]["minimum"], fields["bmi"]["maximum"]) == (8, 150)
    assert {"height", "pregnant"} < set(fields)
    assert schemas["Units"]["properties"]["hdl"] == {
        "enum": ["mg/dL", "mmol/L"],
        "default": "mg/dL",
    }


@pytest.mark.parametrize("n_classes", [None, 2, 3])
def test_the_example_works_and_the_answer_has_the_fields_promised(n_classes):
    client = client_of(n_classes and clinic(n_classes))
    spec = client.get("/openapi.json").json()
    request = spec["paths"]["/v1/explain"]["post"]["requestBody"]["content"]["application/json"]
    (answer,) = client.post("/v1/explain", json=request["schema"]["examples"][0]).json()[
        "predictions"
    ]
    schemas = spec["components"]["schemas"]
    assert set(answer) == {*schemas["Prediction"]["required"], *schemas["Explanation"]["required"]}
    assert answer["reasons"]


@pytest.mark.parametrize(
    ("path", "answer"),
    [("/fhir/assess", "prediction"), ("/cds-services/diabetes-screening", "cards")],
)
def test_the_fhir_examples_work(path, answer):
    client = client_of()
    operation = client.get("/openapi.json").json()["paths"][path]["post"]
    (content,) = operation["requestBody"]["content"].values()
    assert client.post(path, json=content["schema"]["examples"][0]).json()[answer]


def test_the_page_needs_nothing_from_elsewhere_and_keeps_names_as_text():
    client = client_of(clinic(2))
    page = client.get("/docs").text
    links = set(re.findall(r'(?:href|src)="([^"]*)"', page)) - {"data:,"}
    assert links == {"static/docs.css", "openapi.json"}
    assert [client.get(f"/{link}").status_code for link in links] == [200, 200]
    assert ("&lt;b&gt;" in page, "<b>" in page, "<script" in page) == (True, False, False)


def test_schemathesis_finds_no_server_error(tmp_path):
    checks = "not_a_server_error,status_code_conformance,response_schema_conformance"
    options = f"--checks {checks} --phases examples,fuzzing --max-examples 8 --seed 1 --no-color"
    with running(create_app(screening())) as url:
        command = [sys.executable, "-m", "schemathesis.cli", "run", f"{url}/openapi.json"]
        run = subprocess.run(
            command + options.split(), cwd=tmp_path, capture_output=True, text=True
        )
    assert run.returncode == 0, run.stdout + run.stderr
    assert "Tested: 8" in run.stdout
