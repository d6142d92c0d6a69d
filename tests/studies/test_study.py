import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import log_loss, roc_auc_score

import diarisk
from diarisk import InputError
from diarisk.studies import provenance
from diarisk.studies.robustness import GRID
from tests.synthetic import QUICK, clinic_table

TABLE = clinic_table()
TWICE = QUICK | {"validation": QUICK["validation"] | {"repeats": 2}}


@pytest.fixture(scope="module")
def study():
    return diarisk.study(TABLE, **TWICE, workers=2)


def test_the_default_lineup(study):
    assert list(study.performance) == [
        "logistic",
        "spline_logistic",
        "xgboost",
        "catboost",
        "dnn",
        "blend",
    ]
    assert study.final == "blend" and not study.failures


def test_each_person_is_held_out_once_per_repeat(study):
    for _, repeat in study.heldout.groupby("repeat"):
        assert repeat.row.tolist() == list(range(1, 301))
        assert repeat.outcome.tolist() == TABLE.Diabetes.tolist()
    first, second = study.held_out.fold
    assert (first != second).any()


def test_the_figures_are_those_of_the_held_out_predictions(study):
    repeats = [part for _, part in study.heldout.groupby("repeat")]
    for metric, score in {"auroc": roc_auc_score, "log_loss": log_loss}.items():
        for name, column in {"blend": "risk", "xgboost": "xgboost_risk"}.items():
            expected = np.mean([score(part.outcome == "yes", part[column]) for part in repeats])
            assert study.performance[name].metrics[metric].value == pytest.approx(expected)


def test_the_threshold_from_training_gives_about_its_sensitivity(study):
    assert study.performance["blend"].metrics["sensitivity"].value == pytest.approx(0.8, abs=0.08)


def test_one_worker_gives_what_two_do(study):
    alone = diarisk.study(TABLE, **TWICE, workers=1)
    pd.testing.assert_frame_equal(alone.heldout, study.heldout, atol=1e-9)
    assert alone.performance["blend"].metrics == study.performance["blend"].metrics


def test_fit_gives_the_model_that_the_study_saves(study):
    fitted = diarisk.fit(TABLE, **TWICE)
    pd.testing.assert_frame_equal(fitted.predict(TABLE), study.model.predict(TABLE))


def test_the_order_of_rows_and_columns_changes_no_model(study):
    shuffled = TABLE.sample(frac=1, random_state=0).iloc[:, ::-1].rename(columns=str.upper)
    risk = diarisk.fit(shuffled, **TWICE).predict(TABLE).risk
    np.testing.assert_allclose(risk, study.model.predict(TABLE).risk, atol=1e-9)


def test_another_seed_gives_other_folds():
    folds = [diarisk.study(TABLE, **QUICK, models="logistic", seed=s).heldout.fold for s in (0, 1)]
    assert (folds[0] != folds[1]).any()


def test_three_classes():
    study = diarisk.study(clinic_table(n_classes=3), **QUICK)
    risks = study.heldout[["risk_normal", "risk_prediabetes", "risk_diabetes"]]
    np.testing.assert_allclose(risks.sum(axis=1), 1)
    assert study.performance["blend"].per_class["diabetes"]["auroc"].low > 0.55


def test_weights_move_the_risk_to_the_weighted_population():
    table = TABLE.assign(w=np.where(TABLE.Diabetes == "yes", 1000.0, 4000.0))
    study = diarisk.study(table, **QUICK, models="logistic", weight="w")
    prevalence = np.average(table.Diabetes == "yes", weights=table.w)
    assert study.model.card.prevalence == pytest.approx(prevalence)
    assert np.average(study.heldout.risk, weights=table.w) == pytest.approx(prevalence, rel=0.1)


def test_a_stated_prevalence_is_both_saved_and_validated():
    study = diarisk.study(TABLE, **QUICK, models="logistic", prevalence=0.05)
    risk = study.model.predict(TABLE).groupby("Diabetes").risk.mean()
    assert 0.95 * risk["no"] + 0.05 * risk["yes"] == pytest.approx(0.05, rel=0.1)
    observed_expected = study.performance["logistic"].metrics["observed_expected"]
    assert observed_expected.value == pytest.approx(1, abs=0.12)
    pooled = study.performance["logistic"].metrics["log_loss"].value
    assert study.folds.scores["log_loss"]["logistic"].mean() == pytest.approx(pooled, rel=0.02)


