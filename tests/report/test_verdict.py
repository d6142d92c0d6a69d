import subprocess
import sys
from math import nan

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from diarisk.data.findings import Finding
from diarisk.evaluate import Difference, Estimate
from diarisk.report import verdict
from diarisk.report.rivals import Contest

LABELS = {"blend": "Blend", "dnn": "Network"}
IDEAL = (1.0, 0.92, 1.08)


@pytest.mark.parametrize(
    ("auroc", "grade"),
    [
        ((0.93, 0.91, 0.95), "very well"),
        ((0.84, 0.81, 0.87), "well"),
        ((0.798, 0.77, 0.83), "well"),  # it is printed as 0.80
        ((0.74, 0.70, 0.78), "moderately well"),
        ((0.62, 0.56, 0.68), "poorly"),
        ((0.81, 0.48, 0.97), "chance"),
        ((0.40, nan, nan), "chance"),
        ((nan, nan, nan), "unknown"),
    ],
)
def test_discrimination(auroc, grade):
    judged = verdict.judge_discrimination(Estimate(*auroc))
    assert judged.grade == grade
    assert "nan" not in judged.evidence


def risks(slope=IDEAL, ratio=IDEAL, ece=(0.02, 0.0, 0.05)):
    names = ("calibration_slope", "observed_expected", "ece")
    return {name: Estimate(*e) for name, e in zip(names, (slope, ratio, ece), strict=True)}


@pytest.mark.parametrize(
    ("metrics", "grade", "words"),
    [
        (risks(), "good", "agree"),
        (risks(slope=(0.97, 0.96, 0.98)), "good", "agree"),
        (risks(slope=(0.6, 0.5, 0.7)), "off", "too extreme"),
        (risks(slope=(1.5, 1.2, 1.8)), "off", "too close to the average"),
        (risks(ratio=(0.7, 0.6, 0.8)), "off", "too high overall"),
        (risks(ratio=(1.4, 1.2, 1.6)), "off", "too low overall"),
        (risks(ece=(0.09, 0.06, 0.12)), "off", "parts of their range"),
        (risks(slope=(0.8, 0.4, 1.3)), "uncertain", "cannot be ruled out"),
        (risks(slope=(1.0, nan, nan)), "uncertain", "cannot be ruled out"),
        (risks(slope=(nan, nan, nan)), "unknown", "not estimable"),
    ],
)
def test_calibration(metrics, grade, words):
    judged = verdict.judge_calibration({"yes": metrics})
    assert judged.grade == grade
    assert words in judged.headline


def test_calibration_is_that_of_the_worst_class():
    by_class = {"normal": risks(), "prediabetes": risks(slope=(0.5, 0.3, 0.7)), "diabetes": risks()}
    judged = verdict.judge_calibration(by_class)
    assert judged.grade == "off"
    assert judged.headline == "For prediabetes, its risks are too extreme."


def contest(model, gain, bootstrap_p, folds_p):
    difference = Difference(gain, gain - 0.004, gain + 0.004, bootstrap_p)
    return Contest(model, "auroc", difference, bootstrap_p, folds_p)


@pytest.mark.parametrize(
    ("results", "grade", "words"),
    [
        ([("blend", 0.03, 0.001, 0.01)], "better", "Blend did better on AUROC by both"),
        ([("blend", 0.03, 0.001, None)], "better", "by the paired bootstrap, allowing for 1 rival"),
        ([("blend", 0.005, 0.001, 0.01)], "better", "may change few decisions"),
        ([("blend", 0.0, 1, 1), ("dnn", 0.03, 0.001, 0.01)], "better", "Network did better"),
        ([("blend", 0.03, 0.001, 0.3)], "unconfirmed", "does not confirm"),
        ([("blend", 0.002, 0.4, 0.5)], "none", "+0.002 (95% CI −0.002 to 0.006)"),
        ([("blend", 0.005, 0.1, 0.5)], "none", "leaves out the luck of training"),
        ([("blend", -0.03, 0.001, 0.01)], "worse", "behind on AUROC"),
    ],
)
def test_rivals(results, grade, words):
    judged = verdict.judge_rivals([contest(*result) for result in results], LABELS, "blend")
    assert judged.grade == grade
    assert words in judged.evidence


def test_without_rivals_nothing_is_claimed():
    assert verdict.judge_rivals([], LABELS, "blend") is None


def test_the_threshold_in_people():
    judged = verdict.explain_threshold(np.array([[1380, 460], [30, 130]]), 0.064)
    assert judged.headline == "At a risk of 6.4% or more, it flags 295 of every 1,000 people."
    assert judged.evidence == (
        "Of the 80 who have the outcome, it finds 65 and misses 15. "
        "Of the 920 who do not, it flags 230 needlessly."
    )


def test_three_classes_in_people():
    confusion = np.array([[20, 5, 0], [10, 20, 5], [0, 10, 30]])
    judged = verdict.explain_classes(confusion, ["normal", "prediabetes", "diabetes"])
    assert "right for 70 of every 100" in judged.headline
    assert "20 of 35 (prediabetes)" in judged.evidence
    assert judged.evidence.endswith("right for 40.")


@given(st.lists(st.integers(0, 5000), min_size=9, max_size=9).filter(any))
def test_whole_people_add_up_and_stay_close(cells):
    confusion = np.reshape(cells, (3, 3))
    people, counts = verdict.natural_frequencies(confusion)
    assert np.sum(counts) == people
    assert abs(counts - people * confusion / confusion.sum()).max() < 2


def test_warnings_name_their_columns():
    findings = [
        Finding("doubtful", ("HbA1c",), "HbA1c all but defines the outcome.", "warning"),
        Finding("copies", ("a", "b"), "Two columns agree.", "warning"),
        Finding("power", (), "The power is 99%.", "note"),
    ]
    assert list(verdict.warnings_of(findings)) == [
        "HbA1c all but defines the outcome.",
        "Two columns agree. (a and b)",
    ]


def test_a_long_run_of_warnings_still_names_each_column():
    findings = [Finding("placeholder", (c,), f"{c} has 999.", "warning") for c in "VWXYZ"]
    assert list(verdict.warnings_of(findings))[3:] == [
        "The audit lists 2 more of that kind: Y and Z."
    ]


def test_only_columns_that_left_are_called_left_out():
    findings = [
        Finding("defines_outcome", ("HbA1c",), "", "action"),
        Finding("zero_as_missing", ("BMI",), "", "action"),
        Finding("repeated_people", ("household",), "", "action"),
    ]
    assert verdict.left_out(findings, ["BMI"]) == ("HbA1c",)


def test_the_verdict_needs_no_matplotlib():
    code = "import sys, diarisk.report.verdict; print('matplotlib' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
