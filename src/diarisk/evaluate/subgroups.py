"""Performance within subgroups, such as sex, age band or site."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from diarisk.arrays import Ints
from diarisk.evaluate.assessment import assess
from diarisk.evaluate.design import UNWEIGHTED, Design, Predictions, label_rows, row_weights
from diarisk.evaluate.results import Estimate

MIN_CELL = 10


@dataclass(frozen=True)
class Subgroup:
    label: str
    n: int | None
    events: int | None
    """Counts of rows. None where the count, or the non-events it implies, would be a small cell."""
    metrics: dict[str, Estimate] = field(default_factory=dict)
    """The metrics of `assess`, with `net_benefit`, `treat_all` and `prevalence`."""
    reason: str = ""
    """Why there are no metrics."""


def assess_subgroups(
    y: Ints,
    predictions: Predictions,
    labels: ArrayLike,
    design: Design = UNWEIGHTED,
    *,
    threshold: float,
    min_cell: int = MIN_CELL,
    resamples: int = 1000,
    seed: int = 0,
) -> tuple[Subgroup, ...]:
    """Assess the last class against the rest in each subgroup, with net benefit at `threshold`.

    Rows without weight, such as those censored before a horizon, are not counted.
    """
    last = predictions.proba.shape[-1] - 1
    event, risk = np.equal(y, last), predictions.proba[..., last]
    called = np.equal(predictions.predicted, last).astype(int)
    binary = Predictions(np.stack([1 - risk, risk], axis=-1), called)
    weight = row_weights(design.weight, len(event))
    subgroups = []
    for label, everyone in label_rows(labels, len(event)):
        rows = everyone[weight[everyone] > 0]
        n, events = len(rows), int(event[rows].sum())
        if min(events, n - events) < max(min_cell, 1):
            subgroups.append(_withheld(label, n, events, len(everyone) - n, min_cell))
            continue
        performance = assess(
            event.astype(int),
            {label: binary},
            design.within(rows, len(event)),
            classes=("rest", "event"),
            resamples=resamples,
            seed=seed,
            thresholds=[threshold],
        )[label]
        decision = performance.event_curves.decision
        treat_all = decision.treat_all.at(threshold)
        # The net benefit of treating everyone is a rising linear function of the prevalence.
        limits = np.array([treat_all.value, treat_all.low, treat_all.high])
        metrics = performance.metrics | {
            "net_benefit": decision.model.at(threshold),
            "treat_all": treat_all,
            "prevalence": Estimate(*(limits * (1 - threshold) + threshold).tolist()),
        }
        subgroups.append(Subgroup(label, n, events, metrics))
    return tuple(subgroups)


def _withheld(label: str, n: int, events: int, unknown: int, min_cell: int) -> Subgroup:
    if 0 < n < min_cell:
        return Subgroup(label, None, None, reason=f"suppressed: fewer than {min_cell} people")
    if events == n:
        cause = "no one is known to be free of the event" if unknown else "everyone had the event"
        return Subgroup(label, n, events, reason=f"not estimable: {cause}")
    if not events:
        return Subgroup(label, n, events, reason="not estimable: no events")
    scarce = "events" if events < min_cell else "non-events"
    return Subgroup(label, n, None, reason=f"suppressed: fewer than {min_cell} {scarce}")
