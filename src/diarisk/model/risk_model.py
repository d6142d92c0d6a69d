"""From a table of patients to their risks."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from diarisk.arrays import Bools, Floats
from diarisk.data.findings import Finding
from diarisk.data.reading import as_frame
from diarisk.data.schema import Encoded, Schema
from diarisk.errors import InputError
from diarisk.explain.background import Background
from diarisk.model import archive, self_check
from diarisk.model.card import ModelCard
from diarisk.model.eligibility import Eligibility
from diarisk.predictors.compose import in_blocks
from diarisk.predictors.links import probabilities
from diarisk.predictors.step import Step

Units = Mapping[str, str] | None
Patients = pd.DataFrame | Mapping[str, object]

NOTHING_KNOWN = "every predictor is missing"
HOLDS_ROWS = (
    "This model holds patients' rows, as nearest-neighbour and support vector models do, so its "
    "file would be patient data. To save it all the same, pass --save-rows (`save_rows` in a plan "
    "or in Python)."
)


class Intake(NamedTuple):
    """Patients as the model sees them."""

    X: Floats
    flags: list[str]
    applies: Bools


@dataclass(frozen=True, eq=False)
class RiskModel:
    """A fitted model: the meaning of its columns, its arithmetic, and its card.

    It supports decisions and does not diagnose.
    """

    schema: Schema
    predictor: Step
    card: ModelCard
    eligibility: Eligibility | None = None
    background: Background | None = None
    """Made-up rows in the schema's columns, with which explanations compare a patient."""
    findings: tuple[Finding, ...] = ()
    """From the audit and the fit. They may quote cells, so they are not saved."""

    def predict(self, table: Any, units: Units = None) -> pd.DataFrame:
        """The table with `risk` (or one `risk_<class>` each) and `flags` added.

        Columns are matched by name, in any order and case. `units` states a column's unit where
        its header does not. Where the model does not apply, the risk is NaN and `flags` says why.
        """
        frame = as_frame(table)
        return with_columns(frame, self.risk_columns(self.intake(frame, units)))

    def predict_one(self, patient: Mapping[str, object], units: Units = None) -> dict[str, Any]:
        """The columns that `predict` adds, for one patient, without the cost of a table."""
        added = self.risk_columns(self.intake(patient, units))
        return {name: v[0] if name == "flags" else float(v[0]) for name, v in added.items()}

    def intake(self, patients: Patients, units: Units = None) -> Intake:
        """Read a table or one patient, and decide to whom the model applies."""
        encoded = _encode(self.schema, patients, units)
        reasons = np.where(np.isnan(encoded.X).all(axis=1), NOTHING_KNOWN, "").astype(object)
        if self.eligibility is not None:
            stated = self.eligibility.reasons(_encode(self.eligibility.schema, patients, units).X)
            reasons = np.where(reasons == "", np.array(stated, object), reasons)
        flags, applies = list(encoded.flags), reasons == ""
        for row in np.flatnonzero(~applies):
            flags[row] = "; ".join(filter(None, [f"no risk given: {reasons[row]}", flags[row]]))
        return Intake(encoded.X, flags, applies)

    def risk_columns(self, intake: Intake) -> dict[str, Any]:
        risks = np.where(intake.applies[:, None], self.risks(intake.X), np.nan)
        return dict(zip(self.card.outputs, risks.T, strict=True)) | {"flags": intake.flags}

    def risks(self, X: Floats) -> Floats:
        """For encoded rows, one column for each of the card's outputs."""
        return probabilities(in_blocks(self.predictor, X)) @ self.output_weights

    @cached_property
    def output_weights(self) -> Floats:
        """Takes class probabilities to the risks that are shown: shape (classes, outputs)."""
        classes = np.arange(len(self.card.classes))
        return np.column_stack([np.isin(classes, v) for v in self.card.outputs.values()]) * 1.0

    def save(self, path: str | Path, save_rows: bool = False) -> None:
        """Write the model file. One that would hold patients' rows needs `save_rows`."""
        if self.predictor.any_rows() and not save_rows:
            raise InputError(HOLDS_ROWS)
        content = {
            "card": self.card.model_dump(),
            "schema": self.schema.to_json(),
            "predictor": self.predictor,
            "eligibility": self.eligibility and self.eligibility.to_json(),
            "background": self.background and vars(self.background),
            "self_check": self_check.make_cases(self.schema, self.predictor),
        }
        archive.write(Path(path), content)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        with archive.reading(Path(path)) as content:
            schema, eligibility = Schema.from_json(content["schema"]), content.get("eligibility")
            self_check.verify(content["self_check"], schema, content["predictor"])
            return cls(
                schema=schema,
                predictor=content["predictor"],
                card=ModelCard.model_validate(content["card"]),
                eligibility=Eligibility.from_json(eligibility) if eligibility else None,
                background=_background(content.get("background"), schema),
            )

    def __repr__(self) -> str:
        return f"<RiskModel {self.card.name}: {self.card.outcome} from {self.schema.names}>"


def _background(section: Mapping[str, Floats] | None, schema: Schema) -> Background | None:
    if section is None:
        return None
    rows, weights = (np.asarray(section[part], np.float64) for part in ("rows", "weights"))
    if rows.shape != (*weights.shape, len(schema.columns)) or not np.isclose(weights.sum(), 1):
        raise ValueError("its background does not fit its columns")
    return Background(rows, weights)


def _encode(schema: Schema, patients: Patients, units: Units) -> Encoded:
    if isinstance(patients, pd.DataFrame):
        return schema.encode(patients, units)
    return schema.encode_record(patients, units)


def with_columns(frame: pd.DataFrame, added: Mapping[str, Any]) -> pd.DataFrame:
    """A copy of `frame` with more columns, none of which may replace one of the user's."""
    if taken := [name for name in added if name in frame.columns]:
        raise InputError(
            f"The table already has a column named {taken[0]!r}, which the result would replace. "
            "Rename or remove that column."
        )
    return pd.concat([frame, pd.DataFrame(added, index=frame.index)], axis=1)
