"""What a cell means: missing, a number or a label.

`number` and `label` hold the logic. The column functions apply them to each distinct value, so
one patient typed in and a million rows read from a file are understood alike.
"""

import datetime
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from diarisk.arrays import Bools, Floats, Ints
from diarisk.data.origin import convention, row_name
from diarisk.errors import InputError

__all__ = [
    "NOT_KNOWN",
    "Number",
    "Numbers",
    "is_missing",
    "label",
    "labels",
    "looks_like_dates",
    "looks_like_number",
    "number",
    "parse_numbers",
    "row_name",
    "yes_no",
]

# "None" and "unknown" are absent on purpose: they are often real answers (alcohol: none).
_MISSING = frozenset(
    {"", "?", ".", "..", "-", "--", "---", "na", "n/a", "n.a.", "n.a", "nan", "nat", "<na>"}
    | {"null", "(null)", "\\n", "missing", "(missing)", "(blank)", "not available"}
    | {"#n/a", "#na", "#nv", "#null!", "#value!", "#div/0!", "#num!", "#ref!", "#name?"}
)
NOT_KNOWN = frozenset(
    {"unknown", "unk", "not known", "don't know", "dont know", "do not know", "unsure", "not sure"}
    | {"refused", "declined", "no info", "no information", "not recorded", "not stated", "pending"}
    | {"not done", "not measured", "not tested", "lost to follow-up", "lost to follow up", "ltfu"}
    | {"unbekannt", "inconnu", "desconocido", "desconhecido", "onbekend", "不详", "未知"}
)
"""Labels that are an answer of a kind, but no value of a number, a yes/no or an outcome."""
_COMMON_MISSING = ("", "NA", "N/A", "n/a", "NULL", "?", ".")
_YES = ("1", "yes", "y", "true", "t", "positive", "pos", "+", "+ve", "present", "tested_positive")
_NO = ("0", "no", "n", "false", "f", "negative", "neg", "-", "-ve", "absent", "tested_negative")
_YES_ABROAD = "ja oui si sí sì sim wahr vrai verdadero 是 有 да tak نعم"
_NO_ABROAD = "nein nee nej non não nao falsch faux falso 否 无 нет nie لا"
_ANSWERS = dict.fromkeys((*_YES, *_YES_ABROAD.split()), True)
_ANSWERS |= dict.fromkeys((*_NO, *_NO_ABROAD.split()), False)

_TYPOGRAPHY = str.maketrans("−–\u2014’\u066b", "---'.", "\0\ufeff\u200b\u200e\u200f")
_BOUNDS = "<>≤≥"
_PLAIN = re.compile(r"-?\d{1,15}(\.(\d\d?|\d{4,}))?")
_NUMBER = re.compile(
    r"(?P<bound>[<>]=?|[≤≥])? ?(?P<sign>[-+])?"
    r"(?P<digits>[.,]?\d[\d.,' ]*?)(?P<power>e[-+]?\d+)? ?%?"
)
# Thousands may be grouped in threes or, as in India, in twos before the last three.
_WRITTEN_WITH = {
    mark: re.compile(
        rf"(\d*|[1-9]\d{{0,2}}(?P<group>[{other}' ])(\d{{3}}(?P=group))*\d{{3}}"
        rf"|[1-9]\d?(,\d\d)+,\d{{3}})(\{mark}\d*)?"
    )
    for mark, other in (".,", ",.")
}
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = re.compile(
    r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](\d{4}|\d\d)"
    rf"|\d\d?[-/ ]?{_MONTH}[-/ ,]*\d{{2,4}}|{_MONTH}\.? \d\d?,? \d{{4}})([t ,]+\d\d?:\d\d.*)?"
)
_DATE_HEADER = re.compile(r"(?i:(?<![a-z])(date|dob|fecha)|datum)(?![a-z])|Date(?![a-z])")
_DATE_TYPES = (datetime.date, datetime.timedelta, np.datetime64, pd.Period)
_NUMBER_TYPES = (int, float, np.integer, np.floating, np.bool_, Decimal)

