"""What the audit has to say."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

Severity = Literal["note", "action", "warning"]


@dataclass(frozen=True)
class Finding:
    """A note is for the record, an action changed the analysis, a warning goes in the verdict."""

    code: str
    columns: tuple[str, ...]
    message: str
    severity: Severity


def listing(items: Iterable[object], limit: int = 8) -> str:
    """Items as a sentence lists them.

    >>> listing("abc"), listing("abcde", limit=2)
    ('a, b and c', 'a, b and 3 more')
    """
    names = [str(item) for item in items]
    if len(names) > limit + 1:
        names[limit:] = [f"{len(names) - limit:,} more"]
    return " and ".join([", ".join(names[:-1]), names[-1]] if len(names) > 1 else names)


def counted(count: int, noun: str) -> str:
    """
    >>> counted(1, "row"), counted(1200, "row")
    ('1 row', '1,200 rows')
    """
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
