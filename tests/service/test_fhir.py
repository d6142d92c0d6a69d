import json
from datetime import date

import pandas as pd
import pytest
from fhir.resources.R4B.operationoutcome import OperationOutcome
from fhir.resources.R4B.riskassessment import RiskAssessment

import diarisk
from tests import fhir_samples as f
from tests.service.models import HOSTILE, client_of, clinic, screening


@pytest.fixture(scope="module")
def client():
    return client_of()


def assessed(client, data):
    response = client.post("/fhir/assess", json=data)
    assert (response.status_code, response.headers["content-type"]) == (
        200,
        "application/fhir+json",
    )
    RiskAssessment.model_validate_json(response.text)
    return response.json()


def percents(resource):
    return [each["probabilityDecimal"] for each in resource.get("prediction", [])]


def notes(resource):
    return " ".join(note["text"] for note in resource["note"])


def test_the_risk_is_in_percent_and_cites_what_it_rests_on(client):
    data = f.bundle(
        f.patient(),
        f.bmi(25, days=900),
        f.bmi(31, days=400, id="new"),
        f.relative("MTH") | {"id": "m"},
    )
    resource = assessed(client, data)
    expected = screening().predict_one({"age": 55, "sex": "male", "bmi": 31, "family_history": 1})
    assert percents(resource) == pytest.approx(
        [100 * expected["risk"], 100 * expected["risk_prediabetes_or_worse"]]
    )
    basis = [each["reference"] for each in resource["basis"]]
    assert basis == ["Patient/p1", "Observation/new", "FamilyMemberHistory/m"]
    assert f"BMI 31 kg/m² ({f.ago(400)}, 13 months ago)" in notes(resource)
    assert resource["mitigation"].startswith("A blood test is due.")


@pytest.mark.parametrize(
    ("resources", "why"),
    [
        ([f.patient(), f.condition("44054006")], "has diabetes"),
        ([f.patient(30, "female"), f.condition("77386006")], "is pregnant"),
        ([f.patient(17)], "is under 18"),
        ([f.patient(deceasedBoolean=True)], "has died"),
        ([f.patient(), f.hba1c(14, comparator=">")], "in the diabetes range"),
    ],
)
@pytest.mark.parametrize("n_classes", [None, 3])
def test_who_gets_no_number_from_any_model(resources, why, n_classes, tmp_path):
    model, data = clinic(n_classes) if n_classes else screening(), f.bundle(*resources, f.bmi())
    resource = assessed(client_of(model), data)
    assert ("prediction" in resource, why in notes(resource)) == (False, True)
    (tmp_path / "bundle.json").write_text(json.dumps(data))
    row = model.predict(diarisk.read(tmp_path / "bundle.json")).iloc[0]
    assert (pd.isna(row[model.outputs.main]), why in row["flags"]) == (True, True)


def test_a_patient_of_whom_too_little_is_known(client):
    resource = assessed(client, f.bundle(f.patient(id=None)))
    assert "No risk is given: the model needs bmi" in notes(resource)
    assert resource["mitigation"].startswith("A blood test is due.")


def test_no_estimate_of_prediabetes_stands_beside_a_result_that_shows_it(client):
    resource = assessed(client, f.bundle(f.patient(), f.bmi(), f.hba1c(6.1)))
    assert [each["outcome"]["text"] for each in resource["prediction"]] == ["undiagnosed diabetes"]
    assert "A blood test outranks an estimate" in notes(resource)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_a_model_file_gets_values_in_its_own_units(n_classes, tmp_path):
    model = clinic(n_classes)
    data = f.bundle(f.patient(), f.bmi(), f.observation("2345-7", 108.096, "mg/dL"))
    patient = {"Age": 55, "BMI": 31, "Glucose": 6, "Family history": None, HOSTILE: None}
    expected = model.predict_one(patient)[model.outputs.main]
    resource = assessed(client_of(model), data)
    assert percents(resource)[0] == pytest.approx(100 * expected)
    assert r"\[x\](//a.example) \<b\>" in notes(resource)
    (tmp_path / "bundle.json").write_text(json.dumps(data))
    row = model.predict(diarisk.read(tmp_path / "bundle.json")).iloc[0]
    assert row[model.outputs.main] == pytest.approx(expected)
    assert f"in no record, so treated as missing: Family history, {HOSTILE}" in row["flags"]


