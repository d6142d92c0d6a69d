from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_equal
from sklearn import metrics as sk

from diarisk.errors import InputError
from diarisk.evaluate import Design, Predictions, assess, classify
from tests.evaluate.helpers import assess_risk, binary, calibrated, triple, width

CLASSES = ("no", "yes")
RISKS = st.sampled_from([0.0, 1.0, 0.3, 1e-320, 1e-30, 1 - 1e-16]) | st.floats(0, 1)


def test_binary_metrics_match_scikit_learn_with_weights_and_ties():
    y, risk = calibrated(500)
    risk = risk.round(2).clip(0.01, 0.99)
    called, weight = risk >= 0.3, np.random.default_rng(1).uniform(0.2, 3, 500)
    w = {"sample_weight": weight}
    expected = {
        "auroc": sk.roc_auc_score(y, risk, **w),
        "average_precision": sk.average_precision_score(y, risk, **w),
        "log_loss": sk.log_loss(y, risk, **w),
        "brier": sk.brier_score_loss(y, risk, **w),
        "accuracy": sk.accuracy_score(y, called, **w),
        "balanced_accuracy": sk.balanced_accuracy_score(y, called, **w),
        "sensitivity": sk.recall_score(y, called, **w),
        "specificity": sk.recall_score(y, called, pos_label=0, **w),
        "ppv": sk.precision_score(y, called, **w),
        "npv": sk.precision_score(y, called, pos_label=0, **w),
        "f1": sk.f1_score(y, called, **w),
        "hamming_loss": sk.hamming_loss(y, called, **w),
        "macro_f1": sk.f1_score(y, called, average="macro", **w),
        "weighted_ppv": sk.precision_score(y, called, average="weighted", **w),
    }
    result = assess_risk(y, risk, Design(weight))
    assert {name: result.metrics[name].value for name in expected} == pytest.approx(expected)
    assert_allclose(result.confusion, sk.confusion_matrix(y, called, **w))
    assert all(e.low < e.value < e.high for e in result.metrics.values())


@pytest.mark.parametrize("middle", [2.0, 0.01], ids=["all called", "one never called"])
def test_three_classes_match_scikit_learn(middle):
    rng = np.random.default_rng(0)
    proba = rng.dirichlet([3, 2, 1], 400)
    y = (rng.random((400, 1)) > proba.cumsum(axis=1)).sum(axis=1)
    called, weight = (proba * [1, middle, 1]).argmax(axis=1), rng.uniform(0.2, 3, 400)
    w, members = {"sample_weight": weight}, np.eye(3)[y]
    expected = {
        "auroc": sk.roc_auc_score(y, proba, multi_class="ovr", **w),
        "weighted_auroc": sk.roc_auc_score(y, proba, multi_class="ovr", average="weighted", **w),
        "average_precision": sk.average_precision_score(members, proba, **w),
        "log_loss": sk.log_loss(y, proba, **w),
        "brier": sk.brier_score_loss(y, proba, **w),
        "balanced_accuracy": sk.balanced_accuracy_score(y, called, **w),
        "ppv": sk.precision_score(y, called, average="macro", zero_division=0, **w),
        "f1": sk.f1_score(y, called, average="macro", **w),
        "weighted_f1": sk.f1_score(y, called, average="weighted", **w),
        "observed_expected": weight @ members[:, 2] / (weight @ proba[:, 2]),
    }
    models = {"m": Predictions(proba[None], called[None])}
    result = assess(y, models, Design(weight), classes="abc", resamples=100)["m"]
    assert {name: result.metrics[name].value for name in expected} == pytest.approx(expected)
    recalls = [result.per_class[name]["sensitivity"].value for name in "abc"]
    assert_allclose(recalls, sk.recall_score(y, called, average=None, **w))
    assert list(result.curves) == ["a", "b", "c"]
    assert result.event_curves is result.curves["c"]


def test_repeats_average_the_metrics_not_the_predictions():
    y, risk = calibrated(300)
    repeats = (risk + np.random.default_rng(1).normal(0, 0.3, (3, 300))).clip(0.01, 0.99)
    area = assess_risk(y, repeats, resamples=0).metrics["auroc"].value
    assert area == pytest.approx(np.mean([sk.roc_auc_score(y, r) for r in repeats]))
    assert area < sk.roc_auc_score(y, repeats.mean(axis=0)) - 0.03


def test_repeating_a_validation_does_not_narrow_its_intervals():
    y, risk = calibrated(200)
    assert_equal(asdict(assess_risk(y, [risk, risk])), asdict(assess_risk(y, risk)))


@given(st.integers(0, 10**6))
def test_whole_weights_equal_repeated_rows_intervals_included(seed):
    y, risk = calibrated(60, seed)
    copies = np.random.default_rng(seed).integers(0, 4, 60)
    person = np.arange(60).repeat(copies)
    weighted = assess_risk(y, risk, Design(copies.astype(float)), resamples=64)
    repeated = assess_risk(y[person], risk[person], Design(clusters=person), resamples=64)
    for name, estimate in weighted.metrics.items():
        assert_allclose(triple(repeated.metrics[name]), triple(estimate), atol=1e-5, err_msg=name)
    ours, theirs = weighted.event_curves, repeated.event_curves
    assert_allclose(ours.calibration.smooth.value, theirs.calibration.smooth.value, atol=1e-7)
    assert_allclose(ours.calibration.e_90, theirs.calibration.e_90, atol=1e-7)
    assert_allclose(triple(ours.decision.model), triple(theirs.decision.model), atol=1e-9)
    assert_allclose(ours.roc.sensitivity, theirs.roc.sensitivity, atol=1e-9)


