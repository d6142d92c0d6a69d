"""Stratified folds that keep groups together."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from diarisk.arrays import Ints
from diarisk.fitting.sample import Sample


class Split(NamedTuple):
    train: Ints
    test: Ints


@dataclass(frozen=True)
class Splitter:
    """Deals whole groups into `folds` folds, class by class.

    scikit-learn's StratifiedGroupKFold loops over groups in Python, which takes minutes when
    nearly every one of a million rows is its own group.
    """

    folds: int = 5

    def split(self, sample: Sample, seed: int) -> list[Split]:
        """Every row is in exactly one test part. With too few groups there are fewer folds."""
        fold = self.assign(sample, seed)
        return [
            Split(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in np.unique(fold)
        ]

    def assign(self, sample: Sample, seed: int) -> Ints:
        """The fold of each row."""
        group, sizes, stratum = _groups(sample)
        # Dealing groups of like size in turn evens out the folds' rows as well as their groups.
        shuffle = np.random.default_rng(seed).random(len(sizes))
        order = np.lexsort((shuffle, -np.floor(np.log2(sizes)), stratum))
        fold = np.empty(len(sizes), np.int64)
        fold[order] = np.arange(len(sizes)) % self.folds
        return fold[group]


def holdout(sample: Sample, share: float, seed: int) -> Split:
    """One split: each class's groups are held out at random until they make up `share` of it."""
    group, sizes, stratum = _groups(sample)
    shuffled = np.random.default_rng(seed).permutation(len(sizes))
    held = np.zeros(len(sizes), bool)
    for value in np.unique(stratum):
        own = shuffled[stratum[shuffled] == value]
        held[own] = np.cumsum(sizes[own]) - sizes[own] / 2 < share * sizes[own].sum()
    return Split(np.flatnonzero(~held[group]), np.flatnonzero(held[group]))


def _groups(sample: Sample) -> tuple[Ints, Ints, Ints]:
    """Each row's group, and each group's size and stratum."""
    _, group, sizes = np.unique(sample.groups, return_inverse=True, return_counts=True)
    # A group counts under its rarest class, since that is the one a fold may run short of.
    rarity = np.argsort(np.argsort(np.bincount(sample.y), kind="stable"))
    stratum = np.full(len(sizes), sample.n_classes)
    np.minimum.at(stratum, group, rarity[sample.y])
    return group, sizes, stratum
