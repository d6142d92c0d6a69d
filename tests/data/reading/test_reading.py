import io
import lzma
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from diarisk.data.cells import labels, row_name
from diarisk.data.reading import as_frame, iter_tables, read_table
from diarisk.errors import InputError

LONG = 2**60 + 1
COLUMNS = {"id": [LONG, None], "age": [50, 31]}
RECORDS = [{"id": LONG, "age": 50}, {"age": 31}]


def test_the_bundled_example():
    pima = read_table("pima")
    assert (pima.shape, pima["Outcome"].sum()) == ((768, 9), 268)
    assert pima.iloc[0].tolist() == [6, 148, 72, 35, 0, 33.6, 0.627, 50, 1]


def test_bad_arguments(tmp_path):
    with pytest.raises(InputError, match=r"There is no file .*absent\.csv"):
        read_table(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="Cannot open"):
        read_table(tmp_path)
    with pytest.raises(InputError, match="not a workbook"):
        read_table("pima", sheet="a")
    with pytest.raises(InputError, match="decimal mark must be"):
        read_table("pima", decimal="comma")


@pytest.mark.parametrize("table", [pl.DataFrame(COLUMNS), pa.table(COLUMNS), COLUMNS, RECORDS])
def test_other_libraries_tables(table):
    frame = as_frame(table)
    assert frame["age"].tolist() == [50, 31]
    assert labels(frame["id"]).categories.tolist() == [str(LONG)]


def test_polars_text_and_categories():
    table = pl.DataFrame({"a": ["x", None], "b": ["y", "z"]}).cast({"b": pl.Categorical})
    frame = as_frame(table)
    assert labels(frame["a"]).codes.tolist() == [0, -1]
    assert labels(frame["b"]).tolist() == ["y", "z"]


def test_one_patient_and_no_table():
    assert as_frame({" age": 50, "sex": "F"}).to_dict("records") == [{"age": 50, "sex": "F"}]
    with pytest.raises(InputError, match="ndarray is not a table"):
        as_frame(np.zeros((2, 2)))


def test_parquet_whole_and_in_parts(tmp_path):
    frame = pd.DataFrame({"age": range(5)}, index=[9, 3, 4, 1, 0])
    frame.to_parquet(tmp_path / "t.parquet")
    assert read_table(tmp_path / "t.parquet").to_dict("list") == {"age": [0, 1, 2, 3, 4]}
    parts = list(iter_tables(tmp_path / "t.parquet", rows=2))
    assert [part["age"].tolist() for part in parts] == [[0, 1], [2, 3], [4]]
    assert row_name(parts[2], 0) == "row 5 of t.parquet"
    (tmp_path / "t.parquet").write_bytes((tmp_path / "t.parquet").read_bytes()[:-20])
    with pytest.raises(InputError, match="damaged"):
        read_table(tmp_path / "t.parquet")


def test_a_folder_of_parts(tmp_path):
    for name, content in {"1.csv": "a,b\n1,2\n", "2.csv": "b;a\n4;3\n", "_SUCCESS": ""}.items():
        (tmp_path / name).write_text(content)
    assert pd.concat(iter_tables(tmp_path)).to_dict("list") == {"a": ["1", "3"], "b": ["2", "4"]}
    (tmp_path / "3.csv").write_text("a,c\n1,2\n")
    with pytest.raises(InputError, match=r"3\.csv does not have the same columns.*b, c"):
        list(iter_tables(tmp_path))


@pytest.mark.parametrize(
    "name",
    [
        "brfss/diabetes_012_health_indicators_BRFSS2015.csv.gz",
        "ehr/diabetes_prediction_dataset.csv.gz",
        "iraq/Dataset of Diabetes .csv",
        "vanderbilt/Diabetes.csv",
        "vanderbilt/Diabetes_Classification.xlsx",
        "framingham/framingham.sas7bdat",
    ],
)
def test_public_files_read_as_pandas_reads_them(public_data, name):
    readers = {"xlsx": partial(pd.read_excel, engine="openpyxl"), "sas7bdat": pd.read_sas}
    read = readers.get(name.split(".")[-1], pd.read_csv)
    expected = read(public_data / name)
    pd.testing.assert_frame_equal(read_table(public_data / name), expected, check_dtype=False)


def test_the_forms_of_pima_agree(public_data):
    pima = read_table("pima")
    bare = read_table(public_data / "pima/pima-indians-diabetes.data.csv", names=list(pima))
    pd.testing.assert_frame_equal(bare, pima)
    pd.testing.assert_frame_equal(read_table(public_data / "pima/semicolon.csv"), pima)
    arff = read_table(public_data / "pima/diabetes.arff")
    np.testing.assert_array_equal(arff.iloc[:, :8], pima.iloc[:, :8])


def test_nhanes_zero_weights_are_zero(public_data):
    path = public_data / "nhanes/GLU_D.XPT.xz"
    expected = pd.read_sas(io.BytesIO(lzma.decompress(path.read_bytes())), format="xport")
    frame = read_table(path)
    np.testing.assert_allclose(frame, expected, atol=1e-70)
    assert (frame["WTSAF2YR"] == 0).sum() == (expected["WTSAF2YR"] < 1e-70).sum() > 0
