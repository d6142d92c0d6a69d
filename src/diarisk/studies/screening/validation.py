"""The figures of the model card, from predictions for people whom the fit never saw."""

from collections.abc import Callable, Iterator
from dataclasses import astuple, dataclass
from functools import cached_property
from typing import Any, cast

import numpy as np
import pandas as pd

from diarisk.arrays import Bools, Floats, Ints
from diarisk.clinical.scores import SCORES, published_scores
from diarisk.evaluate import (
    Design,
    Estimate,
    Performance,
    Predictions,
    assess,
    compare_workload,
)
from diarisk.evaluate.subgroups import MIN_CELL
from diarisk.studies.screening.population import LABS, OPTIONAL, Population
from diarisk.studies.screening.recipe import Fitted, class_probabilities, fit_screening

WITHHELD = {
    "with_labs": (),
    "without_labs": LABS,
    "with_labs_without_ethnicity": ("ethnicity",),
    "without_labs_or_ethnicity": (*LABS, "ethnicity"),
    "age_sex_bmi": OPTIONAL,
}
_CALIBRATION = ("observed_expected", "calibration_slope")
_ADA_CUTOFF = cast(float, SCORES["ada"].cutoff)
_BY_SUBGROUP = ("without_labs", "without_labs_or_ethnicity")
_AGE_BANDS = {"20-39": 20, "40-59": 40, "60 and over": 60}

Figures = dict[str, Any]


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Reference people, and for the first year of each of their cycles a fit that lacked it."""

    people: Population
    fits: dict[int, Fitted]

    def predictions(self, withheld: tuple[str, ...], stage: int = 2) -> Predictions:
        """Of `stage` or worse. Whom to test is always decided by the risk of diabetes."""
        risk, called = np.empty(len(self.people)), np.empty(len(self.people), int)
        for year, rows, cycle in self._cycles:
            proba = class_probabilities(self.fits[year].predictor, cycle, withheld)
            risk[rows] = proba[:, stage:].sum(axis=1)
            called[rows] = proba[:, 2] >= self.fits[year].threshold
        return _binary(risk, called)

    def outcome(self, stage: int = 2) -> Ints:
        return (self.people.stage >= stage).astype(int)

    @cached_property
    def ada(self) -> Floats:
        """The ADA test as it is filled in, where an unanswered item scores nothing."""
        return published_scores(dict(self.people.table.items()))["ada"].low

    @cached_property
    def _cycles(self) -> list[tuple[int, Bools, Population]]:
        masks = {year: self.people.year == year for year in self.fits}
        return [(year, rows, self.people.where(rows)) for year, rows in masks.items()]


def leave_one_cycle_out(development: Population, tick: Callable[[], None]) -> HeldOut:
    reference = development.where(development.reference)
    fits = {}
    for year in np.unique(reference.year).tolist():
        fits[year] = fit_screening(development.where(development.year != year))
        tick()
    return HeldOut(reference, fits)


def later_cycle(development: Population, later: Population) -> HeldOut:
    reference = later.where(later.reference)
    return HeldOut(reference, dict.fromkeys(reference.year.tolist(), fit_screening(development)))


def figures_of(held_out: HeldOut, resamples: int = 1000) -> Figures:
    """Intervals always respect the survey's strata and clusters, with or without its weights."""
    people, y = held_out.people, held_out.outcome()
    layout = {
        "clusters": people.table["cluster"].to_numpy(),
        "strata": people.table["stratum"].to_numpy(),
    }
    unweighted = Design(**layout)
    weighted = Design(people.column("fasting_weight"), **layout)
    return {
        "cycles": sorted(set(people.table["cycle"])),
        "n": len(y),
        "events": int(y.sum()),
        "unweighted": _overall(held_out, unweighted, resamples),
        "weighted": _overall(held_out, weighted, resamples),
        "subgroups": list(_subgroups(held_out, unweighted, resamples)),
        "observed_expected_withholding": {
            key: round(float(y.sum() / held_out.predictions((key,)).proba[0, :, 1].sum()), 4)
            for key in OPTIONAL
        },
    }


def _overall(held_out: HeldOut, design: Design, resamples: int) -> Figures:
    y = held_out.outcome()
    models, milder = (
        {name: held_out.predictions(keys, stage) for name, keys in WITHHELD.items()}
        for stage in (2, 1)
    )
    found = {name: _quoted(p) for name, p in _assess(held_out, models, design, resamples).items()}
    for name, performance in _assess(held_out, milder, design, resamples, stage=1).items():
        quoted = _quoted(performance)
        wanted = [key for key in ("auroc", "observed_expected") if key in quoted]
        found[name] |= {f"prediabetes_{key}": quoted[key] for key in wanted}
    for name, model in models.items():
        workload = compare_workload(
            y, model.proba[0, :, 1], held_out.ada, design, cutoff=_ADA_CUTOFF, resamples=resamples
        )
        found[name] |= {"share_tested": workload.model, "fewer_tests": workload.reduction}
        found["ada"]["share_tested"] = workload.rival
    prevalence = round(float(np.average(y, weights=design.weight)), 4)
    return {"prevalence": prevalence} | {name: _limits(**each) for name, each in found.items()}


def _subgroups(held_out: HeldOut, design: Design, resamples: int) -> Iterator[Figures]:
    table, y = held_out.people.table, held_out.outcome()
    bands = pd.cut(table["age"], [*_AGE_BANDS.values(), np.inf], right=False, labels=[*_AGE_BANDS])
    models = {name: held_out.predictions(WITHHELD[name]) for name in _BY_SUBGROUP}
    for by, column in {"sex": table["sex"], "age": bands, "ethnicity": table["ethnicity"]}.items():
        for label in sorted(column.unique()):
            rows = np.flatnonzero(column == label)
            group: Figures = {"by": by, "label": label, "n": len(rows), "events": None}
            if y[rows].sum() >= MIN_CELL:
                found = _assess(held_out, models, design.within(rows, len(y)), resamples)
                group |= {name: _limits(**_quoted(each)) for name, each in found.items()}
                group["events"] = int(y[rows].sum())
            yield group


def _assess(
    held_out: HeldOut,
    models: dict[str, Predictions],
    design: Design,
    resamples: int,
    stage: int = 2,
) -> dict[str, Performance]:
    # The score is scaled to lie within 0 and 1. Only its ranking and its calls are reported.
    ada = _binary((held_out.ada + 1) / 12, (held_out.ada >= _ADA_CUTOFF).astype(int))
    y, rivals = held_out.outcome(stage), models | {"ada": ada}
    return assess(y, rivals, design, classes=("no", "yes"), reference="ada", resamples=resamples)


def _quoted(performance: Performance) -> dict[str, Estimate]:
    quoted = {key: performance.metrics[key] for key in ("auroc", "sensitivity", "specificity")}
    if performance.versus_reference:  # a model, not the ADA test
        quoted["auroc_minus_ada"] = performance.versus_reference["auroc"]
        quoted |= {key: performance.metrics[key] for key in _CALIBRATION}
    return quoted


def _binary(risk: Floats, called: Ints) -> Predictions:
    return Predictions(np.column_stack([1 - risk, risk])[None], called[None])


def _limits(**estimates: Estimate) -> Figures:
    """Each as [value, low, high], with null for what is not estimable."""
    return {
        name: [round(float(x), 4) if np.isfinite(x) else None for x in astuple(estimate)[:3]]
        for name, estimate in estimates.items()
    }
