"""Where the table lies in a grid of text: under which titles, and with which header."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from diarisk.data.cells import label, looks_like_number
from diarisk.data.reading import limits
from diarisk.errors import InputError

Row = Sequence[str]

HEAD_ROWS = 120
_UNIT = re.compile(
    r"[(\[].*[)\]]|(?=.*[^\W\d]).+/.+|%|y|yrs?|years?|months?|days?|h|hrs?|hours?|min|minutes"
    r"|kg|g|lbs?|pounds|m|cm|mm|in|inch(es)?|mm ?hg|kpa|bpm|fl|pg|kcal|ratio|°[cf]"
)
_NOTE = re.compile(
    r"```|#(\s|#|$)|[*†]+\s*[^\W\d]|(notes?|source|exported|generated|printed|confidential)\b[: ]"
    r"|[^\d:]+:(\s|$)|\(?\d+ (rows?|records?)\b|n ?= ?\d|end of |©|[-=_]{4}",
    re.IGNORECASE,
)
_TOTAL = re.compile(r"((grand|sub)[ -]?)?totals?( .*)?|sum|summe|gesamt|totale|totaal|合计|总计")
_STATISTIC = re.compile(r"mean|average|avg|median|sd|std|st ?dev|count|minimum|maximum")
_EXTREMES = ("min", "max", "n")


@dataclass(frozen=True)
class Layout:
    """What the first rows of a grid show about the rest."""

    names: tuple[str, ...]
    """One for each column of the grid; "" where it has none."""
    header: Row
    """The header as typed, by which to know it if it is repeated; () if there is none."""
    start: int
    """How many rows come before the first patient."""
    numeric: frozenset[int]
    """The columns that hold numbers."""
    first_cells: tuple[str, ...]
    """The cells of the `first` column in the first patients' rows."""
    first: int
    """The leftmost column in use, where notes and totals have their captions."""
    notes: tuple[str, ...]

    def is_note(self, cell: str) -> bool:
        """Whether a cell that stands nearly alone in its row is a remark and not a value."""
        text = cell.strip()
        if label(text) is None or looks_like_number(text):
            return False
        if self.first in self.numeric and len(self.names) > 2 and " " in text:
            return True
        others = [other for other in self.first_cells if other != cell]
        if _NOTE.match(text):
            return 2 * sum(bool(_NOTE.match(other)) for other in others) <= len(others)
        return len(text.split()) > 3 + max((len(other.split()) for other in others), default=3)

    def is_summary(self, cell: str) -> bool:
        """Whether a cell at the foot of the table is the caption of a row of totals or means."""
        text = (label(cell) or "").removesuffix(":")
        if self.first in self.numeric:
            return bool(_TOTAL.fullmatch(text) or _STATISTIC.fullmatch(text)) or text in _EXTREMES
        # In a column of categories, "average" and "total" may be answers.
        identifies = len(set(self.first_cells)) == len(self.first_cells) > 5
        if _TOTAL.fullmatch(text):
            return identifies or (self.first_cells.count(cell) < 2 < len(self.first_cells))
        return identifies and bool(_STATISTIC.fullmatch(text))


def find_layout(source: str, head: Sequence[Row], names: Sequence[str] = ()) -> Layout:
    """Find the header among the first rows, or fit `names` to a table that has none."""
    width = max(map(len, head), default=0)
    limits.check_shape(source, 0, width)
    rows = [[cell.strip() for cell in row] + [""] * (width - len(row)) for row in head]
    wide = _wide_rows(rows)
    if not wide:
        raise InputError(f"{source} is empty. Export it again.")
    numeric = _numeric_columns([rows[i] for i in wide[1:] or wide])
    top = _top_row(rows, wide, numeric)
    first = min(_filled(rows[i])[0] for i in wide if i >= top)
    if names:
        header, start = _given_names(source, rows, top, numeric, [""] * first + list(names))
    elif _is_patient(rows[top], [rows[i] for i in wide if i > top], numeric):
        raise InputError(
            f"{source} has no header: row {top + 1} holds values, not column names. Add a row of "
            f"{len(_filled(rows[top]))} names above it, or list them with --names."
        )
    else:
        header, start = _header(rows, top, numeric)
    above = [str(i + 1) for i in range(start) if i != top and any(rows[i])]
    return Layout(
        names=tuple(map(clean_name, header)),
        header=rows[top] if start > top else (),
        start=start,
        numeric=numeric,
        first_cells=tuple(head[i][first] for i in wide if i >= start),
        first=first,
        notes=(f"Read as titles, headings or units: row {', '.join(above)}.",) if above else (),
    )


def clean_name(name: object) -> str:
    """A header on one line, without invisible characters or a spreadsheet's text mark."""
    text = unicodedata.normalize("NFC", str(name)).replace("\ufeff", "").replace("\u200b", "")
    return re.sub(r"^'(?=[-+=@])", "", " ".join(text.split()))


def _filled(row: Row) -> list[int]:
    return [i for i, cell in enumerate(row) if cell]


def _is_word(cell: str) -> bool:
    return label(cell) is not None and not looks_like_number(cell)


