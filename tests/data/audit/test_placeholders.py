import numpy as np
import pytest

from tests.data.cohorts import build, clinic, codes, values

TABLE = clinic(500)
U = np.random.default_rng(0).random(500)


@pytest.mark.parametrize(
    ("cells", "reported"),
    [
        (np.where(U < 0.2, 0.73, U), True),
        (np.where(U < 0.02, 999, 50 * U), True),
        (np.where(U < 0.02, -9, 50 * U), True),
        (np.where(U < 0.5, 0, 40 * U), False),
        ((99.4 * U).round(), False),
        ((3 * U).astype(int) - 1, False),
    ],
)
def test_stand_ins_are_reported_and_left_as_they_are(cells, reported):
    cohort = build(TABLE.assign(x=cells))
    assert ("placeholder" in codes(cohort, "x")) == reported
    np.testing.assert_array_equal(values(cohort, "x"), cells)
