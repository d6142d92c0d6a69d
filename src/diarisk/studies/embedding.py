"""A two-dimensional picture of the cohort, in which similar people lie close together."""

from dataclasses import dataclass

import numpy as np

from diarisk.arrays import Floats, Ints
from diarisk.fitting import Sample
from diarisk.prepare.basic import Needs, meet_needs

# More points than this only blacken the picture, and t-SNE is slow.
MAX_POINTS = 800


@dataclass(frozen=True)
class Embedding:
    points: Floats
    y: Ints


def embed(sample: Sample, seed: int) -> Embedding | None:
    """t-SNE (van der Maaten and Hinton, JMLR 2008) of a random subset. It never sees outcomes."""
    from sklearn.manifold import TSNE

    part = sample.take(np.random.default_rng(seed).permutation(len(sample))[:MAX_POINTS])
    X = meet_needs(part, Needs())[1].X
    if np.count_nonzero(np.ptp(X, axis=0)) < 2:
        return None
    tsne = TSNE(perplexity=min(30, (len(X) - 1) / 3), max_iter=400, random_state=seed, n_jobs=1)
    return Embedding(tsne.fit_transform(X), part.y)
