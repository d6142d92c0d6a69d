"""CSV and its relatives, parsed by Arrow a block at a time."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TextIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from diarisk.data.cells import UNSURE
from diarisk.data.origin import set_origin
from diarisk.data.reading import limits
from diarisk.data.reading.body import Grid, is_blank, patients
from diarisk.data.reading.columns import find_decimal
from diarisk.data.reading.dialect import find_encoding, find_separator, open_text, split_rows
from diarisk.data.reading.layout import HEAD_ROWS, Layout, find_layout
from diarisk.data.reading.source import Source
from diarisk.errors import InputError

_BLOCK = 4 << 20
_LINES_IN_A_CELL = 1000
_RETRIES = 30
# Semicolons are used where the comma is the decimal mark, but not only there.
_USUAL_DECIMAL = {",": ".", ";": UNSURE}


def read_text(
    source: Source, names: Sequence[str], decimal: str | None, size: int | None = None
) -> Iterator[pd.DataFrame]:
    """The patients' cells as typed, `size` rows at a time or all at once."""
    encoding = find_encoding(source)
    with open_text(source, encoding) as stream:
        parser = _parser(source.name, _clean(_next_block(source.name, stream)), names)
    layout, size, done = parser.layout, limits.frame_rows(size, parser.width), 0
    with open_text(source, encoding) as stream:
        for grid in patients(parser.grids(stream, whole=size is None), layout, size):
            if not done:
                unused = _unused_columns(grid, layout)
            if not unused <= _unused_columns(grid, layout):
                raise InputError(
                    f"{source.name} has values in a column with no name, at or below row "
                    f"{grid.rows[0]}. Name the column, or delete it."
                )
            used = [i for i in range(len(layout.names)) if i not in unused]
            frame = grid.cells.select(used).to_pandas()
            frame.columns = [layout.names[i] or f"column {i + 1}" for i in used]
            frame.index += done
            if not done:
                decimal = decimal or find_decimal(frame) or _USUAL_DECIMAL.get(parser.separator)
            notes = grid.notes if done else layout.notes + grid.notes
            yield set_origin(frame, source.name, grid.rows, decimal, notes)
            done += len(grid)


