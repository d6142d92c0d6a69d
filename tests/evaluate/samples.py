"""Samples made by formula, so that other software can be given exactly the same ones."""

import json
from pathlib import Path

import numpy as np


def expit(x):
    return 1 / (1 + np.exp(-x))


def reference(name):
    return json.loads((Path(__file__).parent / "reference" / f"{name}.json").read_text())


def formula_sample():
    """An outcome, overconfident risks, and a rival score with many ties."""
    i = np.arange(1, 201)
    x = (i - 100.5) / 40
    y = (37 * i % 101 + 0.5) / 101 < expit(-0.7 + x)
    return y.astype(int), expit(-1 + 1.5 * x), (i + 10 * (13 * i % 17)) // 40


def survey_sample():
    """Twenty strata of two or three clusters, and a domain that some clusters miss."""
    i = np.arange(1, 1201)
    stratum = i % 20
    psu = i // 20 % (2 + stratum % 2)
    x = (53 * i % 199 - 99) / 50
    y = (37 * i % 101 + 0.5) / 101 < expit(-0.7 + x + ((7 * stratum + 5 * psu) % 11 - 5) / 4)
    weight = 100 + 35.5 * (11 * i % 13) + 20 * stratum
    domain = (i % 3 == 0) & ~((stratum < 4) & (psu == 0))
    return y.astype(int), expit(-1 + 1.2 * x), (weight, psu, stratum), domain


def follow_up():
    """Times in quarters of a year, so that onsets and departures tie, and a risk."""
    i = np.arange(1, 401)
    x = (i - 200.5) / 150
    onset = np.ceil(-4 * np.log((37 * i % 101 + 0.5) / 101) * 6 / np.exp(x)) / 4
    leaving = (1 + 29 * i % 31) / 4
    return np.minimum(onset, leaving), onset <= leaving, expit(x)
