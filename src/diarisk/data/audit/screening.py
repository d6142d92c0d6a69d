"""Runs the checks on each column, acts on them, and says what it did."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from diarisk.clinical import roles
from diarisk.clinical.variables import YES_NO
from diarisk.data.audit.computed import computed_from
from diarisk.data.audit.constants import is_constant
from diarisk.data.audit.glycaemia import defines_outcome
from diarisk.data.audit.objection import Objection
from diarisk.data.audit.one_sided import only_in_cases
from diarisk.data.audit.separation import separates
from diarisk.data.audit.tally import Tally
from diarisk.data.audit.timing import after_baseline, is_censored_time, other_event
from diarisk.data.findings import Finding
from diarisk.data.outcome import Outcome
from diarisk.data.sheet import Sheet
from diarisk.data.typed import Typed, Unusable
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
    times = list(filter(is_censored_time, usable))
    for typed in usable:
        if found := list(filter(None, _checks(typed, times, outcome))):
            gravest = min(found, key=lambda objection: not objection.decisive)
            objections.setdefault(typed.name, gravest)

    def leaves(name: str) -> bool:
        return name in objections and objections[name].decisive and name not in keep

    def inherit(names: Iterable[str], source: str) -> None:
        reason = f"it is computed from {source}, which is left out"
        staying = sorted(name for name in names if not leaves(name))
        objections.update(dict.fromkeys(staying, Objection("computed_from_leak", reason)))

    leaks = [t for t in usable if leaves(t.name) and objections[t.name].code in _LEAKS]
    for source in (*leaks, *_dropped_sources(outcome, usable, sheet)):
        inherit(computed_from(source, usable), source.name)
    for typed in usable:
        for part in typed.column.parts if typed.column.derived else ():
            if leaves(part.name):
                inherit([typed.name], part.name)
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


def _checks(typed: Typed, times: list[Typed], outcome: Outcome) -> Iterator[Objection | None]:
    column = typed.column
    if typed.name in outcome.sources:
        yield Objection("defines_outcome", "the outcome is derived from it")
        return
    if constant := is_constant(typed):
        yield constant
        return
    if roles.is_design(typed.name):
        yield Objection("survey_design", "it describes how people were sampled, not the people")
        return
    glycaemic = column.entry.role == "glycaemic" if column.entry else roles.is_glycaemic(typed.name)
    tallies = Tally.per_split(typed.values, outcome.y, len(outcome.classes))
    if glycaemic and (not column.levels or column.levels == YES_NO):
        yield from (defines_outcome(column, tally) for tally in tallies[:2])
    yield after_baseline(typed, glycaemic)
    yield other_event(typed, times)
    yield from (separates(column, tally) for tally in tallies)
    yield from (only_in_cases(column, tally) for tally in tallies[:2])


def _dropped_sources(outcome: Outcome, usable: list[Typed], sheet: Sheet) -> list[Typed]:
    """Dropping a column behind the outcome does not excuse what was computed from it."""
    present = {typed.name for typed in usable}
    dropped = [sheet.typed(name) for name in outcome.sources if name not in present]
    return [typed for typed in dropped if isinstance(typed, Typed)]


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
