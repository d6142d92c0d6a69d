"""Subgroups, published scores and capacity, as a study gives them."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

import diarisk
from diarisk import InputError
from diarisk.evaluate import Estimate, Subgroup
from diarisk.studies.subgroups import protected
from tests.studies.cohorts import FAST, screening_table

TABLE = screening_table().assign(
    Ward=["rare"] * 6 + ["east"] * 494 + ["west"] * 1000, Income=np.arange(1500) % 100
)
CASE = TABLE.Diabetes == "yes"


@pytest.fixture(scope="module")
def study():
    report = FAST["report"] | {"tests": 77}
    named = {"subgroups": ["ward", "Income"], "drop": ["Ward", "Income", "Sex"]}
    return diarisk.study(TABLE, **FAST | named | {"report": report})


def test_sex_and_age_come_unasked_and_need_not_be_predictors(study):
    labels = {header: [s.label for s in each] for header, each in study.subgroups.items()}
    assert labels == {
        "Sex": ["female", "male"],
        "Age": ["under 40", "40 to under 60", "60 or over"],
        "Ward": ["east", "rare", "west"],
        "Income": ["under 25", "25 to under 50", "50 to under 75", "75 or over"],
    }
    women, own = study.subgroups["Sex"][0], TABLE.Sex == "F"
    assert (women.n, women.events) == (own.sum(), CASE[own].sum())
    area = roc_auc_score(CASE[own], study.heldout.risk[own])
    assert women.metrics["auroc"].value == pytest.approx(area)


def test_a_small_cell_cannot_be_found_by_subtraction(study):
    east, rare, west = study.subgroups["Ward"]
    assert (rare.n, rare.events, rare.metrics) == (None, None, {})
    assert (east.n, east.events, west.n) == (None, None, 1000)
    assert "auroc" in east.metrics and not {"prevalence", "net_benefit"} & set(east.metrics)


@given(st.lists(st.tuples(st.integers(0, 30), st.integers(1, 30)), min_size=1, max_size=6))
def test_what_the_totals_leave_over_is_never_a_small_cell(counts):
    subgroups = [
        Subgroup(
            str(k),
            a + b,
            None if a + b < 10 or 0 < min(a, b) < 10 else a,
            {"ppv": Estimate(1, 1, 1)},
        )
        for k, (a, b) in enumerate(counts)
    ]
    hidden = [
        pair
        for pair, s in zip(counts, protected(subgroups, counts), strict=True)
        if s.events is None
    ]
    if 0 < len(hidden) < len(counts):
        assert len(hidden) > 1 and not any(0 < total < 10 for total in np.sum(hidden, axis=0))


def test_a_column_of_names_is_no_subgroup():
    table = TABLE.assign(Doctor=[f"Dr {i % 99}" for i in range(1500)])
    with pytest.raises(InputError, match="'Doctor' has 99 different values"):
        diarisk.study(table, **FAST, subgroups="Doctor")


def test_the_ada_test_is_a_range_where_an_item_is_unknown(study):
    t, ada = TABLE, study.published.compared["ada"]
    points = np.digitize(t.Age, [40, 50, 60]) + np.digitize(t.BMI, [25, 30, 40]) + (t.Sex == "M")
    points += (t[["Family history", "Hypertension"]] == "yes").sum(axis=1) + (t.Active == "no")
    most = points + (t.Sex == "F") + t.BMI.between(23, 25, inclusive="left")
    for end, score in {"lowest": points, "highest": most}.items():
        assert ada.ends[end].auroc.value == pytest.approx(roc_auc_score(CASE, score))
        assert ada.ends[end].workload.rival.value == pytest.approx(np.mean(score >= 5))
        assert ada.ends[end].workload.sensitivity.value == pytest.approx(np.mean(score[CASE] >= 5))
    assert len(ada.unknown) == 2 and "Waist" in study.published.lacking["FINDRISC"]


def test_a_score_and_the_model_are_judged_on_the_same_people():
    table = TABLE.assign(BMI=TABLE.BMI.mask(TABLE.index < 500), Ethnicity="white")
    study = diarisk.study(table.assign(**{"Gestational diabetes": "no"}), **FAST)
    ada, area = study.published.compared["ada"], roc_auc_score(CASE[500:], study.heldout.risk[500:])
    assert ada.n == 1000 and list(ada.ends) == ["exact"]
    assert ada.ends["exact"].difference.value == pytest.approx(area - ada.ends["exact"].auroc.value)


def test_a_score_never_reads_the_glucose_that_defines_the_outcome():
    rng = np.random.default_rng(0)
    labs = {
        "FPG": (105, 18),
        "HDL": (50, 9),
        "Triglycerides": (140, 25),
        "SBP": (125, 12),
        "DBP": (78, 8),
    }
    table = TABLE.assign(**{name: rng.normal(*at, 1500).round() for name, at in labs.items()})
    assert "framingham" in diarisk.study(table, **FAST).published.compared
    derived = diarisk.study(table.drop(columns="Diabetes"), **FAST | {"outcome": "ada:diabetes"})
    assert "Fasting glucose" in derived.published.lacking["Framingham Offspring score"]


def test_capacity_counts_the_cases_among_those_at_highest_risk(study):
    found = CASE[study.heldout.risk.nlargest(77).index].sum()
    assert study.capacity.cases_found.at(77).value == pytest.approx(found)
    assert study.capacity.tests_per_case.at(77).value == pytest.approx(77 / found)


def test_a_dropped_column_with_faults_stops_nothing():
    table = TABLE.assign(**{"Waist (cm)": 5000 + np.arange(1500) % 50})
    assert "FINDRISC" in diarisk.study(table, **FAST, drop="Waist (cm)").published.lacking
