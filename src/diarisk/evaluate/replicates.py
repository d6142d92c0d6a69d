"""Every statistic of one model, in the sample and in each resample."""

from dataclasses import dataclass

import numpy as np

from diarisk.arrays import Bools, Floats, Ints
from diarisk.evaluate.bootstrap import Bootstrap, Statistic, Tally
from diarisk.evaluate.calibration import Calibration, curve_grid, grouped_measures
from diarisk.evaluate.classification import averages, class_measures
from diarisk.evaluate.design import Predictions
from diarisk.evaluate.discrimination import Ranking
from diarisk.evaluate.net_benefit import net_benefit, threshold_tally
from diarisk.evaluate.scores import row_log_loss, scored_classes
from diarisk.evaluate.weighted import ratio

RISK_BINS = 50
EVENT_ONLY = ("calibration_slope", "calibration_in_the_large", "observed_expected")
"""A mean over classes would let their errors cancel, so the headline is the last class's."""

Named = dict[str, Floats]


@dataclass(frozen=True)
class Replicates:
    """Means over the repeats. Classes are known by their number."""

    metrics: Named
    per_class: dict[int, Named]
    curves: dict[int, Named]
    confusion: Floats


def replicate_model(
    y: Ints, predictions: Predictions, bootstrap: Bootstrap, thresholds: Floats
) -> Replicates:
    """Assess each repeat by itself: averaged predictions would be those of an ensemble."""
    rows = bootstrap.units.rows
    proba = np.asarray(predictions.proba[:, rows], float).clip(0, 1)  # of rounding errors
    predicted = predictions.predicted[:, rows]
    grids = {k: curve_grid(proba[..., k]) for k in scored_classes(proba.shape[-1])}
    repeats = [
        _one_repeat(y[rows], p, called.astype(int), bootstrap, grids, thresholds)
        for p, called in zip(proba, predicted, strict=True)
    ]
    return Replicates(
        metrics=_mean([r.metrics for r in repeats]),
        per_class={k: _mean([r.per_class[k] for r in repeats]) for k in repeats[0].per_class},
        curves={k: _mean([r.curves[k] for r in repeats]) for k in grids},
        confusion=np.mean([r.confusion for r in repeats], axis=0),
    )


class _OneVersusRest:
    """The risks of one class in one repeat."""

    def __init__(
        self, event: Bools, risk: Floats, weight: Floats, grid: Floats, thresholds: Floats
    ) -> None:
        self.ranking = Ranking.of(event, risk)
        self.calibration = Calibration.of(event, risk, weight)
        self.grid, self.thresholds = grid, thresholds
        self.statistics: list[Statistic] = [
            self.ranking,
            self.calibration.knot_tally(),
            self.calibration.group_tally(),
            threshold_tally(event, risk, thresholds),
        ]

    def finish(self, results: list[Floats]) -> tuple[Named, Named]:
        """Metrics and curves, from the replicates of `statistics`."""
        areas, knot_sums, group_sums, threshold_sums = results
        metrics = {"auroc": areas[0], "average_precision": areas[1]}
        metrics |= self.calibration.coefficients(knot_sums) | grouped_measures(group_sums)
        smooth, errors = self.calibration.smooth(knot_sums, self.grid)
        benefit, treat_all = net_benefit(threshold_sums, self.thresholds)
        return metrics, {
            "rates": self.ranking.rates(self.calibration.weight),
            "grid": self.grid,
            "smooth": smooth,
            "errors": np.append(errors, self.calibration.spiegelhalter_z()),
            "groups": group_sums,
            "benefit": benefit,
            "treat_all": treat_all,
            **self._distribution(),
        }

    def _distribution(self) -> Named:
        """Risks above the top of the grid count in the last bin."""
        event, risk, weight = self.calibration.event, self.calibration.risk, self.calibration.weight
        top = max(np.ceil(self.grid[-1] * 20), 1) / 20
        bins = np.minimum(risk / top * RISK_BINS, RISK_BINS - 1).astype(int)
        counts = np.bincount(bins + RISK_BINS * event, weight, 2 * RISK_BINS).reshape(2, -1)
        shares = ratio(counts, counts.sum(axis=1, keepdims=True))
        return {"edges": np.linspace(0, top, RISK_BINS + 1), "shares": shares}


def _one_repeat(
    y: Ints,
    proba: Floats,
    called: Ints,
    bootstrap: Bootstrap,
    grids: dict[int, Floats],
    thresholds: Floats,
) -> Replicates:
    n_classes, weight = proba.shape[1], bootstrap.units.weight
    risks = {
        k: _OneVersusRest(y == k, proba[:, k].copy(), weight, grid, thresholds)
        for k, grid in grids.items()
    }
    squared_error = np.sum([(proba[:, k] - (y == k)) ** 2 for k in risks], axis=0)
    calls = Tally.of(y * n_classes + called, n_classes**2, row_log_loss(y, proba), squared_error)
    statistics = [statistic for risk in risks.values() for statistic in risk.statistics]
    results = iter(bootstrap.replicate([calls, *statistics]))
    sums = next(results)
    confusion = sums[:, 0].reshape(n_classes, n_classes, -1)
    measures = class_measures(confusion)
    per_class = {k: {name: v[k] for name, v in measures.items()} for k in range(n_classes)}
    curves = {}
    for k, risk in risks.items():
        metrics, curves[k] = risk.finish([next(results) for _ in risk.statistics])
        per_class[k] = metrics | per_class[k]
    log_loss, brier = ratio(sums[:, 1:].sum(axis=0), sums[:, 0].sum(axis=0))
    headline = {"log_loss": log_loss, "brier": brier} | _headline(per_class, confusion)
    return Replicates(headline, per_class, curves, confusion[..., 0])


def _headline(per_class: dict[int, Named], confusion: Floats) -> Named:
    """With two classes, the event's measures. With more, macro means but for `EVENT_ONLY`."""
    shared = {
        name: np.stack([measures[name] for measures in per_class.values()])
        for name in per_class[0]
        if name not in EVENT_ONLY
    }
    means = averages(shared, support=confusion.sum(axis=1))
    headline = dict(per_class[len(per_class) - 1])
    if len(per_class) > 2:
        headline |= {name: means[f"macro_{name}"] for name in shared}
    accuracy = np.minimum(ratio(np.trace(confusion), confusion.sum(axis=(0, 1))), 1)
    return {
        **headline,
        "accuracy": accuracy,
        "balanced_accuracy": means["macro_sensitivity"],
        "hamming_loss": 1 - accuracy,
        **{name: values for name, values in means.items() if "_ece" not in name},
    }


def _mean(repeats: list[Named]) -> Named:
    return {name: np.mean([repeat[name] for repeat in repeats], axis=0) for name in repeats[0]}
