import pytest

from diarisk.explain import shap_ranking
from diarisk.fitting import FitContext
from tests.synthetic import mixed_sample


@pytest.mark.parametrize("n_classes", [2, 3])
def test_the_strongest_variable_is_first_and_noise_is_last(n_classes):
    importance = shap_ranking(mixed_sample(1500, n_classes), FitContext())
    assert (importance.argmax(), importance.argmin()) == (0, 2)
