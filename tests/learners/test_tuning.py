import numpy as np
import pytest

from diarisk import InputError
from diarisk.fitting import FitContext
from diarisk.learners import LogisticClassifier, NaiveBayesClassifier
from diarisk.learners.crossfit import inner_folds
from diarisk.learners.search import Range, Search
from diarisk.learners.tuning import tune
from tests.synthetic import mixed_sample, sample_of


def tuned(sample, **search):
    context = FitContext()
    folds = inner_folds(sample, context)
    return tune(LogisticClassifier(), Search(**search), folds, sample, context).details


def test_a_grid_finds_the_penalty_that_the_data_need():
    rng = np.random.default_rng(0)
    noise = sample_of(rng.normal(size=(100, 40)), rng.integers(2, size=100))
    search = {"method": "grid", "space": {"C": [1e-4, 10.0]}}
    assert tuned(noise, **search) == {"settings": {"C": 1e-4}, "trials": 2}
    assert tuned(mixed_sample(), **search) == {"settings": {"C": 10.0}, "trials": 2}


def test_a_bayesian_search_keeps_to_its_trials_and_repeats():
    first = tuned(mixed_sample(), trials=8)
    assert first == tuned(mixed_sample(), trials=8)
    assert first["trials"] == 8 and first["settings"]["C"] > 0.05


def test_a_spent_time_budget_ends_the_search_after_one_trial():
    assert tuned(mixed_sample(), seconds=1e-9)["trials"] == 1


def test_ranges_are_whole_only_if_written_so():
    assert Range(low=3, high=8).points() == [3, 6, 8]
    assert Range(low=0.01, high=1, log=True).points() == pytest.approx([0.01, 0.1, 1])


def test_a_bad_space_is_refused_with_the_choices():
    with pytest.raises(InputError, match=r"Cannot tune 'depth'.*: C\."):
        Search(space={"depth": [1]}).space_for(LogisticClassifier())
    with pytest.raises(InputError, match="no usual search space"):
        Search().space_for(NaiveBayesClassifier())