UNSURE = "?"
"""In place of a decimal mark: the file is of a kind in which even `1.234` may mean 1234."""


class Number(NamedTuple):
    """One cell as a number. A result such as `<0.5` is `censored`, and its value is the limit."""

    value: float
    unreadable: bool = False
    censored: bool = False


@dataclass(frozen=True)
class Numbers:
    """A column as numbers: NaN where a cell is missing or `unreadable`."""

    values: Floats
    unreadable: Bools
    censored: Bools
    decimal: str


class _AmbiguousError(InputError):
    """A number such as `1,234`, with nothing to say which of its two meanings holds."""


def number(cell: object, decimal: str | None = None) -> Number:
    """Read one cell. `decimal` matters only where both marks make sense, as in `1,234`."""
    if isinstance(cell, _NUMBER_TYPES):
        value = float(cell)
        return Number(math.nan, unreadable=True) if math.isinf(value) else Number(value)
    text = _tidy(cell)
    if text in _MISSING or text == "none":
        return Number(math.nan)
    # Ages are often capped, as "90+".
    readings = _readings(text.removesuffix("+"))
    if not readings:
        return Number(math.nan, unreadable=True)
    value = _choose(readings, text, decimal)
    return Number(value, censored=text[0] in _BOUNDS or text.endswith("+"))


def label(cell: object, levels: Collection[str] = (), decimal: str | None = None) -> str | None:
    """The one spelling of a category, or None if the cell is missing.

    A dash is missing, unless the known `levels` show it to be the opposite of "+".
    """
    if isinstance(cell, bool | np.bool_):
        return "true" if cell else "false"
    if isinstance(cell, float | np.floating | Decimal):
        return None if math.isnan(cell) else _spell(float(str(cell)))
    text = _tidy(cell)
    if text in _MISSING:
        return "-" if text == "-" and "+" in levels else None
    # Identifiers stay as typed: they may have leading zeros, many digits, or an "e" among them.
    if text.isalnum() or text[0] in _BOUNDS:
        return text
    readings = _readings(text)
    if readings and (len(set(readings.values())) == 1 or decimal in readings or "," not in text):
        return _spell(_choose(readings, text, decimal if decimal in readings else None))
    # "Male." is "male", typed as a sentence.
    return text[:-1] if text.endswith(".") and text[-2].isalpha() else text


def looks_like_number(cell: object) -> bool:
    """Whether a cell holds a number, under either decimal mark."""
    if isinstance(cell, _NUMBER_TYPES):
        return not isinstance(cell, bool | np.bool_) and math.isfinite(cell)
    return bool(_readings(_tidy(cell)))


def yes_no(label: str | None) -> bool | None:
    """Whether a label says yes or no; None if it says neither."""
    return None if label is None else _ANSWERS.get(label)


def is_missing(series: pd.Series) -> Bools:
    """Which cells are empty or say so, as `NA` and `?` do."""
    if _is_numeric(series):
        return series.isna().to_numpy() | np.isnan(_floats(series))
    if isinstance(series.dtype, pd.StringDtype):
        # No spelling of "missing" has a digit but #DIV/0!, and passing over the rest is quick.
        doubtful = ~series.str.contains("^[^#]*[0-9]", na=False).to_numpy(dtype=bool)
        doubtful[doubtful] = labels(series[doubtful]).isna()
        return doubtful
    return np.asarray(labels(series).isna())


