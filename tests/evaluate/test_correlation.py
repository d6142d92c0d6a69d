import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_equal

from diarisk.evaluate import correlations


@given(st.integers(0, 10**6))
def test_weighted_pairs_match_pandas_on_repeated_rows(seed):
    rng = np.random.default_rng(seed)
    X = (rng.normal(size=(50, 8)) + rng.normal(size=(50, 1))).round(1)
    X[rng.random(50) < 0.2, 0] = X[rng.random(50) < 0.3, 2:4] = X[:, 5] = np.nan
    X[:, 6] = 0.1
    copies = rng.integers(0, 4, 50)
    table, result = pd.DataFrame(X.repeat(copies, axis=0)), correlations(X, copies)
    assert_allclose(result.pearson, table.corr(), atol=1e-12)
    assert_allclose(result.spearman, table.corr("spearman"), atol=1e-12)
    present = np.isfinite(X[copies > 0]).astype(int)
    assert_equal(result.n, present.T @ present)
