"""A decision tree, a random forest and extra trees, grown by scikit-learn and kept as arrays."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np

from diarisk.arrays import Floats
from diarisk.errors import InputError
from diarisk.fitting import FitContext, Sample
from diarisk.learners.base import Learner
from diarisk.predictors.compose import chain
from diarisk.predictors.linear import Linear
from diarisk.predictors.links import ToMargins
from diarisk.predictors.step import Step
from diarisk.predictors.trees import Tree, Trees
from diarisk.prepare.bagging import MAX_ROWS_PER_TREE, Grown, Kind, grow
from diarisk.prepare.basic import Needs

MIN_LEAF = 5


class _TreeLearner(Learner):
    """The mean of the class shares in the leaves that a row reaches."""

    needs = Needs(complete=False, standardised=False)
    kind: ClassVar[Kind]
    floor: ClassVar[float]
    """The lowest probability, as a multiple of the rarest class's share. A pure leaf gives 0."""

    max_depth: int | None
    min_samples_split: int
    min_samples_leaf: int | None
    max_features: str | float | None

    def _size(self, rows: int) -> tuple[int, int]:
        """The number of trees, and the default number of rows in the smallest leaf."""
        raise NotImplementedError

    def _learn(self, sample: Sample, context: FitContext) -> Step:
        count, leaf = self._size(len(sample))
        leaf = max(MIN_LEAF, leaf) if self.min_samples_leaf is None else self.min_samples_leaf
        forest = grow(
            sample,
            self.kind,
            count,
            context.seed,
            context.threads,
            max_depth=self.max_depth,
            min_samples_split=self.min_samples_split,
            min_samples_leaf=leaf,
            max_features=self.max_features,
        )
        if leaf > 1 and np.unique(sample.groups, return_counts=True)[1].max() >= leaf:
            trees = [_without_lone_leaves(grown, sample) for grown in forest]
        else:
            trees = [export_tree(grown.tree) for grown in forest]
        return chain(mean_shares(trees), ToMargins(self.floor * float(sample.class_shares.min())))


class DecisionTreeClassifier(_TreeLearner):
    """One CART tree (Breiman et al. 1984). By default a leaf holds at least √n rows."""

    kind = "single"
    floor = 0.05

    def __init__(
        self,
        max_depth: int | None = None,
        min_samples_split: int = 2,
        min_samples_leaf: int | None = None,
        max_features: str | float | None = None,
        random_state: int | None = None,
    ) -> None:
        self.max_depth = max_depth
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.max_features = max_features
        self.random_state = random_state

    def _size(self, rows: int) -> tuple[int, int]:
        return 1, round(rows**0.5)


class _Forest(_TreeLearner):
    floor = 0.01

    def __init__(
        self,
        n_estimators: int = 100,
        max_depth: int | None = None,
        min_samples_split: int = 2,
        min_samples_leaf: int | None = None,
        max_features: str | float | None = "sqrt",
        random_state: int | None = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.max_depth = max_depth
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.max_features = max_features
        self.random_state = random_state

    def _size(self, rows: int) -> tuple[int, int]:
        if self.n_estimators < 1:
            raise InputError(f"n_estimators must be at least 1, not {self.n_estimators}.")
        # Averaging steadies a leaf's estimate, so a forest's may be smaller than a lone tree's.
        return self.n_estimators, round(min(rows, MAX_ROWS_PER_TREE) ** 0.5 / 4)


class RandomForestClassifier(_Forest):
    """Breiman's (2001) forest, on bootstraps of whole groups. Leaves hold √n / 4 rows or more."""

    kind = "bootstrap"


class ExtraTreesClassifier(_Forest):
    """Trees with random thresholds (Geurts et al. 2006). Leaves hold √n / 4 rows or more.

    Every column is tried at each split, as its authors advise for regression, which estimating a
    probability is. With fewer, leaves of this size leave too few splits for the weaker signals.
    """

    kind = "extra"

    def __init__(
        self,
        n_estimators: int = 100,
        max_depth: int | None = None,
        min_samples_split: int = 2,
        min_samples_leaf: int | None = None,
        max_features: str | float | None = None,
        random_state: int | None = None,
    ) -> None:
        super().__init__(
            n_estimators, max_depth, min_samples_split, min_samples_leaf, max_features, random_state
        )


def export_tree(tree: Any) -> Tree:
    """From the `tree_` of a scikit-learn regression tree."""
    # Its thresholds are float64, and one rounded up could reach the next value in the data.
    # An infinite one parts the missing from the known, and must stay below `Trees`' infinity.
    exact = np.minimum(tree.threshold, np.finfo(np.float32).max)
    rounded = exact.astype(np.float32)
    threshold = np.where(rounded > exact, np.nextafter(rounded, np.float32(-np.inf)), rounded)
    return Tree(
        tree.feature,
        threshold,
        tree.missing_go_to_left.astype(bool),
        tree.children_left,
        tree.children_right,
        tree.value[:, :, 0],
    )


def mean_shares(trees: Sequence[Tree]) -> Step:
    """One probability per class, from trees that hold those, or only the event's."""
    outputs = trees[0].value.shape[1]
    total = Trees.join([t._replace(value=t.value / len(trees)) for t in trees], np.zeros(outputs))
    if outputs > 1:
        return total
    return chain(total, Linear(np.array([[-1.0, 1.0]]), np.array([1.0, 0.0])))


def _without_lone_leaves(grown: Grown, sample: Sample) -> Tree:
    """A node grown from one patient's rows would give away their outcome: use its parent's."""
    tree, sample = export_tree(grown.tree), sample.take(grown.rows)
    leaves = grown.tree.apply(sample.X.astype(np.float32))
    first, last = np.full(len(tree.left), np.inf), np.full(len(tree.left), -np.inf)
    np.minimum.at(first, leaves, sample.groups.astype(np.float64))
    np.maximum.at(last, leaves, sample.groups.astype(np.float64))
    if not np.any(first == last):
        return tree
    parents = [(i, [tree.left[i], tree.right[i]]) for i in np.flatnonzero(tree.left >= 0)]
    for i, (left, right) in reversed(parents):  # scikit-learn numbers children after their parent
        first[i], last[i] = min(first[left], first[right]), max(last[left], last[right])
    value: Floats = tree.value.copy()
    for i, children in parents:
        for child in children:
            if first[child] == last[child]:
                value[child] = value[i]
    return tree._replace(value=value)
