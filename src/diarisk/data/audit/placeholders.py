"""Values that may stand in for "not known". They are only reported: the owner knows."""

from collections.abc import Iterable, Iterator

import numpy as np

from diarisk.data.cells import NOT_KNOWN
from diarisk.data.column import figure
from diarisk.data.findings import Finding, counted
from diarisk.data.stand_ins import standing_apart
from diarisk.data.typed import Typed

_SPIKE = 10  # times as common as any other value
_FEWEST_DISTINCT = 30


def placeholders(predictors: Iterable[Typed]) -> Iterator[Finding]:
    for typed in predictors:
        known = typed.values[~np.isnan(typed.values)]
        values, counts = np.unique(known, return_counts=True)
        for position in _suspects(typed, values, counts):
            column, value = typed.column, values[position]
            shown = repr(column.show(value)) if column.levels else figure(value)
            effect = "a category of its own" if column.levels else "a real value"
            message = (
                f"{typed.name} is {shown} in {counted(counts[position], 'row')} "
                f"({counts[position] / len(typed.values):.0%}), which looks like a stand-in for "
                f'"not known". It is used as {effect}; to make it missing, list it under `missing` '
                "for the column in a plan."
            )
            yield Finding(
                "placeholder", (typed.name,), message, "note" if column.levels else "warning"
            )


def _suspects(typed: Typed, values: np.ndarray, counts: np.ndarray) -> list[int]:
    if typed.column.levels:
        return [i for i, code in enumerate(values) if typed.column.levels[int(code)] in NOT_KNOWN]
    return sorted({*_spike(typed, values, counts), *standing_apart(values)})


def _spike(typed: Typed, values: np.ndarray, counts: np.ndarray) -> Iterator[int]:
    """One value far commoner than any other, as when gaps were filled with the mean."""
    if len(values) < _FEWEST_DISTINCT:
        return
    runner_up, top = np.argsort(counts)[-2:]
    # A pile at either end is usually real: no cigarettes, or the limit of an assay.
    inside = 0 < top < len(values) - 1 and values[top] != 0
    unborn = typed.column.variable == "age" and values[top] == 0
    enough = max(_SPIKE * counts[runner_up], 0.02 * counts.sum(), 20)
    if (inside or unborn) and counts[top] >= enough:
        yield int(top)
