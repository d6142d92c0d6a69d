"""Inclusion and exclusion rules: one comparison each, parsed and never evaluated as code."""

import operator
import re

import numpy as np

from diarisk.arrays import Bools
from diarisk.clinical.variables import YES_NO
from diarisk.data import cells
from diarisk.data.column import standard_level
from diarisk.data.findings import listing
from diarisk.data.sheet import Sheet
from diarisk.data.typed import Typed
from diarisk.errors import InputError

_ORDER = {
    "<": operator.lt,
    "<=": operator.le,
    "≤": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "≥": operator.ge,
}
_NAME = r"""(?P<name>"[^"]+"|'[^']+'|.+?)"""
_FORMS = (
    re.compile(rf"{_NAME} (?P<test>is|is not) missing(?P<value>)", re.IGNORECASE),
    re.compile(rf"{_NAME} ?(?P<test>[<>!=]=|[<>=≤≥]) ?(?P<value>[^<>=].*)"),
    re.compile(rf"{_NAME} (?P<test>not in|in) [(\[](?P<value>.+)[)\]]", re.IGNORECASE),
)
_LONGEST_RULE = 1_000


def meets(sheet: Sheet, rule: str) -> Bools:
    """Which rows meet a rule. A missing value meets no comparison."""
    text = " ".join(rule.split())
    forms = _FORMS if len(text) <= _LONGEST_RULE else ()
    match = next(filter(None, (form.fullmatch(text) for form in forms)), None)
    if match is None:
        raise InputError(
            f"Cannot read the rule {rule[:100]!r}. Write one comparison, such as: age >= 18, "
            "sex == female, site in (1, 2), bmi is missing."
        )
    header, test = sheet.find(_bare(match["name"]), f"The rule {rule!r}"), match["test"].lower()
    if test in _ORDER:
        return _ORDER[test](_numbers(sheet, header, rule), _limit(match["value"], rule))
    if test.startswith("is"):
        return is_missing(sheet, header) == (test == "is")
    values = match["value"].split(",") if test.endswith("in") else [match["value"]]
    among, known = _is_among(sheet, header, values, rule)
    return known & ~among if test in {"!=", "not in"} else among


def _numbers(sheet: Sheet, header: str, rule: str) -> np.ndarray:
    typed = sheet.typed(header)
    if isinstance(typed, Typed) and not typed.column.levels:
        return typed.values
    numbers = cells.parse_numbers(sheet.table[header])
    if np.count_nonzero(numbers.unreadable) > np.count_nonzero(~np.isnan(numbers.values)):
        raise InputError(
            f"The rule {rule!r} needs numbers, and {header!r} holds text. Use == or in."
        )
    return numbers.values


def _limit(text: str, rule: str) -> float:
    value = cells.number(_bare(text)).value
    if np.isnan(value):
        raise InputError(
            f"The rule {rule!r} must end in a number, in the column's own unit. "
            "Give each comparison a rule of its own."
        )
    return value


def is_missing(sheet: Sheet, header: str) -> Bools:
    typed = sheet.typed(header)
    if isinstance(typed, Typed) and not typed.column.levels:
        return np.isnan(typed.values)
    return np.asarray(sheet.labels(header).isna())


def _is_among(sheet: Sheet, header: str, values: list[str], rule: str) -> tuple[Bools, Bools]:
    found = sheet.labels(header)
    vocabulary = next((each for each in sheet.suspects(header) if each.levels), None)
    levels = [standard_level(text, vocabulary) for text in found.categories]
    wanted = {standard_level(cells.label(_bare(text)) or "", vocabulary) for text in values}
    for text in wanted - set(levels):
        # A word that is nowhere in the column is more likely a slip than an empty category.
        if not (set(YES_NO) & set(levels) if text in YES_NO else text.isdecimal()):
            raise InputError(
                f"The rule {rule!r} names a value that {header!r} never has. Its values are "
                f"{listing(map(repr, found.categories))}."
            )
    among = np.array([level in wanted for level in levels] + [False])[found.codes]
    return among, found.codes >= 0


def _bare(text: str) -> str:
    return text.strip().strip("\"'")
