"""Nothing is learned from held-out rows."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import diarisk
from diarisk.studies.development import Development
from diarisk.studies.nested import run_fold
from diarisk.studies.plan_file import make_plan
from diarisk.studies.splits import outer_splits
from diarisk.studies.workers import running
from tests.synthetic import QUICK, clinic_table

EVERY_STAGE = {
    "models": "stacking,hybrid,naive_bayes",
    "final": "blend",
    "calibration": "isotonic",
    "prevalence": 0.1,
    "preparation": {
        "impute": "mice",
        "outliers": "iqr",
        "scale": "minmax",
        "select": ["spearman", "rfe", "aic"],
        "resample": "smote_nc",
    },
    "model": {"naive_bayes": {"learner": "logistic", "tune": {"trials": 3}}},
}


@pytest.mark.parametrize("settings", [{}, EVERY_STAGE], ids=["default", "every stage"])
def test_a_folds_outcomes_do_not_touch_its_predictions(settings):
    development = Development.of(clinic_table(), make_plan(**QUICK | settings))
    sample = development.arranged.sample
    own, other, _ = outer_splits(development.arranged, development.plan)
    y = sample.y.copy()
    y[own.rows.test] = 1 - y[own.rows.test]

    with running(development.plan) as context:
        before, after, other_before, other_after = (
            run_fold(development.recipe(), rows, split, context)
            for split in (own, other)
            for rows in (sample, replace(sample, y=y))
        )
    assert not before.failures
    for name, scored in before.scored.items():
        np.testing.assert_array_equal(after.scored[name].proba, scored.proba)
        np.testing.assert_array_equal(after.scored[name].called, scored.called)
        # The same rows train the other fold, so the change is one that could have been seen.
        assert not np.allclose(other_after.scored[name].proba, other_before.scored[name].proba)


def test_noise_gives_an_auroc_whose_interval_covers_a_half():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(300, 200))).add_prefix("x")
    study = diarisk.study(table.assign(Diabetes=rng.integers(2, size=300)), **QUICK)
    assert len(study.cohort.schema.names) == 200
    for performance in study.performance.values():
        assert performance.metrics["auroc"].low < 0.5 < performance.metrics["auroc"].high


def test_copies_are_held_out_together():
    table = pd.concat([clinic_table(150)] * 3, ignore_index=True)
    heldout = diarisk.study(table, **QUICK, models="random_forest").heldout
    assert (heldout.groupby((heldout.row - 1) % 150).fold.nunique() == 1).all()
