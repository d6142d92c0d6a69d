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


@pytest.mark.parametrize("kind", ["names", "numbers"])
def test_people_are_found_under_any_header(kind):
    person = np.arange(360) // 6
    who = [f"Okafor {i}" for i in person] if kind == "names" else 100_003 + 7919 * person
    cohort = build(clinic(360).assign(Wer=who, Sex=np.where(person % 2, "F", "M")))
    assert "Wer" not in cohort.schema.names
    assert len(set(zip(cohort.groups, person, strict=True))) == len(set(cohort.groups)) == 60


def test_towns_and_rounded_counts_are_not_people():
    town = np.arange(360) // 12
    table = clinic(360).assign(Town=[f"town {i}" for i in town], Platelets=1000 * (150 + 7 * town))
    table["Income"] = np.geomspace(110_000, 990_000, 360).round()
    assert {"Town", "Platelets", "Income"} <= set(build(table).schema.names)
