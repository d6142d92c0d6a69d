import lzma

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from diarisk.data.origin import reading_notes
from diarisk.data.public import nhanes
from diarisk.data.public.nhanes_table import CYCLE_2017_2018, CYCLES, ITEMS
from diarisk.data.reading import iter_tables, read_table
from diarisk.errors import InputError

NAN = np.nan


def write(folder, name, **columns):
    frame = pd.DataFrame({"SEQN": [1, 2, 3, 4], **columns}, dtype=float)
    pyreadstat.write_xport(frame, folder / name, file_format_version=5)


def demographics(folder, name, **more):
    people = {"RIDAGEYR": [50, 30, 19, 60], "RIAGENDR": [1, 2, 2, 2]}
    weights = more or {"WTMEC2YR": [100, 200, 300, 0]}
    write(folder, name, **people, **weights, SDMVSTRA=[1] * 4, SDMVPSU=[1, 2, 1, 2])


def test_codes_zeros_and_skipped_questions(tmp_path):
    demographics(tmp_path, "demo_i.xpt")
    write(tmp_path, "BPX_I.XPT", BPXDI1=[0, 70, 1, 1], BPXDI2=[80, 74, 1, 1])
    write(tmp_path, "SMQ_I.xpt", SMQ020=[2, 9, 1, 1], SMQ040=[NAN, NAN, 1, 1])
    write(tmp_path, "GLU_I.xpt", LBXGLU=[99, 140, 1, 1], WTSAF2YR=[250, 0, 1, 1])
    table = read_table(tmp_path)
    assert table["participant_id"].tolist() == [1, 2]  # not the child, nor the unexamined
    assert table["diastolic"].tolist() == [80, 72]
    assert table["smoker"].fillna("unknown").tolist() == ["no", "unknown"]
    assert table["fasting_glucose"].fillna(0).tolist() == [99, 0]
    assert "BMX_I" in reading_notes(table)[1]
    pd.testing.assert_frame_equal(pd.concat(iter_tables(tmp_path)), table)
    with pytest.raises(InputError, match="lacks BMX_I"):
        nhanes.read_nhanes(tmp_path, whole=True)


def test_2017_2018_gives_way_to_the_cycle_that_contains_it(tmp_path):
    demographics(tmp_path, "DEMO_I.xpt")
    demographics(tmp_path, "DEMO_J.xpt")
    assert set(nhanes.read_nhanes(tmp_path)["cycle"]) == {"2015-2016", "2017-2018"}
    demographics(tmp_path, "P_DEMO.xpt", WTMECPRP=[52, 52, 52, 52])
    weights = nhanes.read_nhanes(tmp_path).groupby("cycle")["exam_weight"].first()
    assert weights.to_dict() == pytest.approx({"2015-2016": 100 * 2 / 5.2, "2017-2020": 32})


def test_the_first_two_cycles_together_use_their_four_year_weights(tmp_path):
    for name in ("DEMO.xpt", "DEMO_B.xpt", "DEMO_C.xpt"):
        demographics(tmp_path, name, WTMEC2YR=[90] * 4, WTMEC4YR=[30] * 4)
    assert nhanes.read_nhanes(tmp_path)["exam_weight"].tolist()[::3] == [20, 20, 30]
    assert set(nhanes.read_nhanes(tmp_path, ["2001-2002"])["exam_weight"]) == {90}


@pytest.mark.parametrize("damage", [lambda data: data[:-7], lambda _: b"<html>".ljust(800)])
def test_a_damaged_file_is_named(tmp_path, damage):
    demographics(tmp_path, "DEMO_I.xpt")
    (tmp_path / "BMX_I.xpt.xz").write_bytes(
        lzma.compress(damage((tmp_path / "DEMO_I.xpt").read_bytes()))
    )
    with pytest.raises(InputError, match=r"BMX_I\.xpt\.xz cannot be read.*download it again"):
        nhanes.read_nhanes(tmp_path)


def test_an_absent_cycle_is_named(tmp_path):
    demographics(tmp_path, "DEMO_I.xpt")
    with pytest.raises(InputError, match=r"no NHANES demographic file .* for 2013-2014"):
        nhanes.read_nhanes(tmp_path, ["2013-2014"])


@pytest.mark.parametrize("cycle", [*CYCLES, CYCLE_2017_2018], ids=lambda cycle: cycle.name)
def test_items_have_the_codebooks_counts(public_data, codebook, cycle):
    items = nhanes.read_items(nhanes.find_files(public_data / "nhanes"), cycle)
    book = codebook[codebook["file"].isin(cycle.files) & (codebook["code"] != ".")]
    book, checked = dict(list(book.groupby("variable"))), 0
    for name, item in ITEMS.items():
        variable = next((each for each in item.variables if each in book), None)
        if variable is None or item.combine or name.endswith(("_weight", "_four_years")):
            continue
        rows = book[variable].drop_duplicates("code")
        if item.codes:
            labels = rows["code"].astype(int).map(item.codes[item.variables.index(variable)])
            counts = rows["count"].groupby(labels).sum()
            assert items[name].value_counts().to_dict() == counts[counts > 0].to_dict(), name
            unlabelled = rows["meaning"][labels.isna()]
            assert unlabelled.str.contains("(?i)refused|know|ascertain|determine").all(), name
        else:
            answers = rows[~rows["meaning"].str.contains("(?i)refused|know")]
            assert items[name].count() == answers["count"].sum(), name
        checked += 1
    assert checked >= 35


@pytest.fixture(scope="module")
def codebook(public_data):
    book = pd.read_csv(public_data / "nhanes" / "codebook.tsv.xz", sep="\t", dtype={"code": str})
    return book.assign(variable=book["variable"].str.upper())


def test_the_pooled_table(public_data):
    table = nhanes.read_nhanes(public_data / "nhanes", whole=True)
    assert table["participant_id"].is_unique
    assert table.groupby("stratum")["cycle"].nunique().max() == 1
    # Each set of weights adds up to the adults of the US, some 220 million over these years.
    assert table[["exam_weight", "fasting_weight"]].sum().between(2.1e8, 2.3e8).all()
    barred = table[["pregnant", "known_diabetes", "diabetes_medication", "insulin_treatment"]]
    table = table[~barred.eq("yes").any(axis=1)].dropna(subset=["bmi", "fasting_glucose", "hba1c"])
    diabetes = (table["fasting_glucose"] >= 126) | (table["hba1c"] >= 6.5)
    earlier = diabetes[table["cycle"].between("2005", "2016")]
    later = diabetes[table["cycle"] == "2017-2020"]
    assert (len(earlier), earlier.sum(), len(later), later.sum()) == (11_670, 673, 3_048, 199)
