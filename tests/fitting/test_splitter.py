import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from diarisk.fitting import FitContext, Splitter
from diarisk.fitting.splitter import holdout
from tests.synthetic import mixed_sample, sample_of


@given(st.integers(0, 1000), st.integers(2, 7), st.integers(10, 200))
def test_each_row_is_held_out_once_and_with_its_group(seed, folds, n_groups):
    rng = np.random.default_rng(seed)
    sample = sample_of(
        np.zeros((200, 1)), rng.integers(3, size=200), groups=rng.integers(n_groups, size=200)
    )
    splits = Splitter(folds).split(sample, seed)
    assert sorted(np.concatenate([split.test for split in splits])) == list(range(200))
    for train, test in [*splits, holdout(sample, 0.3, seed)]:
        assert len(train) + len(test) == 200
        assert not set(sample.groups[train]) & set(sample.groups[test])


@given(st.integers(0, 1000), st.integers(5, 60))
def test_folds_share_each_class_evenly(seed, cases):
    sample = sample_of(np.zeros((203, 1)), np.arange(203) < cases)
    counts = [np.bincount(sample.y[test]) for _, test in Splitter(5).split(sample, seed)]
    assert np.ptp(counts, axis=0).max() <= 1


def test_a_holdout_takes_its_share_of_each_class():
    sample = sample_of(np.zeros((768, 1)), np.arange(768) < 268)
    assert np.bincount(sample.y[holdout(sample, 0.3, 0).test]).tolist() == [150, 80]


def test_early_stopping_never_uses_training_rows():
    train, held = FitContext().stopping_split(mixed_sample(100))
    assert (len(train), len(held)) == (80, 20) and not set(train.groups) & set(held.groups)
