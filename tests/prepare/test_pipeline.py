from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from diarisk.errors import InputError
from diarisk.fitting import FitContext
from diarisk.prepare.pipeline import Preparation, check_class_sizes, prepare
from tests.synthetic import mixed_sample


def test_the_defaults_do_nothing():
    sample = mixed_sample()
    done = prepare(sample, Preparation(), FitContext())
    assert done.sample is sample
    assert done.selections == {}
    np.testing.assert_array_equal(done.step(sample.X), sample.X)


@given(
    st.builds(
        Preparation,
        max_missing=st.sampled_from([0.05, 1.0]),
        impute=st.sampled_from(["mean", "median", "mode", "mice"]),
        indicators=st.booleans(),
        select=st.sampled_from([(), "pearson", ("mrmr", "aic", "rfe")]),
        coding=st.sampled_from(["none", "one_hot", "ordinal"]),
        scale=st.sampled_from(["none", "minmax", "standard", "robust"]),
        resample=st.sampled_from(["none", "smote", "smote_nc", "class_weights"]),
    ),
    st.sampled_from([2, 3]),
)
def test_new_rows_are_treated_as_the_training_rows_were(plan, n_classes):
    sample = mixed_sample(200, n_classes)
    before = sample.X.copy()
    done = prepare(sample, plan, FitContext())
    X, layout = done.sample.X, done.sample.layout
    np.testing.assert_allclose(done.step(sample.X), X[:200], atol=1e-12)
    np.testing.assert_allclose(done.step(sample.X[7:8]), X[7:8], atol=1e-12)
    np.testing.assert_array_equal(sample.X, before)
    assert np.isfinite(X).all()
    assert X.shape[1] == len(layout.levels) == len(layout.variables)
    assert layout.scaled == (plan.scale != "none")
    for j in np.flatnonzero(layout.levels):
        assert set(X[:, j]) <= set(range(layout.levels[j]))
    assert not any(step.holds_rows for step in done.step.walk())


def test_outliers_leave_the_training_rows_only():
    sample = mixed_sample()
    sample.X[0, 0] = 50
    done = prepare(sample, Preparation(outliers="zscore", scale="minmax"), FitContext())
    assert 0 not in done.sample.groups
    assert len(done.step(sample.X)) == len(sample)
    assert done.step(sample.X)[0, 0] > 5  # the scale was learned without it


def test_selections_keep_the_numbers_of_variables_after_one_is_dropped():
    plan = Preparation(max_missing=0.02, select="aic", coding="one_hot")
    done = prepare(mixed_sample(1000), plan, FitContext())
    chosen = done.selections["final"]
    assert chosen.variables == (0, 3, 4)
    assert list(chosen.scores) == [0, 2, 3, 4]
    assert {move.variable for move in chosen.path} == {None, 0, 3, 4}
    assert done.sample.layout.variables.tolist() == [0, 3, 4, 4, 4, 4]


def test_a_ranker_scores_whole_variables_and_never_sees_validation_rows():
    def ranker(sample, context):
        assert context.validation is None
        assert sample.layout.variables.tolist() == [0, 1, 2, 3, 4]
        return np.array([0, 9, 1, 2, 8])

    plan = Preparation(impute="mean", indicators=True, select={"method": "shap", "keep": 2})
    context = replace(FitContext(), validation=mixed_sample(seed=1))
    done = prepare(mixed_sample(), plan, context, {"shap": ranker})
    assert done.sample.layout.variables.tolist() == [1, 4, 1]
    with pytest.raises(InputError, match="'shap' needs a ranker"):
        prepare(mixed_sample(), plan, context)


def test_a_class_too_small_for_smote_is_refused_with_the_remedy():
    check_class_sizes(6, Preparation(resample="smote"))
    check_class_sizes(1, Preparation(resample="class_weights"))
    with pytest.raises(InputError, match=r"needs 6 training rows.* has 5\..*neighbours = 4"):
        check_class_sizes(5, Preparation(resample="smote_nc"))
