"""The dashboard's answers, without a browser."""

import gzip
import html
import io
import re
from dataclasses import replace
from datetime import date, timedelta

import pandas as pd
import pytest

from diarisk.service.dashboard.form import Form
from tests.service.models import HOSTILE, client_of, clinic, screening

MAN = {"age": "55", "sex": "1", "bmi": "31"}
RECENTLY = date.today() - timedelta(20)
LIST = f"""ID,Age,Sex,BMI,HbA1c,Test date,Known diabetes
low,36,female,20,,,no
high,70,male,38,,,no
=1+1,50,male,29,,,no
young,22,female,20,,,no
found,30,female,21,48,{RECENTLY},no
child,15,male,30,60,{RECENTLY},no
lately,70,male,38,33,{RECENTLY},no
lapsed,60,male,33,34,2015-01-20,no
<b>gap</b>,60,male,,,,no
known,60,male,30,,,yes
"""


@pytest.fixture(scope="module")
def client():
    return client_of(max_batch=100, max_explained=2)


def fill(client, values, units=None, model=None, path="patient", **more):
    ids = {field.column.name: field.id for field in Form(model or screening()).fields}
    body = {
        "values": {ids[name]: text for name, text in values.items()},
        "units": {ids[name]: unit for name, unit in (units or {}).items()},
    }
    return ok(client.post(f"/dashboard/{path}", json=body | more))


def send(client, path, text):
    return client.post(f"/dashboard/{path}", content=text)


def ok(response):
    assert response.status_code == 200, response.text
    return response.text


def refusal(response):
    assert response.status_code == 422, response.text
    return response.json()["detail"][0]["msg"]


def risk_in(page):
    found = re.search(r'data-risk="([^"]+)"', page)
    return found and float(found[1])


def test_units_and_decimal_commas_give_the_risk_of_the_plain_values(client):
    typed = MAN | {"bmi": "", "height": " 70 ", "weight": "95,5", "hdl": "1,1"}
    page = fill(client, typed, {"height": "in", "hdl": "mmol/L"})
    plain = {"age": 55, "sex": "male", "height": 177.8, "weight": 95.5, "hdl": 1.1 * 38.67}
    assert risk_in(page) == pytest.approx(screening().predict_one(plain)["risk"], abs=1e-9)
    assert "That is 177.8 cm." in page
    assert screening().card.population in html.unescape(page)
    assert "does not diagnose" in page


@pytest.mark.parametrize("wrong", [{"waist": "1040"}, {"waist": "wide"}, {"glucose": "0"}])
def test_an_error_withholds_the_risk_but_not_an_urgent_result(client, wrong):
    assert risk_in(fill(client, MAN | wrong)) is None
    page = fill(client, MAN | wrong | {"fasting_glucose": "400"})
    assert page.count('class="error"') == 1
    assert "Urgent" in page


@pytest.mark.parametrize(
    ("labs", "units", "said", "has_risk"),
    [
        ({"fasting_glucose": "126"}, {}, "a second test is needed", False),
        ({"hba1c": "47"}, {"hba1c": "mmol/mol"}, "Prediabetes range", True),
        ({"hba1c": "6,5", "fasting_glucose": "130"}, {}, "No second test", False),
        ({"glucose": "130"}, {}, "fasting cut-offs do not apply", True),
        ({"glucose": "210", "symptoms": "1"}, {}, "Urgent", False),
        ({"pregnant": "1"}, {}, "Screening does not apply", False),
    ],
)
def test_a_result_leads_and_is_never_contradicted(client, labs, units, said, has_risk):
    page = fill(client, MAN | {"sex": "0"} | labs, units)
    assert said in page.partition('<div class="card">')[0]
    assert (risk_in(page) is not None) == has_risk


def test_a_slider_gives_the_models_risk_after_the_change(client):
    page = fill(client, MAN, path="what-if", changes={"weight loss": 10})
    expected = screening().predict_one({"age": 55, "sex": "male", "bmi": 27.9})["risk"]
    assert risk_in(page) == pytest.approx(expected)


@pytest.mark.parametrize(("n_classes", "explains"), [(2, True), (3, True), (2, False)])
def test_any_model_fills_every_view_and_its_names_stay_text(n_classes, explains):
    model = clinic(n_classes) if explains else replace(clinic(n_classes), background=None)
    client = client_of(model)
    values = {"Age": "50", "BMI": "30", "Glucose": "5,5", HOSTILE: "1"}
    region = model.schema.columns[model.schema.names.index(HOSTILE)].levels[1]
    patient = {"Age": 50, "BMI": 30, "Glucose": 5.5, "Family history": None, HOSTILE: region}
    pages = [fill(client, values, model=model), ok(client.get("/")), ok(send(client, "model", ""))]
    visit = pd.DataFrame([patient]).assign(Date=RECENTLY).to_csv(index=False)
    pages += [ok(send(client, "visits", visit)), ok(send(client, "panel", visit))]
    expected = model.predict_one(patient)[model.outputs.main]
    assert [risk_in(pages[0]), risk_in(pages[3])] == pytest.approx([expected] * 2)
    assert not any(HOSTILE in page for page in pages)
    assert html.escape(HOSTILE) in pages[1]


