import numpy as np
import pytest

from diarisk.errors import InputError
from tests.data.cohorts import build, clinic, values

TABLE = clinic(100)


def test_variables_are_derived_whatever_the_units():
    table = TABLE.assign(
        Height=TABLE.Height / 100,
        waist_in=30 + TABLE.Age / 10,
        FPG=TABLE.FPG / 18.016,
        fasting_insulin_pmol_l=TABLE.HDL + 10,
        Neutrophils=TABLE.Age / 10,
        Lymphocytes=TABLE.HDL / 25,
    )
    cohort = build(table)
    expected = {
        "BMI": table.Weight / table.Height**2,
        "waist_to_height": table.waist_in * 0.0254 / table.Height,
        "HOMA_IR": table.fasting_insulin_pmol_l / 6 * table.FPG / 22.5,
        "NLR": table.Neutrophils / table.Lymphocytes,
    }
    for name, wanted in expected.items():
        np.testing.assert_allclose(values(cohort, name), wanted, rtol=1e-3)


def test_glucose_of_unknown_state_gives_no_homa_ir():
    table = TABLE.rename(columns={"FPG": "Glucose"}).assign(Insulin=TABLE.HDL)
    assert "HOMA_IR" not in build(table).schema.names


def test_a_recorded_value_stands_and_its_gaps_are_filled():
    table = TABLE.assign(bmi=np.resize([np.nan, 25, 31], 100))
    first = table.Weight[0] / (table.Height[0] / 100) ** 2
    assert values(build(table), "bmi")[:3] == pytest.approx([first, 25, 31])


@pytest.mark.parametrize("settings", [{"drop": ["bmi"]}, {"drop": ["height"]}, {"derive": False}])
def test_ways_to_do_without_a_derived_variable(settings):
    assert "BMI" not in build(TABLE, **settings).schema.names


def test_only_the_predictors_named():
    assert build(TABLE, predictors=["bmi", "AGE"]).schema.names == ("Age", "BMI")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"drop": ["Smokr"]}, r"--drop: there is no column 'Smokr'. Did you mean 'Smoker'\?"),
        ({"keep": ["age"], "drop": ["AGE"]}, "under both --keep and --drop"),
        ({"predictors": ["NLR"]}, "lacks its parts"),
        ({"keep": ["Outcome"]}, "is the outcome column"),
    ],
)
def test_choices_that_cannot_be_met(settings, message):
    with pytest.raises(InputError, match=message):
        build(TABLE, **settings)
