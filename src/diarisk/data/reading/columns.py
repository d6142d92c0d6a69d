"""Columns as a frame should hold them: one of each name, and numbers as numbers."""

from collections import Counter
from functools import lru_cache

import numpy as np
import pandas as pd
import pyarrow as pa

from diarisk.data.cells import decimal_marks, is_missing, looks_like_number, parse_numbers
from diarisk.data.reading.layout import clean_name
from diarisk.errors import InputError

# Leading zeros, or more digits than a float holds exactly.
_IDENTIFIER = r"""\s*(?:'|=")?(?:0\d+|\d{16,})"?\s*"""
_SAMPLE = 300


def typed(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame with its missing cells as NaN and its columns of numbers as numbers.

    Where such a column has cells like `<0.5` or `haemolysed`, these stay among the numbers as
    text, so that the audit can count them.
    """
    result = pd.DataFrame({name: _typed(frame[name]) for name in frame}, copy=False)
    result.attrs = frame.attrs
    return result


def find_decimal(frame: pd.DataFrame) -> str | None:
    """The decimal mark, if the numbers that are written as text agree on one."""
    marks: Counter[str] = Counter()
    for _, column in frame.head(20 * _SAMPLE).items():
        if column.dtype.kind == "O":
            cells = column.dropna().unique()[:50].tolist()
            if 2 * sum(map(looks_like_number, cells)) >= len(cells):
                marks += decimal_marks(cells)
    return next((mark for mark, count in marks.items() if count >= 0.8 * marks.total()), None)


def unique_names(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame with tidy names. Of columns that share a name and agree, one is kept."""
    if _are_tidy(*frame.columns.tolist()):
        return frame
    names = pd.Index([clean_name(name) for name in frame.columns])
    repeated = names.duplicated()
    for position in np.flatnonzero(repeated):
        first = names.tolist().index(names[position])
        if not frame.iloc[:, first].equals(frame.iloc[:, position]):
            raise InputError(
                f"Columns {first + 1} and {position + 1} of "
                f"{frame.attrs.get('source', 'the table')} are both called {names[position]!r}, "
                "but their values differ. Rename or delete one."
            )
    if not names.equals(frame.columns):
        frame = frame.set_axis(names, axis="columns")
    return frame.loc[:, ~repeated] if repeated.any() else frame


@lru_cache(maxsize=64)
def _are_tidy(*names: object) -> bool:
    """Remembered, since patients may come one at a time."""
    return len(set(names)) == len(names) and all(clean_name(name) == name for name in names)


def from_arrow(table: pa.Table) -> pd.DataFrame:
    """An Arrow table in pandas, where a gap would turn long identifiers into rounded floats."""
    frame = table.replace_schema_metadata().to_pandas()
    for position, column in enumerate(table.columns):
        if pa.types.is_integer(column.type) and column.null_count:
            frame.isetitem(position, pd.array(column, pd.ArrowDtype(column.type)))
    return frame


def _typed(column: pd.Series) -> pd.Series:
    if column.dtype != object and not isinstance(column.dtype, pd.StringDtype):
        return column
    if _holds_numbers(column):
        numbers = parse_numbers(column)
        values, odd = numbers.values, numbers.unreadable | numbers.censored
        if not odd.any():
            whole = np.array_equal(values, np.rint(values)) and np.all(np.abs(values) < 2**53)
            return pd.Series(values.astype(np.int64) if whole else values, column.index)
        if 2 * odd.sum() < np.sum(odd | ~np.isnan(values)):
            return pd.Series(values, column.index, dtype=object).mask(odd, column)
    return column.mask(is_missing(column)).infer_objects()


def _holds_numbers(column: pd.Series) -> bool:
    """A quick look, which spares columns of words and identifiers a full parse."""
    cells = column.dropna() if column.dtype == object else pd.Series(column.unique()).dropna()
    sample = cells.iloc[:: max(1, len(cells) // _SAMPLE)]
    if not any(map(looks_like_number, sample)):
        return bool(is_missing(cells).all())
    if cells.dtype == object:
        cells = cells[[isinstance(cell, str) for cell in cells]].astype("str")
    return not cells.str.fullmatch(_IDENTIFIER).any()
