"""A page as plain data. Every string is text, never markup."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Drawing


@dataclass(frozen=True)
class Paragraph:
    text: str
    lead: str = ""
    """Opening words, set in bold."""


@dataclass(frozen=True)
class Notice:
    """A boxed list of things that the reader must not miss."""

    title: str
    items: Sequence[str]


@dataclass(frozen=True)
class Cell:
    text: str
    aside: str = ""
    """A second, quieter line, such as an interval."""


@dataclass(frozen=True)
class KeyFigures:
    """A few numbers in large type, each under its name."""

    cells: dict[str, Cell]


@dataclass(frozen=True)
class Row:
    """The first cell names the row. If cells are too few, the last spans the remaining columns."""

    cells: Sequence[str | Cell]
    style: Literal["plain", "strong", "heading", "indented"] = "plain"


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[str | Cell]
    rows: Sequence[Row]
    note: str = ""
    text_columns: int = 1
    """How many columns, from the left, hold words. The others hold numbers."""
    wrap: bool = False
    """Whether cells of numbers may break across lines, in a table that could be too wide."""
    mark: str = ""
    """A caution printed with this table, in place of the page's."""


@dataclass(frozen=True)
class Figure:
    name: str
    """The stem of its files."""
    title: str
    caption: str
    """How to read it."""
    alt: str
    """What it shows, for someone who cannot see it."""
    draw: Callable[[], "Drawing"]
    """Called once, with the house style in force."""
    mark: str = ""
    """A caution printed with this figure, in place of the page's."""


@dataclass(frozen=True)
class Links:
    lead: str
    targets: dict[str, str]
    """For each link's words, a path relative to the page. Never a user's text."""


Block = Paragraph | Notice | KeyFigures | Table | Figure | Links


@dataclass(frozen=True)
class Section:
    name: str
    """The anchor by which it is linked."""
    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Page:
    title: str
    subtitle: str
    sections: Sequence[Section]
    mark: str = ""
    """A caution shown as a banner, and again with every table and figure."""

    @property
    def figures(self) -> list[Figure]:
        blocks = (block for section in self.sections for block in section.blocks)
        return [block for block in blocks if isinstance(block, Figure)]
