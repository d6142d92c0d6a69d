"""Long work on a table: a block of rows at a time, on every core."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from diarisk.arrays import Floats
from diarisk.parallel.local import pool, threads, usable_cores
from diarisk.parallel.progress import Progress

Result = TypeVar("Result")

ROWS = 32
ROWS_PER_CORE = 8192


def on_all_cores(work: Callable[[Floats], Floats], X: Floats) -> Floats:
    """`work(X)` for independent rows. BLAS's own threads gain little on such thin matrices."""
    if len(X) < 2 * ROWS_PER_CORE or usable_cores() == 1:
        return work(X)
    blocks = (X[start : start + ROWS_PER_CORE] for start in range(0, len(X), ROWS_PER_CORE))
    with pool(usable_cores()) as executor:
        return np.concatenate(list(executor.map(work, blocks)))


def map_blocks(
    work: Callable[[Floats], Result], X: Floats, stage: str, progress: Progress | None
) -> list[Result]:
    """Threads serve, since the compiled loops and NumPy release the GIL."""
    blocks = [X[start : start + ROWS] for start in range(0, len(X), ROWS)]
    if len(blocks) < 2 or (usable_cores() == 1 and not progress):
        return list(map(work, blocks))
    results = []
    with threads(usable_cores()) as executor:
        for result in executor.map(work, blocks):
            results.append(result)
            if progress:
                progress(stage, len(results), len(blocks))
    return results
