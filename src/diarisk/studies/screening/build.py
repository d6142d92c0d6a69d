"""The model file: the fitted arithmetic with its inputs, its limits and its card."""

from collections.abc import Mapping

import numpy as np

from diarisk.arrays import Floats
from diarisk.clinical.criteria import STAGES
from diarisk.clinical.scores_items import levels
from diarisk.clinical.variables import CATALOGUE
from diarisk.data.schema import Column, Schema
from diarisk.evaluate import profile
from diarisk.explain import summarise
from diarisk.model import ModelCard, RiskModel
from diarisk.model.eligibility import Eligibility, Exclusion
from diarisk.studies.screening.population import INPUTS, REQUIRED, Population
from diarisk.studies.screening.recipe import fit_screening

ADULT = 18
POPULATION = (
    "the US adults without a diagnosis who were tested in NHANES 2005-2016, unweighted (older, "
    "and more often Black, Hispanic or Asian, than the US as a whole)"
)
EXCLUSIONS = (
    Exclusion("age", None, ADULT, f"the model does not apply to anyone under {ADULT}"),
    Exclusion("pregnant", 1, None, "the model does not apply in pregnancy"),
    Exclusion("known_diabetes", 1, None, "the model does not apply to known diabetes"),
)
# The stated range leaves out this many people at each end, so that it is no one person's value.
_EXTREMES = 10


def build_model(
    development: Population, performance: Mapping[str, tuple[float, float, float]]
) -> RiskModel:
    """Fit `screening`. `performance` is what its card quotes."""
    fitted = fit_screening(development)
    reference = development.where(development.reference)
    columns = {key: _input(key, development.X[:, j]) for j, key in enumerate(INPUTS)}
    schema = Schema(tuple(columns.values()))
    events = int(np.count_nonzero(reference.stage == 2))
    card = ModelCard(
        name="screening",
        outcome="undiagnosed diabetes",
        classes=STAGES,
        outputs={"risk": (2,), "risk_prediabetes_or_worse": (1, 2)},
        population=POPULATION,
        prevalence=events / len(reference),
        n=len(reference),
        events=events,
        threshold=fitted.threshold,
        profiles=profile(reference.X, schema.levels),
        performance=dict(performance),
    )
    asked = Schema(tuple(map(_column, (*REQUIRED, "pregnant", "known_diabetes"))))
    complete = reference.X[~np.isnan(reference.X).any(axis=1)]
    background = summarise(complete, schema.levels)
    return RiskModel(schema, fitted.predictor, card, Eligibility(asked, EXCLUSIONS), background)


def _input(key: str, values: Floats) -> Column:
    if levels(key):
        return _column(key)
    ordered = np.sort(values[~np.isnan(values)])
    low, median, high = ordered[[_EXTREMES, len(ordered) // 2, -1 - _EXTREMES]].tolist()
    return _column(key, low, high, median)


def _column(
    key: str, low: float | None = None, high: float | None = None, median: float | None = None
) -> Column:
    entry, names = CATALOGUE[key], levels(key)
    return Column(
        name=key,
        kind="binary" if len(names) == 2 else entry.kind,
        levels=names,
        variable=key,
        unit=entry.unit,
        low=low,
        high=high,
        median=median,
        required=key in REQUIRED,
        parts=(_column("weight"), _column("height")) if key == "bmi" else (),
    )
