"""The peer of `stacking_paper.py`, which runs it in an environment of its own.

Arguments: the Pima table's CSV, and the budget as JSON.
"""

import json
import sys

import keras
import numpy as np
from scipy.stats import spearmanr
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import RandomForestClassifier, StackingClassifier
from sklearn.feature_selection import SelectFwe
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MinMaxScaler

FOLDS = StratifiedKFold(5, shuffle=True, random_state=0)


class Network(ClassifierMixin, BaseEstimator):
    def __init__(self, epochs):
        self.epochs = epochs

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        layers = [keras.Input((X.shape[1],))]
        for units, rate in (64, 0.2), (128, 0.3), (64, 0.2):
            layers += [keras.layers.Dense(units, activation="relu"), keras.layers.Dropout(rate)]
        self.model_ = keras.Sequential([*layers, keras.layers.Dense(3, activation="softmax")])
        self.model_.compile("adam", "sparse_categorical_crossentropy")
        self.model_.fit(X, y, epochs=self.epochs, batch_size=32, verbose=0)
        return self

    def predict_proba(self, X):
        return keras.ops.convert_to_numpy(self.model_(X))

    def predict(self, X):
        return self.predict_proba(X).argmax(axis=1)


def spearman(X, y):
    rho, p = np.array([spearmanr(column, y) for column in X.T]).T
    return abs(rho), p


def prepared(model):
    steps = [("impute", SimpleImputer()), ("select", SelectFwe(spearman, alpha=1e-4))]
    return Pipeline([*steps, ("scale", MinMaxScaler()), ("model", model)])


def tuned(model, grid, X, y):
    """The best candidate, left for the stack to fit."""
    grid = {f"model__{name}": values for name, values in grid.items()}
    search = GridSearchCV(
        prepared(model), grid, scoring="neg_log_loss", cv=FOLDS, refit=False, n_jobs=-1
    )
    return prepared(model).set_params(**search.fit(X, y).best_params_)


def predictions(X, y, X_held, budget):
    grids, forest = budget["grids"], RandomForestClassifier(random_state=0)
    members = {
        "random_forest": tuned(forest, grids["random_forest"], X, y),
        "knn": tuned(KNeighborsClassifier(), grids["knn"], X, y),
        "dnn": prepared(Network(budget["epochs"])),
    }
    stack = StackingClassifier([*members.items()], LogisticRegression(), cv=FOLDS).fit(X, y)
    found = {name: stack.named_estimators_[name].predict_proba(X_held) for name in members}
    # The vote reuses the stack's members, as diarisk's does.
    found["voting"] = np.average([*found.values()], axis=0, weights=[2, 2, 1])
    return found | {"stacking": stack.predict_proba(X_held)}


def main(table, budget):
    keras.utils.set_random_seed(0)
    X = np.loadtxt(table, delimiter=",", skiprows=1)[:, :8]
    y = np.array([2, 0, 1, 2])[np.digitize(X[:, 1], [70, 100, 126])]
    X[:, 1:6] = np.where(X[:, 1:6] == 0, np.nan, X[:, 1:6])
    scores = {}
    for train, held in FOLDS.split(X, y):
        for name, proba in predictions(X[train], y[train], X[held], json.loads(budget)).items():
            accuracy = np.mean(proba.argmax(axis=1) == y[held])
            area = roc_auc_score(y[held], proba, multi_class="ovr")
            scores.setdefault(name, []).append((accuracy, area))
    print(json.dumps({name: np.mean(folds, axis=0).tolist() for name, folds in scores.items()}))


if __name__ == "__main__":
    main(*sys.argv[1:])