def test_the_scale_of_the_weights_does_not_matter():
    y, risk = calibrated(200)
    weight = np.random.default_rng(1).uniform(0.2, 3, 200)
    small, large = (assess_risk(y, risk, Design(weight * scale)) for scale in (1e-6, 1e6))
    for name, estimate in small.metrics.items():
        assert_allclose(triple(large.metrics[name]), triple(estimate), atol=1e-7, err_msg=name)


def test_differences_are_paired():
    y, risk = calibrated(600)
    noisy = (risk + np.random.default_rng(1).normal(0, 0.15, 600)).clip(0.01, 0.99)
    models = {"true": binary(risk), "same": binary(risk), "noisy": binary(noisy)}
    results = assess(y, models, classes=CLASSES, reference="true", resamples=4000)
    assert (results["true"].versus_reference, results["true"].delong) == ({}, None)
    for difference in (results["same"].delong, results["same"].versus_reference["auroc"]):
        assert [*triple(difference), difference.p_value] == [0, 0, 0, 1]
    bootstrap = results["noisy"].versus_reference["auroc"]
    assert_allclose(triple(bootstrap), triple(results["noisy"].delong), atol=0.002)
    assert bootstrap.high < 0
    assert bootstrap.p_value < 0.05
    assert width(bootstrap) < 0.7 * width(results["true"].metrics["auroc"])


def test_results_depend_on_the_seed_but_not_on_the_executor():
    y, risk = calibrated(700)
    models = {"a": binary(risk), "b": binary(risk**2)}

    def run(**options):
        return asdict(assess(y, models, classes=CLASSES, reference="a", **options)["b"])

    with ThreadPoolExecutor(2) as pool:
        assert_equal(run(executor=pool), run())
    assert run(seed=1)["metrics"]["auroc"] != run()["metrics"]["auroc"]


def test_intervals_cover_the_value_in_the_population():
    truth = assess_risk(*calibrated(400_000), resamples=0).metrics
    covered = Counter()
    for seed in range(1, 201):
        found = assess_risk(*calibrated(300, seed), resamples=256).metrics
        covered.update(k for k, e in found.items() if e.low <= truth[k].value <= e.high)
    assert covered.pop("ece") >= 180
    assert all(178 <= covered[name] <= 198 for name in truth if name != "ece"), covered


def test_a_perfect_model_has_intervals_that_do_not_collapse():
    y = np.repeat([0, 1], [30, 10])
    metrics = assess_risk(y, y).metrics
    assert np.isnan(triple(metrics["calibration_slope"])).all()
    for name in ("auroc", "sensitivity", "f1", "balanced_accuracy"):
        assert triple(metrics[name]) == pytest.approx([1, 0.71, 1], abs=0.01)
    assert triple(metrics["hamming_loss"]) == pytest.approx([0, 0, 0.09], abs=0.01)


def test_constant_predictions_have_no_slope_and_no_discrimination():
    metrics = assess_risk(np.repeat([0, 1], [80, 20]), np.full(100, 0.2)).metrics
    assert triple(metrics["auroc"]) == pytest.approx([0.5] * 3)
    assert metrics["calibration_in_the_large"].value == pytest.approx(0, abs=1e-9)
    assert np.isnan([metrics["calibration_slope"].value, metrics["ppv"].value]).all()


def test_one_event_gives_a_value_without_an_interval():
    area = assess_risk(np.arange(50) == 40, np.linspace(0.1, 0.9, 50)).metrics["auroc"]
    assert_allclose(triple(area), [40 / 49, np.nan, np.nan])


def test_one_cluster_gives_no_intervals():
    metrics = assess_risk(*calibrated(50), Design(clusters=np.zeros(50, int))).metrics
    assert all(np.isfinite(e.value) and np.isnan(e.low) for e in metrics.values())


@settings(max_examples=150)
@given(st.lists(st.tuples(st.integers(0, 2), RISKS), min_size=1, max_size=12), st.booleans())
@example([(0, 0.2), (0, 0.4)], False)
@example([(1, 0.0), (0, 1.0), (1, 1.0), (0, 0.0)], False)
def test_degenerate_samples_give_ordered_limits_or_nan(rows, three):
    y, risk = map(np.array, zip(*rows, strict=True))
    model = binary(risk)
    if three:
        proba = np.stack([1 - risk, risk / 2, risk / 2], axis=-1)[None]
        model = Predictions(proba, classify(proba, None))
    classes = "abc" if three else "ab"
    models = {"a": model, "b": Predictions(model.proba[:, ::-1], model.predicted[:, ::-1])}
    result = assess(y % len(classes), models, classes=classes, reference="b", resamples=32)["a"]
    assert np.isfinite(result.metrics["log_loss"].value)
    for estimate in [*result.metrics.values(), *result.versus_reference.values()]:
        assert not estimate.low > estimate.high
        assert not np.isinf(triple(estimate)).any()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"y": [0, 2, 1]}, "class numbers from 0 to 1"),
        ({"risk": [0.1, np.nan, 0.3]}, "'model' has no valid prediction for row 2"),
        ({"risk": [0.1, 0.3]}, r"Give \(repeats, 3, 2\)"),
        ({"design": Design(np.array([1, 1, -2.0]))}, "weight of row 3 is -2"),
        ({"design": Design(np.zeros(3))}, "no rows with a weight above zero"),
        ({"design": Design(clusters=np.arange(2))}, "2 clusters for 3 rows"),
        ({"reference": "other"}, "'other' is not a model here"),
        ({"thresholds": [10]}, "Write 10 % as 0.1"),
    ],
)
def test_bad_input_is_named(change, message):
    with pytest.raises(InputError, match=message):
        assess_risk(**{"y": [0, 1, 1], "risk": [0.1, 0.2, 0.3], **change})