@pytest.mark.parametrize(
    ("method", "content", "status", "expression"),
    [
        ("POST", "{", 400, None),
        ("POST", json.dumps(f.patient()), 400, ["Bundle.resourceType"]),
        ("POST", json.dumps(f.bundle(f.bmi(status=[]))), 400, ["Bundle.entry[0].resource.status"]),
        ("GET", None, 405, None),
    ],
    ids=["not JSON", "no Bundle", "wrong type", "wrong method"],
)
def test_errors_are_operation_outcomes(client, method, content, status, expression):
    response = client.request(method, "/fhir/assess", content=content)
    (issue,) = OperationOutcome.model_validate_json(response.text).issue
    assert (response.status_code, issue.expression) == (status, expression)


# Synthea's patients, by the start of their ids. What is expected was read from the JSON itself.
NO_RISK = dict.fromkeys(["b218cee9", "8ee183e2"], "has diabetes")
NO_RISK |= dict.fromkeys(["e62e52ae", "bbd33563", "121503c8", "9360820c"], "has died")
CODES = {"39156-5": "bmi", "8480-6": "systolic", "8462-4": "diastolic", "2085-9": "hdl"}
CODES |= {"2093-3": "cholesterol", "2571-8": "triglycerides", "6690-2": "wbc"}
CODES |= {"38341003": "hypertension", "55822004": "high_cholesterol", "72166-2": "smoker"}


def as_typed(person, resources):
    """What a clinician would type for one of Synthea's patients, found without our reader."""
    age = (int(f"{date.today():%Y%m%d}") - int(person["birthDate"].replace("-", ""))) // 10_000
    ethnicity = "other_hispanic" if person["id"].startswith("2b36c1e2") else "white"
    typed = {"age": age, "sex": person["gender"], "ethnicity": ethnicity}
    coded = [r for r in resources if r["resourceType"] in ("Observation", "Condition")]
    for resource in sorted(coded, key=lambda r: r.get("effectiveDateTime", "")):
        for part in (resource, *resource.get("component", ())):
            if name := CODES.get(part["code"]["coding"][0]["code"]):
                typed[name] = part["valueQuantity"]["value"] if "valueQuantity" in part else True
                if name == "smoker":
                    typed[name] = "every day" in part["valueCodeableConcept"]["text"]
    return typed


def resources_in(folder):
    for path in folder.glob("*.json"):
        yield from (entry["resource"] for entry in json.loads(path.read_bytes())["entry"])
    for path in folder.glob("*.ndjson"):
        yield from map(json.loads, path.read_bytes().splitlines())


@pytest.mark.parametrize(("name", "count"), [("bundles", 3), ("bulk", 9)])
def test_synthea_by_fhir_rest_and_table(client, public_data, name, count):
    folder = public_data / "fhir" / name
    resources = list(resources_in(folder))
    bundles = [json.loads(path.read_bytes()) for path in folder.glob("*.json")]
    whole = {data["entry"][0]["resource"]["id"]: data for data in bundles}
    table = screening().predict(diarisk.read(folder)).set_index("id")
    people = [r for r in resources if r["resourceType"] == "Patient"]
    assert len(people) == len(table) == count
    for person in people:
        own = [r for r in resources if person["id"] in r.get("subject", {}).get("reference", "")]
        resource = assessed(client, whole.get(person["id"]) or f.bundle(person, *own))
        row = table.loc[person["id"]]
        if why := NO_RISK.get(person["id"][:8]):
            assert (percents(resource), pd.isna(row["risk"])) == ([], True)
            assert why in notes(resource)
            assert why in row["flags"]
            continue
        answer = client.post("/v1/predict", json={"patients": [as_typed(person, own)]}).json()
        risk = answer["predictions"][0]["risk"]
        assert [percents(resource)[0] / 100, row["risk"]] == pytest.approx([risk] * 2, abs=1e-9)


def places(node):
    """Each container in a JSON document, with each of its keys."""
    keys = node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ()
    for key in keys:
        yield node, key
        yield from places(node[key])


def test_no_element_of_the_wrong_kind_causes_a_server_error(client):
    data = f.bundle(
        f.patient(deceasedBoolean=False),
        f.hba1c(6.0, comparator="<"),
        f.condition("38341003", onsetDateTime="2020"),
        f.relative("MTH"),
    )
    statuses = set()
    for node, key in list(places(data)):
        kept = node[key]
        for node[key] in (None, "", -1e308, [{}], "8999-12-31T23:59:59-12:00"):
            statuses.add(client.post("/fhir/assess", json=data).status_code)
        node[key] = kept
    assert statuses == {200, 400}
