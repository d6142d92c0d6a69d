"""Fit the 128-64-32 network with diarisk and with Keras: python benchmarks/networks.py

All get the same prepared rows, epochs, batch size, dropout and learning rate, without early
stopping, and all are timed warm. Keras has no weight penalty, so diarisk is shown both without
and with its default one. The first run installs Keras in benchmarks/.envs.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
from common import peer_python
from scipy.stats import sem
from sklearn.datasets import make_classification
from sklearn.impute import SimpleImputer
from sklearn.model_selection import StratifiedShuffleSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from diarisk.data.reading import read_table
from diarisk.learners.networks import DNNClassifier

BATCH_SIZE = 32


class Splits(NamedTuple):
    """Each array has one entry per split."""

    X: np.ndarray
    y: np.ndarray
    X_held: np.ndarray
    y_held: np.ndarray


def split(X, y, train_size, count):
    parts = []
    splitter = StratifiedShuffleSplit(count, train_size=train_size, random_state=0)
    for train, held in splitter.split(X, y):
        prepare = make_pipeline(SimpleImputer(strategy="median"), StandardScaler()).fit(X[train])
        parts.append((prepare.transform(X[train]), y[train], prepare.transform(X[held]), y[held]))
    return Splits(*(np.array(part, np.float32) for part in zip(*parts, strict=True)))


def pima():
    table = read_table("pima").astype(float)
    measured = ["Glucose", "BloodPressure", "SkinThickness", "Insulin", "BMI"]
    table[measured] = table[measured].replace(0, np.nan)
    outcome = table.pop("Outcome")
    return split(table.to_numpy(), outcome.to_numpy(), train_size=614, count=5)


def made_up():
    X, y = make_classification(
        40_000, 21, n_informative=8, weights=[0.85], flip_y=0.1, class_sep=0.7, random_state=0
    )
    return split(X, y, train_size=20_000, count=3)


def fit_diarisk(splits, epochs, penalty):
    model = DNNClassifier(
        epochs=epochs,
        batch_size=BATCH_SIZE,
        learning_rate=1e-3,
        penalty=penalty,
        early_stopping=False,
    )
    model.fit(splits.X[0], splits.y[0])
    seconds, margins = [], []
    for seed, (X, y, X_held, _) in enumerate(zip(*splits, strict=True)):
        start = time.perf_counter()
        model.set_params(random_state=seed).fit(X, y)
        seconds.append(time.perf_counter() - start)
        margins.append(model.predictor_(X_held)[:, 0])
    return np.array(seconds), np.array(margins)


def fit_keras(splits, epochs, python, backend, steps_per_execution=1):
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "splits.npz"), Path(folder, "fits.npz")
        np.savez(source, **splits._asdict())
        script = Path(__file__).with_name("networks_keras.py")
        arguments = [python, script, source, epochs, BATCH_SIZE, steps_per_execution, target]
        environment = os.environ | {"KERAS_BACKEND": backend}
        run = subprocess.run(list(map(str, arguments)), env=environment, capture_output=True)
        if run.returncode:
            sys.exit(run.stderr.decode())
        with np.load(target) as fits:
            return fits["seconds"], fits["margins"]


def show(fits, y_held):
    """Ratios and differences are from the first fit; the standard error is over the splits."""
    print(f"{'':38}{'median fit':>12}{'ratio':>8}{'held-out log loss':>19}{'difference':>18}")
    seconds = np.array([np.median(times) for times, _ in fits.values()])
    losses = np.array([(np.logaddexp(0, m) - y_held * m).mean(axis=1) for _, m in fits.values()])
    for label, took, loss in zip(fits, seconds, losses, strict=True):
        gap = loss - losses[0]
        print(
            f"{label:38}{took:10.3f} s{took / seconds[0]:7.1f}x{loss.mean():19.4f}"
            f"{gap.mean():+9.4f} ± {sem(gap):.4f}"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keras-python", help="an interpreter with Keras, TensorFlow and JAX")
    python = parser.parse_args().keras_python or peer_python(
        "keras", ["keras", "tensorflow", "jax"]
    )
    for name, splits, epochs in [("Pima", pima(), 100), ("Made-up table", made_up(), 5)]:
        count, rows = splits.y.shape
        print(f"\n{name}: {rows:,} rows, {epochs} epochs, batch {BATCH_SIZE}, {count} splits")
        fits = {
            "diarisk, no penalty": fit_diarisk(splits, epochs, 0),
            "diarisk, default penalty": fit_diarisk(splits, epochs, "auto"),
            "Keras on TensorFlow, its default": fit_keras(splits, epochs, python, "tensorflow"),
            "Keras on JAX": fit_keras(splits, epochs, python, "jax"),
            "Keras on JAX, steps_per_execution=32": fit_keras(splits, epochs, python, "jax", 32),
        }
        show(fits, splits.y_held)


if __name__ == "__main__":
    main()
