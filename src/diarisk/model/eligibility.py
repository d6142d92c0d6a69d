"""To whom a model does not apply."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np

from diarisk.arrays import Floats
from diarisk.data.schema import Schema


@dataclass(frozen=True)
class Exclusion:
    """No risk is given where `low <= value < high`. An unknown value excludes no one."""

    column: str
    low: float | None
    high: float | None
    reason: str


@dataclass(frozen=True)
class Eligibility:
    """Exclusions, with the columns that they read. These need not be predictors.

    No risk is given either where a required one of these columns is unknown.
    """

    schema: Schema
    exclusions: tuple[Exclusion, ...]

    def reasons(self, X: Floats) -> list[str]:
        """For each row of the encoded columns, why the model does not apply; "" if it does."""
        reasons = np.full(len(X), "", dtype=object)
        for column, values in zip(self.schema.columns[::-1], X.T[::-1], strict=True):
            if column.required:
                reasons[np.isnan(values)] = f"the model needs {column.name}"
        for rule in reversed(self.exclusions):
            values = X[:, self.schema.names.index(rule.column)]
            low = -np.inf if rule.low is None else rule.low
            high = np.inf if rule.high is None else rule.high
            reasons[(values >= low) & (values < high)] = rule.reason
        return reasons.tolist()

    def to_json(self) -> dict[str, Any]:
        return {"schema": self.schema.to_json(), "exclusions": list(map(asdict, self.exclusions))}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        exclusions = tuple(Exclusion(**rule) for rule in data["exclusions"])
        return cls(Schema.from_json(data["schema"]), exclusions)
