import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from diarisk.data.schema import Schema
from diarisk.errors import InputError
from tests.data.cohorts import build, clinic

TABLE = clinic().drop(columns="Outcome")
COHORT = build(clinic())
SCHEMA = COHORT.schema
PATIENT = TABLE.iloc[0].to_dict()
OTHER_UNITS = {
    "FPG": ("mmol/L", 18.016),
    "HDL": ("mmol/L", 38.67),
    "Height": ("in", 2.54),
    "Weight": ("lb", 0.45359237),
}


def one(name, **changes):
    encoded = SCHEMA.encode_record(PATIENT | changes)
    return encoded.X[0, SCHEMA.names.index(name)], encoded.flags[0]


def test_the_training_table_encodes_to_the_cohort_with_no_flag():
    encoded = SCHEMA.encode(TABLE)
    np.testing.assert_array_equal(encoded.X, COHORT.X)
    assert set(encoded.flags) == {""}


@given(
    st.integers(0, 1000),
    st.permutations(list(TABLE)),
    st.sampled_from([str.upper, str.lower, str.title, " {} ".format]),
    st.dictionaries(st.sampled_from(list(OTHER_UNITS)), st.booleans()),
    st.booleans(),
)
def test_order_case_and_a_stated_unit_change_nothing(seed, order, case, in_header, as_text):
    rows = np.random.default_rng(seed).permutation(len(TABLE))[: 1 + seed % 40]
    table, units = TABLE.iloc[rows][order], {}
    for name, headed in in_header.items():
        unit, factor = OTHER_UNITS[name]
        table[name] = table[name] / factor
        if headed:
            table = table.rename(columns={name: f"{name} ({unit})"})
        else:
            units[name] = unit
    table = table.rename(columns=case)
    encoded = SCHEMA.encode(table.astype(str) if as_text else table, units)
    np.testing.assert_array_equal(encoded.X, COHORT.X[rows])
    assert set(encoded.flags) == {""}


CELLS = (
    st.sampled_from(
        [None, "", "NA", 0, -1, 1, True, 5.4, "5,4", 99, "99", 150.0, 9999, "<90", "high", "f", "Y"]
    )
    | st.floats()
)


@given(st.dictionaries(st.sampled_from(list(TABLE)), CELLS, max_size=3))
def test_one_patient_gets_the_answer_that_a_table_of_one_gets(changes):
    def answer(encode, patient):
        try:
            encoded = encode(patient)
        except InputError as error:
            return str(error)
        return repr(encoded.X.tolist()), encoded.flags

    record = PATIENT | changes
    as_table = answer(SCHEMA.encode, pd.DataFrame([record], dtype=object))
    assert answer(SCHEMA.encode_record, record) == as_table


def test_another_name_for_the_variable_is_matched_and_converted():
    table = TABLE.assign(FPG=TABLE.FPG / 18.016)
    table = table.rename(columns={"FPG": "Fasting glucose, mmol/L", "Sex": "gender"})
    np.testing.assert_array_equal(SCHEMA.encode(table).X, COHORT.X)


def test_two_candidates_are_an_error_unless_one_has_the_name():
    table = TABLE.assign(FBS=0)
    np.testing.assert_array_equal(SCHEMA.encode(table).X, COHORT.X)
    with pytest.raises(InputError, match="which of 'FBG' and 'FBS' is the model's 'FPG'"):
        SCHEMA.encode(table.rename(columns={"FPG": "FBG"}))


def test_absent_columns_are_all_named_with_a_near_miss():
    table = TABLE.drop(columns="Height").rename(columns={"Work": "Works"})
    with pytest.raises(InputError, match=r"needs 'Height' and 'Work', .*Did you mean 'Works'\?"):
        SCHEMA.encode(table)


def test_an_optional_column_may_be_absent():
    schema = build(clinic(), columns={"hdl": {"required": False}}).schema
    encoded = schema.encode(TABLE.drop(columns="HDL"))
    assert np.isnan(encoded.X).any(axis=0).tolist() == [name == "HDL" for name in schema.names]


@pytest.mark.parametrize("rows", [1, 3, 400])
@pytest.mark.parametrize("name", ["FPG", "HDL", "Height"])
def test_values_in_an_unstated_unit_are_refused_with_the_remedy(name, rows):
    unit, factor = OTHER_UNITS[name]
    with pytest.raises(InputError, match=f'--unit "{name}={unit}"'):
        SCHEMA.encode(TABLE.assign(**{name: TABLE[name] / factor}).head(rows))


def test_pounds_show_in_a_batch_though_each_weight_could_be_kilograms():
    with pytest.raises(InputError, match="look like lb, but the model was trained on kg"):
        SCHEMA.encode(TABLE.assign(Weight=(TABLE.Weight * 2.2).clip(upper=195)))


