import json
from pathlib import Path

import pytest

import diarisk
from tests.studies.cohorts import FAST, onset_table, screening_table


def test_screening_is_validated_and_recalibrated_on_a_yes_no_outcome(run):
    table = screening_table(600).rename(columns={"Diabetes": "diabetes"})
    table.to_csv("clinic.csv", index=False)
    done = run(
        "validate",
        "screening",
        "clinic.csv",
        "--outcome",
        "diabetes",
        "--out",
        "v",
        "--recalibrate",
    )
    assert done.status == 0 and "screening_recalibrated (final)" in done.out
    results, cases = json.loads(Path("v/results.json").read_text()), table.diabetes == "yes"
    expected = diarisk.load("screening").predict(table.drop(columns="diabetes")).risk.sum()
    ratio = results["models"]["screening"]["observed_expected"]["value"]
    assert results["events"] == cases.sum() and ratio == pytest.approx(cases.sum() / expected)
    risk = diarisk.load("v/model.diarisk").predict(table.drop(columns="diabetes")).risk
    assert risk.mean() == pytest.approx(cases.mean(), abs=1e-4)


def test_a_cohort_without_a_predictor_is_refused(run):
    diarisk.fit(screening_table(300), **FAST, out="m.diarisk")
    screening_table(300).drop(columns="BMI").to_csv("new.csv", index=False)
    done = run("validate", "m.diarisk", "new.csv", "--out", "v")
    assert done.status == 2 and "The model needs 'BMI'" in done.err and not Path("v").exists()


def test_check_counts_the_events_within_the_horizon(run):
    table, _ = onset_table(600)
    table.to_csv("t.csv", index=False)
    onset = "--time", "years", "--horizon", "4", "--site", "Clinic"
    audit = json.loads(run("check", "t.csv", "--outcome", "Diabetes", *onset, "--json").out)
    assert audit["events"] == table.Diabetes[table.years <= 4].sum()
    assert audit["predictors"] == ["Age", "BMI"]
