"""Uploaded tables, read as `diarisk predict` reads them, and their rows as chart readings."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from diarisk.clinical import magnitudes
from diarisk.clinical.care import GLYCAEMIC, Reading
from diarisk.clinical.naming import header_unit
from diarisk.data import cells
from diarisk.data.column import Column
from diarisk.data.encoding import Flags, Source
from diarisk.data.headers import match_headers
from diarisk.data.origin import row_name
from diarisk.data.reading import read_table
from diarisk.data.reading.source import Source as File
from diarisk.data.writing import write_table
from diarisk.errors import InputError
from diarisk.model import RiskModel
from diarisk.service.dashboard.columns import catalogue_level, optional_column
from diarisk.service.fields import input_columns

MAX_UNPACKED = 64 << 20
_NAME = "the file"
_REMEDIES = {
    "unit": "Put the unit in the column’s header, as in “Waist (in)”.",
    "sheet": "To use a sheet of your choice, save it as a file of its own.",
    "names": "Give each column a name in the first row.",
    "decimal": "Write numbers with no separator of thousands.",
}
_OPTION = re.compile(rf"--({'|'.join(_REMEDIES)})\b")
_COMPARATORS = {"<=": "<=", ">=": ">=", "≤": "<=", "≥": ">=", "<": "<", ">": ">"}
_CLOCK = r"[ t,]+\d\d?:\d\d.*"
_DATE_FORMS = (
    *("%Y/%m/%d", "%Y%m%d"),
    *(f"%d/%{month}/%{year}" for month in "mbB" for year in "Yy"),
    *(f"%{month}/%d/%{year}" for month in "mbB" for year in "Yy"),
)


def read_upload(content: bytes, most_rows: int) -> pd.DataFrame:
    """The readers take a path, so the bytes lie in a private folder for as long as they read."""
    with TemporaryDirectory() as folder:
        path, size = Path(folder, _NAME), 0
        path.write_bytes(content)
        for block in File(path).blocks():
            if (size := size + len(block)) > MAX_UNPACKED:
                raise InputError(f"The file unpacks to over {MAX_UNPACKED >> 20} MB. Split it.")
        table = read_table(path, as_text=True)
    if len(table) > most_rows:
        raise InputError(
            f"The file has {len(table):,} rows, and the limit here is {most_rows:,}. Split it."
        )
    return table


def table_bytes(table: pd.DataFrame, suffix: str) -> bytes:
    with TemporaryDirectory() as folder:
        path = Path(folder, f"table.{suffix}")
        write_table(table, path)
        return path.read_bytes()


def without_options(message: str) -> str:
    """A reader's message, with a remedy for a browser in place of a command's option.

    >>> without_options("the file has two sheets. Choose one with --sheet NAME.")
    'The file has two sheets. To use a sheet of your choice, save it as a file of its own.'
    """
    parts = re.split(r"(?<=[.;]) (?=[A-Z-])", message[:1].upper() + message[1:])
    said = []
    for position, part in enumerate(parts):
        option = _OPTION.search(part)
        if option is None or position == 0:
            said.append(re.sub(r";$", ".", part))
        if option:
            said.append(_REMEDIES[option[1]])
    return " ".join(said)


@dataclass(frozen=True)
class Rows:
    readings: list[list[Reading]]
    """For each row, undated, in the units of the file."""
    flags: tuple[str, ...]
    headers: dict[str, str]
    """By key, where each variable was found."""


def read_rows(table: pd.DataFrame, model: RiskModel, keys: Iterable[str]) -> Rows:
    """A table's catalogue variables. A column means to a guideline what it does to the model."""
    own, headers = input_columns(model), list(map(str, table.columns))
    claimed = match_headers(own, headers)
    wanted = dict.fromkeys(keys)
    found = {c.variable: (c, claimed[c.name]) for c in own if c.variable and c.name in claimed}
    extra = [optional_column(key) for key in wanted if key not in found]
    spare = match_headers(extra, [header for header in headers if header not in claimed.values()])
    found |= {c.name: (c, spare[c.name]) for c in extra if c.name in spare}

    flags, readings = Flags(len(table)), [list[Reading]() for _ in range(len(table))]
    for key in filter(found.__contains__, wanted):
        column, header = found[key]
        series = table.iloc[:, headers.index(header)]
        read = _read_column(key, column, series, flags, header in claimed.values())
        for row, reading in zip(readings, read, strict=True):
            row.extend([reading] if reading else [])
    return Rows(readings, flags.texts(), {key: header for key, (_, header) in found.items()})


def _read_column(
    key: str, column: Column, series: pd.Series, flags: Flags, for_model: bool
) -> Sequence[Reading | None]:
    header = str(series.name)
    if column.levels:
        words = [catalogue_level(column, level) for level in column.levels]
        choices = [Reading(key, word) if word else None for word in words]
        codes = Source(column, header, None).read(series, flags)
        return [None if math.isnan(code) else choices[int(code)] for code in codes]
    assert column.entry is not None
    unit = header_unit(header, column.entry)
    if unit is None and not for_model:
        likely = magnitudes.likely_units(column.entry, cells.parse_numbers(series).values)
        unit = likely[0] if likely else None
    # A result is staged in the unit reported, so it is not converted.
    as_reported = replace(column, unit=unit or column.unit, low=None, high=None, median=None)
    values = Source(as_reported, header, unit).read(series, flags).tolist()
    limits = map(_comparator, series) if key in GLYCAEMIC else [None] * len(values)
    return [
        None if math.isnan(value) else Reading(key, value, as_reported.unit, comparator=limit)
        for value, limit in zip(values, limits, strict=True)
    ]


def _comparator(cell: object) -> str | None:
    text = str(cell).lstrip()
    return next((meant for sign, meant in _COMPARATORS.items() if text.startswith(sign)), None)


def read_dates(series: pd.Series, today: date) -> list[date | None]:
    """Dates in the one form that fits them all."""
    filled = ~cells.is_missing(series)
    texts = series[filled].astype(str).str.strip().str.lower().str.replace(_CLOCK, "", regex=True)
    texts = texts.str.replace(r"\W+", "/", regex=True)
    tries = [pd.to_datetime(texts, format=form, errors="coerce") for form in _DATE_FORMS]
    tries = [dates.where(dates.dt.year >= 1900) for dates in tries]
    whole = {tuple(dates.dt.date) for dates in tries if dates.notna().all()}
    remedy = "Write dates with the year first, as in 2026-03-31."
    if not whole:
        position = filled.nonzero()[0][min(tries, key=lambda t: t.isna().sum()).isna().argmax()]
        where = row_name(series, int(position))
        raise InputError(f"{series.name!r} has no readable date in {where}. {remedy}")
    past = [days for days in whole if max(days, default=today) <= today]
    if not past:
        raise InputError(f"{series.name!r} holds a date in the future. Correct it.")
    if len(past) > 1:
        raise InputError(f"{series.name!r} could have the day or the month first. {remedy}")
    days = iter(past[0])
    return [next(days) if present else None for present in filled]
