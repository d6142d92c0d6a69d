import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit
from sklearn.metrics import roc_auc_score

import diarisk
from diarisk import InputError
from diarisk.data.schema import Column, Schema
from diarisk.model.eligibility import Eligibility, Exclusion
from tests.studies.cohorts import FAST, screening_table
from tests.synthetic import clinic_table

OWN, NEW = screening_table(), screening_table(seed=1, intercept=-2.0, slope=0.6)
CASE = NEW.Diabetes == "yes"
QUICK = {"validation": {"resamples": 100}}


def codes(result, severity="warning"):
    return {finding.code for finding in result.findings if finding.severity == severity}


def auroc(result):
    return result.performance[result.final].metrics["auroc"].value


@pytest.fixture(scope="module")
def model():
    return diarisk.fit(OWN, **FAST)


@pytest.fixture(scope="module")
def staged():
    return diarisk.fit(clinic_table(900, n_classes=3), **FAST)


@pytest.fixture(scope="module")
def updated(model):
    return diarisk.validate(model, NEW, recalibrate=True, **QUICK)


def test_the_figures_are_those_of_predict_at_the_models_threshold(model):
    result, risk = diarisk.validate(model, NEW, **QUICK), model.predict(NEW).risk
    metrics = result.performance["logistic"].metrics
    np.testing.assert_allclose(result.heldout.risk, risk)
    assert metrics["auroc"].value == pytest.approx(roc_auc_score(CASE, risk))
    assert metrics["observed_expected"].value == pytest.approx(CASE.mean() / risk.mean())
    assert metrics["sensitivity"].value == pytest.approx(
        np.mean(risk[CASE] >= model.card.threshold)
    )
    assert result.model is model and not result.saves_model


def test_another_files_spelling_gives_the_same_figures(model):
    table = NEW.assign(Sex=NEW.Sex.map({"M": 1, "F": 2}), Diabetes=CASE * 1)
    table = table.rename(columns={"Diabetes": "T2D", "BMI": "body mass index"}).iloc[::-1, ::-1]
    labels = {"Sex": {"labels": {"1": "male", "2": "female"}}}
    result = diarisk.validate(model, table, outcome="T2D", columns=labels, **QUICK)
    np.testing.assert_allclose(result.heldout.risk[::-1], model.predict(NEW).risk)
    with pytest.raises(InputError, match="Column 'Sex' holds"):
        diarisk.validate(model, table, outcome="T2D", **QUICK)


def test_the_shift_is_in_standard_deviations(model):
    older = NEW.assign(Age=NEW.Age + 15)
    result = diarisk.validate(model, older, **QUICK)
    expected = (older.Age.mean() - OWN.Age.mean()) / np.sqrt((older.Age.var() + OWN.Age.var()) / 2)
    assert result.shift[0].smd == pytest.approx(expected)
    assert [f.columns for f in result.findings if f.code == "predictor_shift"] == [("Age",)]


def test_recalibration_is_a_logistic_regression_on_the_log_odds(model, updated, tmp_path):
    odds = logit(model.predict(NEW).risk)
    intercept, slope = sm.Logit(CASE, sm.add_constant(odds)).fit(disp=False).params
    updated.model.save(tmp_path / "new.diarisk")
    saved = diarisk.load(tmp_path / "new.diarisk")
    risk = saved.predict(NEW).risk
    np.testing.assert_allclose(risk, expit(intercept + slope * odds), atol=1e-6)
    assert ((risk >= saved.card.threshold) == (expit(odds) >= model.card.threshold)).all()
    assert saved.card.prevalence == pytest.approx(CASE.mean())
    assert "recalibrated" in saved.card.population
    assert saved.card.performance["auroc"][0] == auroc(updated)
    explained = saved.explain(NEW.head(2))
    assert explained.base_risk[0] == pytest.approx(CASE.mean(), abs=0.015)
    np.testing.assert_allclose(explained.filter(regex="^(shap|base)_").sum(axis=1), risk[:2])


def test_recalibrated_figures_are_cross_validated(updated):
    heldout = updated.heldout
    own, odds = heldout.fold == 1, sm.add_constant(logit(heldout.logistic_risk))
    line = sm.Logit(CASE[~own], odds[~own]).fit(disp=False)
    np.testing.assert_allclose(heldout.risk[own], line.predict(odds[own]), atol=1e-6)
    before, after = (p.metrics["observed_expected"] for p in updated.performance.values())
    assert before.high < 0.7 and after.value == pytest.approx(1, abs=0.02)


def test_a_model_that_ranks_backwards_is_not_recalibrated(model):
    with pytest.raises(InputError, match="do not rise with the outcome"):
        diarisk.validate(model, NEW, event="no", recalibrate=True, **QUICK)


def test_copies_do_not_narrow_the_intervals(model):
    few = NEW.head(400)
    once, copied = (
        diarisk.validate(model, t) for t in (few, pd.concat([few] * 4, ignore_index=True))
    )
    a, b = (r.performance["logistic"].metrics["auroc"] for r in (once, copied))
    assert b.high - b.low == pytest.approx(a.high - a.low, rel=0.15)
    assert "copied_rows" in codes(copied)


