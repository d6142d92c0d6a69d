"""How a text file is written: its encoding and its separator."""

import codecs
import csv
import io
import math
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import TextIO

import charset_normalizer

from diarisk.data.cells import looks_like_number
from diarisk.data.reading.layout import HEAD_ROWS
from diarisk.data.reading.source import Source
from diarisk.errors import InputError

# What spreadsheets save in, commonest first. Left to itself the detector also offers DOS pages.
_ENCODINGS = [
    *("utf_8", "utf_16", "cp1252", "cp1250", "cp1251", "gb18030", "cp932", "cp949"),
    *("cp950", "cp1253", "cp1254", "cp1255", "cp1256", "mac_roman", "utf_32"),
]
_SEPARATORS = "\t;|,"
_SAMPLE_BYTES = 1 << 16
# Every byte that can be part of a character in one of those encodings.
_IN_WORDS = b"0123456789" + bytes(range(0x40, 0x100))


def find_encoding(source: Source) -> str:
    """The encoding, judged by the words that are not plain ASCII, wherever in the file they are."""
    sample = _telling_words(source)
    matches = charset_normalizer.from_bytes(sample, cp_isolation=_ENCODINGS, threshold=math.inf)
    # A table has too few words for the detector's ranking alone: a common encoding wins a near
    # tie, and bytes are hardly ever valid UTF-8 by chance.
    doubts = {
        name: match.chaos - match.coherence / 2 + _ENCODINGS.index(name) / 100
        for match in matches
        for name in set(match.could_be_from_charset).intersection(_ENCODINGS)
    }
    return "utf_8" if "utf_8" in doubts else min(doubts, key=doubts.__getitem__, default="utf_8")


@contextmanager
def open_text(source: Source, encoding: str) -> Iterator[TextIO]:
    """The file as text, with every kind of line end turned into one."""
    with source.open() as stream, io.TextIOWrapper(stream, encoding) as text:
        try:
            yield text
        except UnicodeError as error:
            raise InputError(
                f'{source.name} mixes text encodings. Save it again as "CSV UTF-8".'
            ) from error


def find_separator(head: str) -> str:
    """The separator that cuts most rows alike, into cells that look whole."""
    if declared := re.match(r'"?sep=([\t ,:;^|~])', head, re.IGNORECASE):
        return declared[1]
    regular = {separator: _regular_rows(head, separator) for separator in _SEPARATORS}
    most = max(map(len, regular.values()))
    if not most:
        spaced = _regular_rows(head, " ")
        return " " if len(spaced) == sum(map(any, split_rows(head, " "))) > 1 else ","
    rivals = [mark for mark, rows in regular.items() if rows and len(rows) >= 0.8 * most - 1]
    return max(rivals, key=lambda separator: _whole_cells(regular[separator]))


def split_rows(text: str, separator: str) -> list[list[str]]:
    """The first rows of `text`, as far as they can be parsed."""
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=separator != " ")
    rows = []
    try:
        for row in islice(reader, HEAD_ROWS):
            rows.append(row)
    except csv.Error:
        pass  # A cell that never ends. The full parse names its row.
    return rows


def _telling_words(source: Source) -> bytes:
    sample = b""
    for block in source.blocks():
        if not sample and block.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            return block[:_SAMPLE_BYTES]
        if not block.isascii():
            lines = block.splitlines(keepends=True)
            sample += b"".join(line for line in lines if not line.isascii())
        if len(sample) > _SAMPLE_BYTES:
            sample = sample[:_SAMPLE_BYTES].rstrip(_IN_WORDS)
            break
    words = re.findall(b"[%s]+" % re.escape(_IN_WORDS), sample)
    return b" ".join(word for word in words if not word.isascii())


def _regular_rows(head: str, separator: str) -> list[list[str]]:
    rows = [row for row in split_rows(head, separator) if len(row) > 1]
    widths = Counter(map(len, rows))
    width = max(widths, key=lambda width: (widths[width], width), default=0)
    return [row for row in rows if len(row) == width]


def _whole_cells(rows: list[list[str]]) -> float:
    cells = [cell for row in rows[:20] for cell in row[:100]]
    whole = sum(set(_SEPARATORS).isdisjoint(cell) or looks_like_number(cell) for cell in cells)
    return whole / len(cells)
