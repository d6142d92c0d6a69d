"""Where a table came from, so that a message can point at the row as the user sees it.

It travels in `frame.attrs`, which pandas copies to every column and slice and stores in Parquet
as JSON. Plain strings keep the first cheap and the second possible.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from diarisk.arrays import Ints


def set_origin(
    frame: pd.DataFrame,
    source: str,
    rows: Ints | None = None,
    decimal: str | None = None,
    notes: Sequence[str] = (),
) -> pd.DataFrame:
    """Record the file's name, the spreadsheet number of each row, and the file's decimal mark."""
    frame.attrs = {"source": source}
    if rows is not None and len(rows):
        index = frame.index.to_numpy()
        offsets = rows - index
        changes = np.flatnonzero(np.diff(offsets, prepend=offsets[0] - 1))
        frame.attrs["row_offsets"] = " ".join(f"{index[i]}:{offsets[i]}" for i in changes)
    if decimal:
        frame.attrs["decimal"] = decimal
    for note in notes:
        add_note(frame, note)
    return frame


def as_part(frame: pd.DataFrame, conventions: Mapping[str, str]) -> pd.DataFrame:
    """Mark a frame as part of a longer table, with what that table's columns show as a whole."""
    frame.attrs["conventions"] = dict(conventions)
    return frame


def is_part(table: pd.DataFrame | pd.Series) -> bool:
    return "conventions" in table.attrs


def convention(column: pd.Series) -> str | None:
    """For part of a longer column: the decimal mark that the whole shows, or "+" if it has one."""
    return column.attrs.get("conventions", {}).get(column.name)


def add_note(frame: pd.DataFrame, note: str) -> pd.DataFrame:
    """Record something that was done in reading the file, for the user to check."""
    frame.attrs["notes"] = "\n".join([*reading_notes(frame), note])
    return frame


def reading_notes(frame: pd.DataFrame) -> tuple[str, ...]:
    """Which sheet was read, and which rows of the file were not taken for patients."""
    return tuple(frame.attrs.get("notes", "").splitlines())


def row_name(table: pd.DataFrame | pd.Series, position: int) -> str:
    """For example "row 17 of cohort.csv": the number that a spreadsheet shows beside the row."""
    source, index = table.attrs.get("source"), table.index[position]
    if source is None or not isinstance(index, int | np.integer):
        return f"row {position + 1}"
    offset = 1
    for run in table.attrs.get("row_offsets", "").split():
        start, shift = map(int, run.split(":"))
        if start > index:
            break
        offset = shift
    return f"row {index + offset} of {source}"
