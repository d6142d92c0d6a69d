from datetime import date

import pytest

from diarisk.clinical.care import Chart, Reading

TODAY, EARLIER, EARLIEST = date(2025, 6, 1), date(2024, 3, 1), date(2020, 1, 1)


def test_the_latest_is_the_newest_by_date_and_an_undated_value_is_the_oldest():
    readings = [Reading("hdl", 1.0, "mmol/L", EARLIER), Reading("hdl", 60, None, EARLIEST)]
    chart = Chart((*readings, Reading("hdl", 70)), TODAY)
    assert chart.values == {"hdl": 38.67}
    assert [reading.value for reading in chart.history("hdl")] == [70, 60, 1.0]


def test_a_newer_weight_replaces_an_older_bmi():
    readings = (
        Reading("bmi", 22, when=EARLIEST),
        Reading("height", 2, "m", EARLIEST, sources=("h",)),
        Reading("weight", 120, "kg", EARLIER, sources=("w",)),
    )
    assert Chart(readings, TODAY).latest["bmi"] == Reading(
        "bmi", 30, None, EARLIER, None, ("w", "h")
    )
    assert Chart(readings, TODAY).on(EARLIEST).values["bmi"] == 22


@pytest.mark.parametrize(("day", "ratio"), [(EARLIER, 2), (EARLIEST, None)])
def test_a_ratio_needs_one_blood_count(day, ratio):
    counts = Reading("neutrophils", 4, when=EARLIER), Reading("lymphocytes", 2, when=day)
    assert Chart(counts, TODAY).values.get("nlr") == ratio


def test_a_limit_is_no_exact_value():
    assert Chart((Reading("hba1c", 14, comparator=">"),), TODAY).values == {}


def test_age_is_in_completed_years_on_the_day():
    chart = Chart((), TODAY, born=date(1990, 6, 2))
    assert (chart.values["age"], chart.on(date(2020, 6, 2)).values["age"]) == (34, 30)


@pytest.mark.parametrize(
    ("day", "said"),
    [
        (None, "undated"),
        (TODAY, "today"),
        (date(2025, 5, 31), "2025-05-31, 1 day ago"),
        (EARLIER, "2024-03-01, 15 months ago"),
        (EARLIEST, "2020-01-01, 5 years ago"),
    ],
)
def test_it_says_how_old_a_value_is(day, said):
    assert Chart((), TODAY).dated(Reading("bmi", 30, when=day)) == said


def test_a_result_is_not_shown_on_the_other_side_of_a_cut_off():
    assert Reading("fasting_glucose", 125.97).shown == "125.9 mg/dL"
    assert Reading("hba1c", 5.7).shown == "5.7 %"
    assert Reading("hdl", 49.97).shown == "50 mg/dL"
