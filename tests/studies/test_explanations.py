import json

import numpy as np
import pytest

import diarisk
from diarisk.explain.background import Background
from diarisk.predictors.linear import Linear
from diarisk.report.document import Page
from diarisk.report.render import write_page
from diarisk.report.results_json import results_of, to_json
from diarisk.report.sections.explanations import section
from diarisk.studies.explanation_budget import Budget
from tests.synthetic import QUICK, clinic_table

TABLE = clinic_table(n=600)


def quick_study(table=TABLE, **options):
    return diarisk.study(table, **QUICK | {"models": "logistic"} | options)


def figures_of(study):
    return json.loads(to_json(results_of(study)))["explanations"]


@pytest.fixture(scope="module")
def study():
    return quick_study()


def test_importance_is_that_of_the_saved_model(study):
    assert len(study.explanations.sample) == len(TABLE)
    explained, variables = study.model.explain(TABLE), figures_of(study)["outputs"]["risk"]
    for name, variable in variables.items():
        size = variable["importance"]
        assert size["value"] == pytest.approx(explained[f"shap_{name}"].abs().mean())
        assert size["low"] < size["value"] < size["high"]
    assert list(variables)[-1] == "Region"


def test_bands_follow_the_truth(study):
    variables = figures_of(study)["outputs"]["risk"]
    assert variables["Family history"]["band"] == ["yes"]
    assert variables["Glucose"]["band"] == [[pytest.approx(101, abs=4), None]]


def test_refitting_moves_explanations_less_in_a_larger_cohort(study):
    small, large = figures_of(study), figures_of(quick_study(clinic_table(n=6000)))
    assert 0 < large["instability"]["members"] < small["instability"]["members"]
    assert 0 < large["instability"]["bootstrap"] < small["instability"]["bootstrap"]
    assert large["fold_agreement"]["kendall_w"] > 0.8
    assert large["lime"]["top_overlap"] > 0.7


def test_example_patients_are_no_one_in_the_cohort(study):
    examples = study.explanations.examples
    assert examples.risk[0, 0] < examples.base[0] < examples.risk[1, 0]
    assert not (examples.X[:, None] == study.cohort.X).all(axis=2).any()


def test_neither_order_nor_workers_change_the_figures(study):
    assert figures_of(quick_study(TABLE[::-1], workers=1)) == figures_of(study)


def test_a_plan_can_turn_them_off():
    study = quick_study(report={"explanations": False, "tsne": False})
    assert figures_of(study) is None
    assert section(study) is None


def test_one_unbagged_fit_has_no_figures_that_need_refits(tmp_path):
    study = quick_study(bagging=False, validation={"split": "holdout", "resamples": 100})
    figures = figures_of(study)
    assert figures["instability"]["members"] is figures["fold_agreement"]["spearman"] is None
    write_page(Page("", "", [section(study)]), tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert "resampling patients" in page
    assert "Kendall" not in page


def test_pimas_prediabetes_band_is_100_to_125(tmp_path):
    study = diarisk.study(
        "pima",
        outcome="Glucose",
        keep="Glucose",
        drop="Outcome",
        classes=["normal", "prediabetes", "diabetes"],
        bands={"cuts": [70, 100, 126], "labels": ["diabetes", "normal", "prediabetes", "diabetes"]},
        validation={"folds": 2, "repeats": 1, "inner_folds": 3, "resamples": 100},
        report={"tsne": False},
    )
    ((low, high),) = figures_of(study)["outputs"]["risk_prediabetes"]["Glucose"]["band"]
    assert (low, high) == pytest.approx((100, 125), abs=3)
    write_page(Page("", "", [section(study)]), tmp_path / "page.html")
    assert f"{low:g} to {high:g} mg/dL" in (tmp_path / "page.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("pareto", [True, False])
def test_a_hybrid_is_chosen_from_the_pareto_front_unless_the_plan_says_not(pareto):
    members = {"hybrid": {"members": ["logistic", "naive_bayes"]}}
    study = quick_study(TABLE[:200], models="hybrid", model=members, pareto=pareto)
    assert ("pareto" in study.details["hybrid"]) == pareto


def test_shap_can_select_variables():
    study = quick_study(preparation={"select": [{"method": "shap", "keep": 4}]})
    shares = study.selection_shares["shap"]
    assert shares["Glucose"] == 1
    assert min(shares, key=shares.get) == "Region"


def test_a_wider_model_is_explained_for_fewer_patients():
    def budget(variables):
        rows = np.random.default_rng(0).normal(size=(32, variables))
        model = Linear(np.ones((variables, 1)), np.zeros(1))
        return Budget.of(model, Background(rows, np.full(32, 1 / 32)), rows=1000, folds=5)

    narrow, wide = budget(8), budget(200)
    assert (narrow.patients, narrow.background, narrow.coalitions) == (1000, 32, 256)
    assert wide.patients * wide.background < narrow.patients * narrow.background / 4
