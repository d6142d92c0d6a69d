import tomllib

import numpy as np
import pandas as pd
import pytest
import tomli_w
from hypothesis import given, settings
from hypothesis import strategies as st

from diarisk.data.pseudonyms import KEY_VARIABLE
from diarisk.data.reading import read_table
from diarisk.data.spec import CohortSpec
from diarisk.errors import InputError
from tests.data.cohorts import build, clinic, codes, finding

TABLE = clinic(200)


def test_the_flow_accounts_for_every_row():
    table = TABLE.assign(w=np.resize([0, 1.5, 2, 1], 200))
    cohort = build(table, include=["age >= 40"], exclude=["work == retired"], weight="w")
    adult, working = table.Age >= 40, table.Work != "retired"
    staying = adult & working & (table.w > 0)
    remaining = [200, adult.sum(), (adult & working).sum(), staying.sum()]
    assert [step.remaining for step in cohort.flow] == remaining
    assert [step.removed for step in cohort.flow[1:]] == (-np.diff(remaining)).tolist()
    np.testing.assert_array_equal(cohort.rows, np.flatnonzero(staying))
    np.testing.assert_array_equal(cohort.weight, table.w[staying])
    np.testing.assert_array_equal(cohort.y, table.Outcome[staying])


def test_columns_with_another_job_are_not_predictors(monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, "a key for this test only")
    table = TABLE.assign(who=[f"{i // 2:04}" for i in range(200)], home=np.arange(200) // 100, w=1)
    cohort = build(table, id="who", group="home", site="work", weight="w")
    assert not {"who", "home", "Work", "w"} & set(cohort.schema.names)
    assert cohort.groups.tolist() == table.home.tolist()
    assert cohort.sites == tuple(table.Work)
    assert pd.factorize(np.array(cohort.ids))[0].tolist() == (np.arange(200) // 2).tolist()
    assert {len(pseudonym) for pseudonym in cohort.ids} == {64}
    assert finding(cohort, "too_few_events").message.startswith("100 independent people")


@settings(max_examples=8)
@given(st.integers(0, 99), st.permutations([*TABLE, "ID", "HbA1c"]))
def test_order_and_case_do_not_change_the_audit(seed, order):
    table = TABLE.assign(ID=range(200), HbA1c=5 + 1.6 * TABLE.Outcome + TABLE.Age / 100)
    table = pd.concat([table, table.head(30)], ignore_index=True)
    rows = np.random.default_rng(seed).permutation(len(table))
    plain, mixed = build(table), build(table.iloc[rows][order].rename(columns=str.upper))
    columns = [[name.upper() for name in plain.schema.names].index(n) for n in mixed.schema.names]
    assert len(columns) == len(plain.schema.names)
    np.testing.assert_array_equal(mixed.X, plain.X[rows][:, columns])
    np.testing.assert_array_equal(mixed.groups, pd.factorize(plain.groups[rows])[0])


def test_the_spec_round_trips_through_toml():
    text = """
        outcome = "Glucose"
        event = 1
        bands = {cuts = [126], labels = [0, 1]}
        columns.Sex = {labels = {1 = "male"}, missing = [9]}
    """
    spec = CohortSpec(**tomllib.loads(text))
    assert (spec.event, spec.columns["Sex"].missing) == ("1", ("9",))
    saved = tomli_w.dumps(spec.model_dump(exclude_none=True))
    assert CohortSpec(**tomllib.loads(saved)) == spec


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (pd.DataFrame(np.zeros((1, 2001))), {}, "2,001 columns, and the limit is 2,000"),
        (TABLE.head(0), {}, "no rows"),
        (TABLE[["Age", "Age", "Outcome"]], {}, "More than one column is called 'Age'"),
        (TABLE, {"include": ["age > 200"]}, "No rows are left after this step: Does not meet age"),
        (TABLE.assign(w=-1), {"weight": "w"}, "'w' is negative or not a number in row 1"),
        (TABLE[["Outcome"]].assign(k=3), {}, "No predictor is left. k is left out"),
    ],
)
def test_tables_that_cannot_be_studied(table, options, message):
    with pytest.raises(InputError, match=message):
        build(table, **options)


def test_pimas_glucose_stays_for_its_outcome_and_leaves_for_classes_made_from_it():
    pima = read_table("pima")
    cohort = build(pima)
    assert np.isnan(cohort.X).sum(axis=0).tolist() == [0, 5, 35, 227, 374, 11, 0, 0]
    assert not [each for each in cohort.findings if each.severity == "warning"]
    classes = np.select([pima.Glucose.between(70, 99), pima.Glucose.between(100, 125)], [0, 1], 2)
    assert codes(build(pima.assign(Outcome=classes)), "Glucose") == {"defines_outcome"}
    disguised = pima.assign(Outcome=classes).rename(columns={"Glucose": "x"})
    assert codes(build(disguised), "x") == {"separates_classes"}


@pytest.mark.parametrize(
    ("path", "outcome", "rows", "groups", "left_out", "found"),
    [
        ("frankfurt/diabetes.csv", "Outcome", 2000, 744, "", "copied_rows"),
        ("sylhet/diabetes_data_upload.csv", "class", 520, 251, "", "enriched_sample"),
        ("iraq/Dataset of Diabetes .csv", "CLASS", 1000, 552, "ID No_Pation HbA1c", "copied_rows"),
        ("vanderbilt/Diabetes.csv", "ada:diabetes", 390, 390, "id glyhb", "too_few_events"),
        ("china/rich_healthcare.csv.gz", "diabetes", 211_833, 211_833, "FPG_final yr_f", "power"),
        (
            "ehr/diabetes_prediction_dataset.csv.gz",
            "diabetes",
            100_000,
            100_000,
            "HbA1c_level blood_glucose_level",
            "placeholder",
        ),
        (
            "brfss/diabetes_012_health_indicators_BRFSS2015.csv.gz",
            "Diabetes_012",
            253_680,
            253_680,
            "",
            "name_rejected",
        ),
    ],
)
def test_public_cohorts(public_data, path, outcome, rows, groups, left_out, found):
    table = read_table(public_data / path)
    cohort = build(table, outcome=outcome)
    assert (len(cohort.y), len(set(cohort.groups))) == (rows, groups)
    assert set(table) - {outcome, *cohort.schema.names} == set(left_out.split())
    assert finding(cohort, found)
    as_text = read_table(public_data / path, as_text=True)
    np.testing.assert_array_equal(cohort.schema.encode(as_text).X[cohort.rows], cohort.X)


def test_framinghams_visits_stay_together_and_its_future_stays_out(public_data):
    cohort = build(read_table(public_data / "framingham/framingham.sas7bdat"), outcome="DIABETES")
    assert len(set(cohort.groups)) == 4434
    assert not {"RANDID", "TIMEDTH", "TIMEHYP", "DEATH", "STROKE"} & set(cohort.schema.names)
    assert {"BPMEDS", "PREVCHD", "DIABP"} <= set(cohort.schema.names)
