import json

import numpy as np
import pandas as pd
import pytest

from diarisk.errors import InputError
from tests.data.cohorts import build, clinic, codes, column, finding, values

TABLE = clinic(200)


def with_column(name, cells, **settings):
    repeated = np.resize(np.array(cells, dtype=object), len(TABLE))
    table = TABLE[["Work", "Outcome"]].assign(**{name: pd.Series(repeated).infer_objects()})
    return build(table, **settings)


@pytest.mark.parametrize(
    ("name", "cells", "variable", "unit", "levels"),
    [
        ("Glucose", [4.8, 5.5, 7.9], "glucose", "mmol/L", ()),
        ("A1c", [35, 41, 60], "hba1c", "mmol/mol", ()),
        ("Height", [1.6, 1.7, 1.8], "height", "m", ()),
        ("Weight", [150, 175, 210], "weight", "lb", ()),
        ("Age", [16000, 19000, 22000], "age", "days", ()),
        ("Age", range(1, 14), None, None, ()),
        ("BMI", [-1.2, 0.1, 1.4], None, None, ()),
        ("Neutrophils", [50, 60, 70], "neutrophils_percent", "%", ()),
        ("Exercise", range(0, 300, 10), None, None, ()),
        ("Gender", ["F", "f", "Male", "M "], "sex", None, ("female", "male")),
        ("Gndr", ["F", "M"], None, None, ("female", "male")),
        ("Sex", [1, 2], None, None, ("1", "2")),
        ("Sex", [0, 1], None, None, ("0", "1")),
        ("HTN", ["Yes", "y", "1", "No", "0", "Unknown"], "hypertension", None, ("no", "yes")),
        ("HTN", [1, 2, 9], None, None, ("1", "2")),
        ("HTN", [0, 1, 9], "hypertension", None, ("no", "yes")),
        ("Wheeze", [1, 2], None, None, ("1", "2")),
        ("Sexo", ["H", "M"], None, None, ("h", "m")),
        ("Geschlecht", ["m", "w"], "sex", None, ("female", "male")),
        ("Größe", [1.6, 1.7, 1.8], "height", "m", ()),
        ("Glycemie a jeun", [0.9, 1.05, 1.2], "fasting_glucose", "g/L", ()),
        ("空腹血糖", [4.9, 5.5, 6.1], "fasting_glucose", "mmol/L", ()),
        ("Smoking", ["Never", "ex-smoker"], "smoking_status", None, ("former", "never")),
        ("Children", [0, 1, 2, "3+"], None, None, ("0", "1", "2", "3+")),
        ("Age", ["<40", "40-60", ">60"], None, None, ("40-60", "<40", ">60")),
        ("clinic_id", [2, 10, 11], None, None, ("2", "10", "11")),
    ],
)
def test_a_name_is_a_hint_that_the_values_must_bear_out(name, cells, variable, unit, levels):
    found = column(with_column(name, list(cells)), name)
    assert (found.variable, found.unit, found.levels) == (variable, unit, levels)


@pytest.mark.parametrize(
    ("name", "cells", "expected", "code"),
    [
        ("BMI", [0, 97.6, 25, 30], [np.nan, 97.6, 25, 30], "zero_as_missing"),
        ("Insulin", [0, 0, 0, 80, 90], [np.nan, np.nan, np.nan, 80, 90], "zero_as_missing"),
        ("Pregnancies", [0, 1, 17], [0, 1, 17], None),
        ("Age", [0.08, 40, 50, 60], [0.08, 40, 50, 60], None),
        ("SBP", [120, 1200, 130], [120, np.nan, 130], "impossible_values"),
        ("Height", [170, 65, 160, 180], [170, np.nan, 160, 180], "mixed_units"),
        ("CRP", ["<0.5", *range(1, 20)], [0.5, 1, 2], "censored_values"),
        ("CRP", ["clotted", *range(1, 20)], [np.nan, 1, 2], "unreadable_values"),
    ],
)
def test_values_that_cannot_be_right_become_missing(name, cells, expected, code):
    cohort = with_column(name, cells)
    np.testing.assert_array_equal(values(cohort, name)[: len(expected)], expected)
    assert codes(cohort, name) == ({code} if code else set())


def test_impossible_values_are_counted():
    message = finding(with_column("SBP", [120, 1200, 130, 140]), "impossible_values").message
    assert "SBP: an impossible value (outside 40 to 320 mmHg) in 50 rows" in message


def test_a_unit_that_the_values_contradict_is_refused():
    with pytest.raises(InputError, match=r'look like mmol/L.*--unit "FPG \(mg/dL\)=mmol/L"'):
        with_column("FPG (mg/dL)", [5.1, 5.6, 6.4])
    cohort = with_column("FPG (mg/dL)", [5.1, 5.6, 6.4], units={"FPG (mg/dL)": "mmol/l"})
    assert column(cohort, "FPG (mg/dL)").unit == "mmol/L"


