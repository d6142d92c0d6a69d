"""Long work on a table: a block of rows at a time, on every core."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from diarisk.arrays import Floats

Progress = Callable[[str, int, int], None]
"""Told the stage's name, the steps done and the steps in all. It may be called from any thread."""
Result = TypeVar("Result")

ROWS = 32


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def map_blocks(
    work: Callable[[Floats], Result], X: Floats, stage: str, progress: Progress | None
) -> list[Result]:
    """Threads serve, since the compiled loops and NumPy release the GIL."""
    blocks = [X[start : start + ROWS] for start in range(0, len(X), ROWS)]
    if len(blocks) < 2:
        return list(map(work, blocks))
    results, pool = [], ThreadPoolExecutor(usable_cores(), thread_name_prefix="diarisk")
    try:
        for result in pool.map(work, blocks):
            results.append(result)
            if progress:
                progress(stage, len(results), len(blocks))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)  # or Ctrl-C would wait for the queue
    return results
