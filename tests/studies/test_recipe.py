import numpy as np
import pytest

import diarisk
from diarisk.learners.logistic import LogisticClassifier
from tests.synthetic import QUICK, clinic_table

BARE = QUICK | {"models": "logistic", "report": {"tsne": False, "explanations": False}}
ONE_FIT = {"bagging": False, "calibration": "none", "threshold": 0.5}


@pytest.mark.parametrize(
    ("change", "fits"),
    [({}, 1), ({"calibration": "platt"}, 4), ({"threshold": None}, 4), ({"bagging": True}, 3)],
)
def test_inner_folds_are_fitted_only_where_something_needs_them(monkeypatch, change, fits):
    sizes, learn = [], LogisticClassifier._learn

    def counted(self, sample, context):
        sizes.append(len(sample))
        return learn(self, sample, context)

    monkeypatch.setattr(LogisticClassifier, "_learn", counted)
    diarisk.fit(clinic_table(), **BARE | ONE_FIT | change)
    assert len(sizes) == fits


def test_skipping_the_inner_folds_changes_no_risk():
    table = clinic_table()
    quick, slow = (diarisk.fit(table, **BARE | ONE_FIT | {"threshold": t}) for t in (0.5, None))
    np.testing.assert_array_equal(quick.predict(table)["risk"], slow.predict(table)["risk"])


def test_the_default_recipe_is_that_of_a_plain_study_whatever_the_plan_prepares():
    table, once = clinic_table(200), {"split": "holdout", "inner_folds": 2, "resamples": 100}
    plain = diarisk.study(table, **BARE | {"models": "blend", "validation": once})
    preparation = {"select": {"method": "pearson", "keep": 1}, "resample": "smote"}
    settings = BARE | {"bagging": False, "validation": once, "preparation": preparation}
    beside = diarisk.study(table, **settings, default_recipe=True)
    assert (beside.final, list(beside.performance)) == ("logistic", ["logistic", "blend"])
    np.testing.assert_array_equal(beside.heldout["blend_risk"], plain.heldout["risk"])


def test_a_repeated_holdout_scores_every_split_and_pools_the_first():
    def study(repeats):
        validation = {"split": "holdout", "test_share": 0.3, "repeats": repeats, "resamples": 100}
        return diarisk.study(clinic_table(), **BARE | ONE_FIT | {"validation": validation})

    once, often = study(1), study(6)
    scores = often.folds.scores["auroc"]["logistic"]
    assert len(set(scores)) == 6
    assert often.heldout.equals(once.heldout)
    assert often.performance["logistic"].metrics["auroc"].value == pytest.approx(scores[0])
