"""Gradient-boosted trees from XGBoost."""

import json
from typing import TYPE_CHECKING, Any

import numpy as np

from diarisk.arrays import Floats
from diarisk.fitting import FitContext, Sample
from diarisk.fitting.losses import row_losses
from diarisk.learners._boosting import BOOSTER_NEEDS, MAX_ROUNDS, by_size, given, patience, stride
from diarisk.learners.base import Learner
from diarisk.predictors.links import margins_of
from diarisk.predictors.step import Step
from diarisk.predictors.trees import Tree, Trees

if TYPE_CHECKING:
    from xgboost import Booster, DMatrix

# Looking less often is quicker, and gives a lucky dip in a small validation set fewer chances.
ROUNDS_PER_LOOK = 10


class XGBoostClassifier(Learner):
    """XGBoost, with its own names for the settings. Those left as None follow the number of rows.

    With `n_estimators=None` boosting stops when the validation loss stops falling.
    """

    needs = BOOSTER_NEEDS

    def __init__(
        self,
        n_estimators: int | None = None,
        learning_rate: float | None = None,
        max_depth: int | None = None,
        min_child_weight: float | None = None,
        subsample: float | None = None,
        colsample_bytree: float = 0.6,
        gamma: float = 0.0,
        reg_alpha: float = 0.0,
        reg_lambda: float = 5.0,
        random_state: int | None = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate
        self.max_depth = max_depth
        self.min_child_weight = min_child_weight
        self.subsample = subsample
        self.colsample_bytree = colsample_bytree
        self.gamma = gamma
        self.reg_alpha = reg_alpha
        self.reg_lambda = reg_lambda
        self.random_state = random_state

    def _learn(self, sample: Sample, context: FitContext) -> Step:
        prior = margins_of(sample.class_shares)
        return export(self.boost(sample, context, prior), prior)

    def boost(self, sample: Sample, context: FitContext, prior: Floats) -> "Booster":
        """XGBoost's own model, which starts every row from the margins `prior`."""
        import xgboost

        settings = self._settings(sample, context)
        if self.n_estimators is not None:
            return xgboost.train(settings, _matrix(sample, prior, context), self.n_estimators)
        sample, held = context.stopping_split(sample)
        train, valid = _matrix(sample, prior, context), _matrix(held, prior, context)
        booster = xgboost.Booster(settings, [train, valid])
        best_loss, best_rounds = np.inf, 0
        for rounds in range(1, MAX_ROUNDS + 1):
            booster.update(train, rounds - 1)
            if rounds % ROUNDS_PER_LOOK == 0:
                margins = booster.predict(valid, output_margin=True).reshape(len(held), -1)
                loss = float(held.weight @ row_losses(margins, held.y))
                if loss < best_loss * (1 - 1e-5):
                    best_loss, best_rounds = loss, rounds
                elif rounds - best_rounds >= patience(settings["learning_rate"]):
                    break
        return booster[:best_rounds]

    def _settings(self, sample: Sample, context: FitContext) -> dict[str, Any]:
        automatic = {
            "learning_rate": by_size(sample, 0.05, 0.06, 0.1) * stride(sample),
            "max_depth": by_size(sample, 3, 3, 4),
            "min_child_weight": min(by_size(sample, 2, 5, 10), len(sample) / 100),
            "subsample": by_size(sample, 0.6, 0.7, 1.0),
            "max_bin": by_size(sample, 64, 128, 128),
        }
        multiclass = {"objective": "multi:softprob", "num_class": sample.n_classes}
        return (
            automatic
            | given(self, but=("n_estimators", "random_state"))
            | (multiclass if sample.n_classes > 2 else {"objective": "binary:logistic"})
            | {"seed": context.seed, "nthread": context.threads, "verbosity": 0}
        )


def _matrix(sample: Sample, prior: Floats, context: FitContext) -> "DMatrix":
    from xgboost import DMatrix

    start = np.tile(prior, (len(sample), 1))
    return DMatrix(
        sample.X, sample.y, weight=sample.weight, base_margin=start, nthread=context.threads
    )


def export(booster: "Booster", prior: Floats) -> Trees:
    model = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]["model"]
    outputs = np.eye(len(prior))
    trees = []
    for tree, output in zip(model["trees"], model["tree_info"], strict=True):
        conditions = np.array(tree["split_conditions"], np.float32)  # a leaf's is its value
        trees.append(
            Tree(
                feature=np.array(tree["split_indices"]),
                threshold=np.nextafter(conditions, np.float32(-np.inf)),  # XGBoost tests x < t
                missing_left=np.array(tree["default_left"], bool),
                left=np.array(tree["left_children"]),
                right=np.array(tree["right_children"]),
                value=conditions[:, None] * outputs[output],
            )
        )
    return Trees.join(trees, prior)