def test_a_heavy_cohort_measured_in_centimetres_is_weighed_in_kilograms():
    assert column(build(TABLE.assign(Weight=TABLE.Weight + 50)), "Weight").unit == "kg"


def test_a_plan_fixes_meanings_and_prediction_keeps_them():
    table = TABLE.assign(Sex=TABLE.Sex.map({"Male": 1, "Female": 2}), v7=TABLE.FPG / 18)
    table = table.drop(columns="FPG").assign(Steps=np.resize([999, 10, 20, 30], len(table)))
    plan = {
        "sex": {"labels": {"1": "male", "2": "female"}},
        "v7": {"variable": "fasting_glucose"},
        "Steps": {"missing": [999], "type": "categorical"},
        "HDL": {"variable": "none", "missing": [52]},
    }
    cohort = build(table, columns=plan)
    np.testing.assert_array_equal(values(cohort, "Sex"), TABLE.Sex == "Male")
    np.testing.assert_array_equal(np.isnan(values(cohort, "HDL")), TABLE.HDL == 52)
    assert column(cohort, "v7").unit == "mmol/L"
    assert column(cohort, "Steps").levels == ("10", "20", "30")
    for new in (table, table.assign(Sex=TABLE.Sex)):
        encoded = cohort.schema.encode(new)
        np.testing.assert_array_equal(encoded.X, cohort.X)
        assert set(encoded.flags) == {""}


def test_names_and_notes_stay_out_of_the_schema():
    table = TABLE.assign(
        Remark=[f"Seen by Dr Okafor {i}" for i in range(200)],
        Work=["lives with Okafor", *TABLE.Work[1:]],
        Seen="2020-01-02",
        Person=np.arange(200) // 10,
        Who=[f"Okafor {i // 10}" for i in range(200)],
    )
    cohort = build(table)
    assert "okafor" not in (json.dumps(cohort.schema.to_json()) + repr(cohort.findings)).lower()
    found = [codes(cohort, name) for name in ("Remark", "Who", "Work", "Seen")]
    assert found == [{"free_text"}, {"free_text"}, {"rare_categories"}, {"date"}]


def test_cells_may_carry_their_unit():
    cohort = build(
        TABLE.assign(FPG=["5 mmol/L", "<90 mg/dL", *(f"{x} mg/dl" for x in TABLE.FPG[2:])])
    )
    assert column(cohort, "FPG").unit == "mg/dL"
    assert values(cohort, "FPG").tolist() == [90.08, 90, *TABLE.FPG[2:]]


def test_a_capped_age_is_its_limit():
    ages = [f"{age}+" if age == 70 else age for age in TABLE.Age.clip(upper=70)]
    assert (
        values(build(TABLE.assign(Age=ages)), "Age").tolist() == TABLE.Age.clip(upper=70).tolist()
    )


def test_two_numbers_in_a_cell_are_not_categories():
    cohort = build(TABLE.assign(BP=np.resize(["120/80", "130/85", "140/90"], len(TABLE))))
    assert "BP" not in cohort.schema.names
    assert "a column of its own" in finding(cohort, "unreadable_values").message


def test_a_long_tail_is_not_another_unit():
    insulin = np.geomspace(2, 400, len(TABLE) // 4).tolist() + [9.0] * (3 * len(TABLE) // 4)
    assert values(build(TABLE.assign(FINS=insulin)), "FINS").tolist() == insulin


def test_the_limit_on_categories():
    table = clinic(1010).assign(Town=[f"town {i % 101}" for i in range(1010)])
    assert (
        "101 categories, and the limit is 100"
        in finding(build(table), "too_many_categories").message
    )
    with pytest.raises(InputError, match="--keep: 'Town' cannot be a predictor"):
        build(table, keep=["town"])


def test_typing_does_not_look_at_the_outcome():
    assert build(TABLE).schema == build(TABLE.assign(Outcome=TABLE.Outcome[::-1].values)).schema


@pytest.mark.parametrize(
    ("plan", "message"),
    [
        (
            {"Work": {"type": "binary"}},
            "'Work' is binary, but it holds the categories desk",
        ),
        ({"Work": {"type": "numeric"}}, "'Work' is numeric, but it holds no numbers"),
        ({"HDL": {"variable": "smoker"}}, "'HDL' is the variable smoker, but it holds numbers"),
    ],
)
def test_a_plan_that_the_values_contradict_is_refused(plan, message):
    with pytest.raises(InputError, match=message):
        build(TABLE, columns=plan)


def test_lists_and_numbers_too_large_for_any_measurement():
    cohort = build(TABLE.assign(tags=[[i] for i in range(200)], x=[9e307, *TABLE.HDL[1:]]))
    assert (codes(cohort, "tags"), codes(cohort, "x")) == ({"free_text"}, {"impossible_values"})
