import numpy as np
import pytest

from tests.data.cohorts import build, clinic, codes

TABLE = clinic(300)
ROW = np.arange(300)


@pytest.mark.parametrize("visits", [3, 20])
def test_an_identifier_that_repeats_groups_its_rows_unasked(visits):
    cohort = build(TABLE.assign(patient_id=ROW // visits))
    assert cohort.groups.tolist() == (ROW // visits).tolist()
    assert codes(cohort, "patient_id") == {"identifier", "repeated_people"}


@pytest.mark.parametrize("filler", [0, np.nan])
def test_a_filler_is_not_a_person(filler):
    cohort = build(TABLE.assign(MRN=np.where(ROW < 90, filler, ROW)))
    assert cohort.groups.tolist() == ROW.tolist()


def test_a_second_identifier_does_not_chain_everyone_together():
    cohort = build(TABLE.assign(doctor_id=ROW % 31, patient_id=ROW // 3))
    assert cohort.groups.tolist() == (ROW // 3).tolist()
