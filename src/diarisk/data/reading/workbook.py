"""Excel and OpenDocument workbooks, parsed by calamine."""

import re
import zipfile
from collections.abc import Sequence
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from diarisk.data.cells import label, looks_like_number
from diarisk.data.origin import add_note, set_origin
from diarisk.data.reading import limits
from diarisk.data.reading.body import Grid, is_blank, patients
from diarisk.data.reading.columns import find_decimal, unique_names
from diarisk.data.reading.layout import HEAD_ROWS, find_layout
from diarisk.data.reading.source import Source, damaged
from diarisk.errors import InputError

Cells = list[list[Any]]

_FAR_CELL = re.compile(rb' r="([A-Z]{2,3})\d+"[^>/]*>')
_LOW_CELL = re.compile(rb' r="[A-Z]+(\d{4,})"[^>/]*>')


def read_workbook(
    source: Source, sheet: str | None, names: Sequence[str], decimal: str | None
) -> pd.DataFrame:
    """The table on `sheet`, or on the one sheet that can be the cohort."""
    sheets = _load(source, sheet)
    if len(sheets) == 1:
        return _table(source.name, next(iter(sheets.values())), names, decimal)
    tables, refused = {}, {}
    for name, cells in sheets.items():
        try:
            tables[name] = _table(f"{source.name}, sheet {name!r}", cells, names, decimal)
        except InputError:
            refused[name] = sum(map(len, cells))
    chosen = _choose(tables, max(refused.values(), default=0))
    if chosen is None:
        listed = ", ".join(f"{name!r} ({len(cells):,} rows)" for name, cells in sheets.items())
        raise InputError(
            f"{source.name} has several sheets, and it is not clear which holds the patients: "
            f"{listed}. Choose one with --sheet NAME."
        )
    note = f"Read sheet {chosen!r}, one of {len(sheets)}; --sheet chooses another."
    return add_note(tables[chosen], note)


def _load(source: Source, sheet: str | None) -> dict[str, Cells]:
    """The cells of the sheet named, or of all visible sheets that have any."""
    with source.open() as stream:
        parts = _checked_parts(source.name, stream) if zipfile.is_zipfile(stream) else []
        merges = "content.xml" not in parts  # Calamine cannot list the merged cells of ODS.
        stream.seek(0)
        try:
            with CalamineWorkbook.from_filelike(stream) as book:
                sheets = {
                    name: _cells(source, book, name, merges) for name in _names(source, book, sheet)
                }
        except PasswordError as error:
            raise InputError(f"{source.name} has a password. Save a copy without.") from error
        except CalamineError as error:
            raise damaged(source.name, error) from error
    return {name: cells for name, cells in sheets.items() if cells} or {"": []}


def _names(source: Source, book: CalamineWorkbook, wanted: str | None) -> list[str]:
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if wanted is None:
        return [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    for sheet in sheets:
        if sheet.name.strip().casefold() == wanted.strip().casefold():
            return [sheet.name]
    listed = ", ".join(repr(sheet.name) for sheet in sheets)
    raise InputError(f"{source.name} has no sheet {wanted!r}. Give --sheet one of: {listed}.")


def _cells(source: Source, book: CalamineWorkbook, name: str, merges: bool) -> Cells:
    sheet = book.get_sheet_by_name(name, load_merged_cells=merges)
    if sheet.end is None:
        return []
    limits.check_shape(source.name, sheet.end[0] + 1, sheet.end[1] + 1, workbook=True)
    cells: Cells = sheet.to_python(skip_empty_area=False)
    # A cell merged down a column, such as a site's name, speaks for each row that it spans.
    for (top, left), (bottom, right) in sheet.merged_cell_ranges if merges else ():
        if left == right <= sheet.end[1]:
            for row in cells[top + 1 : bottom + 1]:
                row[left] = cells[top][left]
    return cells


def _checked_parts(name: str, stream: IO[bytes]) -> list[str]:
    """Calamine makes room for a sheet's whole rectangle, so one far cell could exhaust memory."""
    with zipfile.ZipFile(stream) as archive:
        members = archive.infolist()
        size = sum(member.file_size for member in members)
        limits.check_size(name, size, workbook=True)
        limits.check_expansion(name, sum(member.compress_size for member in members), size)
        for member in members:
            if member.filename.endswith(".xml") and not member.flag_bits & 1:
                content = archive.read(member)
                if far := set(_FAR_CELL.findall(content)):
                    rows = max(map(int, _LOW_CELL.findall(content)), default=1)
                    limits.check_shape(name, rows, max(map(_column_number, far)), workbook=True)
        return archive.namelist()


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(letters)))


def _table(source: str, cells: Cells, names: Sequence[str], decimal: str | None) -> pd.DataFrame:
    layout = find_layout(source, [list(map(_text, row)) for row in cells[:HEAD_ROWS]], names)
    columns = list(zip(*cells, strict=True))
    text = pa.table({str(i): list(map(str, column)) for i, column in enumerate(columns)})
    (grid,) = patients([Grid(text, np.arange(len(cells)) + 1)], layout)
    used = [i for i, name in enumerate(layout.names) if name or not is_blank(grid.cells[i]).all()]
    frame = pd.DataFrame({i: _column(np.array(columns[i], object)[grid.rows - 1]) for i in used})
    frame.columns = [layout.names[i] or f"column {i + 1}" for i in used]
    set_origin(frame, source, grid.rows, decimal or find_decimal(frame), layout.notes + grid.notes)
    return unique_names(frame)


def _text(cell: object) -> str:
    return (label(cell) or "") if isinstance(cell, float) else str(cell)


def _column(cells: np.ndarray) -> pd.Series:
    cells[cells == ""] = None
    column = pd.Series(cells).infer_objects()
    if column.dtype.kind == "f" and (column % 1 == 0).all() and (column.abs() < 2**53).all():
        return column.astype(np.int64)
    return column


def _choose(tables: dict[str, pd.DataFrame], largest_refused: int) -> str | None:
    """The first table with numbers, if all other sheets are notes, code books or working."""
    measured = {name: table for name, table in tables.items() if _has_measurements(table)}
    rivals = measured or {name: table for name, table in tables.items() if table.size}
    if not rivals:
        return None
    (name, main), *others = rivals.items()
    if largest_refused > main.size or any(
        t.size > 10 * max(main.size, 100) for t in tables.values()
    ):
        return None
    return name if all(_is_minor(other, main) for _, other in others) else None


def _has_measurements(table: pd.DataFrame) -> bool:
    head = table.head(HEAD_ROWS)
    return head.shape[1] > 1 and bool((head.map(looks_like_number).mean() > 0.5).any())


def _is_minor(other: pd.DataFrame, main: pd.DataFrame) -> bool:
    """Whether a table is much smaller than the main one, and no further patients of its kind."""
    if 4 * other.size > main.size:
        return False
    shared = main.columns.intersection(other.columns)
    if 2 * len(shared) <= main.shape[1]:
        return True
    known = set(main[shared].map(label).itertuples(index=False, name=None))
    return known.issuperset(other[shared].map(label).itertuples(index=False, name=None))
