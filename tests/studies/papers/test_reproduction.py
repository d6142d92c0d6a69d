"""Every bundled plan, run whole on a small table."""

import numpy as np
import pytest

import diarisk
from diarisk.errors import InputError
from diarisk.report.document import Figure, Table
from diarisk.report.figures.canvas import picture
from diarisk.report.papers.page import comparison_page
from diarisk.report.papers.verdict import filled
from diarisk.studies.development import Development
from diarisk.studies.papers import PAPERS, analyses
from diarisk.studies.papers.paper import plan_file_for, plan_files
from diarisk.studies.papers.reproduction import runs_of
from diarisk.studies.plan_file import make_plan
from tests.studies.papers import tables

CASES = {
    "hybrid": (tables.survey, {"fasting_glucose", "hba1c", "HOMA_IR"}),
    "stacking": (tables.pima, {"Glucose"}),
    "amnn": (tables.pima, set()),
    "hssae_brfss": (tables.indicators, set()),
    "hssae_ehr": (tables.records, {"blood_glucose_level"}),
    "lifestyle": (tables.survey, set()),
}
"""For each plan, its table and the predictors that only the published arm may use."""


@pytest.mark.parametrize("stem", [stem for stems in PAPERS.values() for stem in stems])
def test_a_plan_runs_both_arms_on_the_same_people(stem):
    table, leaking = CASES[stem]
    plan = make_plan(**tables.quick_settings(stem))
    result = diarisk.reproduce(stem.partition("_")[0], table(), plan=plan)
    published, honest = result.as_published, result.leak_free

    assert {run: study.failures for run, study in result.studies.items() if study.failures} == {}
    assert set(published.cohort.rows) == set(honest.cohort.rows)
    assert set(published.cohort.schema.names) - set(honest.cohort.schema.names) == leaking
    assert list(honest.performance) == [*published.performance, "blend"]
    assert published.plan.leaks and not published.saves_model and not honest.plan.leaks

    figures = analyses.quotable(result)
    assert all(filled(passage, figures) for passage in result.paper.passages)
    for run, models in result.paper.figures.items():
        assert all(f"{run}.{m}.{metric}" in figures for m in models for metric in models[m])

    page = comparison_page(result)
    blocks = [b for s in page.sections for b in s.blocks if isinstance(b, Table | Figure)]
    assert all(b.mark for b in blocks if "as published" in b.title.lower())
    borrowed = {f"{run}_{name}" for run, names in result.paper.borrowed.items() for name in names}
    assert borrowed <= {figure.name for figure in page.figures}
    assert all(picture(f.draw, png=False).svg for f in page.figures if f.name not in borrowed)


def test_the_stacking_papers_classes_have_its_sizes():
    for plan in runs_of(make_plan(plan_files("stacking")[0])).values():
        cohort = Development.of(diarisk.read("pima"), plan).cohort
        assert cohort.classes == ("normal", "prediabetes", "diabetes")
        assert np.bincount(cohort.y).tolist() == [181, 274, 313]


def test_the_amnn_papers_selectors_agree_on_glucose_bmi_and_age():
    plan = runs_of(make_plan(plan_files("amnn")[0]))["as_published"]
    development = Development.of(diarisk.read("pima"), plan)
    chosen = [set(s.variables) for s in development.recipe().leaked.selections.values()]
    agreed = {development.cohort.schema.names[j] for j in set.intersection(*chosen)}
    assert len(chosen) == 6 and agreed >= {"Glucose", "BMI", "Age"}


def test_hssae_knows_its_tables_by_their_columns():
    assert plan_file_for("hssae", tables.indicators()).stem == "hssae_brfss"
    assert plan_file_for("hssae", tables.records()).stem == "hssae_ehr"
    with pytest.raises(InputError, match="'Diabetes_binary' and 'diabetes'"):
        plan_file_for("hssae", tables.pima())


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"leaks": "split_copies"}, r"Move `leaks` under \[variants.as_published\]"),
        ({"variants": {"../up": {}}}, "cannot be called '../up'"),
        ({"variants": {"leak_free": {}}}, "is the plan itself"),
        ({}, r"no \[variants.as_published\]"),
        ({"variants": {"as_published": {}, "late": {"models": "oracle"}}}, "no model called"),
    ],
)
def test_a_bad_plan_is_refused_before_any_run(settings, message):
    with pytest.raises(InputError, match=message):
        runs_of(make_plan(**settings))
