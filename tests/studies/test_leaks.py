"""Each leak does its harm when a plan declares it, and only then."""

import json
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import diarisk
from diarisk.errors import InputError
from diarisk.studies.development import Development
from diarisk.studies.nested import run_fold
from diarisk.studies.plan_file import make_plan
from diarisk.studies.splits import outer_splits
from diarisk.studies.workers import running
from tests.synthetic import QUICK, clinic_table

PLAIN = QUICK | {
    "models": "logistic",
    "bagging": False,
    "calibration": "none",
    "threshold": 0.5,
    "report": {"tsne": False, "explanations": False},
}
FOREST = {
    "models": "random_forest",
    "model": {"random_forest": {"settings": {"min_samples_leaf": 1}}},
}


def noise(rows, columns, share=0.5):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(rows, columns))).add_prefix("x")
    return table.assign(Diabetes=(rng.random(rows) < share).astype(int))


def figure(table, metric="auroc", **settings):
    study = diarisk.study(table, **PLAIN | settings)
    return study.performance[study.final].metrics[metric].value


def test_selecting_before_the_split_finds_signal_in_noise():
    table, select = noise(120, 300), {"preparation": {"select": {"method": "pearson", "keep": 15}}}
    assert figure(table, **select, leaks="prepare_before_split") > 0.72
    assert figure(table, **select) < 0.62
    assert figure(table, **select, prepare_once=True) < 0.62


def test_resampling_before_the_split_finds_signal_in_noise():
    table, smote = noise(400, 6, 0.15), FOREST | {"preparation": {"resample": "smote"}}
    assert figure(table, **smote, leaks="resample_before_split") > 0.85
    assert figure(table, **smote) < 0.62


def test_synthetic_rows_lie_among_real_ones_of_their_class_in_the_schemas_columns():
    settings = {"preparation": {"resample": "smote_nc"}, "leaks": "resample_before_split"}
    real, grown = (
        Development.of(clinic_table(), make_plan(**PLAIN | more)).cohort for more in ({}, settings)
    )
    n = len(real.y)
    assert np.bincount(grown.y).tolist() == [n - real.events] * 2
    assert grown.flow[-1].remaining == len(grown.y) == len(np.unique(grown.groups))
    np.testing.assert_array_equal(grown.y, real.y[grown.rows])
    known = ~np.isnan(real.X[grown.rows[:n]])
    np.testing.assert_array_equal(grown.X[:n][known], real.X[grown.rows[:n]][known])
    cases = real.X[real.y == 1]
    assert (grown.X[n:] >= np.nanmin(cases, axis=0) - 1e-9).all()
    assert (grown.X[n:] <= np.nanmax(cases, axis=0) + 1e-9).all()


def test_splitting_copies_lets_a_forest_remember_them():
    table = pd.concat([noise(120, 5)] * 3, ignore_index=True)
    assert figure(table, **FOREST, leaks="split_copies") > 0.9
    assert figure(table, **FOREST) < 0.65


def test_without_recalibration_resampling_overstates_risk():
    table, smote = noise(600, 3, 0.15), {"preparation": {"resample": "smote"}}
    assert figure(table, "observed_expected", **smote, leaks="no_recalibration") < 0.4
    assert figure(table, "observed_expected", **smote) == pytest.approx(1, abs=0.1)


def test_a_predictor_that_makes_the_outcome_stays_only_if_declared():
    banded = {"outcome": "Glucose", "bands": {"cuts": [105], "labels": ["no", "yes"]}}
    assert figure(clinic_table(), **banded, leaks="outcome_in_predictors") > 0.99
    assert figure(clinic_table(), **banded) < 0.75


def test_preparing_once_still_learns_nothing_from_held_out_rows():
    preparation = {"impute": "mice", "select": "aic", "scale": "minmax", "resample": "smote_nc"}
    plan = make_plan(**QUICK, models="logistic", preparation=preparation, prepare_once=True)
    development = Development.of(clinic_table(), plan)
    sample, split = (
        development.arranged.sample,
        outer_splits(development.arranged, development.plan)[0],
    )
    X, y = sample.X.copy(), sample.y.copy()
    y[split.rows.test] = 1 - y[split.rows.test]
    X[split.rows.test[1:], 0] *= 5
    with running(development.plan) as context:
        before, after = (
            run_fold(replace(development.recipe(), everyone=rows), rows, split, context)
            for rows in (sample, replace(sample, X=X, y=y))
        )
    np.testing.assert_array_equal(*(f.scored["logistic"].proba[0] for f in (before, after)))


def test_a_leaky_study_is_marked_everywhere_and_saves_no_model(tmp_path):
    study = diarisk.study(clinic_table(), **PLAIN, leaks="split_copies", out=tmp_path / "out")
    page = (tmp_path / "out/report.html").read_text(encoding="utf-8")
    captions = re.findall(r"<(?:fig)?caption>.*?</(?:fig)?caption>", page, re.DOTALL)
    assert len(captions) > 10 and all("Leaky by design" in caption for caption in captions)
    assert "None: the plan declares leaks." in page and "are calibrated to" not in page
    drawings = list((tmp_path / "out/figures").glob("*.svg"))
    assert drawings and all(b"Leaky by design" in path.read_bytes() for path in drawings)
    results = json.loads((tmp_path / "out/results.json").read_bytes())
    assert results["leaks"] == ["split_copies"]
    assert results["findings"][0]["code"] == "declared_leak"
    assert not list((tmp_path / "out").glob("*.diarisk"))
    for model in (study.model, study.fitted["logistic"]):
        with pytest.raises(InputError, match="declares `leaks`"):
            model.save(tmp_path / "model.diarisk")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"leaks": "split_copies"}, "Remove `leaks` from the plan"),
        ({"leaks": "everything"}, "'outcome_in_predictors'"),
        ({"leaks": "resample_before_split"}, 'needs resample = "smote"'),
        ({"leaks": "no_recalibration", "calibration": "platt"}, 'needs calibration = "none"'),
    ],
)
def test_fit_refuses_leaks_and_a_plan_refuses_those_that_cannot_apply(settings, message):
    with pytest.raises(InputError, match=message):
        diarisk.fit(clinic_table(), **PLAIN | settings)
