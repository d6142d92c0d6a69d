"""Runs the checks on each column, acts on them, and says what it did."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np

from diarisk.clinical import roles
from diarisk.clinical.variables import YES_NO
from diarisk.data.audit.computed import is_computed_from
from diarisk.data.audit.glycaemia import defines_outcome
from diarisk.data.audit.objection import Objection
from diarisk.data.audit.one_sided import only_in_cases
from diarisk.data.audit.separation import separates
from diarisk.data.audit.tally import Tally
from diarisk.data.audit.timing import after_baseline, other_event
from diarisk.data.column_types import Typed, Unusable
from diarisk.data.findings import Finding
from diarisk.data.outcome import Outcome
from diarisk.data.sheet import Sheet
from diarisk.errors import InputError

_LEAKS = frozenset({"defines_outcome", "separates_classes"})


def screen_columns(
    candidates: Sequence[Typed | Unusable],
    identifiers: Sequence[str],
    outcome: Outcome,
    sheet: Sheet,
    keep: Collection[str],
) -> tuple[list[Typed], list[Finding]]:
    """The predictors that stay, and a finding for each that leaves, is doubted or is kept."""
    objections = dict.fromkeys(identifiers, Objection("identifier", "it is an identifier"))
    objections |= dict(_unusable(candidates, keep))
    usable = [typed for typed in candidates if isinstance(typed, Typed)]
    for typed in usable:
        found = list(filter(None, _checks(typed, usable, outcome)))
        if found and typed.name not in objections:
            objections[typed.name] = min(found, key=lambda objection: not objection.decisive)

    def leaves(name: str) -> bool:
        return name in objections and objections[name].decisive and name not in keep

    leaks = [t for t in usable if leaves(t.name) and objections[t.name].code in _LEAKS]
    leaks += _dropped_sources(outcome, usable, sheet)
    for typed in usable:
        if not leaves(typed.name) and (objection := _inherited(typed, leaks, usable)):
            objections[typed.name] = objection
    for typed in usable:
        gone = [part.name for part in typed.column.parts if leaves(part.name)]
        if gone and not leaves(typed.name):
            objections[typed.name] = Objection(
                "computed_from_leak", f"it is computed from {gone[0]}"
            )
    findings = [_finding(name, objection, name in keep) for name, objection in objections.items()]
    return [typed for typed in usable if not leaves(typed.name)], findings


def _unusable(
    candidates: Sequence[Typed | Unusable], keep: Collection[str]
) -> Iterator[tuple[str, Objection]]:
    for item in candidates:
        if isinstance(item, Unusable):
            if item.name in keep:
                raise InputError(
                    f"--keep: {item.name!r} cannot be a predictor, since {item.reason}. "
                    "Turn it into a number or a few categories first."
                )
            yield item.name, Objection(item.code, item.reason)


def _checks(typed: Typed, usable: list[Typed], outcome: Outcome) -> Iterator[Objection | None]:
    column = typed.column
    if typed.name in outcome.sources:
        yield Objection("defines_outcome", "the outcome is derived from it")
        return
    if _is_constant(typed):
        yield Objection("constant", "it is the same for everyone, or empty")
        return
    glycaemic = column.entry.role == "glycaemic" if column.entry else roles.is_glycaemic(typed.name)
    tallies = Tally.per_split(typed.values, outcome.y, len(outcome.classes))
    if glycaemic and (not column.levels or column.levels == YES_NO):
        yield from (defines_outcome(column, tally) for tally in tallies[:2])
    yield after_baseline(typed, glycaemic)
    yield other_event(typed, usable)
    yield from (separates(column, tally) for tally in tallies)
    yield from (only_in_cases(column, tally) for tally in tallies[:2])


def _is_constant(typed: Typed) -> bool:
    known = typed.values[~np.isnan(typed.values)]
    # A box that is ticked or left blank still tells people apart.
    ticked = typed.column.levels and 0 < len(known) < 0.95 * len(typed.values)
    return not len(known) or (known.min() == known.max() and not ticked)


def _dropped_sources(outcome: Outcome, usable: list[Typed], sheet: Sheet) -> list[Typed]:
    """Dropping a column behind the outcome does not excuse what was computed from it."""
    present = {typed.name for typed in usable}
    dropped = [sheet.typed(name) for name in outcome.sources if name not in present]
    return [typed for typed in dropped if isinstance(typed, Typed)]


def _inherited(typed: Typed, leaks: list[Typed], usable: list[Typed]) -> Objection | None:
    for source in leaks:
        if is_computed_from(typed, source, usable):
            reason = f"it is computed from {source.name}, which gives the outcome away"
            return Objection("computed_from_leak", reason)
    return None


def _finding(name: str, objection: Objection, kept: bool) -> Finding:
    if not objection.decisive:
        message = (
            f"{name} stays, but is in doubt: {objection.reason}. If it was not known before the "
            "outcome, or decided who was recruited, leave it out with --drop."
        )
        return Finding(objection.code, (name,), message, "warning")
    if kept:
        message = (
            f"{name} is kept as asked, although {objection.reason}. The results may be far better "
            "than the model would achieve in use."
        )
        return Finding("kept_against_audit", (name,), message, "warning")
    return Finding(objection.code, (name,), f"{name} is left out: {objection.reason}.", "action")
