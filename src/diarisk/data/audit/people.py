"""People who have several rows. Split apart, they let a model recognise a person, not a risk."""

from collections.abc import Sequence

import numpy as np

from diarisk.arrays import Ints
from diarisk.data.audit.linking import link
from diarisk.data.findings import Finding
from diarisk.data.sheet import Sheet

_LARGEST_SHARE = 0.05
_ALWAYS_ONE_PERSON = 5
_FEWEST_PEOPLE = 10


def group_people(
    sheet: Sheet, declared: str | None, identifiers: Sequence[str]
) -> tuple[Ints, list[Finding]]:
    """Group rows by the `declared` identifier, and by any other that repeats."""
    rows = len(sheet.rows)
    found = {header: _without_fillers(sheet.codes(header)) for header in identifiers}
    finest_first = sorted(found, key=lambda header: (-found[header].max(), header))
    keys = {declared: sheet.codes(declared)} if declared else {}
    for header in finest_first:
        if _repeats(found[header]).any() and not _chains_up(rows, [*keys.values()], found[header]):
            keys[header] = found[header]
    keys = {header: key for header, key in keys.items() if _repeats(key).any()}
    findings = [_describe("repeated_people", header, key) for header, key in keys.items()]
    return link(rows, [*keys.values()]), findings


def group_by(sheet: Sheet, header: str, groups: Ints) -> tuple[Ints, list[Finding]]:
    """Also keep together the rows that share a value of `header`, such as a household's."""
    key = sheet.codes(header)
    return link(len(key), [groups, key]), [_describe("grouped_rows", header, key)]


def _repeats(key: Ints) -> np.ndarray:
    return (key >= 0) & (np.bincount(key + 1)[key + 1] > 1)


def _without_fillers(key: Ints) -> Ints:
    """A value that covers much of the table, such as 0 for "none", is not a person."""
    sizes = np.bincount(key[key >= 0], minlength=1)
    usual = np.median(sizes) if len(sizes) >= _FEWEST_PEOPLE else 0
    largest = max(_ALWAYS_ONE_PERSON, _LARGEST_SHARE * len(key), 3 * usual)
    return np.where(sizes[key] <= largest, key, -1)


def _chains_up(rows: int, keys: list[Ints], key: Ints) -> bool:
    """Two columns that repeat, such as a patient's and a doctor's number, can join everyone."""
    if not keys:
        return False
    before, after = (np.bincount(link(rows, each)).max() for each in (keys, [*keys, key]))
    return bool(after > max(before, 2 * _LARGEST_SHARE * rows, 2 * _ALWAYS_ONE_PERSON))


def _describe(code: str, header: str, key: Ints) -> Finding:
    repeated = _repeats(key)
    message = (
        f"{header} repeats: {repeated.sum():,} rows share {len(np.unique(key[repeated])):,} of its "
        "values. Rows with the same value stay together in every fold and resample."
    )
    return Finding(code, (header,), message, "action")
