"""The smallest plausible changes with which a model's risk would be under a threshold."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from diarisk.arrays import Floats, Ints
from diarisk.data.column import Column, figure
from diarisk.data.schema import Schema
from diarisk.explain import wording
from diarisk.explain.changes import Patient
from diarisk.explain.levers import Lever, levers

WORTH_WHILE = 0.02
"""Where the threshold is out of reach, a change must take this share off the risk to be named."""
CAUTION = (
    "This is an association in the model's data, not a promise of what a change would achieve."
)

Verdict = Literal["already under", "reached", "out of reach", "nothing to change"]


@dataclass(frozen=True)
class Change:
    action: str
    """Such as "7% less weight". Linked variables share one."""
    column: Column
    before: float
    after: float

    @property
    def shown(self) -> str:
        """Such as "33.6 to 31.2 kg/m²"."""
        if self.column.levels:
            return f"{self.column.show(self.before)} to {self.column.show(self.after)}"
        before, after = wording.rounded(self.before), wording.rounded(self.after)
        if before == after:
            before, after = self.before, self.after
        return f"{figure(before)} to {self.column.show(after)}"


@dataclass(frozen=True)
class WhatIf:
    output: str
    threshold: float
    risk: float
    new_risk: float
    changes: tuple[Change, ...]
    """Out of reach, these are the changes that go with the lowest risk."""

    @property
    def verdict(self) -> Verdict:
        if self.new_risk < self.threshold:
            return "reached" if self.changes else "already under"
        return "out of reach" if self.changes else "nothing to change"

    @property
    def sentence(self) -> str:
        risk, bar = wording.subject(self.output), f"the threshold of {self.threshold:.1%}"
        if self.verdict == "already under":
            return f"The {risk} is already under {bar}."
        none = f"No plausible change that the model knows of brings the {risk} under {bar}."
        if self.verdict == "nothing to change":
            return none
        result = (
            f"With {self._actions()}, the model would give {self.new_risk:.1%} in place of "
            f"{self.risk:.1%}"
        )
        if self.verdict == "reached":
            return f"{result}, which is under {bar}. {CAUTION}"
        return f"{none} {result}. {CAUTION}"

    def _actions(self) -> str:
        moves: dict[str, list[str]] = {}
        for change in self.changes:
            named = moves.setdefault(change.action, [])
            if not change.column.levels:
                label = wording.in_sentence(change.column)
                said = label != "weight" and change.action.endswith(label)
                named.append(f"from {change.shown}" if said else f"{label} from {change.shown}")
        return wording.joined(
            [f"{action} ({', '.join(m)})" if m else action for action, m in moves.items()]
        )


def what_if(
    risk_of: Callable[[Floats], Floats], schema: Schema, x: Floats, threshold: float, output: str
) -> WhatIf:
    """Try every combination of the patient's levers, and keep the least effort that suffices."""
    risk = float(risk_of(x[None])[0])
    available = levers(Patient(schema, x)) if risk >= threshold else []
    if not available:
        return WhatIf(output, threshold, risk, risk, ())
    amounts, rows, effort = _combinations(x, available)
    risks = risk_of(rows)
    if (risks < threshold).any():
        best = np.lexsort((risks, effort, risks >= threshold))[0]
    else:
        price = WORTH_WHILE * risk * np.count_nonzero(amounts, axis=1)
        best = np.lexsort((effort, (risks + price).round(9)))[0]
    changes = tuple(
        Change(lever.actions[amount - 1], schema.columns[j], float(x[j]), float(rows[best, j]))
        for lever, amount in zip(available, amounts[best], strict=True)
        if amount
        for j in np.flatnonzero(_moved(lever.rows[amount - 1], x))
    )
    return WhatIf(output, threshold, risk, float(risks[best]), changes)


def _combinations(x: Floats, available: list[Lever]) -> tuple[Ints, Floats, Floats]:
    """How much of each lever (0 for none), the row that results, and the effort in all."""
    sizes = [len(lever.rows) + 1 for lever in available]
    amounts = np.indices(sizes).reshape(len(sizes), -1).T
    rows, effort = np.tile(x, (len(amounts), 1)), np.zeros(len(amounts))
    for lever, amount in zip(available, amounts.T, strict=True):
        own = _moved(lever.rows, x).any(axis=0)
        rows[:, own] = np.vstack([x, lever.rows])[:, own][amount]
        effort += np.append(0, lever.effort)[amount]
    return amounts, rows, effort.round(9)


def _moved(rows: Floats, x: Floats) -> np.ndarray:
    return ~np.isclose(rows, x, rtol=1e-9, atol=0, equal_nan=True)
