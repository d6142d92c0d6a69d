"""Made-up cohorts for validation, and settings that keep their studies quick."""

import numpy as np
import pandas as pd

from tests.synthetic import QUICK

FAST = QUICK | {"models": "logistic", "report": {"tsne": False, "explanations": False}}


def with_split(**validation):
    return FAST | {"validation": FAST["validation"] | validation}


def screening_table(n=1500, seed=0, intercept=-1.2, slope=1.0):
    """Everything that the ADA test asks, apart from gestational diabetes."""
    rng = np.random.default_rng(seed)
    age, bmi = rng.integers(25, 80, n), rng.normal(29, 5, n).clip(17).round(1)
    male, family, pressure, active = rng.random((4, n)) < [[0.5], [0.3], [0.3], [0.6]]
    score = 0.04 * (age - 52) + 0.12 * (bmi - 29) + 0.8 * family + 0.4 * pressure - 0.3
    event = intercept + slope * score + rng.logistic(size=n) > 0
    answers = {"Family history": family, "Hypertension": pressure, "Active": active}
    table = {"Age": age, "Sex": np.where(male, "M", "F"), "BMI": bmi}
    table |= {name: np.where(yes, "yes", "no") for name, yes in answers.items()}
    return pd.DataFrame(table | {"Diabetes": np.where(event, "yes", "no")})


def onset_table(n=4000, seed=0):
    """Exponential onset, and the true risk within four years. Many leave early, most at A."""
    rng = np.random.default_rng(seed)
    bmi, age = rng.normal(28, 4, n).clip(17).round(1), rng.integers(30, 70, n)
    site = rng.choice(["A", "B", "C"], n)
    rate = 0.04 * np.exp(0.15 * (bmi - 28) + 0.02 * (age - 50) + 0.3 * (site == "A"))
    onset, leaves = rng.exponential(1 / rate), rng.uniform(0.5, np.where(site == "A", 5, 8))
    table = {"Age": age, "BMI": bmi, "Clinic": site, "years": np.minimum(onset, leaves).round(3)}
    return pd.DataFrame(table | {"Diabetes": (onset < leaves) * 1}), 1 - np.exp(-4 * rate)
