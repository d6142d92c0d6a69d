"""People who have several rows. Split apart, they let a model recognise a person, not a risk."""

from collections.abc import Sequence

import numpy as np

from diarisk.arrays import Ints
from diarisk.data.audit.linking import link
from diarisk.data.findings import Finding
from diarisk.data.sheet import Sheet

# An undeclared identifier that covers more of the table than this is a hospital's, or a filler.
_LARGEST_SHARE = 0.05
_ALWAYS_ONE_PERSON = 5


def group_people(
    sheet: Sheet, declared: Sequence[str], identifiers: Sequence[str]
) -> tuple[Ints, list[Finding]]:
    """Group rows by the `declared` columns, and by any identifier that repeats."""
    rows = len(sheet.rows)
    keys, findings = [], []
    found = {header: sheet.labels(header) for header in (*declared, *identifiers)}
    finest_first = sorted(identifiers, key=lambda header: (-len(found[header].categories), header))
    for header in (*declared, *finest_first):
        codes = found[header].codes.astype(np.int64)
        sizes = np.bincount(codes + 1)[codes + 1]
        largest = rows if header in declared else max(_ALWAYS_ONE_PERSON, _LARGEST_SHARE * rows)
        repeated = (codes >= 0) & (sizes > 1) & (sizes <= largest)
        if not repeated.any():
            continue
        key = np.where(repeated, codes, -1)
        # Two columns that each repeat, such as a person's and a visit's number, can chain up.
        if header not in declared and _chains_up(rows, keys, key):
            continue
        keys.append(key)
        message = (
            f"{header} repeats: {repeated.sum():,} rows share {len(np.unique(codes[repeated])):,} "
            "of its values. Rows with the same value stay together in every fold and resample."
        )
        findings.append(Finding("repeated_people", (header,), message, "action"))
    return link(rows, keys), findings


def _chains_up(rows: int, keys: list[Ints], key: Ints) -> bool:
    if not keys:
        return False
    before, after = (np.bincount(link(rows, each)).max() for each in (keys, [*keys, key]))
    return bool(after > max(before, 2 * _LARGEST_SHARE * rows, 2 * _ALWAYS_ONE_PERSON))
