"""From a table of patients to their risks."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from diarisk.arrays import Floats
from diarisk.data.findings import Finding
from diarisk.data.reading import as_frame
from diarisk.data.schema import Schema
from diarisk.errors import InputError
from diarisk.explain.background import Background
from diarisk.explain.changes import apply_changes
from diarisk.explain.explanation import Explanation, Outputs
from diarisk.explain.interval import risk_interval
from diarisk.explain.local_rules import LocalRules
from diarisk.explain.mixing import Mixing
from diarisk.explain.shapley import Attribution, Shapley
from diarisk.explain.surrogate import LimeFit, lime
from diarisk.explain.what_if import WhatIf, what_if
from diarisk.files import at_home
from diarisk.model import archive, self_check
from diarisk.model.blocks import map_blocks, on_all_cores
from diarisk.model.card import ModelCard
from diarisk.model.eligibility import Eligibility
from diarisk.model.frames import with_columns
from diarisk.model.intake import Intake, Units, encode, take_in
from diarisk.parallel.progress import Progress
from diarisk.predictors.compose import bagged_members, in_blocks
from diarisk.predictors.links import probabilities
from diarisk.predictors.step import Step

# A wide model that must be run in full for each coalition would keep a clinician waiting.
MANY_VARIABLES, FEWER_COALITIONS = 16, 256

DECLARED_LEAK = "declared_leak"
LEAKY = (
    "The plan declares `leaks`, so its model is unfit for patients and is never saved. "
    "Remove `leaks` from the plan, or run it as a study."
)
HOLDS_ROWS = (
    "This model holds patients' rows, as nearest-neighbour and support vector models do, so its "
    "file would be patient data. To save it all the same, pass --save-rows (`save_rows` in a plan "
    "or in Python)."
)
NO_BACKGROUND = (
    "This model cannot explain its risks, since it holds no summary of a population with which to "
    "compare a patient. Fit it again, on at least ten people."
)
NOT_BAGGED = (
    "This model gives no intervals, since they come from bagged members and it has none. "
    "Fit it again with `bagging = true`, the default."
)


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

    def predict(self, table: Any, units: Units = None, *, interval: bool = False) -> pd.DataFrame:
        """The table with `risk` (or one `risk_<class>` each) and `flags` added.

        Columns are matched by name, in any order and case. `units` states a column's unit where
        its header does not. Where the model does not apply, the risk is NaN and `flags` says why.
        `interval` adds each risk's 95 % limits, as in `risk_low` and `risk_high`.
        """
        frame = as_frame(table)
        return with_columns(frame, self.risk_columns(self.intake(frame, units), interval))

    def predict_one(
        self, patient: Mapping[str, object], units: Units = None, *, interval: bool = False
    ) -> dict[str, Any]:
        """The columns that `predict` adds, for one patient, without the cost of a table."""
        added = self.risk_columns(self.intake(patient, units).only(), interval)
        return {name: v[0] if name == "flags" else float(v[0]) for name, v in added.items()}

    def explain(
        self,
        table: Any,
        units: Units = None,
        *,
        interval: bool = False,
        progress: Progress | None = None,
    ) -> pd.DataFrame:
        """As `predict`, with `base_risk` and one `shap_<predictor>` each, which sum to the risk."""
        frame = as_frame(table)
        intake = self.intake(frame, units)
        scored = with_columns(frame, self.risk_columns(intake, interval))
        return with_columns(scored, self.explanation(intake, progress=progress).columns())

    def explanation(
        self, patients: Any, units: Units = None, *, progress: Progress | None = None
    ) -> Explanation:
        """The Shapley values of a table or of one patient, with their errors, units and words."""
        X, flags, applies = self.intake(patients, units)
        parts = map_blocks(self._explainer, X[applies], "Explaining", progress)
        values, errors = np.full((2, *X.shape, len(self.card.outputs)), np.nan)
        risk = np.full((len(X), len(self.card.outputs)), np.nan)
        if parts:
            values[applies] = np.concatenate([part.values for part in parts])
            errors[applies] = np.concatenate([part.errors for part in parts])
            risk[applies] = np.concatenate([part.risk for part in parts])
        base = parts[0].base if parts else np.full(len(self.card.outputs), np.nan)
        return Explanation(self.schema, self.outputs, X, values, errors, base, risk, tuple(flags))

    def lime(
        self, patients: Any, units: Units = None, *, seed: int = 0, progress: Progress | None = None
    ) -> LocalRules:
        """For each patient, a linear model of the risk nearby, with a rule for each variable."""
        X, _, applies = self.intake(patients, units)
        setting = self._population, self.schema.levels, self.output_weights, seed

        def fit(block: Floats) -> list[LimeFit]:
            return [lime(self.predictor, x, *setting) for x in block]

        fits = (one for block in map_blocks(fit, X[applies], "LIME", progress) for one in block)
        return LocalRules(self.schema, self.outputs, [next(fits) if ok else None for ok in applies])

    def what_if(
        self,
        patient: Any,
        units: Units = None,
        *,
        threshold: float | None = None,
        output: str | None = None,
    ) -> WhatIf:
        """The smallest plausible changes with which one patient's risk is under `threshold`.

        That is the card's unless given or, for a risk that has none, the population's mean risk.
        """
        k, x = self.outputs.index(output), self._one(patient, units)
        name = self.outputs.names[k]
        if threshold is None:
            threshold = self.card.threshold if name == self.outputs.main else None
        elif not 0 < threshold < 1:
            raise InputError(
                f"A threshold is a risk between 0 and 1, such as 0.2, not {threshold}."
            )
        if threshold is None:
            threshold = float(self._population.weights @ self.risks(self._population.rows)[:, k])
        return what_if(lambda X: self.risks(X)[:, k], self.schema, x, threshold, name)

    def after(self, patient: Any, changes: Mapping[str, object], units: Units = None) -> Intake:
        """One patient with `changes` made, and linked variables moved to match.

        Values are in the model's units. Pass the result to `risk_columns` or `explanation`.
        """
        intake = self.intake(patient, units)
        schema, x = self.schema, self._one(intake)
        if not isinstance(patient, Intake):
            schema = self._with_parts
            x = encode(schema, patient, units).X[0]
        return intake._replace(X=apply_changes(schema, x, changes)[None, : intake.X.shape[1]])

    def intake(self, patients: Any, units: Units = None) -> Intake:
        """Read a table or one patient, and decide to whom the model applies."""
        if isinstance(patients, Intake):
            return patients
        return take_in(patients, units, self.schema, self.eligibility)

    def risk_columns(self, intake: Intake, interval: bool = False) -> dict[str, Any]:
        risks = np.where(intake.applies[:, None], self.risks(intake.X), np.nan)
        columns: dict[str, Any] = dict(zip(self.card.outputs, risks.T, strict=True))
        if interval:
            if not self.has_intervals:
                raise InputError(NOT_BAGGED)
            low, high = risk_interval(self._members, self.output_weights, intake.X, risks)
            for k, name in enumerate(self.card.outputs):
                columns |= {f"{name}_low": low[:, k], f"{name}_high": high[:, k]}
        return columns | {"flags": intake.flags}

    def risks(self, X: Floats) -> Floats:
        """For encoded rows, one column for each of the card's outputs."""
        margins = on_all_cores(partial(in_blocks, self.predictor), X)
        return probabilities(margins) @ self.output_weights

    @cached_property
    def output_weights(self) -> Floats:
        """Takes class probabilities to the risks that are shown: shape (classes, outputs)."""
        classes = np.arange(len(self.card.classes))
        return np.column_stack([np.isin(classes, v) for v in self.card.outputs.values()]) * 1.0

    @cached_property
    def outputs(self) -> Outputs:
        names, event = tuple(self.card.outputs), (len(self.card.classes) - 1,)
        return Outputs(names, next((n for n in names if self.card.outputs[n] == event), names[0]))

    @property
    def has_intervals(self) -> bool:
        return len(self._members) > 1

    @cached_property
    def _members(self) -> tuple[Step, ...]:
        return bagged_members(self.predictor)

    @cached_property
    def _explainer(self) -> Callable[[Floats], Attribution]:
        shapley = Shapley(self.predictor, self._population, self.output_weights)
        slow = any(j.opaque for j in Mixing(self.predictor, self._population.rows).junctions)
        if slow and len(self.schema.columns) > MANY_VARIABLES:
            return partial(shapley, coalitions=FEWER_COALITIONS)
        return shapley

    @cached_property
    def _with_parts(self) -> Schema:
        """So that a weight can be changed, though the model takes only the BMI made from it."""
        parts = (part for part in self.schema.inputs if part.name not in self.schema.names)
        return Schema((*self.schema.columns, *(replace(part, required=False) for part in parts)))

    @property
    def _population(self) -> Background:
        if self.background is None:
            raise InputError(NO_BACKGROUND)
        return self.background

    def _one(self, patient: Any, units: Units = None) -> Floats:
        X, flags, applies = self.intake(patient, units).only()
        if not applies[0]:
            raise InputError(f"There is nothing to explain for this patient ({flags[0]}).")
        return X[0]

    def save(self, path: str | Path, save_rows: bool = False) -> None:
        """Write the model file. One that would hold patients' rows needs `save_rows`."""
        if any(finding.code == DECLARED_LEAK for finding in self.findings):
            raise InputError(LEAKY)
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
        archive.write(at_home(path), content)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        with archive.reading(at_home(path)) as content:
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
