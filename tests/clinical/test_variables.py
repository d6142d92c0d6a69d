import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from diarisk.clinical.magnitudes import likely_units
from diarisk.clinical.naming import hints
from diarisk.clinical.units import UCUM
from diarisk.clinical.variables import CATALOGUE

CONVERTIBLE = [variable for variable in CATALOGUE.values() if len(variable.units) > 1]


@pytest.mark.parametrize(
    ("key", "value", "source", "target", "expected"),
    [
        ("fasting_glucose", 126, "mg/dL", "mmol/L", 6.994),
        ("glucose_2h", 11.1, "mmol/L", "mg/dL", 199.98),
        ("hba1c", 6.5, "%", "mmol/mol", 47.53),
        ("hdl", 1, "mmol/L", "mg/dL", 38.67),
        ("triglycerides", 1.7, "mmol/L", "mg/dL", 150.57),
        ("fasting_insulin", 60, "pmol/L", "µU/mL", 10),
        ("creatinine", 1, "mg/dL", "µmol/L", 88.4),
        ("weight", 220.46, "lb", "kg", 100),
        ("height", 70, "in", "m", 1.778),
    ],
)
def test_conversions_match_published_values(key, value, source, target, expected):
    assert CATALOGUE[key].convert(value, source, target) == pytest.approx(expected, rel=1e-4)


@given(st.sampled_from(CONVERTIBLE), st.integers(100, 50_000), st.data())
def test_a_value_converted_elsewhere_comes_back_as_typed(variable, hundredths, data):
    unit = data.draw(st.sampled_from(variable.units))
    typed = hundredths / 100
    elsewhere = (typed - unit.offset) / unit.scale
    assert variable.convert(elsewhere, unit.symbol, variable.unit) == typed


@pytest.mark.parametrize("variable", CATALOGUE.values(), ids=CATALOGUE)
def test_each_entry_is_consistent_and_found_by_its_names(variable):
    assert variable.plausible[0] <= variable.usual[0] < variable.usual[1] <= variable.plausible[1]
    assert hints(variable.key)[0].variable is variable
    for name in (variable.label, *variable.aliases):
        assert variable in [hint.variable for hint in hints(name)], name
    for unit in variable.symbols:
        assert variable.find_unit(UCUM[unit]) == variable.find_unit(unit) == unit
        if variable.typical:
            cohort = variable.convert(np.array([variable.typical]), variable.unit, unit)
            assert likely_units(variable, cohort)[0] == unit


def test_a_loinc_code_means_one_variable():
    codes = [code for variable in CATALOGUE.values() for code in variable.loinc]
    assert len(codes) == len(set(codes))
