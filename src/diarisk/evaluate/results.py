"""What an assessment returns: numbers only, ready to print or draw."""

from dataclasses import dataclass

from diarisk.arrays import Floats


@dataclass(frozen=True)
class Estimate:
    """A value and its 95 % confidence interval. NaN stands for "not estimable"."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Difference(Estimate):
    """A paired difference, first minus second, with a two-sided test against zero."""

    p_value: float


@dataclass(frozen=True)
class Band:
    """A curve and its pointwise 95 % interval."""

    x: Floats
    value: Floats
    low: Floats
    high: Floats

    def at(self, x: float) -> Estimate:
        """The estimate at the point of the curve that is nearest to `x`."""
        i = abs(self.x - x).argmin()
        return Estimate(float(self.value[i]), float(self.low[i]), float(self.high[i]))


@dataclass(frozen=True)
class RocCurve:
    false_positive_rate: Floats
    sensitivity: Floats


@dataclass(frozen=True)
class PrecisionRecallCurve:
    recall: Floats
    precision: Floats


@dataclass(frozen=True)
class CalibrationCurve:
    """Observed against predicted risk."""

    smooth: Band
    grouped: Band
    """One point for each tenth of predicted risk; fewer where risks are tied."""
    e_avg: float
    e_90: float
    e_max: float
    """The mean, 90th percentile and greatest distance of the smooth curve from the diagonal."""
    spiegelhalter_z: float
    """Standard normal if the risks are true and the rows are independent."""


@dataclass(frozen=True)
class DecisionCurve:
    """Net benefit by risk threshold. That of treating no one is zero."""

    model: Band
    treat_all: Band


@dataclass(frozen=True)
class RiskDistribution:
    """The share of the events, and of the non-events, in each bin of predicted risk."""

    edges: Floats
    events: Floats
    non_events: Floats


@dataclass(frozen=True)
class Curves:
    """The curves of one class against the rest."""

    prevalence: float
    roc: RocCurve
    precision_recall: PrecisionRecallCurve
    calibration: CalibrationCurve
    decision: DecisionCurve
    distribution: RiskDistribution


@dataclass(frozen=True)
class Performance:
    """How one model did. Every figure is the mean over repeats."""

    metrics: dict[str, Estimate]
    per_class: dict[str, dict[str, Estimate]]
    """By class name, then metric: each class against the rest."""
    confusion: Floats
    """The weight of the rows in each cell; the observed class is the row."""
    curves: dict[str, Curves]
    """By class name: the event alone for two classes, otherwise every class."""
    versus_reference: dict[str, Difference]
    """This model minus the reference, by paired bootstrap. Empty for the reference itself."""
    delong: Difference | None
    """The difference in AUROC from the reference, by DeLong's method."""

    @property
    def event_curves(self) -> Curves:
        """The curves of the last, most severe class."""
        return list(self.curves.values())[-1]
