"""Finding columns by name: as typed, in any case and punctuation, or by catalogue entry."""

import difflib
from collections.abc import Callable, Collection, Iterable, Sequence

from diarisk.clinical.naming import hints
from diarisk.clinical.spelling import compact
from diarisk.data.column import Column
from diarisk.data.findings import listing
from diarisk.errors import InputError

_LOOSER_AND_LOOSER: tuple[Callable[[str], str], ...] = (
    str,
    lambda name: name.strip().casefold(),
    compact,
)


def find_header(name: str, headers: Collection[str], asked_by: str) -> str:
    """The header that a user means by `name`. `asked_by` is the option that named it."""
    found = headers_called(name, headers)
    if len(found) > 1:
        raise InputError(
            f"{asked_by} {name!r} could mean {listing(map(repr, found))}. Give the exact header."
        )
    if not found:
        raise InputError(f"{asked_by}: there is no column {name!r}. {suggest([name], headers)}")
    return found[0]


def headers_called(name: str, headers: Collection[str]) -> list[str]:
    for form in _LOOSER_AND_LOOSER:
        if found := [header for header in headers if form(header) == form(name)]:
            return found
    wanted = [hint.variable for hint in hints(name)[:1]]
    return [h for h in headers if any(hint.variable in wanted for hint in hints(h)[:1])]


def suggest(names: Iterable[str], headers: Collection[str]) -> str:
    """A sentence that offers near misses, or else lists the headers."""
    spelt = {compact(header): header for header in headers}
    close = [hit for n in names for hit in difflib.get_close_matches(compact(n), spelt, 1, 0.75)]
    if close:
        return f"Did you mean {listing(repr(spelt[hit]) for hit in dict.fromkeys(close))}?"
    return f"The columns are {listing(map(repr, headers), 30)}." if headers else ""


def match_headers(columns: Sequence[Column], headers: Sequence[str]) -> dict[str, str]:
    """Each model column's header, where it has one. A header feeds at most one column."""
    matched: dict[str, str] = {}
    for form in _LOOSER_AND_LOOSER:
        _claim(matched, {column.name: form(column.name) for column in columns}, headers, form)
    variables = {column.name: column.variable for column in columns if column.variable}
    _claim(matched, variables, headers, lambda header: _hinted(header, 0))
    _claim(matched, variables, headers, lambda header: _hinted(header, 1))
    return matched


def _claim(
    matched: dict[str, str],
    wanted: dict[str, str],
    headers: Sequence[str],
    key_of: Callable[[str], str | None],
) -> None:
    taken = set(matched.values())
    offers: dict[str | None, list[str]] = {}
    for header in headers:
        if header not in taken:
            offers.setdefault(key_of(header), []).append(header)
    takers: dict[str, list[str]] = {}
    for name, key in wanted.items():
        if name not in matched and key in offers:
            takers.setdefault(key, []).append(name)
    for key, names in takers.items():
        if len(offers[key]) > 1 or len(names) > 1:
            raise InputError(
                f"Cannot tell which of {listing(map(repr, offers[key]))} is the model's "
                f"{listing(map(repr, names))}. Give the right column exactly that name, once."
            )
        matched[names[0]] = offers[key][0]


def _hinted(header: str, rank: int) -> str | None:
    found = hints(header)
    return found[rank].variable.key if rank < len(found) else None
