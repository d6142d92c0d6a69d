"""Diagnostic cut-offs for people who are not pregnant.

Sources: American Diabetes Association, Standards of Care, section 2; WHO and IDF 2006, Definition
and diagnosis of diabetes mellitus and intermediate hyperglycaemia; WHO 2011, Use of HbA1c.

Each unit has its own published cut-offs, and a result is staged in the unit reported: 126 mg/dL is
diabetes, though it converts to 6.994 mmol/L.
"""

import math
from typing import Literal

import numpy as np

from diarisk.arrays import Floats
from diarisk.clinical.variables import CATALOGUE

Body = Literal["ada", "who"]

STAGES = ("normal", "prediabetes", "diabetes")
TESTS = ("fasting_glucose", "hba1c", "glucose_2h")
"""The catalogue variables that can diagnose. Glucose of unknown fasting state cannot."""

_TWO_HOUR = {"mg/dL": (140, 200), "mmol/L": (7.8, 11.1)}
_CUT_OFFS: dict[Body, dict[str, dict[str, tuple[float, float]]]] = {
    "ada": {
        "fasting_glucose": {"mg/dL": (100, 126), "mmol/L": (5.6, 7.0)},
        "hba1c": {"%": (5.7, 6.5), "mmol/mol": (39, 48)},
        "glucose_2h": _TWO_HOUR,
    },
    "who": {
        "fasting_glucose": {"mg/dL": (110, 126), "mmol/L": (6.1, 7.0)},
        "hba1c": {"%": (math.inf, 6.5), "mmol/mol": (math.inf, 48)},  # WHO has no middle band
        "glucose_2h": _TWO_HOUR,
    },
}
# Files that once held single precision give 5.6 back as 5.5999999.
_DECIMALS = 4


def cut_offs(test: str, unit: str, body: Body = "ada") -> tuple[float, float]:
    """The lowest results that mean prediabetes and diabetes."""
    published = _CUT_OFFS[body][test]
    if unit in published:
        return published[unit]
    variable = CATALOGUE[test]
    ends = published[variable.units[0].symbol]
    low, high = (float(variable.convert(end, variable.unit, unit)) for end in ends)
    return low, high


def stage(test: str, results: Floats | float, unit: str, body: Body = "ada") -> Floats:
    """Each result's index into `STAGES`, or NaN where there is no result.

    >>> stage("fasting_glucose", np.array([99, 125.5, 126]), "mg/dL").tolist()
    [0.0, 1.0, 2.0]
    """
    prediabetes, diabetes = cut_offs(test, unit, body)
    results = np.round(results, _DECIMALS)
    bands = [results >= diabetes, results >= prediabetes, results < prediabetes]
    return np.select(bands, [2.0, 1.0, 0.0], np.nan)
