"""Save the current format's specimens. Run once per format version; never rerun an old one."""

from dataclasses import replace
from pathlib import Path

import numpy as np

import diarisk
from diarisk.model.archive import FORMAT_VERSION
from diarisk.model.eligibility import Eligibility, Exclusion
from diarisk.predictors.compose import Concat, chain
from diarisk.predictors.linear import Linear
from diarisk.predictors.patterns import ContinuationRatio, PatternLinear, RampProducts
from diarisk.studies.plan_file import to_toml
from tests.synthetic import QUICK, clinic_table

TINY = {
    "knn": {"n_neighbors": 9},
    "random_forest": {"n_estimators": 2},
    "xgboost": {"n_estimators": 3},
    "catboost": {"iterations": 8, "depth": 3},
    **{name: {"hidden": [2], "epochs": 3} for name in ("dnn", "amnn", "kan", "cnn", "lstm")},
}
PLAN = QUICK | {
    "models": [*TINY, "spline_logistic", "naive_bayes", "svm", "wide_svm", "pair"],
    "model": {name: {"settings": settings} for name, settings in TINY.items()}
    | {
        "wide_svm": {"learner": "svm", "settings": {"max_exact_rows": 10, "n_features": 4}},
        "spline_logistic": {"tune": {"trials": 1, "space": {"n_knots": {"low": 3, "high": 5}}}},
        "pair": {"learner": "voting", "members": ["xgboost", "dnn"]},
    },
    "validation": QUICK["validation"] | {"inner_folds": 2},
    "preparation": {"impute": "mice"},
    "calibration": "isotonic",
    "report": {"tsne": False, "explanations": False},
}


def table_of(n, n_classes=2, seed=0):
    """With a derived variable, a unit that is not the catalogue's, and a category that matters."""
    table, rng = clinic_table(n, n_classes, seed), np.random.default_rng(seed)
    south = table.Diabetes.isin(["yes", "diabetes"]) & (rng.random(n) < 0.4)
    return table.assign(
        Glucose=(table.Glucose / 18).round(1),
        Region=table.Region.mask(south, "south"),
        Waist=rng.integers(70, 120, n),
        Height=rng.integers(150, 195, n),
    )


def screening_steps(width, rng):
    lines = rng.normal(scale=0.01, size=(2, 2, 3))
    ramps = RampProducts(
        np.arange(3), lines[0], lines[1] + 0.5, np.array([[0, 1], [1, 2]]), np.zeros(2)
    )
    pattern = PatternLinear(rng.normal(size=(2, 2)), rng.normal(size=(width, 2, 2)), np.zeros(2))
    return chain(ramps, pattern, ContinuationRatio())


def every_step(study):
    models = [
        model.predictor for name, model in study.fitted.items() if name not in {"blend", "pair"}
    ]
    parts = Concat(
        (*models, screening_steps(len(study.model.schema.names), np.random.default_rng(0)))
    )
    mean = Linear(np.full((len(models) + 3, 1), 1 / len(models)), np.zeros(1))
    rules = Eligibility(study.model.schema, (Exclusion("Age", None, 30, "under 30"),))
    return replace(study.model, predictor=chain(parts, mean), eligibility=rules)


def main():
    folder = Path(__file__).with_name(f"v{FORMAT_VERSION}")
    folder.mkdir()
    study = diarisk.study(table_of(120), **PLAN)
    assert not study.failures, study.failures
    (folder / "plan.toml").write_text(to_toml(study.plan, folder))
    three = diarisk.fit(table_of(120, 3), **QUICK, models="logistic")
    for name, model in {"every_step": every_step(study), "three_classes": three}.items():
        model.save(folder / f"{name}.diarisk", save_rows=True)
        patients = table_of(12, seed=1).drop(columns="Diabetes")
        model.explain(patients, interval=True).to_csv(folder / f"{name}.csv", index=False)


if __name__ == "__main__":
    main()
