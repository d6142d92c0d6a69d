"""The Kolmogorov-Arnold network, and the curves that it has learned."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from diarisk.arrays import Floats
from diarisk.fitting import Sample
from diarisk.learners.networks.base import Network
from diarisk.learners.networks.losses import Batch, batch_loss
from diarisk.learners.networks.parameters import Parameters, glorot, numbered
from diarisk.predictors.compose import Bag, Chain, chain
from diarisk.predictors.networks import Array, SplineEdges
from diarisk.predictors.step import Step

# Knots and drawn curves span these quantiles of an input, so that outliers do not stretch them.
SPAN = (0.005, 0.995)
HIDDEN_LIMIT = 3.0
LAYER_ARRAYS = ("fixed_scale", "fixed_shift", "weight_splines", "weight_base", "bias")


@dataclass(kw_only=True, eq=False, repr=False)
class KANClassifier(Network):
    """A learned cubic B-spline of `grid` intervals on each edge (Liu et al., 2024)."""

    hidden: Sequence[int] = (10,)
    grid: int = 5

    small_batch_rate: ClassVar[float] = 5e-3
    prior_strength: ClassVar[float] = 2.0

    def _start(self, X: Floats, prior: Floats, rng: np.random.Generator) -> Parameters:
        parameters: Parameters = {}
        low, high = np.quantile(X, SPAN, axis=0)
        for layer, bias in enumerate([*map(np.zeros, self.hidden), prior]):
            inputs, outputs = len(low), len(bias)
            scale = self.grid / np.where(high > low, high - low, np.inf)
            splines = np.zeros((inputs, self.grid + 3, outputs))
            # The inputs' curves start flat, so that their shape is learned and not left over.
            base = glorot(rng, inputs, outputs) if layer else np.zeros((inputs, outputs))
            arrays = scale, -low * scale, splines, base, bias
            parameters |= {f"{s}{layer}": a for s, a in zip(LAYER_ARRAYS, arrays, strict=True)}
            low, high = np.full(outputs, -HIDDEN_LIMIT), np.full(outputs, HIDDEN_LIMIT)
        return parameters

    @staticmethod
    def _loss(parameters: Parameters, batch: Batch, constants: Parameters) -> Array:
        h = batch.X
        for layer in _layers(parameters):
            h = layer.forward(h)
        return batch_loss(h, batch)

    def _export(self, parameters: Parameters, train: Sample) -> Chain:
        return chain(*_layers(parameters))


def _layers(parameters: Parameters) -> Iterator[SplineEdges]:
    return map(SplineEdges, *(numbered(parameters, stem) for stem in LAYER_ARRAYS))


@dataclass(frozen=True, eq=False)
class EdgeCurves:
    """The curves on the edges that leave one node."""

    layer: int
    source: int
    """In layer 0 a column of the table; in later layers a hidden unit."""
    x: Floats
    """Rising values of the source, in layer 0 as the table holds them."""
    y: Floats
    """Shape (len(x), nodes of the next layer). Each curve is zero at the source's median."""


def edge_curves(predictor: Step, X: Floats, points: int = 60) -> tuple[EdgeCurves, ...]:
    """The learned curves of a fitted KAN, over the values in `X`; () if it is no KAN.

    `predictor` may begin with any preparation of the columns of `X`. The edges from a category's
    indicators are summed into one curve. Of a bag, the first member is described.
    """
    steps = list(_unbagged(predictor))
    curves: list[EdgeCurves] = []
    start = 0
    for layer, last in enumerate(i for i, s in enumerate(steps) if isinstance(s, SplineEdges)):
        stage = chain(*steps[start : last + 1])
        curves.extend(_curves(layer, stage, X, points))
        X, start = stage(X), last + 1
    return tuple(curves)


def _unbagged(step: Step) -> Iterator[Step]:
    if isinstance(step, Chain | Bag):
        for part in step.steps if isinstance(step, Chain) else step.members[:1]:
            yield from _unbagged(part)
    else:
        yield step


def _curves(layer: int, stage: Step, X: Floats, points: int) -> Iterator[EdgeCurves]:
    """A layer is additive, so moving one input while the others stay put traces its edges."""
    known = np.flatnonzero(~np.isnan(X).all(axis=0))
    typical = np.full((1, X.shape[1]), np.nan)
    # Observed values only, since there is nothing between two category codes.
    typical[0, known] = np.nanquantile(X[:, known], 0.5, axis=0, method="inverted_cdf")
    for source in known:
        x = np.unique(np.nanquantile(X[:, source], np.linspace(*SPAN, points), method="nearest"))
        rows = typical.repeat(len(x), axis=0)
        rows[:, source] = x
        yield EdgeCurves(layer, int(source), x, stage(rows) - stage(typical))
