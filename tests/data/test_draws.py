import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import kstest

from diarisk.data.cohort import build_cohort
from diarisk.data.draws import draws
from diarisk.data.reading import read_table
from diarisk.data.spec import CohortSpec
from diarisk.data.writing import write_table
from diarisk.errors import InputError
from tests.synthetic import clinic_table

TABLE = clinic_table(600)


def cohort(table=TABLE, **settings):
    return build_cohort(table, CohortSpec(outcome="Diabetes", **settings))


def test_draws_are_uniform_and_independent_between_purposes():
    first, second = draws(TABLE, "one"), draws(TABLE, "two")
    assert kstest(first, "uniform").pvalue > 0.01
    assert abs(np.corrcoef(first, second)[0, 1]) < 0.12


@given(st.integers(0, 1000))
def test_a_row_keeps_its_draw_in_any_order_of_rows_and_columns(seed):
    shuffled = TABLE.sample(frac=1, random_state=seed).sample(frac=1, axis=1, random_state=seed)
    np.testing.assert_array_equal(draws(shuffled, "x"), draws(TABLE, "x")[shuffled.index])


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
def test_a_row_keeps_its_draw_in_any_format(tmp_path, suffix):
    write_table(TABLE, path := tmp_path / f"table.{suffix}")
    np.testing.assert_array_equal(draws(read_table(path), "x"), draws(TABLE, "x"))


def test_classes_are_drawn_to_their_quotas_whatever_the_predictors():
    drawn = cohort(max_class_rows=[80, 60])
    assert np.bincount(drawn.y).tolist() == [80, 60]
    assert (drawn.flow[-1].reason, drawn.flow[-1].removed) == ("Not drawn for the sample", 460)
    np.testing.assert_array_equal(cohort(max_class_rows=[80, 60], drop=["Age"]).rows, drawn.rows)


def test_a_class_under_its_quota_stays_whole():
    assert cohort(max_class_rows=[50, 10_000]).events == cohort().events


def test_quotas_are_filled_from_rows_that_are_eligible():
    drawn = cohort(max_class_rows=[300, 100], max_row_missing=0)
    assert np.bincount(drawn.y).tolist() == [300, 100]
    assert not np.isnan(drawn.X).any()


def test_quotas_must_match_the_classes():
    with pytest.raises(InputError, match="one number for each of no and yes"):
        cohort(max_class_rows=[80])


def test_rows_leave_by_their_share_of_missing_predictors():
    gaps = TABLE["BMI"].isna().sum()
    assert len(cohort(max_row_missing=0.2).y) == 600  # one of five is not more than a fifth
    assert len(cohort(max_row_missing=0.19).y) == 600 - gaps
    assert len(cohort(max_row_missing=0.4, predictors=["Age", "BMI"]).y) == 600 - gaps
    assert len(cohort(max_row_missing=0, drop=["BMI"]).y) == 600