@dataclass(frozen=True)
class _Parser:
    source: str
    separator: str
    layout: Layout
    spaced_quotes: bool
    """Whether a space comes between a separator and a quote, which Arrow does not expect."""

    @property
    def width(self) -> int:
        return len(self.layout.names)

    def grids(self, stream: TextIO, whole: bool) -> Iterator[Grid]:
        """Every row of the file, in order."""
        done = 0
        while block := _next_block(self.source, stream):
            limits.check_shape(self.source, done * whole + block.count("\n"), self.width)
            grid = self._parse_whole_rows(block, stream, done)
            done += len(grid)
            self._check_quotes(grid)
            yield grid

    def _parse_whole_rows(self, block: str, stream: TextIO, done: int) -> Grid:
        """Parse a block, reading on if it ends at a line break inside a quoted cell."""
        for _ in range(_RETRIES):
            try:
                return self._parse(_clean(block), done)
            except _OpenQuoteError:
                if not (rest := _up_to_next_quote(stream)):
                    raise
                block += rest
        return self._parse(_clean(block), done)

    def _parse(self, block: str, done: int) -> Grid:
        odd: dict[int, str] = {}

        def set_aside(row: pyarrow.csv.InvalidRow) -> str:
            odd[row.number - 1] = row.text
            return "skip"

        # The empty line added here comes back as a row of its own only if all quotes are closed.
        content = pa.array([block.removesuffix("\n") + "\n\n"], pa.large_string()).buffers()[2]
        names = [str(i) for i in range(self.width)]
        table = pyarrow.csv.read_csv(
            pa.BufferReader(content),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(content)),
            pyarrow.csv.ParseOptions(
                delimiter=self.separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()), check_utf8=False
            ),
        )
        count = len(table) + len(odd) - 1
        if count in odd or any(column[-1].as_py() for column in table.columns):
            raise _open_quote(self.source, done + count + 1)
        if self.spaced_quotes:
            bare = [pc.replace_substring_regex(c, r'^ +"(.*)"$', r"\1") for c in table.columns]
            table = pa.table(bare, names)
        if odd:
            fitted = [self._fit(line, done + position + 1) for position, line in odd.items()]
            extra = pa.table(list(map(list, zip(*fitted, strict=True))), schema=table.schema)
            places = np.concatenate([np.setdiff1d(np.arange(count + 1), list(odd)), list(odd)])
            table = pa.concat_tables([table, extra]).take(np.argsort(places))
        return Grid(table.slice(0, count), done + 1 + np.arange(count))

    def _fit(self, line: str, number: int) -> list[str]:
        """A row with too few or too many cells, at the table's width if no value can be astray."""
        layout, blank = self.layout, [""] * self.width
        cells = next(iter(split_rows(line, self.separator)), [line])
        filled = sum(bool(cell.strip()) for cell in cells)
        if number <= layout.start or not filled:
            return blank
        named = max(i for i, name in enumerate(layout.names) if name) + 1
        only_trailing = named <= len(cells) <= self.width or cells[:named] == layout.header[:named]
        if only_trailing or layout.is_summary(cells[0]):
            return (cells + blank)[: self.width]
        if layout.is_note(cells[0]) and (filled == 1 or line[0] == "#" or 2 * filled < named):
            blank[layout.first] = cells[0]
            return blank
        if "\n" in line:
            raise _open_quote(self.source, number)
        raise _ragged(self.source, number, len(cells), named, self.separator)

    def _check_quotes(self, grid: Grid) -> None:
        """Two stray quotes make one cell of all the rows between them."""
        separator = re.escape(self.separator) + r"\S"
        for column in grid.cells.columns:
            if (pc.max(pc.binary_length(column)).as_py() or 0) < self.width:
                continue
            broken = np.flatnonzero(pc.match_substring(column, "\n").to_numpy())
            for position, cell in zip(broken, column.take(broken).to_pylist(), strict=True):
                if len(re.findall(separator, cell)) >= max(2, self.width // 2):
                    raise _open_quote(self.source, grid.rows[position])


class _OpenQuoteError(InputError):
    """A quoted cell that runs on past its row."""


def _open_quote(source: str, row: int) -> _OpenQuoteError:
    return _OpenQuoteError(
        f'Row {row} of {source} opens a quotation mark (") that it does not close, so the rows '
        "after it run together. Delete the mark, or close it."
    )


def _parser(source: str, head: str, names: Sequence[str]) -> _Parser:
    separator = find_separator(head)
    rows = split_rows(head, separator)
    if _has_row_names(head, rows):
        rows[0].insert(0, "")
    layout = find_layout(source, rows, names)
    body = {i: row for i, row in enumerate(rows) if i >= layout.start and len(row) > 1}
    named = max(i for i, name in enumerate(layout.names) if name) + 1
    width = max(named, _commonest([len(row) for row in body.values()]))
    declared = max(map(len, rows[: layout.start] or rows))
    beyond = [i for i, row in body.items() if any(row[declared:])]
    if beyond and width > declared:
        raise _ragged(source, beyond[0] + 1, len(rows[beyond[0]]), named, separator)
    layout = replace(layout, names=layout.names[:width], header=layout.header[:width])
    return _Parser(source, separator, layout, f'{separator} "' in head)


def _commonest(widths: list[int]) -> int:
    return Counter(widths).most_common(1)[0][0] if widths else 0


def _has_row_names(head: str, rows: list[list[str]]) -> bool:
    """R's `write.table` starts each row with a quoted name, for which the header has no cell."""
    quoted = all(line.startswith('"') for line in head.splitlines()[:HEAD_ROWS])
    one_short = {len(row) - len(rows[0]) for row in rows[1:]} == {1}
    return quoted and one_short and len(rows[0]) > 1 and any(row[-1] for row in rows[1:])


def _ragged(source: str, row: int, cells: int, columns: int, separator: str) -> InputError:
    remedy = (
        f"Put quotes around any value that contains {separator!r}, or delete the extra cell."
        if cells > columns
        else "Give it a cell, if only an empty one, for each column; or the file is cut short."
    )
    return InputError(
        f"Row {row} of {source} has {cells} cells, but the table has {columns} columns. {remedy}"
    )


def _next_block(source: str, stream: TextIO) -> str:
    block, end = stream.read(_BLOCK), stream.readline(_BLOCK)
    if len(end) == _BLOCK:
        raise InputError(
            f"{source} has a line longer than the limit of {_BLOCK >> 20} MB. "
            "Check that it is a table, with one row for each patient."
        )
    return block + end


def _up_to_next_quote(stream: TextIO) -> str:
    lines = []
    for _ in range(_LINES_IN_A_CELL):
        lines.append(stream.readline(_BLOCK))
        if '"' in lines[-1]:
            return "".join(lines)
    return ""


def _clean(block: str) -> str:
    """Without byte-order marks, padding and the end-of-file mark of DOS."""
    return block.replace("\ufeff", "").replace("\0", "").replace("\x1a", "")


def _unused_columns(grid: Grid, layout: Layout) -> set[int]:
    unnamed = (i for i, name in enumerate(layout.names) if not name)
    return {i for i in unnamed if is_blank(grid.cells.column(i)).all()}
