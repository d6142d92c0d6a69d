"""A measure of glycaemia that defines the outcome, as opposed to one that predicts it well.

Diabetes is diagnosed by a cut-off. Where this measurement made the diagnosis, almost everyone past
the cut-off is a case, and they are a large share of the cases. A baseline value before a later
diagnosis may rank people better still, but leaves non-cases at every level. Leaving out most
non-cases, as a case-control study does, makes any high value look pure, so purity is also weighed
as a likelihood ratio.
"""

import numpy as np

from diarisk.arrays import Bools
from diarisk.clinical import criteria
from diarisk.data.audit.objection import Objection
from diarisk.data.audit.tally import Tally, at_most
from diarisk.data.column import Column

_ALMOST_ALL = 0.95
_LARGE_SHARE = 0.25
_MOST = 0.8
_UNLIKELY = 0.005
# The likelihood ratio of a strong, honest predictor at a cut-off that holds a large share of the
# cases, and at one that holds most of them.
_HONEST_RATIO = 30
_HONEST_RATIO_FOR_MOST = 5


def defines_outcome(column: Column, tally: Tally) -> Objection | None:
    cases, others = tally.from_above()
    rows = cases + others
    if not (cases[0] and others[0]):
        return None

    def slips(ratio: float) -> float:
        """The share of non-cases past a cut-off with this likelihood ratio."""
        return 1 / (1 + ratio * cases[0] / others[0])

    def beats(ratio: float) -> Bools:
        clearly = suspect & (others <= rows * slips(3 * ratio))
        clearly[clearly] = at_most(others[clearly], rows[clearly], slips(ratio)) < _UNLIKELY
        return clearly

    suspect = others <= rows * min(1 - _ALMOST_ALL, slips(2 * _HONEST_RATIO_FOR_MOST))
    suspect &= cases >= max(5, _LARGE_SHARE * cases[0])
    if not suspect.any():
        return None
    proven = beats(_HONEST_RATIO) | (beats(_HONEST_RATIO_FOR_MOST) & (cases >= _MOST * cases[0]))
    # A search over cut-offs needs strong evidence; a published cut-off needs little.
    proven |= suspect & _at_published_cut_off(column, tally)
    shown = np.flatnonzero(proven if proven.any() else suspect)
    best = shown[np.argmax(cases[shown] / (others[shown] + 1))]
    reason = (
        f"{cases[best]:,} of the {rows[best]:,} people with {column.show(tally.values[best])} or "
        f"more are cases, and they are {cases[best] / cases[0]:.0%} of the cases measured"
    )
    if proven.any():
        return Objection("defines_outcome", f"it defines the outcome, in that {reason}")
    return Objection("possible_leak", reason, decisive=False)


def _at_published_cut_off(column: Column, tally: Tally) -> Bools:
    """Marks the first value past each diagnostic cut-off, if enough of the cases lie there."""
    cases = tally.from_above()[0]
    marked = np.zeros(len(cases), dtype=bool)
    if column.variable is None or column.unit is None:
        return marked
    # Glucose of unknown state may have been staged as either kind, so it must fit more closely.
    vague = column.variable == "glucose"
    for test in ("fasting_glucose", "glucose_2h") if vague else (column.variable,):
        stages = criteria.stage(test, tally.values, column.unit)
        marked |= np.diff(stages, prepend=0) > 0
    return marked & (cases >= (max(10, 0.9 * cases[0]) if vague else 0.5 * cases[0]))
