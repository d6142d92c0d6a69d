"""The shape of the model: its curves, its interactions and the directions that it must keep."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from diarisk.arrays import Floats
from diarisk.clinical.scores_items import code, levels
from diarisk.predictors.patterns import RampProducts
from diarisk.studies.screening.population import INPUTS


class Ramp(NamedTuple):
    """Runs straight from 0 at `start` to 1 at `end`, and is flat beyond, unless it is a `peak`."""

    key: str
    start: float = 0
    end: float = 1
    peak: bool = False


def _category(key: str, level: str) -> Ramp:
    return Ramp(key, code(key, level) - 1, code(key, level), peak=True)


# Risk never falls as these inputs move from their first knot to their last. Every ramp of theirs
# points that way and has a coefficient of zero or more.
MONOTONE = frozenset(
    {"bmi", "waist", "family_history", "systolic", "hdl", "triglycerides"}
    | {"hypertension", "gestational_diabetes", "active", "smoker"}
)
KNOTS: dict[str, tuple[float, ...]] = {
    "age": (20, 35, 45, 55, 65, 80),
    "bmi": (18, 24, 28, 32, 38, 60),
    "waist": (65, 85, 95, 105, 120, 165),
    "systolic": (90, 115, 130, 150, 200),
    "diastolic": (40, 70, 110),
    "pulse": (45, 65, 80, 115),
    "sleep": (3, 7, 11),
    "hdl": (100, 65, 50, 40, 20),
    "cholesterol": (110, 180, 230, 330),
    "triglycerides": (40, 90, 140, 220, 400, 800),
    "wbc": (3, 6, 8, 13),
    "nlr": (0.5, 1.5, 2.5, 6),
    "hypertension": (0, 1),
    "high_cholesterol": (0, 1),
    "family_history": (0, 1),
    "active": (1, 0),
    "smoker": (0, 1),
}

FEMALE, _MALE = Ramp("sex", 1, 0), Ramp("sex")
_YOUNG, _OLD = Ramp("age", 75, 25), Ramp("age", 25, 75)
_BLACK = _category("ethnicity", "black")
_BODY = (Ramp("bmi", 20, 45), Ramp("waist", 75, 135))
_LABS = (
    *(Ramp("hdl", 70, 30), Ramp("triglycerides", 50, 250)),
    *(Ramp("wbc", 4, 11), Ramp("cholesterol", 130, 280)),
)
_OTHERS = (
    *(Ramp("systolic", 100, 160), Ramp("pulse", 50, 100), Ramp("family_history")),
    *(Ramp("hypertension"), Ramp("high_cholesterol"), FEMALE, _category("ethnicity", "white")),
)

# Each term is the product of up to two ramps. The first term is the intercept.
TERMS: tuple[tuple[Ramp, ...], ...] = (
    (),
    (FEMALE,),
    (FEMALE, Ramp("gestational_diabetes")),
    *((Ramp(key, *ends),) for key, knots in KNOTS.items() for ends in pairwise(knots)),
    *((_category("ethnicity", level),) for level in levels("ethnicity")),
    *((ramp, age) for ramp in (*_BODY, *_LABS, *_OTHERS) for age in (_YOUNG, _OLD)),
    *((ramp, sex) for ramp in (*_BODY, *_LABS) for sex in (FEMALE, _MALE)),
    *((ramp, _BLACK) for ramp in (*_BODY, *_LABS, _YOUNG, FEMALE)),
    # Someone who was told of high cholesterol may be on treatment, which changes what lipids mean.
    *((ramp, Ramp("high_cholesterol", *ends)) for ramp in _LABS for ends in ((0, 1), (1, 0))),
)

READS = np.array([[any(ramp.key == key for ramp in term) for term in TERMS] for key in INPUTS])
"""Shape (inputs, terms)."""
FLOOR = np.where(READS[np.isin(INPUTS, list(MONOTONE))].any(axis=0), 0, -np.inf)


def uncentred_terms() -> RampProducts:
    ramps = list(dict.fromkeys(ramp for term in TERMS for ramp in term))
    lines = np.array([_lines(ramp) for ramp in ramps] + [[(0, 1), (0, 1)]])  # the last is always 1
    pairs = [([ramps.index(ramp) for ramp in term] + [len(ramps)] * 2)[:2] for term in TERMS]
    columns = np.array([INPUTS.index(ramp.key) for ramp in ramps] + [INPUTS.index("age")])
    slopes, offsets = lines.T
    return RampProducts(columns, slopes, offsets, np.array(pairs).T, np.zeros(len(TERMS)))


def bends() -> Floats:
    """For each inner knot, the row that takes the coefficients to the change of slope there."""
    rows = []
    for key, knots in KNOTS.items():
        for left, right in pairwise(Ramp(key, *ends) for ends in pairwise(knots)):
            widths = np.abs([left.end - left.start, right.end - right.start])
            row = np.zeros(len(TERMS))
            row[[TERMS.index((left,)), TERMS.index((right,))]] = [1, -1] / widths * widths.min()
            rows.append(row)
    return np.array(rows)


def _lines(ramp: Ramp) -> list[tuple[float, float]]:
    slope = 1 / (ramp.end - ramp.start)
    beyond = (-slope, 1 + slope * ramp.end) if ramp.peak else (0, 1)
    return [(slope, -slope * ramp.start), beyond]
