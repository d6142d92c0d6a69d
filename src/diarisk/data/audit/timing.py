"""Columns that were not known when the prediction would be made."""

from collections.abc import Sequence

import numpy as np

from diarisk.clinical import roles
from diarisk.clinical.naming import hints
from diarisk.data.audit.objection import Objection
from diarisk.data.column import Column
from diarisk.data.typed import Typed

_CENSORED_SHARE = 0.1
_FEWEST_TIMES = 40


def after_baseline(typed: Typed, glycaemic: bool) -> Objection | None:
    name = typed.name
    if _is_consequence(typed.column):
        return Objection("consequence", "it follows from a diagnosis of diabetes")
    if typed.column.variable:
        return None
    if roles.is_follow_up(name) or is_censored_time(typed):
        return Objection("follow_up", "it describes the follow-up, which is not known at the start")
    if roles.is_date(name) and not typed.column.levels:
        return Objection("date", "it holds dates")
    if roles.is_measured_later(name):
        reason = "its name says that it was measured at follow-up"
        return Objection("follow_up" if glycaemic else "possible_leak", reason, glycaemic)
    return None


def other_event(typed: Typed, times: Sequence[Typed]) -> Objection | None:
    """A yes/no for another event of the follow-up: no one who has it is followed to the end."""
    if typed.column.kind != "binary" or roles.is_history(typed.name):
        return None
    yes = typed.values == 1
    for time in times:
        complete = time.values == time.column.high
        expected = yes.sum() * complete.mean()
        # A time of zero means that it was there at the start.
        later = 2 * (yes & (time.values > 0)).sum() > yes.sum()
        if later and expected >= 20 and (complete & yes).sum() <= 0.01 * expected:
            reason = f"it marks an event during the follow-up that {time.name} times"
            return Objection("follow_up", reason)
    return None


def is_censored_time(typed: Typed) -> bool:
    """Times pile up at the length of the study, for all who reached its end with no event."""
    if typed.column.levels or not typed.name.casefold().startswith(("time", "days", "t_")):
        return False
    at_end = np.mean(typed.values == typed.column.high)
    return bool(at_end >= _CENSORED_SHARE and len(np.unique(typed.values)) > _FEWEST_TIMES)


def _is_consequence(column: Column) -> bool:
    if column.entry:
        return column.entry.role == "consequence"
    # "Insulin" is a treatment where one of its answers is "no".
    treatment = any(hint.variable.role == "consequence" for hint in hints(column.name))
    drugs = any(map(roles.is_glucose_lowering, column.levels))
    return (treatment and "no" in column.levels) or drugs or roles.is_consequence(column.name)