def labels(series: pd.Series, levels: Collection[str] = ()) -> pd.Categorical:
    """`label` for a column. The categories are sorted, unless the column has its own order."""
    codes, cells = _distinct(series)
    if convention(series) == "+" or any(isinstance(c, str) and c.strip() == "+" for c in cells):
        levels = ("+",)
    decimal = series.attrs.get("decimal")
    spelt = [label(cell, levels, decimal) for cell in cells]
    categories = sorted({text for text in spelt if text is not None})
    ordered = isinstance(series.dtype, pd.CategoricalDtype) and bool(series.dtype.ordered)
    if ordered:
        declared = dict.fromkeys(label(cell, levels, decimal) for cell in series.cat.categories)
        categories = sorted(categories, key=list(declared).index)
    position: dict[str | None, int] = {text: i for i, text in enumerate(categories)}
    recode = np.array([position.get(text, -1) for text in spelt], dtype=np.int64)
    return pd.Categorical.from_codes(recode[codes], pd.Index(categories, dtype="str"), ordered)


def parse_numbers(series: pd.Series, decimal: str | None = None) -> Numbers:
    """`number` for a column.

    `1,234` is settled by the column's other cells, then by `decimal`, then by the file that the
    column came from. If nothing settles it, it is refused.
    """
    stated, settled = decimal or series.attrs.get("decimal"), convention(series)
    if _is_numeric(series):
        values: Floats | None = _floats(series)
    else:
        values = _plain_numbers(series, stated) if settled in (None, stated) else None
    if values is not None:
        infinite = np.isinf(values)
        return Numbers(
            np.where(infinite, np.nan, values),
            infinite,
            np.zeros_like(infinite),
            "," if stated == "," else ".",
        )
    codes, cells = _distinct(series)
    shown = decimal_marks(cells)
    mark = settled or (shown.most_common(1)[0][0] if shown else stated)
    # One slip such as `5,6` must not multiply a file's `1.234` by a thousand.
    disputed = stated in (".", ",") and stated != mark
    read, ambiguous = [], {}
    for code, cell in enumerate(cells):
        doubtful = disputed and isinstance(cell, str) and stated in cell
        try:
            read.append(number(cell, UNSURE if doubtful else mark))
        except _AmbiguousError as error:
            read.append(Number(math.nan, unreadable=True))
            ambiguous[code] = error
    values, unreadable, censored = (np.array(part)[codes] for part in zip(*read, strict=True))
    unsettled = np.isin(codes, list(ambiguous))
    # Among words, such a cell is just another word.
    if unsettled.any() and (unsettled | ~np.isnan(values)).sum() >= (unreadable & ~unsettled).sum():
        first = int(np.argmax(unsettled))
        where = f"Column {series.name!r}, {row_name(series, first)}"
        raise InputError(f"{where}: {ambiguous[codes[first]]}")
    return Numbers(values, unreadable, censored, "," if mark == "," else ".")


