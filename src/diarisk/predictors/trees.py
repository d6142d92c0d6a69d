"""Decision trees from any library, in one layout."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from diarisk.arrays import Bools, Floats, Ints
from diarisk.predictors.step import Step


class Tree(NamedTuple):
    """One tree as libraries describe it. Node 0 is the root; a leaf has `left` below zero."""

    feature: Ints
    threshold: Floats
    """A row goes left when float32 `x <= threshold`."""
    missing_left: Bools
    left: Ints
    right: Ints
    value: Floats
    """Shape (nodes, outputs). Only the leaves' values are used."""


@dataclass(frozen=True, eq=False)
class Trees(Step, kind="trees"):
    """`bias` plus the sum of one leaf's `value` from each tree.

    The nodes of all trees share the arrays. A row at node i moves to `left[i]` when float32
    `x[feature[i]] <= threshold[i]`, or when it is missing and `missing_left[i]`, and otherwise to
    `left[i] + 1`. A leaf is its own `left` and sends every row left, so `depths[t]` moves from
    `roots[t]` end in a leaf without testing for one.
    """

    roots: Ints
    depths: Ints
    feature: Ints
    threshold: Floats
    missing_left: Bools
    left: Ints
    value: Floats
    bias: Floats

    def __post_init__(self) -> None:
        # The compiled loop does not check bounds, and these arrays may come from a file.
        n = len(self.left)
        leaf = self.left == np.arange(n)
        sound = (
            self.feature.shape == self.threshold.shape == self.missing_left.shape == (n,)
            and self.value.shape == (n, len(self.bias))
            and self.roots.shape == self.depths.shape
            and np.all(
                (self.roots >= 0) & (self.roots < n) & (self.depths >= 0) & (self.depths < n)
            )
            and np.all(self.feature >= 0)
            and np.all(leaf | ((self.left > np.arange(n)) & (self.left < n - 1)))
            and np.all(np.isposinf(self.threshold[leaf]) & self.missing_left[leaf])
        )
        if not sound:
            raise ValueError("the trees' arrays do not fit together")

    @classmethod
    def join(cls, trees: Sequence[Tree], bias: Floats) -> "Trees":
        """Lay trees out level by level, which puts siblings side by side."""
        starts = np.cumsum([0] + [len(tree.left) for tree in trees])
        owner = np.repeat(np.arange(len(trees)), np.diff(starts))
        old = Tree(*(np.concatenate(field) for field in zip(*trees, strict=True)))
        children = np.column_stack([old.left, old.right]) + starts[owner, None]
        levels, depths = [starts[:-1]], np.zeros(len(trees), np.int32)
        while (parents := levels[-1][old.left[levels[-1]] >= 0]).size:
            depths[owner[parents]] = len(levels)
            levels.append(children[parents].ravel())
        order = np.concatenate(levels)
        order = order[np.argsort(owner[order], kind="stable")]
        position = np.zeros(starts[-1], np.int32)
        position[order] = np.arange(len(order))
        leaf = old.left[order] < 0
        return cls(
            roots=position[starts[:-1]],
            depths=depths,
            feature=np.where(leaf, 0, old.feature[order]).astype(np.int32),
            threshold=np.where(leaf, np.inf, old.threshold[order]).astype(np.float32),
            missing_left=leaf | old.missing_left[order].astype(bool),
            left=position[np.where(leaf, order, children[order, 0])],
            value=np.where(leaf[:, None], old.value[order], 0).astype(np.float32),
            bias=np.asarray(bias, np.float64),
        )

    @cached_property
    def _slots(self) -> Ints:
        """Each node's place in a row whose values stand twice: missing as low, then as high."""
        return (2 * self.feature + ~self.missing_left).astype(np.uint32)

    @cached_property
    def _n_inputs(self) -> int:
        return int(self.feature.max()) + 1

    def __call__(self, X: Floats) -> Floats:
        from diarisk.predictors._tree_kernel import sum_leaves  # Numba is slow to import

        if X.shape[1] < self._n_inputs:
            raise ValueError(f"the trees need {self._n_inputs} columns, not {X.shape[1]}")
        rows = np.ascontiguousarray(X, dtype=np.float32)
        arrays = self.roots, self.depths, self._slots, self.threshold, self.left, self.value
        return sum_leaves(rows, *arrays) + self.bias
