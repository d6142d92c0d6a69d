"""Tables from files and from other libraries' frames. `docs/files.md` says what is accepted."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import pandas as pd
import pyarrow as pa

from diarisk.data.public.nhanes import is_nhanes, read_nhanes
from diarisk.data.reading import limits
from diarisk.data.reading.arff import read_arff
from diarisk.data.reading.columns import from_arrow, typed, unique_names
from diarisk.data.reading.fhir import is_fhir, read_fhir
from diarisk.data.reading.length import expected_rows
from diarisk.data.reading.source import Source, is_incidental
from diarisk.data.reading.text import read_text
from diarisk.errors import InputError
from diarisk.files import at_home

__all__ = ["as_frame", "count_rows", "holds_columns", "iter_tables", "read_table", "table_path"]

_EXAMPLES = {"pima": Path(__file__).parents[1] / "examples" / "pima.csv"}
_UNTYPED = ("text", "arff", "workbook")


def read_table(
    source: str | Path,
    *,
    sheet: str | None = None,
    names: Sequence[str] = (),
    as_text: bool = False,
    decimal: str | None = None,
) -> pd.DataFrame:
    """Read a file, a folder of NHANES files or FHIR resources, or `pima`, the bundled example.

    `names` are the columns of a file that has no header. `as_text` leaves the cells as they were
    typed. `decimal` says whether `1,234` and `1.234` are written with "." or "," as the decimal
    mark, for a file that does not show it.
    """
    if is_nhanes(table_path(source)):
        return read_nhanes(table_path(source))
    if is_fhir(table_path(source)):
        return read_fhir(table_path(source))
    file = Source(table_path(source)).loaded()
    (frame,) = _read(file, sheet, names, decimal, size=None)
    return frame if as_text or file.format() not in _UNTYPED else typed(frame)


def iter_tables(
    source: str | Path,
    *,
    rows: int = 100_000,
    sheet: str | None = None,
    names: Sequence[str] = (),
    decimal: str | None = None,
) -> Iterator[pd.DataFrame]:
    """Read a file, or a folder of files with the same columns, in frames of at most `rows` rows.

    Text and Parquet files are never held whole; any other file comes as one frame. Cells are as
    with `read_table(as_text=True)`, so that a column's type does not change from frame to frame.
    """
    if rows < 1:
        raise InputError(f"rows must be at least 1, not {rows}.")
    if is_nhanes(table_path(source)):
        yield read_nhanes(table_path(source))
        return
    if is_fhir(table_path(source)):
        yield read_fhir(table_path(source))
        return
    columns = None
    for path in _files(table_path(source)):
        # A pipe can be read only once.
        file = Source(path) if path.is_file() else Source(path).loaded()
        for frame in _read(file, sheet, names, decimal, rows):
            columns = frame.columns if columns is None else columns
            if differing := columns.symmetric_difference(frame.columns).tolist():
                raise InputError(
                    f"{path} does not have the same columns as the rows before it: "
                    f"{', '.join(differing[:10])}. Keep only the parts of one table in the folder."
                )
            yield frame[columns]


def count_rows(source: str | Path) -> int:
    """About how many rows `iter_tables` will give; 0 if that cannot be told without reading it."""
    path = table_path(source)
    if is_nhanes(path) or is_fhir(path):
        return 0
    return sum(expected_rows(Source(file)) for file in _files(path) if file.is_file())


def as_frame(table: object) -> pd.DataFrame:
    """A pandas frame from a pandas, Polars or Arrow table, a dict, or a list of dicts."""
    frame = _to_pandas(table)
    limits.check_shape("The table", 0, frame.shape[1])
    return unique_names(frame)


def holds_columns(table: Mapping[str, object]) -> bool:
    """Whether a dict is a table, with a list for each column, and not one patient."""
    return bool(table) and all(map(pd.api.types.is_list_like, table.values()))


def table_path(source: str | Path) -> Path:
    """The file or folder that is read for `source`."""
    if str(source) in _EXAMPLES and not Path(source).is_file():
        return _EXAMPLES[str(source)]
    return at_home(source)


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    inside = sorted(entry for entry in path.iterdir() if not is_incidental(entry.name))
    # Partition folders such as `site=A` hold a column in their names, which would be lost.
    if not inside or any(entry.is_dir() for entry in inside):
        raise InputError(f"The folder {path} must hold the files of one table, and no folders.")
    return inside


def _read(
    source: Source, sheet: str | None, names: Sequence[str], decimal: str | None, size: int | None
) -> Iterator[pd.DataFrame]:
    if decimal not in (None, ".", ","):
        raise InputError(f'The decimal mark must be "." or ",", not {decimal!r}.')
    kind = source.format()
    if sheet is not None and kind != "workbook":
        raise InputError(f"{source.name} is not a workbook, so it has no sheets. Omit --sheet.")
    if kind == "text":
        frames = read_text(source, names, decimal, size)
    elif kind == "parquet":
        from diarisk.data.reading.parquet import read_parquet

        frames = read_parquet(source, size)
    else:
        frames = iter([_read_whole(source.loaded(), kind, sheet, names, decimal)])
    for frame in frames:
        if frame.empty:
            raise InputError(f"{source.name} has a header but no rows. Export it again.")
        if frame.shape[1] == 1 and re.search("[,;].+[,;]", str(frame.columns[0])):
            raise InputError(
                f"{source.name} has each row in a single cell. Split it into columns (in Excel: "
                "Data, Text to Columns), and save it again."
            )
        yield unique_names(frame)


def _read_whole(
    source: Source, kind: str, sheet: str | None, names: Sequence[str], decimal: str | None
) -> pd.DataFrame:
    if kind == "arff":
        return read_arff(source)
    if kind == "workbook":
        from diarisk.data.reading.workbook import read_workbook

        return read_workbook(source, sheet, names, decimal)
    from diarisk.data.reading.labelled import read_labelled

    return read_labelled(source, kind)


def _to_pandas(table: object) -> pd.DataFrame:
    if isinstance(table, pd.DataFrame):
        return table
    if isinstance(table, pd.Series):
        table = table.to_dict()
    if isinstance(table, Mapping):
        if holds_columns(table):
            return _from_columns(table)
        table = [table]
    if isinstance(table, list | tuple) and all(isinstance(row, Mapping) for row in table):
        return _from_objects(list(table))
    if hasattr(table, "__arrow_c_stream__") and hasattr(table, "columns"):
        return from_arrow(table.to_arrow() if hasattr(table, "to_arrow") else pa.table(table))
    raise InputError(
        f"A {type(table).__name__} is not a table with named columns. Give a pandas or Polars "
        "DataFrame, a dict or a list of dicts; `diarisk.read` opens a file."
    )


def _from_columns(columns: Mapping[str, Sequence[object]]) -> pd.DataFrame:
    if len({len(values) for values in columns.values()}) > 1:
        raise InputError("The columns differ in length. Give each one value for every patient.")
    return _from_objects(columns)


def _from_objects(cells: object) -> pd.DataFrame:
    # Columns with gaps stay as objects, or long identifiers would become rounded floats.
    frame = pd.DataFrame(cells, dtype=object)
    return frame.apply(lambda column: column if column.hasnans else column.infer_objects())
