"""Which rows under the header are patients. Every other row is named in a note."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from diarisk.arrays import Ints
from diarisk.data.cells import label
from diarisk.data.reading.layout import Layout

_FOOT_ROWS = 50


@dataclass(frozen=True)
class Grid:
    """Cells as text, with the number that a spreadsheet shows beside each row."""

    cells: pa.Table
    rows: Ints
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.rows)

    def __add__(self, other: "Grid") -> "Grid":
        cells = pa.concat_tables([self.cells, other.cells])
        return Grid(cells, np.concatenate([self.rows, other.rows]), self.notes + other.notes)

    def split(self, count: int) -> tuple["Grid", "Grid"]:
        """The first `count` rows, with the notes; and the rest."""
        count = min(max(count, 0), len(self))
        return (
            Grid(self.cells.slice(0, count), self.rows[:count], self.notes),
            Grid(self.cells.slice(count), self.rows[count:]),
        )

    def row(self, position: int) -> list[str]:
        return [column[position].as_py() for column in self.cells.columns]

    def without(self, positions: Iterable[int], reason: str) -> "Grid":
        """Leave rows out, and say so."""
        keep = np.ones(len(self), dtype=bool)
        keep[list(positions)] = False
        if keep.all():
            return self
        gone = self.rows[~keep]
        listed = ", ".join(map(str, gone[:5]))
        more = f" and {len(gone) - 5:,} more" if len(gone) > 5 else ""
        note = f"Left out as {reason}: row {listed}{more}."
        return Grid(self.cells.filter(keep), self.rows[keep], (*self.notes, note))


def patients(grids: Iterable[Grid], layout: Layout, size: int | None = None) -> Iterator[Grid]:
    """The patients' rows, `size` at a time or all at once. There is always a last grid."""
    held = None
    for grid in grids:
        _, grid = grid.split(int(np.searchsorted(grid.rows, layout.start, side="right")))
        grid = _without_interruptions(grid, layout)
        held = grid if held is None else held + grid
        while size is not None and len(held) > size + _FOOT_ROWS:
            ready, held = held.split(size)
            yield ready
    assert held is not None
    held = _without_foot(held, layout)
    while size is not None and len(held) > size:
        ready, held = held.split(size)
        yield ready
    yield held


def is_blank(column: pa.ChunkedArray) -> np.ndarray:
    """Which cells hold nothing but spaces."""
    return pc.equal(pc.utf8_trim_whitespace(column), "").to_numpy()


def _without_interruptions(grid: Grid, layout: Layout) -> Grid:
    grid = grid.without(_repeated_headers(grid, layout), "repeats of the header")
    alone = np.arange(len(grid))
    for i, column in enumerate(grid.cells.columns):
        if i != layout.first and len(alone):
            alone = alone[is_blank(column.take(alone))]
    captions = grid.cells.column(layout.first).take(alone)
    remarks = [
        cell for cell in captions.unique().to_pylist() if not cell.strip() or layout.is_note(cell)
    ]
    skipped = pc.is_in(captions, pa.array(remarks, pa.string())).to_numpy()
    return grid.without(alone[skipped], "empty rows or notes")


def _repeated_headers(grid: Grid, layout: Layout) -> list[int]:
    if not layout.header:
        return []
    key = max(range(len(layout.header)), key=lambda i: (i in layout.numeric, len(layout.header[i])))
    alike = pc.match_substring(grid.cells.column(key), layout.header[key], ignore_case=True)
    header = [label(cell) for cell in layout.header if cell]
    return [
        position
        for position in np.flatnonzero(alike.to_numpy()).tolist()
        if [label(cell) for cell in grid.row(position) if cell.strip()] == header
    ]


def _without_foot(grid: Grid, layout: Layout) -> Grid:
    end = len(grid)
    while end > max(1, len(grid) - _FOOT_ROWS):
        row = grid.row(end - 1)
        caption, filled = row[layout.first], sum(bool(cell.strip()) for cell in row)
        remark = 3 * filled <= len(row) and layout.is_note(caption)
        if not (remark or layout.is_summary(caption)):
            break
        end -= 1
    return grid.without(range(end, len(grid)), "totals or notes under the table")
