"""What to search when tuning, and for how long."""

from typing import Any, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

from diarisk.errors import InputError
from diarisk.learners.base import Learner
from diarisk.learners.registry import learner_class


class Range(BaseModel):
    """Numbers from `low` to `high`: whole ones if both ends are written as integers."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    low: int | float
    high: int | float
    log: bool = False
    steps: int = Field(default=3, ge=2, le=1000)
    """How many evenly spaced values a grid takes."""

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.low >= self.high or (self.log and self.low <= 0):
            raise ValueError("low must be under high, and above zero on a log scale")
        return self

    @property
    def whole(self) -> bool:
        return isinstance(self.low, int) and isinstance(self.high, int)

    def points(self) -> list[Any]:
        values = (np.geomspace if self.log else np.linspace)(self.low, self.high, self.steps)
        return (np.unique(values.round().astype(int)) if self.whole else values).tolist()


Space = dict[str, Range | list[Any]]

_FOREST: Space = {
    "n_estimators": Range(low=50, high=300),
    "max_depth": Range(low=3, high=15),
    "min_samples_split": Range(low=2, high=10),
    "max_features": ["sqrt", "log2", 0.1, 0.4, 0.7, 1.0],
}
_NETWORK: Space = {
    "learning_rate": Range(low=3e-4, high=1e-2, log=True),
    "penalty": Range(low=1e-6, high=1e-2, log=True),
}
# The forest's and the neighbours' spaces are the stacking paper's. The hybrid paper gives only the
# values that it chose for XGBoost and its network, which these spaces surround.
USUAL_SPACES: dict[str, Space] = {
    "logistic": {"C": Range(low=1e-3, high=1e2, log=True, steps=6)},
    "spline_logistic": {"n_knots": Range(low=3, high=12)},
    "knn": {
        "n_neighbors": Range(low=3, high=30, steps=6),
        "leaf_size": Range(low=20, high=60, steps=2),
        "weights": ["uniform", "distance"],
        "p": [1, 2],
    },
    "svm": {
        "C": Range(low=0.1, high=100.0, log=True),
        "gamma": Range(low=1e-3, high=1.0, log=True),
    },
    "decision_tree": {"max_depth": Range(low=2, high=12, steps=6)},
    "random_forest": _FOREST,
    "extra_trees": _FOREST,
    "xgboost": {
        "learning_rate": [0.01, 0.05, 0.1],
        "max_depth": [2, 4, 6, 8],
        "subsample": [0.6, 0.8, 1.0],
        "colsample_bytree": [0.5, 0.7, 1.0],
        "gamma": [0.0, 0.1, 1.0],
        "reg_alpha": [0.0, 0.1, 1.0],
        "reg_lambda": [1.0, 5.0],
    },
    "catboost": {
        "learning_rate": Range(low=0.02, high=0.2, log=True),
        "depth": Range(low=3, high=8),
        "l2_leaf_reg": Range(low=1.0, high=30.0, log=True),
    },
    "dnn": _NETWORK | {"dropout": Range(low=0.1, high=0.5)},
    **dict.fromkeys(["mlp", "amnn", "kan", "ssae", "cnn", "lstm"], _NETWORK),
    "hssae": {
        "l1_ratio": Range(low=0.0, high=1.0),
        "penalty": Range(low=1e-6, high=1e-2, log=True),
    },
}


class Search(BaseModel):
    """A search stops after `trials` trials, or at the first trial to end past `seconds`."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    method: Literal["grid", "bayes"] = "bayes"
    trials: int = Field(default=20, ge=1)
    seconds: float | None = Field(default=None, gt=0)
    space: Space = {}
    """For each setting, its choices or its range. Empty stands for the learner's usual space."""

    def space_for(self, learner: Learner) -> Space:
        usual = (s for name, s in USUAL_SPACES.items() if learner_class(name) is type(learner))
        space, known = self.space or next(usual, {}), learner.get_params()
        if not space:
            raise InputError(f"{type(learner).__name__} has no usual search space. Give `space`.")
        for name, values in space.items():
            if name not in known or not values:
                raise InputError(
                    f"Cannot tune {name!r}. Give one or more values for any of: {', '.join(known)}."
                )
        return space
