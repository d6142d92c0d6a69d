"""The dashboard as a clinician uses it."""

import re
import subprocess
import sys

import pandas as pd
import pytest

from diarisk.service import Settings, create_app
from tests.service.models import screening
from tests.service.servers import running

PATIENT = {"age": 54, "sex": "female", "bmi": 32.5, "waist": 104}
RISK = "#result .risk [data-risk]"


def settle(page):
    page.wait_for_selector("[aria-busy]", state="detached")


def type_in(page, label, text):
    page.get_by_role("textbox", name=label).first.fill(text)


def enter_patient(page):
    page.get_by_label("Female", exact=True).check()
    for label, text in {"Age": "54", "BMI": "32,5", "Waist": "104"}.items():
        type_in(page, label, text)
    settle(page)


def shown_risk(page):
    return float(page.locator(RISK).first.get_attribute("data-risk"))


def open_view(page, name):
    page.get_by_role("link", name=name).click()
    page.get_by_role("heading", name=name, level=1).wait_for()


def walk(page):
    """Visit every view, and stop at each state that looks different."""
    yield "empty"
    enter_patient(page)
    assert "A blood test is due" in page.inner_text("#result")
    assert page.locator("#result .people").first.locator("use").count() == 100
    page.get_by_role("slider", name="Weight loss").press("End")
    assert float(page.get_attribute("#what-if [data-risk]", "data-risk")) < shown_risk(page)
    page.get_by_text("More, for guidelines and scores", exact=True).click()
    yield "screening"

    open_view(page, "Confirmation")
    type_in(page, "Random glucose", "320")
    type_in(page, "Waist", "1040")
    settle(page)
    assert page.locator("#result h2:visible").first.inner_text().startswith("Urgent")
    assert "Give a number" in page.inner_text(".field:has([aria-invalid])")
    yield "confirmation"

    open_view(page, "Follow-up")
    page.get_by_role("button", name="Try an example").click()
    page.get_by_role("heading", name="What changed").wait_for()
    yield "follow-up"

    open_view(page, "Panel")
    page.fill("#capacity", "3")
    page.get_by_role("button", name="Try an example").click()
    page.get_by_role("button", name="3 Test now").click()
    settle(page)
    assert page.locator(".ranking tbody tr").count() == 3
    yield "panel"

    open_view(page, "Model card")
    page.get_by_text("AUROC").wait_for()
    yield "model card"


def test_every_view_works_fits_a_tablet_and_leaves_nothing_behind(page):
    page.set_viewport_size({"width": 768, "height": 1024})
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    for state in walk(page):
        assert page.evaluate("document.documentElement.scrollWidth") <= 768, state
    assert page.context.storage_state() == {"cookies": [], "origins": []}
    assert page.evaluate("sessionStorage.length") == 0
    named = {name for each in asked for name in re.findall(r"[?&](\w+)=", each)}
    assert named == {"capacity", "group", "page"}


def test_axe_finds_no_serious_fault(page, axe):
    page.evaluate(axe)
    for state in walk(page):
        settle(page)
        found = page.evaluate("axe.run({resultTypes: ['violations'], preload: false})")
        serious = [v for v in found["violations"] if v["impact"] in ("serious", "critical")]
        assert not [(v["id"], v["nodes"][0]["html"]) for v in serious], state


def test_form_rest_and_command_line_give_one_risk(page, url, tmp_path):
    enter_patient(page)
    rest = page.request.post(f"{url}/v1/predict", data={"patients": [PATIENT]}).json()
    table, out = tmp_path / "patient.csv", tmp_path / "risk.csv"
    pd.DataFrame([PATIENT]).to_csv(table, index=False)
    command = [sys.executable, "-c", "from diarisk.cli import main; main()"]
    subprocess.run([*command, "predict", "screening", table, "--out", out], check=True)
    others = [rest["predictions"][0]["risk"], pd.read_csv(out)["risk"][0]]
    assert others == pytest.approx([shown_risk(page)] * 2, abs=1e-9)


def test_a_late_or_failed_answer_leaves_no_old_risk(page):
    enter_patient(page)
    held = []
    page.route("**/patient", lambda route: held.append(route), times=1)
    with page.expect_request("**/patient"):
        type_in(page, "Age", "30")
    veiled = page.locator(RISK).first.evaluate("e => getComputedStyle(e).color")
    assert veiled == "rgba(0, 0, 0, 0)"
    type_in(page, "Age", "75")
    settle(page)
    held[0].fulfill(body="the late answer")
    page.wait_for_timeout(100)
    assert shown_risk(page) == pytest.approx(screening().predict_one(PATIENT | {"age": 75})["risk"])

    page.route("**/patient", lambda route: route.abort(), times=1)
    type_in(page, "Age", "54")
    settle(page)
    assert page.locator("[data-risk]").count() == 0
    page.get_by_role("button", name="Try again").click()
    assert shown_risk(page) == pytest.approx(screening().predict_one(PATIENT)["risk"])

    page.get_by_role("button", name="New patient").click()
    settle(page)
    assert page.locator("[data-risk]").count() == 0


@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_the_fullest_summary_prints_on_one_page(page, paper):
    open_view(page, "Confirmation")
    page.evaluate("document.querySelectorAll('[type=radio][value=\"0\"]').forEach(r => r.click())")
    typed = {"HbA1c": "6", "Fasting glucose": "110", "2-hour": "150", "Random": "120"}
    typed |= {"Systolic": "150", "HDL": "30", "Total chol": "250", "Triglycerides": "300"}
    for label, text in typed.items():
        type_in(page, label, text)
    enter_patient(page)
    assert len(re.findall(rb"/Type\s*/Page\b", page.pdf(format=paper))) == 1
    page.emulate_media(media="print")
    printed = page.inner_text("body")
    assert "Your estimated risk" in printed
    assert "does not diagnose" in printed
    assert "Published scores" not in printed


def test_a_list_is_uploaded_and_its_ranking_downloaded(page, tmp_path):
    listed = tmp_path / "list.csv"
    listed.write_text("ID;Age;Sex;BMI\nB;40;female;22,5\nA;70;male;35\n")
    open_view(page, "Panel")
    page.get_by_label("Choose a list").set_input_files(listed)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download for Excel").click()
    assert pd.read_excel(download.value.path(), engine="openpyxl")["ID"].tolist() == ["A", "B"]


def test_a_service_with_tokens_asks_for_one(page):
    token = "a-token-for-this-test"
    with running(create_app(screening(), Settings(tokens=(token,)))) as guarded:
        page.goto(guarded)
        for attempt in ("wrong", token):
            page.get_by_label("needs a token").fill(attempt)
            page.keyboard.press("Enter")
        enter_patient(page)
        assert shown_risk(page) == pytest.approx(screening().predict_one(PATIENT)["risk"])
        assert page.context.storage_state() == {"cookies": [], "origins": []}