@pytest.mark.parametrize("resample", ["smote_nc", "class_weights"])
def test_resampling_is_always_recalibrated(resample):
    settings = {"models": "logistic", "calibration": "none", "preparation": {"resample": resample}}
    risk = diarisk.fit(TABLE, **QUICK | settings).predict(TABLE).risk
    assert risk.mean() == pytest.approx((TABLE.Diabetes == "yes").mean(), abs=0.02)


def test_a_learner_that_fails_is_shown_with_its_cause():
    broken = {"xgboost": {"settings": {"subsample": 7}}}
    study = diarisk.study(TABLE, **QUICK, models="xgboost,spline_logistic,hybrid", model=broken)
    assert "subsample" in study.failures["xgboost"]
    assert "member xgboost failed" in study.failures["hybrid"]
    assert sum(finding.code == "model_failed" for finding in study.findings) == 2
    assert list(study.details["blend"]["weights"]) == ["spline_logistic"]


def test_a_final_model_that_fails_stops_the_study():
    with pytest.raises(InputError, match=r"(?s)final model, logistic.*C must be positive"):
        diarisk.study(
            TABLE, **QUICK, models="logistic", model={"logistic": {"settings": {"C": -1}}}
        )


def test_a_class_too_small_is_refused_before_training():
    def no_training(*_):
        raise AssertionError

    rare = TABLE.assign(Diabetes=np.arange(300) < 4)
    with pytest.raises(InputError, match=r"Only 4 .* 5 folds"):
        diarisk.study(rare, outcome="Diabetes", progress=no_training)
    few = TABLE.assign(Diabetes=np.arange(300) < 9)
    with pytest.raises(InputError, match="SMOTE with 5 neighbours"):
        diarisk.study(few, **QUICK, preparation={"resample": "smote"}, progress=no_training)


def test_a_holdout_without_bagging():
    validation = {"split": "holdout", "test_share": 0.3, "resamples": 200}
    settings = {"validation": validation, "bagging": False, "threshold": 0.5, "models": "xgboost"}
    study = diarisk.study(TABLE, **QUICK | settings)
    assert len(study.heldout) == pytest.approx(90, abs=1)
    assert ((study.heldout.risk >= 0.5) == (study.heldout.called == "yes")).all()
    assert all(step.kind != "bag" for step in study.model.predictor.walk())


def test_selection_shares_and_the_robustness_grid():
    settings = {"preparation": {"select": "spearman"}, "report": {"robustness": True}}
    study = diarisk.study(clinic_table(600), **QUICK | settings, models="logistic")
    shares = study.selection_shares["final"]
    assert shares["Glucose"] == 1 and shares["Region"] < 0.5
    assert [(cell.imputer, cell.scaler, cell.selector) for cell in study.robustness] == list(GRID)
    assert all(0.6 < cell.means["auroc"] < 0.85 for cell in study.robustness)
    assert len({cell.means["auroc"] for cell in study.robustness}) > 3
    assert study.embedding.points.shape == (600, 2)


@pytest.mark.parametrize(
    ("groups", "validation", "message"),
    [
        (np.arange(300), {"split": "holdout", "test_share": 0.999}, "training set has no one"),
        (np.arange(300) // 60, {"split": "holdout", "inner_folds": 5}, "in each training set"),
        (np.arange(300) // 150, {"folds": 2, "inner_folds": 2}, "only one group"),
    ],
)
def test_a_split_that_leaves_too_little_to_train_on_is_refused(groups, validation, message):
    settings = QUICK | {"validation": validation, "group": "Ward", "models": "logistic"}
    with pytest.raises(InputError, match=message):
        diarisk.study(TABLE.assign(Ward=groups), **settings)


def test_a_frame_with_lists_in_its_cells_is_hashed():
    def digest(codes):
        return provenance.record(TABLE.assign(Codes=[codes] * 300), None).data_sha256

    assert digest(["E11"]) == digest(["E11"]) != digest(["E10"])


def test_a_plan_that_cannot_be_saved_is_refused_before_training(tmp_path):
    tuned = {"decision_tree": {"tune": {"space": {"max_depth": [None, 3]}}}}
    settings = QUICK | {"models": "decision_tree", "model": tuned, "out": tmp_path / "study"}
    with pytest.raises(InputError, match="cannot be saved"):
        diarisk.study(TABLE, **settings, progress=lambda *_: pytest.fail("it began"))
