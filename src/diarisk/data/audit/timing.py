"""Columns that were not known when the prediction would be made."""

import numpy as np

from diarisk.clinical import roles
from diarisk.data.audit.objection import Objection
from diarisk.data.column_types import Typed

_CENSORED_SHARE = 0.2


def after_baseline(typed: Typed, glycaemic: bool) -> Objection | None:
    name, variable = typed.name, typed.column.entry
    if variable.role == "consequence" if variable else roles.is_consequence(name):
        return Objection("consequence", "it follows from a diagnosis of diabetes")
    if variable:
        return None
    if roles.is_follow_up(name) or _is_censored_time(typed):
        return Objection("follow_up", "it describes the follow-up, which is not known at the start")
    if roles.is_measured_later(name):
        reason = "its name says that it was measured at follow-up"
        return Objection("follow_up" if glycaemic else "possible_leak", reason, glycaemic)
    return None


def other_event(typed: Typed, times: list[Typed]) -> Objection | None:
    """A yes/no that marks another event of the follow-up: whoever lacks it has the longest time."""
    if typed.column.kind != "binary":
        return None
    for time in filter(_is_censored_time, times):
        complete = time.values == time.column.high
        yes, no = typed.values == 1, typed.values == 0
        expected = yes.sum() * complete.mean()
        if expected >= 20 and (complete & yes).sum() <= 0.01 * expected and (complete & no).any():
            reason = f"it marks an event during the follow-up that {time.name} times"
            return Objection("follow_up", reason)
    return None


def _is_censored_time(typed: Typed) -> bool:
    """Times pile up at the length of the study, for all who reached its end with no event."""
    if typed.column.levels or not typed.name.casefold().startswith(("time", "days", "t_")):
        return False
    at_end = np.mean(typed.values == typed.column.high)
    return bool(at_end >= _CENSORED_SHARE and len(np.unique(typed.values)) > 40)
