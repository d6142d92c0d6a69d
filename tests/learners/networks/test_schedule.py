from hypothesis import given
from hypothesis import strategies as st

from diarisk.learners.networks.schedule import best_epoch


@given(st.lists(st.floats(0, 1), min_size=1, max_size=30), st.integers(1, 5))
def test_the_best_of_the_epochs_run_is_kept(losses, patience):
    remaining = iter(losses)
    best = best_epoch(remaining, float, patience)
    run = len(losses) - len(list(remaining))
    assert best == min(losses[:run])
    assert run >= min(len(losses), patience + 1)


def test_patience_restarts_after_a_real_gain_only():
    remaining = iter([0.9, 0.95, 0.8, 0.85, 0.79999, 0.1])
    assert best_epoch(remaining, float, patience=2) == 0.79999
    assert list(remaining) == [0.1]
