from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from diarisk.predictors.trees import Tree, Trees


def random_tree(rng):
    left, right = [-1], [-1]
    for _ in range(rng.integers(8)):
        leaf = rng.choice(np.flatnonzero(np.array(left) < 0))
        left[leaf], right[leaf] = len(left) + rng.permutation(2)
        left, right = [*left, -1, -1], [*right, -1, -1]
    n = len(left)
    splits = rng.integers(3, size=n), rng.integers(-1, 2, size=n) * 1.0, rng.random(n) < 0.5
    return Tree(*splits, np.array(left), np.array(right), rng.normal(size=(n, 2)))


def walk(tree, row):
    node = 0
    while tree.left[node] >= 0:
        x = row[tree.feature[node]]
        goes_left = tree.missing_left[node] if np.isnan(x) else x <= tree.threshold[node]
        node = tree.left[node] if goes_left else tree.right[node]
    return tree.value[node]


@given(st.integers(0, 1000))
def test_sums_the_leaves_that_a_plain_walk_reaches(seed):
    rng = np.random.default_rng(seed)
    trees = [random_tree(rng) for _ in range(4)]
    X = rng.choice([-2, -1, 0, 0.5, 1, np.nan], size=(150, 3))
    expected = [sum(walk(tree, row) for tree in trees) + np.array([1, 2]) for row in X]
    np.testing.assert_allclose(Trees.join(trees, [1, 2])(X), expected, atol=1e-5)


def test_arrays_that_point_outside_themselves_are_refused():
    trees = Trees.join([random_tree(np.random.default_rng(0))], [0, 0])
    for broken in ({"left": trees.left + 1}, {"roots": trees.roots - 1}, {"bias": np.zeros(3)}):
        with pytest.raises(ValueError, match="do not fit together"):
            replace(trees, **broken)
    with pytest.raises(ValueError, match="columns"):
        replace(trees, feature=trees.feature + 5)(np.zeros((1, 3)))
