"""A made-up clinic's table, and short ways to ask what the audit made of one."""

import numpy as np
import pandas as pd

from diarisk.data.cohort import build_cohort
from diarisk.data.spec import CohortSpec


def clinic(n=400, seed=0, shift=0.0):
    """Baseline values, and diabetes some years later in about a quarter of people."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "Age": rng.integers(25, 80, n),
            "Sex": rng.choice(["Female", "Male"], n),
            "Height": rng.normal(168, 9, n).round(1),
            "Weight": rng.normal(80, 12, n).round(1),
            "FPG": rng.normal(98, 11, n).round(),
            "HDL": rng.normal(52, 10, n).round(),
            "Smoker": rng.choice(["No", "Yes"], n),
            "Work": rng.choice(["desk", "manual", "retired"], n),
        }
    )
    score = (table.Age - 52) / 30 + (table.Weight - 80) / 25 + (table.FPG - 98) / 15
    return table.assign(Outcome=(score + shift + rng.logistic(size=n) > 1.4).astype(int))


def build(table, **settings):
    return build_cohort(table, CohortSpec(**{"outcome": "Outcome"} | settings))


def codes(cohort, column):
    return {finding.code for finding in cohort.findings if column in finding.columns}


def finding(cohort, code):
    return next((each for each in cohort.findings if each.code == code), None)


def column(cohort, name):
    return cohort.schema.columns[cohort.schema.names.index(name)]


def values(cohort, name):
    return cohort.X[:, cohort.schema.names.index(name)]