@pytest.mark.parametrize("saved", [LIST.encode(), LIST.replace(",", ";").encode("utf-16")])
def test_the_ranking_hides_no_one_who_is_due_or_in_the_diabetes_range(client, saved):
    content = send(client, "panel/download?capacity=2", saved).content
    result = pd.read_csv(io.BytesIO(content), index_col="ID")
    assert list(result["test_group"].items()) == [
        ("found", "Review now"),
        ("child", "Review now"),
        ("<b>gap</b>", "Test now"),
        ("high", "Test now"),
        ("lapsed", "Due, over capacity"),
        ("'=1+1", "Due, over capacity"),
        ("low", "Due, over capacity"),
        ("young", "May be due"),
        ("lately", "Not due"),
        ("known", "Not for screening"),
    ]
    expected = screening().predict_one({"age": 70, "sex": "male", "bmi": 38})["risk"]
    assert result.loc["high", "risk"] == pytest.approx(expected)
    assert "age (70 years)" in result.loc["high", "raised_by"]
    assert result.loc[["found", "known"], "risk"].isna().all()


def test_an_undated_result_postpones_no_test(client):
    page = ok(send(client, "panel", "Name,Age,Sex,BMI,HbA1c\n<i>A</i>,60,male,30,5.1\n"))
    assert "1 to test now" in page
    assert "&lt;i&gt;A" in page


@pytest.mark.parametrize(
    ("path", "content", "said"),
    [
        ("panel", b"", "The file is empty"),
        ("panel", b"%PDF-1.4", "not a table"),
        ("panel", b"age,sex,bmi\n" + b"50,male,30\n" * 101, "the limit here is 100"),
        ("panel", gzip.compress(b"0" * (65 << 20), 1), "unpacks to over 64 MB"),
        ("panel", b"age,sex,bmi,waist\n50,male,30,38\n", "unit in the column’s header"),
        ("panel?capacity=few", LIST, "whole number"),
        ("visits", "Age,BMI\n50,30\n", "Name it “Date”"),
        ("visits", "Date,BMI\n01/02/2020,30\n03/04/2021,31\n", "day or the month first"),
        ("visits", "Date,BMI\n2020-01-01,30\nlater,31\n", "row 3"),
        ("visits", "Date,BMI\n2190-01-01,30\n", "future"),
        ("visits", "Patient ID,Date,BMI\na,2020-01-01,30\nb,2021-01-01,31\n", "more than one"),
    ],
    ids=range(11),
)
def test_a_file_that_cannot_be_used_is_refused_with_the_cause(client, path, content, said):
    message = refusal(send(client, path, content))
    assert said in message
    assert "--" not in message


def test_visits_in_any_order_give_the_trend_the_change_and_the_retest(client):
    then = RECENTLY - timedelta(400)
    table = (
        "Date;Age;Sex;BMI;HbA1c (mmol/mol)\n"
        f"{RECENTLY:%d %b %Y};55;;31,5;43\n{then:%d %b %Y};54;male;28;36\n"
    )
    page = ok(send(client, "visits", table))
    expected = screening().predict_one({"age": 55, "sex": "male", "bmi": 31.5})["risk"]
    assert risk_in(page) == pytest.approx(expected)
    assert "Prediabetes range" in page
    assert f"Test again by {RECENTLY.year + 1}" in page
    assert "<td>28 kg/m²</td><td>31.5 kg/m²</td>" in page


def test_an_old_visits_age_and_pregnancy_are_not_taken_for_todays(client):
    table = f"Date,Age,Sex,BMI,Pregnant\n{date.today() - timedelta(1100)},33,female,24,yes\n"
    page = ok(send(client, "visits", table))
    expected = screening().predict_one({"age": 36, "sex": "female", "bmi": 24})["risk"]
    assert risk_in(page) == pytest.approx(expected)
    assert "A blood test is due" in page


def test_a_fhir_history_gives_the_risk_of_the_fhir_route(client, public_data):
    bundles = sorted((public_data / "fhir" / "bundles").glob("*.json"))
    assert bundles
    for path in bundles:
        risk = risk_in(ok(send(client, "visits", path.read_bytes())))
        answer = client.post("/fhir/assess", content=path.read_bytes()).json()
        stated = [each.get("probabilityDecimal") for each in answer.get("prediction", [])]
        assert pytest.approx(100 * risk, abs=0.06) in stated if risk else not any(stated)
