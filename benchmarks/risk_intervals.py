"""What a patient's 95 % interval covers: `python benchmarks/risk_intervals.py [MODEL ...]`.

Cohorts are drawn again and again from one known population, and a model is fitted to each. For a
fixed panel of new patients, the intervals are compared with two targets: the risk that the recipe
gives that patient on average (over the other cohorts, on the log-odds), and the true risk.
"""

import sys

import numpy as np
import pandas as pd
from scipy.special import expit, logit

import diarisk

ROWS, COHORTS, PANEL = 800, 30, 500


def draw(rows: int, seed: int) -> tuple[pd.DataFrame, np.ndarray]:
    """Patients and their true risks, with a bend, an interaction and a useless variable."""
    rng = np.random.default_rng(seed)
    age, bmi = rng.uniform(25, 80, rows), rng.lognormal(3.35, 0.17, rows).clip(16, 60)
    systolic = rng.normal(105 + 0.4 * age, 14)
    family = rng.random(rows) < 0.3
    risk = expit(
        -1.4
        + 0.06 * (np.minimum(age, 65) - 50)
        + 0.11 * (bmi - 29) * (1 + 0.5 * family)
        + 0.015 * (systolic - 125)
        + 0.8 * family
    )
    columns = {"age": age, "bmi": bmi, "systolic": systolic, "family_history": family}
    extra = {"pulse": rng.normal(72, 10, rows), "diabetes": rng.random(rows) < risk}
    return pd.DataFrame(columns | extra), risk


def coverage(name: str) -> str:
    panel, truth = draw(PANEL, seed=COHORTS)
    models = (
        diarisk.fit(draw(ROWS, seed)[0], outcome="diabetes", models=name) for seed in range(COHORTS)
    )
    scored = [model.predict(panel, interval=True) for model in models]
    risk, low, high = (np.array([s[c] for s in scored]) for c in ("risk", "risk_low", "risk_high"))
    usual = expit((logit(risk).sum(axis=0) - logit(risk)) / (COHORTS - 1))
    figures = []
    for target in (usual, truth):
        shares = ((low <= target) & (target <= high)).mean(axis=1)
        figures.append(f"{shares.mean():.1%} ± {shares.std(ddof=1) / COHORTS**0.5:.1%}")
    return f"{name:10} {figures[0]:>16} {figures[1]:>16} {100 * np.median(high - low):14.1f}"


if __name__ == "__main__":
    print(f"{'Model':10} {'Average estimate':>16} {'True risk':>16} {'Width (points)':>14}")
    for model_name in sys.argv[1:] or ["blend", "logistic", "xgboost"]:
        print(coverage(model_name), flush=True)