def _wide_rows(rows: Sequence[Row]) -> list[int]:
    """The rows that reach across the table, as titles and notes do not."""
    filled = {i: _filled(row) for i, row in enumerate(rows) if any(row)}
    if any(len(cells) > 1 for cells in filled.values()):
        filled = {i: cells for i, cells in filled.items() if len(cells) > 1}
    if not filled:
        return []
    quartile = 3 * len(filled) // 4
    count = sorted(len(cells) for cells in filled.values())[quartile]
    reach = sorted(cells[-1] + 1 for cells in filled.values())[quartile]
    return [
        i
        for i, cells in filled.items()
        if 2 * len(cells) > count and 4 * (cells[-1] + 1) >= 3 * reach
    ]


def _numeric_columns(rows: Sequence[Row]) -> frozenset[int]:
    numeric = set()
    for i, column in enumerate(zip(*rows[:30], strict=True)):
        numbers = sum(map(looks_like_number, column))
        if numbers and numbers >= sum(map(_is_word, column)):
            numeric.add(i)
    return frozenset(numeric)


def _is_heading(row: Row, numeric: frozenset[int]) -> bool:
    """Whether a row has different words where patients have numbers, and no number."""
    words = {row[i] for i in numeric if _is_word(row[i])}
    return len(words) >= min(2, len(numeric) or 1) and not any(map(looks_like_number, row))


def _top_row(rows: Sequence[Row], wide: Sequence[int], numeric: frozenset[int]) -> int:
    """The first wide row, unless the next is a better header."""
    top = wide[0]
    for below in wide[1:]:
        fuller = len(_filled(rows[below])) - len(_filled(rows[top]))
        apart = below > top + 1 or rows[top][0].startswith("#")
        better = fuller > 0 or (fuller == 0 and apart)
        if not better or not _is_heading(rows[below], numeric) or _is_units(rows[below], numeric):
            break
        top = below
    return top


def _is_units(row: Row, numeric: frozenset[int]) -> bool:
    if any(map(looks_like_number, row)):
        return False
    words = [label(cell) or "" for cell in row if _is_word(cell) and cell.strip("-=:+")]
    if not words:
        return any(row) and not any(cell.strip("-=:+") for cell in row)
    units = [i for i, cell in enumerate(row) if _UNIT.fullmatch(label(cell) or "")]
    return bool(numeric.intersection(units)) and 2 * len(units) >= len(words)


def _is_patient(row: Row, below: Sequence[Row], numeric: frozenset[int]) -> bool:
    """Whether the top row is like those below it."""
    if any(_is_word(row[i]) for i in numeric):
        return False
    others = [other for other in below if other != row]
    columns = {i: [other[i] for other in others] for i in _filled(row) if i not in numeric}
    if columns and all(row[i] in cells for i, cells in columns.items()):
        return True
    recurs = [row[i] in cells for i, cells in columns.items() if 2 * len(set(cells)) <= len(cells)]
    if recurs:
        return 2 * sum(recurs) >= len(recurs)
    return any(looks_like_number(row[i]) for i in numeric)


def _header(rows: Sequence[Row], top: int, numeric: frozenset[int]) -> tuple[list[str], int]:
    """The names, drawn also from the headings and units around `top`; and where patients start."""
    names, start = list(rows[top]), top + 1
    if top and len(_filled(rows[top - 1])) > 1:
        names = _under_groups(rows[top - 1], names)
    while start < len(rows):
        row = rows[start]
        if _is_units(row, numeric):
            for i in numeric:
                if _UNIT.fullmatch(label(row[i]) or ""):
                    names[i] = f"{names[i]} ({row[i].strip('()[]')})"
        elif not _is_heading(row, numeric):
            break
        elif any(row[i] and not names[i] for i in numeric):
            names = _under_groups(names, row)
        elif not len({row[i] for i in numeric if _is_word(row[i])}) == len(numeric) > 2:
            break
        # Otherwise it is a row of descriptions, such as survey tools write under the names.
        start += 1
    return names, start


def _under_groups(groups: Row, row: Row) -> list[str]:
    """Names from a header of two rows. The group's name serves where the lower one will not."""
    names, current = [], ""
    for group, name in zip(groups, row, strict=True):
        current = group or current
        names.append(f"{current} {name}" if name and row.count(name) > 1 else name or group)
    return names


def _given_names(
    source: str, rows: Sequence[Row], top: int, numeric: frozenset[int], names: list[str]
) -> tuple[list[str], int]:
    if set(map(label, filter(None, rows[top]))) == set(map(label, filter(None, names))):
        return _header(rows, top, numeric)
    if _is_heading(rows[top], numeric):
        raise InputError(
            f"{source} already has a header, in row {top + 1}. --names is for files without one: "
            "leave it out, or delete that row."
        )
    used = max(_filled(row)[-1] + 1 for row in rows[top:] if any(row))
    if not used <= len(names) <= len(rows[top]):
        blank = names.count("")
        raise InputError(
            f"{source} has {used - blank} columns, but --names lists {len(names) - blank}. "
            "Give one name for each column, in order."
        )
    # A patient with few values is no title, so only rows of one word or phrase are passed over.
    titles = (len(_filled(row)) < 2 and not any(map(looks_like_number, row)) for row in rows[:top])
    start = next((i for i, title in enumerate(titles) if not title), top)
    return names + [""] * (len(rows[top]) - len(names)), start
