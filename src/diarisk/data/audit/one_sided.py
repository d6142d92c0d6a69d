"""An answer, or the mere presence of a value, that only cases have.

Treatment is the classic: most cases may lack it, so the column does not separate the classes, but
whoever has it is a case because of the diagnosis.
"""

from collections.abc import Iterator

from diarisk.clinical import roles
from diarisk.data.audit.objection import Objection
from diarisk.data.audit.tally import Tally, at_most
from diarisk.data.column import Column

_SHARE_OF_CASES = 0.1
_ONLY_CASES = 0.98
_NEARLY_ONLY_CASES = 0.9
_HONEST_RATIO = 10  # the likelihood ratio of a classic symptom
_LEAKING_RATIO = 50
_HONEST_PURITY = 0.9
_FEWEST_DIAGNOSED = 5


def only_in_cases(column: Column, tally: Tally) -> Objection | None:
    all_cases, all_others = int(tally.cases.sum()), int(tally.others.sum())
    honest_slips = 1 / (1 + _HONEST_RATIO * all_cases / all_others)
    most_slips = min(1 - _ONLY_CASES, 1 / (1 + _LEAKING_RATIO * all_cases / all_others))
    if diagnosis := _records_diabetes(column, tally):
        return diagnosis
    doubt = None
    for what, cases, others, conclusive in _marks(column, tally):
        rows = cases + others
        if cases < max(10, _SHARE_OF_CASES * all_cases):
            continue
        reason = f"{cases:,} of the {rows:,} people for whom it is {what} are cases"
        slips = min(honest_slips, 1 - _HONEST_PURITY)
        if conclusive and others <= most_slips * rows and at_most(others, rows, slips) < 0.002:
            return Objection("only_in_cases", f"{reason}, so it follows from the outcome")
        if cases >= _NEARLY_ONLY_CASES * rows and at_most(others, rows, honest_slips) < 0.05:
            doubt = doubt or Objection("possible_leak", reason, decisive=False)
    return doubt


def _records_diabetes(column: Column, tally: Tally) -> Objection | None:
    """Where the words say "diabetes", far less purity is needed."""
    named = roles.mentions_own_diabetes(column.name)
    answers = [column.show(value) for value in tally.values] if column.levels else []
    says = [roles.mentions_own_diabetes(text) or (named and text == "yes") for text in answers]
    rows = [position for position, yes in enumerate(says) if yes]
    cases, others = int(tally.cases[rows].sum()), int(tally.others[rows].sum())
    ratio_times_others = cases * tally.others.sum() / tally.cases.sum()
    if cases < _FEWEST_DIAGNOSED or ratio_times_others < _HONEST_RATIO * (others + 1):
        return None
    reason = f"it records diabetes in {cases + others:,} people, of whom {cases:,} are cases"
    return Objection("only_in_cases", reason)


def _marks(column: Column, tally: Tally) -> Iterator[tuple[str, int, int, bool]]:
    """Sets of rows: what marks them, their cases and non-cases, and whether purity would settle it.

    A risk factor that the catalogue knows may be very strong; that it was recorded may not be.
    """
    cases, others = tally.cases[:-1], tally.others[:-1]
    yield "recorded", int(cases.sum()), int(others.sum()), True
    yield "missing", int(tally.cases[-1]), int(tally.others[-1]), True
    unknown = column.entry is None or column.entry.role != "ordinary"
    if column.levels:
        for value, case, other in zip(tally.values, cases, others, strict=True):
            yield repr(column.show(value)), int(case), int(other), unknown
    usual = int(others.argmax())
    if others[usual] > others.sum() / 2:
        what = f"not {column.show(tally.values[usual])}"
        yield what, int(cases.sum() - cases[usual]), int(others.sum() - others[usual]), unknown
    if column.levels:
        return
    for side, (past, slips) in (("more", tally.from_above()), ("less", tally.from_below())):
        # Among the cut-offs that hold many cases, the one with the fewest non-cases for them.
        best = int(((slips + 1) / (past + 1) + (past < 0.25 * cases.sum())).argmin())
        what = f"{column.show(tally.values[best])} or {side}"
        if past[best] >= max(0.25 * cases.sum(), _ONLY_CASES * (past[best] + slips[best])):
            yield what, int(past[best]), int(slips[best]), False
