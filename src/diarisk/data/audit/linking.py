"""Joining several ways of grouping rows into one."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from diarisk.arrays import Ints


def link(rows: int, keys: Sequence[Ints]) -> Ints:
    """Group rows that share a value of any key, directly or by a chain. A key of -1 joins nothing.

    >>> link(4, [np.array([0, 0, -1, -1]), np.array([-1, 7, 7, -1])]).tolist()
    [0, 0, 0, 1]
    """
    if not keys:
        return np.arange(rows)
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    members, leaders = [], []
    for key in keys:
        joined = np.flatnonzero(key >= 0)
        codes, values = pd.factorize(key[joined])
        leader = np.empty(len(values), dtype=np.int64)
        leader[codes] = joined
        members.append(joined)
        leaders.append(leader[codes])
    edges = np.concatenate(members), np.concatenate(leaders)
    graph = coo_array((np.ones(len(edges[0]), dtype=bool), edges), shape=(rows, rows))
    return connected_components(graph, directed=False)[1].astype(np.int64)
