import json
from dataclasses import replace

import numpy as np
import pytest

from tests.service.models import client_of, clinic, clinic_rows, fields_named, screening

PATIENT = {"age": 55, "sex": "male", "bmi": 31}


@pytest.fixture(scope="module")
def client():
    return client_of(max_batch=100, max_explained=2)


def predict(client, *patients, path="/v1/predict", **more):
    return client.post(path, json={"patients": patients, **more})


def first(response):
    assert response.status_code == 200, response.text
    return response.json()["predictions"][0]


@pytest.mark.parametrize("n_classes", [2, 3])
def test_a_batch_gets_the_risks_and_flags_that_the_table_gets(n_classes):
    model, table = clinic(n_classes), clinic_rows(n_classes).head(60)
    patients = json.loads(table.drop(columns="Diabetes").to_json(orient="records"))
    answers = predict(client_of(model), *patients).json()["predictions"]
    expected = model.predict(table)
    assert [answer["flags"] for answer in answers] == expected["flags"].tolist()
    for name in model.card.outputs:
        np.testing.assert_allclose([answer[name] for answer in answers], expected[name], atol=1e-9)


def test_intervals_and_labels(client):
    expected = screening().predict_one(PATIENT, interval=True)
    assert first(predict(client, PATIENT | {"id": 7}, interval=True)) == {"id": 7, **expected}


@pytest.mark.parametrize(
    ("patient", "units"),
    [
        ({"Age": "55", "gender": "M", "weight": 124, "height": 200, "HDL": 38.67, "smoker": 1}, {}),
        (PATIENT | {"hdl": 1, "smoker": "yes", "waist": None}, {"hdl": "mmol/l", "waist": "in"}),
        (PATIENT | {"HDL (mmol/L)": 1, "smoker": True}, {}),
    ],
)
def test_other_spellings_and_units_give_the_same_risk(client, patient, units):
    expected = screening().predict_one(PATIENT | {"hdl": 38.67, "smoker": "yes"})
    assert first(predict(client, patient, units=units)) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"wiast": 100}, "Did you mean 'waist'?"),
        ({"age": "fifty"}, "Give a number from 0 to 122 years"),
        ({"age": 550}, "Give a number from 0 to 122 years"),
        ({"age": True}, "Give a number"),
        ({"age": [55]}, "Give a number"),
        ({"age": 10**400}, "Give a number"),
        ({"age": "<55"}, "Give a number"),
        ({"triglycerides": "1,250"}, "read in two ways"),
        ({"hdl": 1.2}, "or change the unit"),
        ({"waist": 40}, "looks like 'in', not 'cm'"),
        ({"sex": "mael"}, "Give one of: female, male."),
        ({"pregnant": "perhaps"}, "Give one of: no, yes."),
        ({"id": {}}, "Give an integer"),
    ],
)
def test_a_faulty_field_is_named_and_never_taken_for_unknown(client, change, message):
    response = predict(client, PATIENT, PATIENT | change)
    assert response.status_code == 422
    assert fields_named(response) == [f"patients[1].{name}" for name in change]
    assert message in response.json()["detail"][0]["msg"]


@pytest.mark.parametrize(
    ("body", "fields"),
    [
        ({"patients": [{"age": 50, "weight": 80}]}, ["patients[0].sex", "patients[0].bmi"]),
        ({"patients": [PATIENT | {"SBP": 1, "sys_bp": 1}]}, ["patients[0]"]),
        ({"patients": [PATIENT, 3]}, ["patients[1]"]),
        ({"patients": []}, ["patients"]),
        ({"patient": [PATIENT]}, ["patients", "patient"]),
        ({"patients": [PATIENT], "units": {"hdl": "furlongs"}}, ["units.hdl"]),
        ({"patients": [PATIENT], "units": {"hld": "mmol/L"}}, ["units.hld"]),
        (
            {"patients": [PATIENT | {"hdl (mg/dL)": 5}], "units": {"hdl": "mmol/L"}},
            ["patients[0].hdl (mg/dL)"],
        ),
        ([PATIENT], [None]),
    ],
)
def test_a_faulty_request(client, body, fields):
    response = client.post("/v1/predict", json=body)
    assert (response.status_code, fields_named(response)) == (422, fields)


@pytest.mark.parametrize(
    ("change", "flag"),
    [
        ({"hba1c": 6}, "hba1c: not used by this model"),
        ({"systolic": 0}, "systolic: impossible value, treated as missing"),
    ],
)
def test_a_value_that_plays_no_part_is_flagged(client, change, flag):
    expected = screening().predict_one(PATIENT) | {"flags": flag}
    assert first(predict(client, PATIENT | change)) == expected


@pytest.mark.parametrize("path", ["/v1/predict", "/v1/explain"])
def test_no_risk_where_the_model_does_not_apply(client, path):
    answer = first(predict(client, PATIENT | {"known_diabetes": True}, path=path))
    assert (answer["risk"], "known diabetes" in answer["flags"]) == (None, True)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_contributions_sum_to_each_risk(n_classes):
    model = clinic(n_classes)
    patient = json.loads(clinic_rows(n_classes).iloc[0].to_json())
    answer = first(predict(client_of(model), patient, path="/v1/explain"))
    for output in model.card.outputs:
        suffix = output.removeprefix("risk")
        shares = [answer[f"shap_{name}{suffix}"] for name in model.schema.names]
        assert answer[f"base_risk{suffix}"] + sum(shares) == pytest.approx(answer[output])
    sizes = [abs(reason["contribution"]) for reason in answer["reasons"]]
    assert len(sizes) == len(model.schema.names)
    assert sizes == sorted(sizes, reverse=True)
    assert answer["summary"].startswith("The estimated risk")


def test_a_model_that_cannot_explain_says_so():
    client = client_of(replace(screening(), background=None))
    response = predict(client, PATIENT, path="/v1/explain")
    assert (response.status_code, "cannot explain" in response.text) == (422, True)


@pytest.mark.parametrize(("path", "most"), [("/v1/predict", 100), ("/v1/explain", 2)])
def test_the_limit_on_patients(client, path, most):
    assert len(predict(client, *[PATIENT] * most, path=path).json()["predictions"]) == most
    response = predict(client, *[PATIENT] * (most + 1), path=path)
    assert (response.status_code, f"limit is {most}" in response.text) == (413, True)


def test_health_and_the_card(client):
    assert client.get("/health").json()["status"] == "ok"
    card = client.get("/v1/model").json()
    assert (card["threshold"], card["outputs"]["risk"]) == (
        screening().card.threshold,
        ["diabetes"],
    )
    assert {"name": "hdl", "label": "HDL cholesterol", "unit": "mg/dL", "levels": []} in card[
        "inputs"
    ]
