import subprocess
import sys

import numpy as np
import pytest
from sklearn import metrics as sk

from diarisk.errors import InputError
from diarisk.evaluate import accuracy, auroc, log_loss


@pytest.mark.parametrize("n_classes", [2, 3])
def test_match_scikit_learn(n_classes):
    rng = np.random.default_rng(0)
    proba = rng.dirichlet(np.ones(n_classes), 20)[rng.integers(20, size=200)]
    y, weight = rng.integers(n_classes, size=200), rng.uniform(0, 3, 200)
    score, called = proba[:, 1] if n_classes == 2 else proba, proba.argmax(axis=1)
    area = sk.roc_auc_score(y, score, multi_class="ovr", sample_weight=weight)
    loss = sk.log_loss(y, proba, sample_weight=weight)
    for given in (proba, score):
        assert (auroc(y, given, weight), log_loss(y, given, weight)) == pytest.approx((area, loss))
    expected = sk.accuracy_score(y, called, sample_weight=weight)
    assert accuracy(y, called, weight) == pytest.approx(expected)


def test_degenerate_input():
    assert np.isnan([auroc([1, 1], [0.2, 0.3]), auroc([0, 1], [0.2, np.nan])]).all()
    assert log_loss([1, 0], [0.0, 1.0]) == pytest.approx(36.04, abs=0.01)
    with pytest.raises(InputError, match="needs an outcome of 0 or 1"):
        auroc([0, 1, 2], [0.1, 0.2, 0.3])


def test_importing_loads_no_heavy_library():
    code = "import sys, diarisk.evaluate; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numba", "scipy", "sklearn", "statsmodels"} & set(loaded)
