from pathlib import Path

import pandas as pd
import pytest

import diarisk
from tests.synthetic import clinic_table

MARKUP = "<b>[red]$x$"
TABLE = clinic_table().rename(columns={"Region": MARKUP}).assign(Name="Ada Quill")


@pytest.fixture(scope="module")
def model():
    return diarisk.fit(TABLE, outcome="Diabetes", models="logistic", drop="Name")


@pytest.fixture(autouse=True)
def files(model, run):
    model.save("m.diarisk")
    TABLE.to_csv("clinic.csv", index=False)


def test_predict_adds_contributions_and_intervals(run):
    options = "--out", "out.csv", "--explain", "--interval"
    assert run("predict", "m.diarisk", "clinic.csv", *options).status == 0
    scored = pd.read_csv("out.csv")
    total = scored.base_risk + scored.filter(like="shap_").sum(axis=1)
    assert (total - scored.risk).abs().max() < 1e-9
    assert scored.risk.between(scored.risk_low, scored.risk_high).all()


def test_terminal_and_page_explain_the_row_that_was_asked_for(run, model):
    result = run("explain", "m.diarisk", "clinic.csv", "--row", 3, "--out", "page.html")
    page, terminal = Path("page.html").read_text(encoding="utf-8"), " ".join(result.out.split())
    patient = TABLE.iloc[[2]]
    for shown in (terminal, page):
        assert model.explanation(patient).sentence().split(". ")[0] in shown
        assert model.what_if(patient).sentence.split(". ")[0] in shown
        for words in ("95% interval", "LIME", "300 records", "does not diagnose"):
            assert words in shown
        assert "Quill" not in shown
    assert MARKUP in terminal
    assert MARKUP not in page
    assert "figure-waterfall" in page


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ((), "--row, from 1 to 300"),
        (("--row", 0), "--row, from 1 to 300"),
        (("--row", 301), "--row, from 1 to 300"),
        (("--row", 1, "--out", "clinic.csv"), "a name such as clinic.html"),
    ],
)
def test_bad_options_are_refused(run, options, message):
    result = run("explain", "m.diarisk", "clinic.csv", *options)
    assert result.status == 2
    assert message in result.err


def test_a_file_of_one_patient_needs_no_row(run):
    TABLE[:1].to_csv("one.csv", index=False)
    assert "Row 1 of one.csv" in run("explain", "m.diarisk", "one.csv").out