def looks_like_dates(series: pd.Series) -> bool:
    """Whether nearly all of the cells that are filled in hold dates."""
    filled = series.dropna()
    if _are_day_numbers(filled):
        return True
    if _is_numeric(series):
        return False
    sample = filled.iloc[:: max(1, len(filled) // 500)].tolist()
    dated = [
        isinstance(cell, _DATE_TYPES) or bool(_DATE.fullmatch(_tidy(cell)))
        for cell in sample
        if label(cell) is not None
    ]
    return bool(dated) and sum(dated) >= 0.8 * len(dated)


def decimal_marks(cells: Iterable[object]) -> Counter[str]:
    """How many of the cells can be read only with a decimal point, and how many with a comma."""
    marked = (cell for cell in cells if isinstance(cell, str) and ("." in cell or "," in cell))
    readings = (_readings(_tidy(cell)) for cell in marked)
    return Counter(next(iter(found)) for found in readings if len(found) == 1)


def _are_day_numbers(series: pd.Series) -> bool:
    """Dates that lost their format: 20240131 or, under a date's header, a spreadsheet's count of
    days (1919 to 2064)."""
    values = pd.to_numeric(series.head(500).astype(str), errors="coerce").dropna().astype(float)
    dated = values.between(19_000_101, 21_001_231) & (values % 10_000).between(101, 1231)
    if _DATE_HEADER.search(str(series.name)):
        dated |= values.between(7000, 60_000)
    return bool(len(values)) and bool(dated.mean() >= 0.8)


def _plain_numbers(series: pd.Series, decimal: str | None) -> Floats | None:
    """The quick way, for text that holds only blanks and numbers such as `-1.5`; else None."""
    if not isinstance(series.dtype, pd.StringDtype):
        return None
    codes, distinct = pd.factorize(series, use_na_sentinel=False)
    cells = pc.ascii_trim_whitespace(pa.array(distinct))
    cells = pc.if_else(pc.is_in(cells, pa.array(_COMMON_MISSING)), None, cells)
    if decimal not in (None, ".") and pc.any(pc.match_substring(cells, ".")).as_py():
        return None
    if decimal == ",":
        cells = pc.replace_substring(cells, ",", ".")
    try:
        values = pc.cast(cells, pa.float64())
    except pa.ArrowInvalid:
        return None
    return np.asarray(values.to_numpy(zero_copy_only=False)[codes])


def _tidy(cell: object) -> str:
    if isinstance(cell, bytes):
        cell = cell.decode(errors="replace")
    text = "" if cell is None else str(cell)
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY)
    text = " ".join(text.split()).casefold()
    # Two ways of telling a spreadsheet that a cell is text: ="007" and '007.
    if text.startswith('="') and text.endswith('"'):
        return text[2:-1]
    return text.removeprefix("'")


def _readings(text: str) -> dict[str, float]:
    """The value of `text` under each decimal mark with which it is a well-formed number."""
    if _PLAIN.fullmatch(text):
        return dict.fromkeys("." if "." in text else ".,", float(text))
    match = _NUMBER.fullmatch(text) if len(text) < 64 else None
    if match is None:
        return {}
    readings = {}
    for mark, pattern in _WRITTEN_WITH.items():
        digits = re.sub(rf"[^\d{mark}]", "", match["digits"])
        grouped_with_power = match["power"] and digits != match["digits"]
        if pattern.fullmatch(match["digits"]) and digits.count(mark) < 2 and not grouped_with_power:
            value = float(f"{match['sign'] or ''}{digits.replace(mark, '.')}{match['power'] or ''}")
            if math.isfinite(value):
                readings[mark] = value
    return readings


def _choose(readings: dict[str, float], text: str, decimal: str | None) -> float:
    if len(set(readings.values())) == 1:
        return next(iter(readings.values()))
    if decimal in readings:
        return readings[decimal]
    if decimal is None and "," not in text:
        return readings["."]
    small, large = (_spell(value) for value in sorted(readings.values(), key=abs))
    raise _AmbiguousError(
        f"{text!r} could mean {small} or {large}. Write numbers without thousands separators, "
        'or state the decimal mark with --decimal "." or --decimal ",".'
    )


def _spell(value: float) -> str:
    return str(int(value)) if value.is_integer() else repr(value)


def _is_numeric(series: pd.Series) -> bool:
    return series.dtype.kind in "biuf"


def _floats(series: pd.Series) -> Floats:
    return series.to_numpy(dtype=np.float64, na_value=np.nan)


def _distinct(series: pd.Series) -> tuple[Ints, list[Any]]:
    """The distinct cells, ending in None, and each row's position among them."""
    if series.dtype == object:
        # Hashing the cells themselves would merge True with 1, and fail on a list.
        seen: dict[tuple[type, str], int] = {}
        cells = series.tolist()
        codes = np.array([seen.setdefault((type(c), str(c)), len(seen)) for c in cells], np.intp)
        return codes, [*(cells[i] for i in np.unique(codes, return_index=True)[1]), None]
    codes, distinct = pd.factorize(series)
    # As Python floats, single-precision values would be spelt with spurious digits.
    narrow = distinct.dtype == np.float32
    return codes, [*(distinct.to_numpy() if narrow else distinct.tolist()), None]
