from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import diarisk
from diarisk import InputError
from diarisk.explain.background import Background
from diarisk.model.case import Case
from tests.synthetic import clinic_table

TABLE = clinic_table()
PREDICTORS = ["Age", "BMI", "Glucose", "Family history", "Region"]
PATIENT = {"Age": 70, "BMI": 36.0, "Glucose": 85, "Family history": "yes", "Region": None}
NO_ONE = dict.fromkeys(PATIENT)


def fit(table=TABLE, **options):
    return diarisk.fit(table, outcome="Diabetes", models="logistic", **options)


@pytest.fixture(scope="module")
def model():
    return fit()


@pytest.fixture(scope="module")
def staged():
    return fit(clinic_table(n_classes=3), classes=["normal", "prediabetes", "diabetes"])


def test_explain_adds_columns_that_sum_to_the_predicted_risk(model):
    table = TABLE.set_index(TABLE.index[::-1] // 2)
    explained, predicted = model.explain(table), model.predict(table)
    added = ["base_risk", *(f"shap_{name}" for name in PREDICTORS)]
    assert list(explained.columns) == [*predicted.columns, *added]
    pd.testing.assert_frame_equal(explained[predicted.columns], predicted)
    np.testing.assert_allclose(explained[added].sum(axis=1), predicted.risk, atol=1e-9)
    assert explained.base_risk.iloc[0] == pytest.approx(model.card.prevalence, abs=0.02)


@pytest.mark.parametrize(
    ("outputs", "suffixes"),
    [
        (None, ["_normal", "_prediabetes", "_diabetes"]),
        ({"risk": (2,), "risk_prediabetes_or_worse": (1, 2)}, ["", "_prediabetes_or_worse"]),
    ],
)
def test_each_output_has_its_own_suffix(staged, outputs, suffixes):
    card = staged.card.model_copy(update={"outputs": outputs or staged.card.outputs})
    explained = replace(staged, card=card).explain([PATIENT]).iloc[0]
    for suffix in suffixes:
        parts = [f"base_risk{suffix}", *(f"shap_{name}{suffix}" for name in PREDICTORS)]
        assert explained[parts].sum() == pytest.approx(explained[f"risk{suffix}"])


def test_a_row_with_no_risk_stays_empty_and_shifts_no_other(model):
    explained = model.explain([NO_ONE, PATIENT], interval=True).filter(regex="risk|shap")
    assert explained.iloc[0].isna().all()
    alone = model.explanation(PATIENT).values[0, :, 0]
    np.testing.assert_allclose(explained.filter(like="shap").iloc[1], alone)
    assert model.explanation(NO_ONE).sentence() == "No risk given: every predictor is missing."
    rules = model.lime([NO_ONE, PATIENT])
    overlap = rules.agreement(model.explanation([NO_ONE, PATIENT])).top_overlap
    assert np.isnan(overlap).tolist() == [True, False]


def test_a_saved_model_explains_alike(model, tmp_path):
    model.save(tmp_path / "m.diarisk")
    loaded = diarisk.load(tmp_path / "m.diarisk")
    pd.testing.assert_frame_equal(loaded.explain(TABLE[:5]), model.explain(TABLE[:5]))


def test_a_background_of_the_wrong_shape_is_damage(model, tmp_path):
    replace(model, background=Background(np.zeros((1, 2)), np.ones(1))).save(tmp_path / "m")
    with pytest.raises(InputError, match="its background does not fit its columns"):
        diarisk.load(tmp_path / "m")


def test_the_average_is_that_of_a_stated_prevalence():
    assert fit(prevalence=0.1).explanation(PATIENT).base[0] == pytest.approx(0.1, abs=0.015)


def test_the_order_of_columns_and_rows_changes_nothing(model):
    turned = fit(TABLE.iloc[::-1, ::-1]).explain([PATIENT])
    pd.testing.assert_frame_equal(turned, model.explain([PATIENT]), check_like=True)


def test_values_and_the_sentence_are_in_clinical_words(model):
    explanation = model.explanation(PATIENT)
    assert explanation.shown() == ["70 years", "36 kg/m²", "85 mg/dL", "yes", "missing"]
    raised, lowered = explanation.sentence().split(", and lowered most by ")
    assert f"risk is {model.predict_one(PATIENT)['risk']:.0%}, against" in raised
    assert "age (70 years)" in raised
    assert "BMI (36 kg/m²)" in raised
    assert lowered.startswith("glucose (85 mg/dL)")


def test_lime_names_rules_that_the_patient_meets_and_agrees_with_shap(model):
    rules = model.lime(PATIENT)
    age, _, glucose, family, region = rules.rules()
    assert (age[:5], glucose[:6], family, region) == ("over ", "up to ", "yes", "missing")
    assert rules.agreement(model.explanation(PATIENT)).sign_agreement == 1
    cohort = model.lime(TABLE[:40]).agreement(model.explanation(TABLE[:40]))
    assert cohort.rank_correlation.mean() > 0.5


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::PendingDeprecationWarning")
def test_to_shap_keeps_the_sum(staged):
    pytest.importorskip("shap")
    converted = staged.explanation([PATIENT]).to_shap("risk_prediabetes")
    risk = staged.predict_one(PATIENT)["risk_prediabetes"]
    assert converted[0].values.sum() + converted[0].base_values == pytest.approx(risk)
    assert converted.feature_names[1] == "BMI"


def test_progress_is_counted_to_the_end(model):
    steps = []
    model.explain(TABLE, progress=lambda _, done, total: steps.append(done / total))
    assert steps == sorted(steps)
    assert steps[0] < steps[-1] == 1


def test_intervals_hold_the_risk_and_narrow_with_more_rows(model):
    few, many = (m.predict(TABLE, interval=True) for m in (model, fit(clinic_table(n=3000))))
    assert ((few.risk_low < few.risk) & (few.risk < few.risk_high)).all()
    assert (many.risk_high - many.risk_low).mean() < 0.6 * (few.risk_high - few.risk_low).mean()


def test_an_unbagged_model_gives_no_interval():
    unbagged = fit(bagging=False)
    assert Case.of(unbagged, PATIENT).intervals == {}
    with pytest.raises(InputError, match="gives no intervals"):
        unbagged.predict(TABLE, interval=True)


def test_what_if_gives_the_risk_of_the_changed_patient(model):
    risk = model.predict_one(PATIENT)["risk"]
    result = model.what_if(PATIENT, threshold=risk - 0.03)
    (change,) = result.changes
    assert result.new_risk == pytest.approx(
        model.predict_one(PATIENT | {"BMI": change.after})["risk"]
    )
    slid = model.risk_columns(model.after(PATIENT, {"bmi": change.after}))
    assert slid["risk"][0] == pytest.approx(result.new_risk)
    assert model.what_if(PATIENT).threshold == model.card.threshold


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda m: m.what_if(TABLE), "one patient at a time"),
        (lambda m: m.what_if(NO_ONE), "nothing to explain.*every predictor is missing"),
        (lambda m: m.what_if(PATIENT, threshold=20), "between 0 and 1"),
        (lambda m: m.what_if(PATIENT, output="odds"), "gives no 'odds'. It gives risk"),
        (lambda m: replace(m, background=None).explain(TABLE), "cannot explain its risks"),
        (lambda m: m.explain(TABLE.assign(base_risk=1)), "already has a column named 'base_risk'"),
    ],
)
def test_refusals_say_why(model, call, message):
    with pytest.raises(InputError, match=message):
        call(model)


def test_a_weight_can_be_changed_in_a_model_that_takes_only_bmi():
    model = diarisk.load("screening")
    patient = {"age": 58, "sex": "male", "height": 170, "weight": 100}
    slid = model.risk_columns(model.after(patient, {"weight": 90}))
    assert slid["risk"][0] == pytest.approx(model.predict_one(patient | {"weight": 90})["risk"])


def test_the_background_counts_people_not_visits_or_clinics():
    table = TABLE.assign(clinic=np.arange(300) % 6, patient=np.arange(300) % 60)
    assert len(fit(table, group="clinic", drop="patient").background.rows) == 30
    assert len(fit(table, group="clinic", id="patient").background.rows) == 6
    assert len(fit(table, id="patient", drop="clinic").background.rows) == 6


def test_the_sentence_gives_known_values_as_reasons():
    explanation = diarisk.load("screening").explanation({"age": 55, "sex": "male", "bmi": 36})
    assert any(r.shown == "missing" and r.contribution > 0.005 for r in explanation.reasons())
    assert "BMI (36 kg/m²)" in explanation.sentence() and "missing" not in explanation.sentence()
