"""Small made-up tables with the columns of the papers' data, and plans cut down to suit them."""

import tomllib

import numpy as np
import pandas as pd

import diarisk
from diarisk.studies.papers.paper import FOLDER

LEAST = {"epochs": 3, "n_estimators": 10, "iterations": 10, "trials": 1, "repeats": 1}


def survey(n=420):
    rng = np.random.default_rng(0)
    age, bmi = rng.integers(20, 80, n), rng.normal(29, 5, n).clip(17).round(1)
    glucose = np.exp(rng.normal(4.72 + 0.003 * (age - 50) + 0.01 * (bmi - 29), 0.2)).round()
    means = {
        **{"systolic": 125, "diastolic": 72, "cholesterol": 195, "fasting_insulin": 12, "nlr": 2},
        **{"income_to_poverty": 2.5, "sleep": 7, "depression_score": 4, "diet_energy": 2100},
        **{"diet_protein": 80, "diet_carbohydrate": 250, "diet_sugars": 110, "diet_fibre": 16},
        **{"diet_fat": 80, "diet_cholesterol": 300},
    }
    answers = {
        **dict.fromkeys(["family_history", "active", "smoker", "ever_smoked"], 0.4),
        **dict.fromkeys(["born_in_us", "ever_drank"], 0.7),
        **dict.fromkeys(["pregnant", "known_diabetes"], 0.04),
        **dict.fromkeys(["diabetes_medication", "insulin_treatment"], 0.02),
    }
    levels = {
        "sex": ["male", "female"],
        "ethnicity": ["white", "black", "other"],
        "years_in_us": ["from_birth", "under_5", "30_or_more"],
        "education": ["high_school", "some_college", "college"],
        "marital_status": ["partnered", "formerly_married", "never_married"],
    }
    table = pd.DataFrame(
        {"age": age, "bmi": bmi, "fasting_glucose": glucose}
        | {"hba1c": (3.2 + glucose / 50 + rng.normal(0, 0.3, n)).round(1)}
        | {name: (mean * rng.normal(1, 0.12, n)).round(1) for name, mean in means.items()}
        | {name: np.where(rng.random(n) < share, "yes", "no") for name, share in answers.items()}
        | {name: rng.choice(choices, n) for name, choices in levels.items()}
    )
    return table.assign(sleep=table["sleep"].mask(rng.random(n) < 0.1))


def records():
    table = survey()
    names = {"sex": "gender", "hba1c": "HbA1c_level", "fasting_glucose": "blood_glucose_level"}
    kept = table[["age", "bmi", "smoker", *names]].rename(columns=names)
    return kept.assign(diabetes=(table["fasting_glucose"] >= 126).astype(int))


def indicators():
    table = records().drop(columns=["HbA1c_level", "blood_glucose_level"])
    return table.rename(columns={"diabetes": "Diabetes_binary"})


def pima():
    return diarisk.read("pima").head(240)


def quick_settings(stem):
    """A bundled plan with all its steps, models and variants, and the least effort on each."""
    settings = _lessened(tomllib.loads((FOLDER / "plans" / f"{stem}.toml").read_text("utf-8")))
    settings.pop("data", None)
    for plan in (settings, *settings["variants"].values()):
        plan.setdefault("validation", {}).update(folds=2, inner_folds=2, resamples=100)
        if plan["validation"].get("split") == "holdout" and stem == "amnn":
            plan["validation"]["repeats"] = 3
    for name in {"dnn", "cnn", "lstm", "ssae", "hssae", "mlp", "kan", "amnn"} & {
        *settings["models"]
    }:
        _own(settings, name)["epochs"] = LEAST["epochs"]
    for name in {"random_forest", "extra_trees"} & {*settings["models"]}:
        _own(settings, name)["n_estimators"] = LEAST["n_estimators"]
    return settings


def _own(settings, model):
    return settings.setdefault("model", {}).setdefault(model, {}).setdefault("settings", {})


def _lessened(table):
    return {
        key: _lessened(value) if isinstance(value, dict) else LEAST.get(key, value)
        for key, value in table.items()
    }
