"""Gradient-boosted oblivious trees from CatBoost."""

import json
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from diarisk.arrays import Floats, Ints
from diarisk.fitting import FitContext, Sample
from diarisk.learners._boosting import BOOSTER_NEEDS, MAX_ROUNDS, by_size, given, patience, stride
from diarisk.learners.base import Learner
from diarisk.predictors.columns import Lookup
from diarisk.predictors.compose import Concat, chain
from diarisk.predictors.linear import Linear
from diarisk.predictors.links import margins_of
from diarisk.predictors.step import Step
from diarisk.predictors.trees import Tree, Trees

if TYPE_CHECKING:
    from catboost import CatBoost, Pool


class CatBoostClassifier(Learner):
    """CatBoost, with its own names for the settings. Those left as None follow the number of rows.

    With `iterations=None` boosting stops when the validation loss stops falling. Categories get
    CatBoost's own treatment: one level against the rest up to `one_hot_max_size` levels, and
    ordered target statistics above. Statistics of combined variables are off, since they would
    save outcome counts for cells as small as one person.
    """

    needs = replace(BOOSTER_NEEDS, one_hot=False)

    def __init__(
        self,
        iterations: int | None = None,
        learning_rate: float | None = None,
        depth: int | None = None,
        l2_leaf_reg: float = 5.0,
        one_hot_max_size: int = 8,
        random_state: int | None = None,
    ) -> None:
        self.iterations = iterations
        self.learning_rate = learning_rate
        self.depth = depth
        self.l2_leaf_reg = l2_leaf_reg
        self.one_hot_max_size = one_hot_max_size
        self.random_state = random_state

    def _learn(self, sample: Sample, context: FitContext) -> Step:
        prior = margins_of(sample.class_shares)
        if not np.ptp(sample.X, axis=0).any() or np.ptp(sample.y) == 0:  # CatBoost refuses these
            return Linear(np.zeros((sample.X.shape[1], len(prior))), prior)
        return export(self.boost(sample, context, prior), sample.layout.levels, prior)

    def boost(self, sample: Sample, context: FitContext, prior: Floats) -> "CatBoost":
        """CatBoost's own model, which starts every row from the margins `prior`."""
        from catboost import CatBoost

        settings, valid = self._settings(sample, context), None
        if self.iterations is None:
            sample, held = context.stopping_split(sample)
            valid = _training_pool(held, prior)
            settings["early_stopping_rounds"] = patience(settings["learning_rate"])
        return CatBoost(settings).fit(_training_pool(sample, prior), eval_set=valid)

    def _settings(self, sample: Sample, context: FitContext) -> dict[str, Any]:
        automatic = {
            "iterations": MAX_ROUNDS,
            "learning_rate": by_size(sample, 0.05, 0.07, 0.2) * stride(sample),
            "depth": by_size(sample, 4, 4, 5),
            "border_count": by_size(sample, 32, 64, 128),
        }
        fixed = {
            "boosting_type": "Plain",
            "bootstrap_type": "Bernoulli",
            "subsample": 0.7,
            "leaf_estimation_iterations": 1,
            "max_ctr_complexity": 1,
            "random_seed": context.seed,
            "thread_count": context.threads,
            "allow_writing_files": False,
            "logging_level": "Silent",
        }
        multiclass = {"loss_function": "MultiClass", "classes_count": sample.n_classes}
        loss = multiclass if sample.n_classes > 2 else {"loss_function": "Logloss"}
        return automatic | given(self, but=("random_state",)) | fixed | loss


def pool(X: Floats, levels: Ints, **targets: Any) -> "Pool":
    from catboost import Pool

    nominal = np.flatnonzero(levels > 2).tolist()
    table = pd.DataFrame(X.astype(np.float32)).astype(dict.fromkeys(nominal, int))
    return Pool(table, cat_features=nominal, thread_count=1, **targets)


def _training_pool(sample: Sample, prior: Floats) -> "Pool":
    start = np.tile(prior, (len(sample), 1))
    return pool(
        sample.X, sample.layout.levels, label=sample.y, weight=sample.weight, baseline=start
    )


def export(model: "CatBoost", levels: Ints, prior: Floats) -> Step:
    """The trees, behind one yes/no column for each set of levels that they split on."""
    with TemporaryDirectory() as folder:
        file = Path(folder) / "model.json"
        model.save_model(str(file), format="json")
        saved = json.loads(file.read_bytes())
    numeric = np.flatnonzero(levels <= 2)
    level_sets = _LevelSets(model, levels)
    scale, bias = saved["scale_and_bias"]
    trees = []
    for t, tree in enumerate(saved["oblivious_trees"]):
        splits = [
            (numeric[split["float_feature_index"]], split["border"])
            if split["split_type"] == "FloatFeature"
            else (level_sets.column(t, bit), 0.5)
            for bit, split in enumerate(tree["splits"] or [])
        ]
        trees.append(_unfold(splits, scale * np.reshape(tree["leaf_values"], (-1, len(prior)))))
    return chain(level_sets.step(), Trees.join(trees, prior + bias))


class _LevelSets:
    """Finds which levels a categorical split sends right, by asking CatBoost about each level.

    That spares us its hashes and counters, whose layout is its own business.
    """

    def __init__(self, model: "CatBoost", levels: Ints) -> None:
        self.levels = levels
        self.found: dict[tuple[int, tuple[int, ...]], int] = {}
        self.leaves = {}
        for j in np.flatnonzero(levels > 2):
            probes = np.zeros((levels[j], len(levels)))
            probes[:, j] = np.arange(levels[j])
            self.leaves[int(j)] = model.calc_leaf_indexes(pool(probes, levels), thread_count=1)

    def column(self, tree: int, bit: int) -> int:
        sides = {j: (leaves[:, tree] >> bit) & 1 for j, leaves in self.leaves.items()}
        j = max(sides, key=lambda j: np.ptp(sides[j]))
        return self.found.setdefault((j, tuple(sides[j])), len(self.levels) + len(self.found))

    def step(self) -> Step:
        if not self.found:
            return chain()
        table = [np.pad(right, (0, self.levels.max() - len(right))) for _, right in self.found]
        lookup = Lookup(np.array([j for j, _ in self.found]), np.array(table, float))
        return Concat((chain(), lookup))


def _unfold(splits: list[tuple[int, float]], leaves: Floats) -> Tree:
    """An oblivious tree as an ordinary one. The first split is a leaf number's lowest bit."""
    nodes = np.arange(2 * len(leaves) - 1)
    level = np.log2(nodes + 1).astype(int)
    feature, threshold = np.array([*splits[::-1], (0, 0.0)])[level].T
    left = np.where(level < len(splits), 2 * nodes + 1, -1)
    value = np.vstack([np.zeros_like(leaves[1:]), leaves])
    return Tree(feature.astype(int), threshold, np.ones(len(nodes), bool), left, left + 1, value)
