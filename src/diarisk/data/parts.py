"""Encode a long table part by part, with the meaning that it has as a whole.

Three things are decided from a column and not from a cell: its decimal mark, whether a dash is
the opposite of a plus, and whether it is in another unit or coding than the model expects.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from diarisk.data.cells import UNSURE, decimal_marks
from diarisk.data.encoding import Source
from diarisk.data.origin import as_part
from diarisk.data.reading.limits import frame_rows
from diarisk.data.schema import Schema

Conventions = Mapping[str, Mapping[str, str]]
"""By file and column, the decimal mark that its cells show, or "+" if one of them is a plus."""

# Units are judged on a random sample of at most about this many rows.
UNIT_SAMPLE = 50_000
# By the file's decimal mark, the marks that would put it in doubt.
_DOUBTFUL = {None: ",", ".": ",", ",": ".", UNSURE: ".,"}


class InDoubtError(Exception):
    """A part cannot be read without the whole table's `conventions`."""


@dataclass(frozen=True)
class Parts:
    """The columns that some schemas read from the frames of one table."""

    schemas: Sequence[Schema]
    units: Mapping[str, str] | None

    def settled(
        self, frames: Iterable[pd.DataFrame], conventions: Conventions | None
    ) -> Iterator[pd.DataFrame]:
        """Frames whose rows can be encoded in any grouping. A misfit is refused at the end."""
        sample = _Sample()
        for frame in frames:
            if conventions is None and self._in_doubt(frame):
                raise InDoubtError
            part = as_part(frame, (conventions or {}).get(frame.attrs.get("source", ""), {}))
            sample.add(part, self._sources(part))
            yield part
        sample.check()

    def conventions(self, frames: Iterable[pd.DataFrame]) -> Conventions:
        """This takes a pass of its own, which few tables need."""
        shown: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        seen: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
        for frame in frames:
            for source, text in self._text(frame):
                key = frame.attrs.get("source", ""), source.header
                if source.column.levels:
                    shown[key]["+"] += _has_plus(text)
                elif len(seen[key]) < UNIT_SAMPLE:  # as in a whole column, each value counts once
                    marked = text[text.str.contains("[.,]")].unique().tolist()
                    new = [cell for cell in marked if cell not in seen[key]]
                    new = new[: UNIT_SAMPLE - len(seen[key])]
                    shown[key] += decimal_marks(new)
                    seen[key].update(new)
        found: defaultdict[str, dict[str, str]] = defaultdict(dict)
        for (file, header), marks in shown.items():
            if marks.total():
                found[file][header] = marks.most_common(1)[0][0]
        return found

    def _in_doubt(self, frame: pd.DataFrame) -> bool:
        marks = _DOUBTFUL[frame.attrs.get("decimal")]
        return any(
            _has_plus(text) if source.column.levels else any(_with(m, text) for m in marks)
            for source, text in self._text(frame)
        )

    def _sources(self, frame: pd.DataFrame) -> list[Source]:
        found = (schema.sources(frame, self.units).values() for schema in self.schemas)
        return [source for sources in found for source in sources]

    def _text(self, frame: pd.DataFrame) -> Iterator[tuple[Source, pd.Series]]:
        """Each column that holds text."""
        for source in self._sources(frame):
            if (column := frame[source.header]).dtype.kind == "O":
                yield source, column.astype("str")


def _has_plus(text: pd.Series) -> bool:
    return any(cell.strip() == "+" for cell in _with("+", text))


def _with(sign: str, text: pd.Series) -> list[str]:
    """The distinct cells that hold a sign."""
    found = text.str.contains(sign, regex=False).to_numpy()
    return text[found].unique().tolist() if found.any() else []


class _Sample:
    """Each row draws a lot by its position alone, and those under a falling limit are kept."""

    def __init__(self) -> None:
        self._rng, self._rows = np.random.default_rng(0), 0
        self._kept: dict[Source, list[np.ndarray]] = {}

    def add(self, part: pd.DataFrame, sources: Sequence[Source]) -> None:
        self._rows += len(part)
        size = frame_rows(UNIT_SAMPLE, len(sources)) or UNIT_SAMPLE
        lots, limit = self._rng.random(len(part)), size / self._rows
        drawn = lots < limit
        for source in dict.fromkeys(sources):
            new = [lots[drawn], *source.parse(part[source.header][drawn])[:2]]
            if old := self._kept.get(source):
                new = [np.append(a[old[0] < limit], b) for a, b in zip(old, new, strict=True)]
            self._kept[source] = new

    def check(self) -> None:
        for source, (_, raw, unread) in self._kept.items():
            source.check(raw, unread)
