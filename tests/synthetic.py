"""Made-up cohorts whose truth is known."""

import numpy as np
import pandas as pd

from diarisk.fitting import Layout, Sample


def sample_of(X, y, weight=None, groups=None, levels=None):
    X, y = np.asarray(X, float), np.asarray(y, int)
    return Sample(
        X=X,
        y=y,
        weight=np.ones(len(y)) if weight is None else np.asarray(weight, float),
        groups=np.arange(len(y)) if groups is None else np.asarray(groups),
        n_classes=max(2, y.max() + 1),
        layout=Layout.of([0] * X.shape[1] if levels is None else levels),
    )


def mixed_sample(n=400, n_classes=2, seed=0):
    """Columns: a linear signal, a curved one with gaps, noise, a yes/no, a 4-level category."""
    rng = np.random.default_rng(seed)
    X = np.column_stack([rng.normal(size=(n, 3)), rng.integers(2, size=n), rng.integers(4, size=n)])
    score = 1.5 * X[:, 0] + 0.7 * X[:, 1] ** 2 + X[:, 3] + 1.5 * (X[:, 4] == 2)
    cuts = [2.0] if n_classes == 2 else np.linspace(0.5, 3.0, n_classes - 1)
    y = np.digitize(score + rng.logistic(size=n), cuts)
    X[rng.random(n) < 0.1, 1] = np.nan
    return sample_of(X, y, levels=[0, 0, 0, 2, 4])


def clinic_table(n=300, n_classes=2, seed=0):
    """A clinic's spreadsheet: numbers with gaps, yes/no answers and a text column."""
    rng = np.random.default_rng(seed)
    age, bmi = rng.integers(25, 80, n), rng.normal(29, 5, n).clip(17).round(1)
    glucose, family = rng.normal(100, 14, n).round(), rng.random(n) < 0.3
    score = 0.04 * (age - 50) + 0.12 * (bmi - 29) + 0.04 * (glucose - 100) + 0.8 * family
    names = {2: ["no", "yes"], 3: ["normal", "prediabetes", "diabetes"]}[n_classes]
    stage = np.digitize(score + rng.logistic(size=n), [1.0] if n_classes == 2 else [0.0, 1.5])
    return pd.DataFrame(
        {
            "Age": age,
            "BMI": np.where(rng.random(n) < 0.08, np.nan, bmi),
            "Glucose": glucose,
            "Family history": np.where(family, "Yes", "No"),
            "Region": rng.choice(["north", "south", "coast"], n),
            "Diabetes": np.array(names)[stage],
        }
    )


# Settings that make a study take about a second.
QUICK = {
    "outcome": "Diabetes",
    "validation": {"folds": 3, "inner_folds": 3, "repeats": 1, "resamples": 200},
    "report": {"tsne": False},
}
