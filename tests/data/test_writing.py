import csv
import datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest

from diarisk.data import writing
from diarisk.data.reading import read_table
from diarisk.data.writing import TableWriter, write_table
from diarisk.errors import InputError

FRAME = pd.DataFrame(
    {
        "id": ["007", "008", "009"],
        "age": [50, 31, 32],
        "change": [-1.5, np.nan, 0.123456789012],
        "note": ['said "no", twice', "two\nlines\there", "Köln"],
    }
)
FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t=1", "\r=1"]


@pytest.mark.parametrize("suffix", ["csv", "TSV", "csv.gz", "parquet", "xlsx"])
def test_what_is_written_in_parts_is_read_back(tmp_path, suffix):
    with TableWriter(tmp_path / f"t.{suffix}") as writer:
        writer.write(FRAME[:1])
        writer.write(FRAME[1:])
    pd.testing.assert_frame_equal(read_table(tmp_path / f"t.{suffix}"), FRAME)


def test_cells_read_as_text_are_written_unchanged(tmp_path):
    content = 'id,bmi,crp,note\n007,33.60,<0.5,"a, b"\n008,NA,-1.0,\n'
    (tmp_path / "in.csv").write_text(content)
    write_table(read_table(tmp_path / "in.csv", as_text=True), tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == content


@pytest.mark.parametrize("dtype", ["str", object, "category"])
def test_no_formula_in_csv(tmp_path, dtype):
    harmless = ["-1.5", "-1,5", "+2", "-1e-3", "-", "a=b"]
    write_table(pd.DataFrame({"=x": FORMULAS + harmless}, dtype=dtype), tmp_path / "t.csv")
    with (tmp_path / "t.csv").open(newline="") as file:
        cells = [cell for (cell,) in csv.reader(file)]
    assert cells == ["'=x", *(f"'{formula}" for formula in FORMULAS), *harmless]


def test_no_formula_in_a_workbook_and_numbers_are_numbers(tmp_path):
    frame = pd.DataFrame({"=x": [*FORMULAS, "#REF!", "bell\a"], "n": "-1.5", "id": 2**60 + 1})
    write_table(frame, tmp_path / "t.xlsx")
    text, numbers, ids = openpyxl.load_workbook(tmp_path / "t.xlsx").active.columns
    assert {cell.data_type for cell in text} == {"s"} and text[1].value == "=1+1"
    assert (numbers[1].value, ids[1].value) == (-1.5, str(2**60 + 1))


@pytest.mark.parametrize("suffix", ["csv", "parquet", "xlsx"])
def test_every_kind_of_column(tmp_path, suffix):
    day = datetime.datetime(2024, 1, 31)
    frame = pd.DataFrame(
        {
            "mixed": [1.5, "<0.5", 2.0],
            "gaps": pd.array([1, None, 3], "Int64"),
            "day": [day, None, day],
            "zoned": pd.to_datetime([day] * 3, utc=True),
            "flag": [True, False, True],
            "none": None,
            "lists": [["a"], [], ["b"]],
        }
    )
    write_table(frame, tmp_path / f"t.{suffix}")
    back = read_table(tmp_path / f"t.{suffix}")
    assert back["mixed"][1] == "<0.5" and back["none"].isna().all()
    assert back["gaps"].dropna().tolist() == [1, 3]
    assert str(back["day"][0]) in ("2024-01-31 00:00:00", "2024-01-31")


@pytest.mark.parametrize("suffix", ["csv", "parquet", "xlsx"])
def test_an_interruption_leaves_the_old_file(tmp_path, suffix):
    path = tmp_path / f"t.{suffix}"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), TableWriter(path) as writer:
        writer.write(FRAME)
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "old"


def test_refusals(tmp_path, monkeypatch):
    monkeypatch.setattr(writing, "_SHEET_ROWS", 2)
    with pytest.raises(InputError, match=r"End the name with one of \.csv"):
        write_table(FRAME, tmp_path / "t.doc")
    with pytest.raises(InputError, match="Excel's limit"):
        write_table(FRAME, tmp_path / "t.xlsx")
    with pytest.raises(InputError, match="nothing to write"), TableWriter(tmp_path / "t.csv"):
        pass
    with pytest.raises(InputError, match="differ"), TableWriter(tmp_path / "t.csv") as writer:
        writer.write(FRAME)
        writer.write(FRAME[["age"]])
    assert not list(tmp_path.iterdir())