@pytest.mark.parametrize("outcome", ["ada:diabetes", "Label"])
def test_a_predictor_that_defines_the_outcome_stays_with_a_warning(outcome):
    def fasting(table):
        return table.rename(columns={"Glucose": "FPG"})

    model = diarisk.fit(fasting(clinic_table()), **FAST)
    table = fasting(clinic_table(900, seed=1)).drop(columns="Diabetes")
    table = table.assign(Label=table.FPG >= 126)
    result = diarisk.validate(model, table, outcome=outcome, **QUICK)
    assert [f.columns for f in result.findings if f.code == "defines_outcome"] == [("FPG",)]
    assert result.cohort.schema == model.schema and "defines_outcome" in codes(result)


def test_those_to_whom_the_model_does_not_apply_leave_through_the_flow(model):
    known = Column("known_diabetes", "binary", ("no", "yes"), "known_diabetes", required=False)
    rules = Exclusion("Age", None, 30, "under 30"), Exclusion(known.name, 1, None, "diagnosed")
    limited = replace(
        model, eligibility=Eligibility(Schema((model.schema.columns[0], known)), rules)
    )
    result = diarisk.validate(limited, NEW, **QUICK)  # whose outcome is no "known diabetes"
    step, young = result.cohort.flow[-1], NEW.Age < 30
    assert (step.reason, step.removed) == ("No risk given: under 30", young.sum())
    assert result.heldout.row.tolist() == (NEW.index[~young] + 1).tolist()
    assert result.events == CASE[~young].sum()


def test_an_event_coded_as_zero_keeps_its_meaning():
    def healthy(table):
        return table.assign(Healthy=(table.Diabetes == "no") * 1).drop(columns="Diabetes")

    model = diarisk.fit(healthy(OWN), **FAST | {"outcome": "Healthy", "event": "0"})
    assert diarisk.validate(model, healthy(NEW), **QUICK).events == CASE.sum()
    assert diarisk.validate(model, NEW, outcome="Diabetes", **QUICK).events == CASE.sum()
    with pytest.raises(InputError, match="not obvious which value of 'Status' means the same"):
        diarisk.validate(
            model, healthy(NEW).rename(columns={"Healthy": "Status"}), outcome="Status"
        )


def test_outcomes_of_another_meaning_are_refused(model, staged):
    stages = clinic_table(n_classes=3)
    with pytest.raises(InputError, match="The model predicts one event"):
        diarisk.validate(model, NEW.assign(Diabetes=NEW.index % 3))
    with pytest.raises(InputError, match="prediabetes would be taken for diabetes"):
        diarisk.validate(staged, stages[stages.Diabetes != "diabetes"])
    with pytest.raises(InputError, match="say so with --event yes"):
        diarisk.validate(staged, clinic_table())
    with pytest.raises(InputError, match="threshold cannot be set in a validation"):
        diarisk.validate(model, NEW, threshold=0.3)


def test_a_model_that_sums_classes_is_validated_through_its_risk(staged):
    outputs = {"risk": (2,), "risk_prediabetes_or_worse": (1, 2)}
    card = staged.card.model_copy(update={"outputs": outputs, "threshold": 0.2})
    model, table = replace(staged, card=card), clinic_table(600, seed=2)
    result, risk = diarisk.validate(model, table, **QUICK), model.predict(table).risk
    np.testing.assert_allclose(result.heldout.risk, risk)
    assert ((result.heldout.called == "yes") == (risk >= 0.2)).all()
    new = diarisk.validate(model, table, recalibrate=True, **QUICK).model.predict(table)
    assert new.risk.mean() == pytest.approx((table.Diabetes == "yes").mean(), abs=1e-4)


def test_three_classes_are_recalibrated_together(staged):
    table = clinic_table(900, n_classes=3, seed=3)
    table = table[(table.Diabetes == "normal") | (table.index % 2 == 0)]
    scored = diarisk.validate(staged, table, recalibrate=True, **QUICK).model.predict(table)
    for name, share in table.Diabetes.value_counts(normalize=True).items():
        assert scored[f"risk_{name}"].mean() == pytest.approx(share, abs=0.01)


def test_the_folder_has_the_shape_of_a_studys(model, tmp_path):
    result = diarisk.validate(model, NEW, recalibrate=True, out=tmp_path / "v", **QUICK)
    results = json.loads((tmp_path / "v/results.json").read_text())
    assert (results["n"], results["events"]) == (1500, CASE.sum())
    assert list(results["models"]) == ["logistic", results["final"]]
    assert results["models"][results["final"]]["auroc"]["value"] == auroc(result)
    assert list(results["shift"]) == results["predictors"]
    with pytest.raises(InputError, match="which is an input"):
        diarisk.validate(tmp_path / "v/model.diarisk", NEW, out=tmp_path / "v", overwrite=True)


def test_the_models_own_cohort_is_no_validation(model):
    assert "same_cohort" in codes(diarisk.validate(model, OWN.iloc[::-1], **QUICK))
    assert "same_cohort" not in codes(diarisk.validate(model, NEW, **QUICK))


def test_only_a_category_that_many_share_is_quoted():
    model, table = diarisk.fit(clinic_table(), **FAST), clinic_table(seed=1)
    notes = ["Ann Lee; 4 Elm St", "O'Neil", 'Bo\'s "flat"; Elm \\']
    table.loc[:12, "Region"] = [*notes, *["isles"] * 10]
    findings = diarisk.validate(model, table, **QUICK).findings
    assert [finding.message for finding in findings if "Region" in finding.message] == [
        "Region: unseen category 'isles', treated as missing, in 10 rows.",
        "Region: unseen category, too rare to quote, treated as missing, in 3 rows.",
    ]
