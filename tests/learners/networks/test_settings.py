import re

import numpy as np
import pytest

from diarisk.errors import InputError
from diarisk.fitting import FitContext
from diarisk.learners import networks
from diarisk.learners.networks import AMNNClassifier, DNNClassifier, SSAEClassifier
from diarisk.learners.networks.settings import RULES
from tests.synthetic import mixed_sample


@pytest.mark.parametrize(
    ("network", "message"),
    [
        (DNNClassifier(hidden=64), "DNNClassifier: hidden must be a list of layer sizes"),
        (DNNClassifier(hidden="128-64"), "such as [64, 32], not '128-64'"),
        (DNNClassifier(hidden=[]), "hidden must be a list"),
        (DNNClassifier(dropout=30), "dropout must be a rate of at least 0 and below 1"),
        (DNNClassifier(dropout=[0.2, 0.3]), "dropout has 2 rates for 3 hidden layers"),
        (DNNClassifier(epochs=0), 'epochs must be a whole number of at least 1, or "auto", not 0'),
        (DNNClassifier(batch_size=0.5), "batch_size must be a whole number"),
        (DNNClassifier(learning_rate="0.001"), "learning_rate must be a number above 0"),
        (DNNClassifier(penalty=np.nan), "penalty must be a number of at least 0"),
        (DNNClassifier(early_stopping="no"), "early_stopping must be true or false"),
        (AMNNClassifier(products="plain"), 'products must be "learned" or "published"'),
        (SSAEClassifier(sparsity=0), "sparsity must be a number above 0 and below 1"),
    ],
)
def test_a_bad_setting_is_named_with_what_it_may_be(network, message):
    with pytest.raises(InputError, match=re.escape(message)):
        network.learn(mixed_sample(50), FitContext())


def test_every_setting_has_a_rule():
    classes = [getattr(networks, name) for name in networks.__all__ if name.endswith("Classifier")]
    assert {name for cls in classes for name in cls().get_params()} == {*RULES, "random_state"}


def test_lists_and_numpy_numbers_do_what_tuples_and_numbers_do():
    sample = mixed_sample(100)
    typed = DNNClassifier(
        hidden=list(np.array([128, 64, 32])), dropout=[0.3] * 3, batch_size=np.int64(32)
    )
    margins = (
        network.learn(sample, FitContext())(sample.X) for network in (typed, DNNClassifier())
    )
    np.testing.assert_array_equal(*margins)
