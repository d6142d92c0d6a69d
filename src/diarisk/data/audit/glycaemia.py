"""A measure of glycaemia that defines the outcome, as opposed to one that predicts it well.

Diabetes is diagnosed by a cut-off. Where this measurement made the diagnosis, almost everyone past
the cut-off is a case, and they are a large share of the cases. A baseline value before a later
diagnosis may rank people better still, but leaves non-cases at every level.
"""

import numpy as np

from diarisk.clinical import criteria
from diarisk.data.audit.objection import Objection
from diarisk.data.audit.tally import Tally, at_most
from diarisk.data.column import Column

_ALMOST_ALL = 0.95
_LARGE_SHARE = 0.25
_HONEST_PURITY = 0.85  # what the top values of a strong predictor reach
_HONEST_RATIO = 5  # how much likelier it makes a case, which matters where most rows are cases


def defines_outcome(column: Column, tally: Tally) -> Objection | None:
    cases, others = tally.from_above()
    all_cases, all_others = tally.cases[:-1].sum(), tally.others[:-1].sum()
    if not (all_cases and all_others):
        return None
    odds = _HONEST_RATIO * all_cases / all_others
    honest_slips = min(1 - _HONEST_PURITY, 1 / (1 + odds))
    rows = cases + others
    pure = others <= rows * min(1 - _ALMOST_ALL, honest_slips / 2)
    suspect = np.flatnonzero(pure & (cases >= max(5, _LARGE_SHARE * all_cases)))
    if not len(suspect):
        return None
    chance = at_most(others[suspect], rows[suspect], honest_slips)
    best = suspect[np.argmin(chance)]
    # A search over cut-offs needs strong evidence; the published cut-off needs little.
    decisive = chance.min() < 0.002 or _at_published_cut_off(column, tally, suspect)
    reason = (
        f"{cases[best]:,} of the {rows[best]:,} people with {column.show(tally.values[best])} or "
        f"more are cases, and they are {cases[best] / all_cases:.0%} of the cases measured"
    )
    if decisive:
        return Objection("defines_outcome", f"it defines the outcome, in that {reason}")
    return Objection("possible_leak", reason, decisive=False)


def _at_published_cut_off(column: Column, tally: Tally, suspect: np.ndarray) -> bool:
    """Whether those past a diagnostic cut-off are cases, and are most of the cases."""
    if column.variable is None or column.unit is None:
        return False
    cases = tally.from_above()[0]
    # Glucose of unknown state may have been staged as either kind.
    tests = (
        ("fasting_glucose", "glucose_2h") if column.variable == "glucose" else (column.variable,)
    )
    limits = [limit for test in tests for limit in criteria.cut_offs(test, column.unit)]
    share = 0.9 if column.variable == "glucose" else 0.5
    positions = np.intersect1d(np.searchsorted(tally.values, limits), suspect)
    return bool((cases[positions] >= share * cases[0]).any())
