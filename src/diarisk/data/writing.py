"""Tables to files: whole or not at all, and with no text that a spreadsheet would run."""

import gzip
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, Self

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from diarisk.data.reading.columns import typed
from diarisk.errors import InputError
from diarisk.files import atomic_file

Write = Callable[[pd.DataFrame], None]

# OWASP, "CSV Injection". A signed number or a row of signs calculates nothing, and stays as it is.
_FORMULA = r"^(\s*[-+=@]|[\t\r])"
_HARMLESS = r"^ *([-+]?[0-9.,]+([eE][-+]?[0-9]+)?%?|[-+]+) *$"
_SHEET_ROWS = 1_048_575
_CELL_CHARACTERS = 32_767


def write_table(frame: pd.DataFrame, path: Path) -> None:
    """Write CSV, TSV (either with .gz), Parquet or xlsx, as the name of `path` says."""
    with TableWriter(path) as writer:
        writer.write(frame)


class TableWriter:
    """Writes a table a frame at a time. The file appears when the block ends without error."""

    def __init__(self, path: Path) -> None:
        self.path = Path(path)
        name = self.path.name.lower()
        suffix = next((suffix for suffix in _FORMATS if name.endswith(suffix)), None)
        if suffix is None:
            raise InputError(
                f"Cannot tell which format to write {self.path.name} in. "
                f"End the name with one of {', '.join(_FORMATS)}."
            )
        self._format = _FORMATS[suffix]
        self._columns: list[object] | None = None

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            draft = stack.enter_context(atomic_file(self.path))
            self._write = stack.enter_context(self._format(draft))
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *error: Any) -> None:
        if error[0] is None and self._columns is None:
            with self._stack:
                raise InputError(f"There is nothing to write to {self.path.name}.")
        self._stack.__exit__(*error)

    def write(self, frame: pd.DataFrame) -> None:
        """Add rows, which must have the columns of the first frame."""
        if self._columns not in (None, list(frame.columns)):
            raise InputError(f"The parts of {self.path.name} differ in their columns.")
        self._columns = list(frame.columns)
        self._write(frame)


@contextmanager
def _delimited(path: Path, separator: str) -> Iterator[Write]:
    packed = path.suffix.lower() == ".gz"
    with gzip.GzipFile(path, "wb", compresslevel=3, mtime=0) if packed else path.open("wb") as file:

        def write(frame: pd.DataFrame) -> None:
            if not file.tell():
                file.write(_lines([pa.array([str(name)]) for name in frame.columns], separator))
            for start in range(0, len(frame), 100_000):
                part = frame.iloc[start : start + 100_000]
                file.write(_lines([_to_arrow(column) for _, column in part.items()], separator))

        yield write


def _lines(columns: list[pa.Array], separator: str) -> bytes:
    """Arrow's own writer quotes every cell of text, which would not give back what was read."""
    fields = [_field(column, separator) for column in columns]
    return ("\n".join(pc.binary_join_element_wise(*fields, separator).to_pylist()) + "\n").encode()


def _field(column: pa.Array, separator: str) -> pa.Array:
    if pa.types.is_timestamp(column.type):
        column = pa.array(column.to_pandas().astype("str"))  # Arrow would add microseconds.
    text = pc.cast(column, pa.string()).fill_null("")
    if pa.types.is_primitive(column.type):
        return text
    text = text.dictionary_encode()
    cells = text.dictionary
    formula = pc.and_not(
        pc.match_substring_regex(cells, _FORMULA), pc.match_substring_regex(cells, _HARMLESS)
    )
    cells = pc.if_else(formula, pc.binary_join_element_wise("'", cells, ""), cells)
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(cells, '"', '""'), '"', "")
    special = pc.match_substring_regex(cells, f'[{separator};"\r\n]')
    return pc.if_else(special, quoted, cells).take(text.indices)


def _to_arrow(column: pd.Series) -> pa.Array:
    """The column in a plain Arrow type; as text where its cells are of mixed kinds."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        column = column.astype(object)
    uniform = ("integer", "floating", "mixed-integer-float", "boolean", "date", "decimal")
    if column.dtype == object and pd.api.types.infer_dtype(column) not in uniform:
        column = column.astype("str")
    array = pa.array(column, from_pandas=True)
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array


@contextmanager
def _parquet(path: Path) -> Iterator[Write]:
    import pyarrow.parquet

    with ExitStack() as stack:
        writer = None

        def write(frame: pd.DataFrame) -> None:
            nonlocal writer
            table = pa.table([_to_arrow(c) for _, c in frame.items()], list(map(str, frame)))
            if writer is None:
                writer = stack.enter_context(pyarrow.parquet.ParquetWriter(path, table.schema))
            try:
                writer.write_table(table.cast(writer.schema))
            except (pa.ArrowInvalid, pa.ArrowNotImplementedError) as error:
                raise InputError(
                    f"A column changes type part of the way through {path.name}, which Parquet "
                    "does not allow. Write CSV instead."
                ) from error

        yield write


@contextmanager
def _workbook(path: Path) -> Iterator[Write]:
    frames: list[pd.DataFrame] = []

    def write(frame: pd.DataFrame) -> None:
        frames.append(_for_sheet(frame, path.name))
        if sum(map(len, frames)) > _SHEET_ROWS:
            raise InputError(
                f"{path.name} would pass Excel's limit of {_SHEET_ROWS:,} rows. "
                "Write CSV or Parquet instead."
            )

    yield write
    _save_workbook(frames, path)


def _for_sheet(frame: pd.DataFrame, name: str) -> pd.DataFrame:
    """Numbers that were read as text become numbers, so that the sheet can sort and sum them."""
    for header, column in frame.items():
        if column.dtype.kind == "O" and column.astype("str").str.len().max() > _CELL_CHARACTERS:
            raise InputError(
                f"Column {header!r} has more text in a cell than {name} can hold. "
                "Write CSV or Parquet instead."
            )
    numbers = typed(frame).astype(object)
    frame = numbers.where(numbers.notna(), frame.astype(object))
    return frame.where(frame.notna(), None)


def _save_workbook(frames: list[pd.DataFrame], path: Path) -> None:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, KNOWN_TYPES, WriteOnlyCell

    book = Workbook(write_only=True)
    sheet = book.create_sheet("Table")
    sheet.freeze_panes = "A2"

    def cell(value: Any) -> object:
        too_long = isinstance(value, int) and abs(value) >= 10**15
        unfit = too_long or getattr(value, "tzinfo", None) or not isinstance(value, KNOWN_TYPES)
        if value == "":
            return None
        if not (unfit or isinstance(value, str | bytes)):
            return value
        text = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub(" ", str(value)))
        text.data_type = "s"  # openpyxl takes text that starts with "=" for a formula.
        return text

    sheet.append([cell(str(name)) for name in frames[0].columns])
    for frame in frames:
        for row in frame.itertuples(index=False, name=None):
            sheet.append([cell(value) for value in row])
    book.save(path)


_FORMATS: dict[str, Callable[[Path], AbstractContextManager[Write]]] = {
    ".csv": partial(_delimited, separator=","),
    ".tsv": partial(_delimited, separator="\t"),
    ".csv.gz": partial(_delimited, separator=","),
    ".tsv.gz": partial(_delimited, separator="\t"),
    ".parquet": _parquet,
    ".xlsx": _workbook,
}