def test_a_header_that_the_values_contradict_is_refused():
    table = TABLE.assign(FPG=TABLE.FPG / 18).rename(columns={"FPG": "FPG (mg/dL)"})
    with pytest.raises(InputError, match="look like mmol/L, but it is said to be in mg/dL"):
        SCHEMA.encode(table)


def test_a_stated_unit_is_believed_for_an_extreme_patient():
    with pytest.raises(InputError, match="look like lb"):
        one("Weight", Weight=230)
    encoded = SCHEMA.encode_record(PATIENT | {"Weight": 230}, {"weight": "kg"})
    assert encoded.X[0, SCHEMA.names.index("Weight")] == 230


@pytest.mark.parametrize("odd", [5.5, 22.0])
def test_one_odd_value_in_a_batch_is_missing_and_flagged(odd):
    table = TABLE.head(3).copy()
    table.loc[1, "FPG"] = odd
    encoded = SCHEMA.encode(table)
    assert np.isnan(encoded.X[:, SCHEMA.names.index("FPG")]).tolist() == [False, True, False]
    assert encoded.flags == ("", "FPG: impossible or in another unit, treated as missing", "")


@pytest.mark.parametrize(
    ("name", "cell", "value", "flag"),
    [
        ("Work", "pilot", np.nan, "Work: unseen category 'pilot', treated as missing"),
        ("Sex", "X", np.nan, "Sex: unseen category 'x', treated as missing"),
        ("FPG", "5 mmol/L", 90.08, ""),
        ("Age", 250, np.nan, "Age: impossible value, treated as missing"),
        ("FPG", 0, np.nan, "FPG: impossible value, treated as missing"),
        ("FPG", "high", np.nan, "FPG: not a number, treated as missing"),
        ("Age", 95, 95, "Age: above the training range (25 to 79 years)"),
        ("HDL", ">60", 60, "HDL: given as a limit, which is used as the value"),
        ("Age", None, np.nan, ""),
        *[("Sex", cell, 0, "") for cell in ("F", "f", " female", "Woman")],
        *[("Smoker", cell, 1, "") for cell in ("Y", "yes ", 1, 1.0, True, "Positive")],
    ],
)
def test_cells_and_their_flags(name, cell, value, flag):
    np.testing.assert_equal(one(name, **{name: cell}), (value, flag))


@pytest.mark.parametrize(
    ("units", "message"),
    [
        ({"FPG": "stone"}, "not a unit of 'FPG'.*Use mg/dL or mmol/L"),
        ({"Glucoze": "mmol/L"}, "--unit: there is no column 'Glucoze'"),
        ({"Work": "kg"}, "cannot convert 'Work'"),
    ],
)
def test_a_unit_that_cannot_apply_is_an_error(units, message):
    with pytest.raises(InputError, match=message):
        SCHEMA.encode(TABLE, units)


def test_derive_follows_a_change_in_a_part():
    X = COHORT.X.copy()
    np.testing.assert_array_equal(SCHEMA.derive(X), X)
    X[:, SCHEMA.names.index("Weight")] *= 0.9
    bmi = SCHEMA.names.index("BMI")
    np.testing.assert_allclose(SCHEMA.derive(X)[:, bmi], 0.9 * COHORT.X[:, bmi])


def test_a_recorded_variable_can_be_given_by_its_parts():
    schema = build(clinic().assign(BMI=lambda t: 20 + t.Age / 8), predictors=["BMI"]).schema
    assert schema.encode_record({"bmi": 25}).X.tolist() == [[25]]
    assert schema.encode_record({"weight": 100, "Height (m)": 2}).X.tolist() == [[25]]
    with pytest.raises(InputError, match=r"needs 'BMI' \(or 'Weight' and 'Height'\)"):
        schema.encode_record({"weight": 100})


def test_json_round_trip():
    assert Schema.from_json(json.loads(json.dumps(SCHEMA.to_json(), allow_nan=False))) == SCHEMA


@pytest.mark.parametrize(
    "damage", [{"variable": "nonsense"}, {"unit": "furlong"}, {"kind": "binary"}, {"derived": True}]
)
def test_a_damaged_schema_is_refused(damage):
    data = SCHEMA.to_json()
    data["columns"][0] |= damage
    with pytest.raises(InputError, match="list of predictors is damaged"):
        Schema.from_json(data)


def test_one_heavy_patient_in_many_scenarios_is_not_a_batch_in_pounds():
    scenarios = pd.DataFrame([PATIENT | {"Weight": 150, "Age": age} for age in range(40, 70)])
    assert set(SCHEMA.encode(scenarios).X[:, SCHEMA.names.index("Weight")]) == {150}
