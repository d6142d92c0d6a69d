"""The full assessment of several models' predictions for the same people."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from functools import partial

import numpy as np

from diarisk.arrays import Floats, Ints
from diarisk.errors import InputError
from diarisk.evaluate.bootstrap import Bootstrap
from diarisk.evaluate.delong import area_and_influence, contrast
from diarisk.evaluate.design import UNWEIGHTED, Design, Predictions, SamplingUnits
from diarisk.evaluate.intervals import Intervals
from diarisk.evaluate.net_benefit import THRESHOLDS
from diarisk.evaluate.replicates import replicate_model
from diarisk.evaluate.results import Performance
from diarisk.evaluate.summary import summarise


def assess(
    y: Ints,
    predictions: Mapping[str, Predictions],
    design: Design = UNWEIGHTED,
    *,
    classes: Sequence[str],
    reference: str | None = None,
    resamples: int = 1000,
    seed: int = 0,
    executor: Executor | None = None,
    thresholds: Sequence[float] | Floats = THRESHOLDS,
) -> dict[str, Performance]:
    """Every metric and curve of each model, with 95 % intervals.

    All models and repeats see the same resamples of people, so differences from the `reference`
    model are paired. `thresholds` are those of the decision curve. With `resamples=0` there are
    point values alone. Each model is one task for the `executor`, which changes no result.
    """
    y, thresholds = np.asarray(y, int), np.unique(thresholds)
    _check(y, predictions, len(classes), reference, thresholds)
    units = SamplingUnits.of(design, len(y))
    task = partial(
        replicate_model, y, bootstrap=Bootstrap(units, resamples, seed), thresholds=thresholds
    )
    done = executor.map(task, predictions.values()) if executor else map(task, predictions.values())
    replicates = dict(zip(predictions, done, strict=True))
    if reference is not None:
        reference_area = area_and_influence(y, predictions[reference].proba, units)
    intervals = Intervals(units.degrees_of_freedom)
    performances = {}
    for name, model in predictions.items():
        differences, delong = {}, None
        if reference is not None and name != reference:
            differences = {
                metric: intervals.paired(values - replicates[reference].metrics[metric])
                for metric, values in replicates[name].metrics.items()
                if metric != "ece_noise"
            }
            delong = contrast(area_and_influence(y, model.proba, units), reference_area, units)
        parts = summarise(replicates[name], y, model.predicted, units, classes, thresholds)
        performances[name] = Performance(*parts, differences, delong)
    return performances


def _check(
    y: Ints,
    predictions: Mapping[str, Predictions],
    n_classes: int,
    reference: str | None,
    thresholds: Floats,
) -> None:
    if reference is not None and reference not in predictions:
        raise InputError(
            f"The reference {reference!r} is not a model here. Choose from {list(predictions)}."
        )
    if not ((thresholds > 0) & (thresholds < 1)).all():
        raise InputError("Risk thresholds must lie between 0 and 1. Write 10 % as 0.1.")
    if not np.isin(y, range(n_classes)).all():
        raise InputError(f"Outcomes must be class numbers from 0 to {n_classes - 1}.")
    for name, model in predictions.items():
        shape = (len(model.proba), len(y), n_classes)
        if model.proba.shape != shape or model.predicted.shape != shape[:2]:
            raise InputError(
                f"The probabilities of {name!r} have shape {model.proba.shape} and its calls "
                f"{model.predicted.shape}. Give (repeats, {len(y)}, {n_classes}) and "
                f"(repeats, {len(y)})."
            )
        valid = (abs(model.proba - 0.5) <= 0.5 + 1e-6).all(axis=2)
        valid &= (model.predicted >= 0) & (model.predicted < n_classes)
        if not valid.all():
            raise InputError(
                f"{name!r} has no valid prediction for row {valid.all(axis=0).argmin() + 1}. "
                "Give probabilities from 0 to 1 and a class number, or leave the row out."
            )
