"""Boruta (Kursa and Rudnicki 2010): keep what a forest prefers to shuffled copies."""

from dataclasses import replace

import numpy as np
from scipy.special import bdtr

from diarisk.arrays import Bools, Floats, Ints
from diarisk.fitting import FitContext, Layout, Sample
from diarisk.prepare.selection.importance import MAX_ROWS, forest_importance
from diarisk.prepare.selection.result import Selection
from diarisk.prepare.weighted import sums_by, thin

MAX_ROUNDS = 20
MIN_TREES = 15
MIN_SHADOWS = 5
SIGNIFICANCE = 0.05


def boruta(sample: Sample, context: FitContext) -> Selection:
    """A variable's score is the share of its rounds in which it beat the best shadow.

    Binomial tests on those hits, Bonferroni-corrected, confirm or reject it. One still undecided
    at the end is kept if it won most rounds.
    """
    rng = np.random.default_rng(context.seed)
    width = sample.X.shape[1]
    hits, rounds, importance = np.zeros(width, int), np.zeros(width, int), np.zeros(width)
    confirmed, rejected = np.zeros(width, bool), np.zeros(width, bool)
    while rounds.max() < MAX_ROUNDS and not np.all(confirmed | rejected):
        playing = np.flatnonzero(~rejected)
        rows = thin(_one_row_a_group(sample, rng), MAX_ROWS, rng)
        real, hit = _contest(rows, playing, context, rng)
        importance[playing] += real
        hits[playing] += hit
        rounds[playing] += 1
        confirmed |= bdtr(rounds - hits, rounds, 0.5) < SIGNIFICANCE / width
        rejected |= (bdtr(hits, rounds, 0.5) < SIGNIFICANCE / width) & ~confirmed
    share = hits / rounds
    kept = Selection.of(confirmed | (~rejected & (share > 0.5)), importance)
    return replace(kept, scores=dict(enumerate(share.tolist())))


def _contest(
    sample: Sample, playing: Ints, context: FitContext, rng: np.random.Generator
) -> tuple[Floats, Bools]:
    """Each variable's importance beside the shadows, and whether it beat them all.

    Rejected variables keep their shadows. Otherwise the bar would sink to the level of the noise
    variables that happen to look best in this sample.
    """
    width = sample.X.shape[1]
    shadowed = np.arange(max(width, MIN_SHADOWS)) % width
    X = np.hstack([sample.X[:, playing], rng.permuted(sample.X[:, shadowed], axis=0)])
    layout = Layout.of(sample.layout.levels[np.concatenate([playing, shadowed])])
    context = replace(context, seed=int(rng.integers(2**31)))
    trees = max(MIN_TREES, round(3 * X.shape[1] ** 0.5))
    importance = forest_importance(sample.with_columns(X, layout), context, trees)
    real = importance[: len(playing)]
    return real, real > importance[len(playing) :].max()


def _one_row_a_group(sample: Sample, rng: np.random.Generator) -> Sample:
    """Shuffling parts a group's rows, so any real variable would win by recognising the group."""
    groups = np.unique(sample.groups, return_inverse=True)[1]
    # The first in this order is drawn in proportion to weight, and then stands for its group.
    order = np.argsort(rng.exponential(size=len(sample)) / sample.weight)
    rows = order[np.unique(groups[order], return_index=True)[1]]
    return replace(sample.take(rows), weight=sums_by(groups, sample.weight))
