"""Any column whose values, bands or missingness all but separate the classes."""

import numpy as np

from diarisk.arrays import Ints
from diarisk.data.audit.objection import Objection
from diarisk.data.audit.tally import Tally, at_most
from diarisk.data.column import Column

_SEPARATES = 0.05  # the two error rates, added up
_DOUBTFUL = 0.2
_HONEST_ERROR = 0.15  # each error rate of a predictor with an AUROC of 0.93
_FEWEST_IN_CLASS = 10
_MOST_BANDS = 256
_ROWS_PER_BAND = 10


def separates(column: Column, tally: Tally) -> Objection | None:
    """Decisive only if an honest, strong predictor would rarely do as well in such a sample."""
    cases, others = int(tally.cases.sum()), int(tally.others.sum())
    rules = [_by_category(tally.cases, tally.others)] if column.levels else _numeric_rules(tally)
    missed, false = min(rules, key=lambda errors: errors[0] / cases + errors[1] / others)
    error = missed / cases + false / others
    if error > _DOUBTFUL or min(cases, others) < _FEWEST_IN_CLASS / 2:
        return None
    chance = at_most(missed, cases, _HONEST_ERROR) * at_most(false, others, _HONEST_ERROR)
    convincing = chance < 0.002 and min(cases, others) >= _FEWEST_IN_CLASS
    restated = error == 0 and column.kind == "binary" and column.variable is None
    reason = (
        f"on its own it tells {1 - missed / cases:.0%} of the cases from "
        f"{1 - false / others:.0%} of the non-cases"
    )
    if restated or (error <= _SEPARATES and convincing):
        return Objection("separates_classes", f"{reason}, so it restates the outcome")
    return Objection("possible_leak", reason, decisive=False)


def _numeric_rules(tally: Tally) -> list[tuple[int, int]]:
    """Missed cases and false alarms of the best bands, and of the best cut-off either way."""
    total_cases, total_others = tally.cases.sum(), tally.others.sum()
    rules = [_by_category(*_bands(tally))]
    for cases, others in (tally.from_above(), tally.from_below()):
        if tally.cases[-1] / total_cases > tally.others[-1] / total_others:
            cases, others = cases + tally.cases[-1], others + tally.others[-1]
        best = np.argmax(cases / total_cases - others / total_others)
        rules.append((int(total_cases - cases[best]), int(others[best])))
    return rules


def _bands(tally: Tally) -> tuple[Ints, Ints]:
    """Counts in bands of equal size. A value is never split, and the missing are a band apart."""
    rows = (tally.cases + tally.others)[:-1]
    width = max(_ROWS_PER_BAND, rows.sum() / _MOST_BANDS)
    band = ((rows.cumsum() - rows / 2) // width).astype(np.int64)
    band = np.append(band, band[-1] + 1)
    cases, others = (np.bincount(band, counts) for counts in (tally.cases, tally.others))
    return cases.astype(np.int64), others.astype(np.int64)


def _by_category(cases: Ints, others: Ints) -> tuple[int, int]:
    """The errors when each row is called from the rest of its category, as by leave-one-out."""
    ratio = others.sum() / cases.sum()
    missed = cases[(cases - 1) * ratio <= others].sum()
    false = others[cases * ratio >= others - 1].sum()
    return int(missed), int(false)
