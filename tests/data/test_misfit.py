import numpy as np
import pytest

from diarisk.data.parts import Parts
from diarisk.errors import InputError
from tests.data.cohorts import build, clinic

TABLE = clinic().assign(Ferritin=np.geomspace(20, 300, 400), Site=np.resize(["A", "B"], 400))
SCHEMA = build(TABLE).schema
MALE = (TABLE.Sex == "Male").astype(int)
CODINGS = {"words": TABLE.Sex, "0/1": MALE, "1/2": 2 - MALE, "H/M": MALE.map({1: "H", 0: "M"})}


@pytest.mark.parametrize("name", ["Sex", "Group"])
@pytest.mark.parametrize(("trained", "given"), [(a, b) for a in CODINGS for b in CODINGS if a != b])
def test_another_coding_of_two_answers_is_refused(name, trained, given):
    table = TABLE.drop(columns="Sex")
    schema = build(table.assign(**{name: CODINGS[trained]})).schema
    with pytest.raises(InputError, match=rf"Column '{name}' holds .*trained on .*Recode it"):
        schema.encode(table.assign(**{name: CODINGS[given]}))


def test_so_it_is_for_one_patient():
    with pytest.raises(InputError, match=r"holds '1', but .* trained on 'female' and 'male'"):
        SCHEMA.encode_record(TABLE.iloc[0].to_dict() | {"Sex": 1})


MISFITS = [
    ({"Work": TABLE.Work.str[0]}, "holds 'd', 'm' and 'r', but"),
    ({"FPG": np.where(TABLE.FPG > 100, "high", "normal")}, "'high' and 'normal', .*plain numbers"),
    ({"HDL": [50, *(f"{x}/200" for x in TABLE.HDL[1:])]}, "plain numbers"),
    ({"Age": TABLE.Age + 1900}, "median of 19.*another scale"),
    ({"Ferritin": TABLE.Ferritin * 1000}, "against 77.46 in training, so it is on another scale"),
]


@pytest.mark.parametrize(("change", "message"), MISFITS)
def test_a_column_that_mostly_cannot_be_read_is_refused(change, message):
    with pytest.raises(InputError, match=message):
        SCHEMA.encode(TABLE.assign(**change))


def in_parts(table):
    frames = (table.iloc[start : start + 50] for start in range(0, len(table), 50))
    return [SCHEMA.encode(part).X for part in Parts([SCHEMA], None).settled(frames, {})]


def test_a_long_table_is_judged_whole():
    table = TABLE.assign(Work=["pilot"] * 50 + TABLE.Work[50:].tolist())
    np.testing.assert_array_equal(np.vstack(in_parts(table)), SCHEMA.encode(table).X)
    with pytest.raises(InputError, match="'Sex' holds '0' and '1'"):
        in_parts(TABLE.assign(Sex=MALE))


@pytest.mark.parametrize(
    ("name", "cell", "rows"),
    [
        ("HDL", "sample clotted", 300),
        ("HDL", "not done", 400),
        ("HDL", 0, 300),
        ("HDL", -1, 300),
        ("Smoker", "unknown", 300),
        ("Sex", "other", 30),
        ("Site", "C", 400),
    ],
)
def test_gaps_and_a_new_site_are_only_missing(name, cell, rows):
    table = TABLE.assign(**{name: [cell] * rows + TABLE[name][rows:].tolist()})
    assert np.isnan(SCHEMA.encode(table).X[:, SCHEMA.names.index(name)]).sum() == rows
