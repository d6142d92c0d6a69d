"""AutoGluon's side of peers.py, run in its own environment.

`fit TRAIN FOLDER PRESET SECONDS` builds a model; `score FOLDER TEST` prints its figures as JSON.
"""

import json
import sys

import pandas as pd
from autogluon.tabular import TabularPredictor
from common import OUTCOME, prediction_figures


def fit(train, folder, preset, seconds):
    predictor = TabularPredictor(OUTCOME, eval_metric="log_loss", path=folder, verbosity=0)
    predictor.fit(pd.read_csv(train), presets=preset, time_limit=float(seconds) or None)


def score(folder, test):
    predictor = TabularPredictor.load(folder)
    predictor.persist(max_memory=None)  # or every call would read the members from disk

    def risk(table):
        return predictor.predict_proba(table, as_multiclass=False)

    print(json.dumps(prediction_figures(risk, pd.read_csv(test))))


if __name__ == "__main__":
    {"fit": fit, "score": score}[sys.argv[1]](*sys.argv[2:])
