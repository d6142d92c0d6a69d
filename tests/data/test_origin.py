import numpy as np
import pandas as pd

from diarisk.data.origin import reading_notes, row_name, set_origin


def test_rows_keep_their_numbers_through_slices_and_parquet(tmp_path):
    frame = pd.DataFrame({"age": [50, 31, 32]})
    set_origin(frame, "cohort.csv", np.array([4, 5, 17]), notes=["One.", "Two."])
    assert row_name(frame, 1) == "row 5 of cohort.csv"
    assert row_name(frame[frame["age"] < 40]["age"], 1) == "row 17 of cohort.csv"
    frame.to_parquet(tmp_path / "t.parquet")
    assert reading_notes(pd.read_parquet(tmp_path / "t.parquet")) == ("One.", "Two.")


def test_rows_from_no_file_are_counted_from_one():
    assert row_name(pd.DataFrame({"age": [50, 31]}, index=["a", "b"]), 1) == "row 2"
