"""Natural cubic splines, split into a straight line and bends of equal roughness."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.interpolate import CubicSpline, PPoly

from diarisk.arrays import Floats
from diarisk.predictors.curves import Splines


@dataclass(frozen=True)
class Bends:
    """The non-linear part of one column's spline.

    The sum of squares of the coefficients on this basis is proportional to the curve's integrated
    squared second derivative, so a ridge penalty on them is the smoothing spline's penalty (Wood,
    Generalized Additive Models, 2017, sections 5.3.1 and 5.4.2).
    """

    column: int
    knots: Floats
    heights: Floats
    """The value of each basis function (columns) at each knot (rows)."""

    @classmethod
    def learn(cls, column: int, values: Floats, n_knots: int) -> "Bends | None":
        """None where the values are too few or too tied to bend."""
        knots = _knots(values, n_knots)
        if len(knots) < 3:
            return None
        roughness, shapes = np.linalg.eigh(_roughness(knots))
        heights = shapes[:, 2:] / np.sqrt(roughness[2:])  # the first two are straight lines
        # Take out the straight line that each bend holds over these rows, and give the bends
        # together unit variance, so that one prior suits every column.
        spread = np.quantile(values, np.linspace(0.0025, 0.9975, 200))
        basis = _natural(knots, heights)(spread)
        line = np.linalg.lstsq(np.vander(spread, 2), basis)[0]
        size = np.sqrt((basis - np.vander(spread, 2) @ line).var(axis=0).sum())
        return cls(column, knots, (heights - np.vander(knots, 2) @ line) / size)

    def __call__(self, X: Floats) -> Floats:
        return _natural(self.knots, self.heights)(X[:, self.column])


def as_step(bends: Sequence[Bends], coefs: Sequence[Floats]) -> Splines:
    """The fitted curves: for each of `bends` in turn, one per column of its coefficients."""
    curves = [
        (bend, _natural(bend.knots, bend.heights @ column))
        for bend, coef in zip(bends, coefs, strict=True)
        for column in coef.T
    ]
    most = max(len(bend.knots) for bend in bends)
    knots = np.full((len(curves), most), np.inf)
    origins, coef = np.zeros((len(curves), most + 1)), np.zeros((4, len(curves), most + 1))
    for j, (bend, curve) in enumerate(curves):
        count = len(bend.knots)
        knots[j, :count] = bend.knots
        origins[j, : count + 1] = curve.x[:-1]
        coef[:, j, : count + 1] = curve.c
    return Splines(np.array([bend.column for bend, _ in curves]), knots, origins, coef)


def _knots(values: Floats, count: int) -> Floats:
    """Quantiles, taken again without the commonest value if that one swallows most of them."""
    shares = np.linspace(0.01, 0.99, count)
    knots = np.unique(np.quantile(values, shares, method="nearest"))
    if 1 < len(knots) <= count // 2 + 1:
        rest = values[values != np.median(values)]
        extra = np.quantile(rest, shares[1:-1:2], method="nearest") if count > 3 else []
        knots = np.union1d(knots, extra)
    # Knots that nearly coincide would make the roughness matrix singular.
    return knots[np.diff(knots, prepend=-np.inf) > 1e-3 * np.ptp(knots)]


def _roughness(knots: Floats) -> Floats:
    """S such that v'Sv is the integral of f''², for the natural spline f with heights v."""
    curvature = CubicSpline(knots, np.eye(len(knots)), bc_type="natural")(knots, 2)
    left, right, gap = curvature[:-1], curvature[1:], np.diff(knots)[:, None]
    return (left.T @ (gap * (2 * left + right)) + right.T @ (gap * (left + 2 * right))) / 6


def _natural(knots: Floats, heights: Floats) -> PPoly:
    """The natural spline through these points, going on straight beyond the outer knots."""
    spline = CubicSpline(knots, heights, bc_type="natural")
    low_slope, high_slope = spline(knots[[0, -1]], 1)
    zero = np.zeros_like(low_slope)
    below = np.stack([zero, zero, low_slope, heights[0] - low_slope])[:, None]
    above = np.stack([zero, zero, high_slope, heights[-1]])[:, None]
    breaks = np.concatenate([[knots[0] - 1], knots, [knots[-1] + 1]])
    return PPoly(np.concatenate([below, spline.c, above], axis=1), breaks)
