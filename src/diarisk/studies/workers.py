"""The one pool and the one thread budget that run a study."""

import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager

from threadpoolctl import threadpool_limits

from diarisk.fitting import FitContext, Splitter
from diarisk.studies.plan import Plan

Progress = Callable[[str, int, int], None]
"""Told the stage's name, the steps done and the steps in all. It may be called from any thread."""


def no_progress(stage: str, done: int, total: int) -> None:
    """Show nothing."""


def ticker(progress: Progress, stage: str, total: int) -> Callable[[], None]:
    """Begin a stage, and return the function that counts one step of it."""
    lock, steps = threading.Lock(), iter(range(total + 1))

    def tick() -> None:
        with lock:
            progress(stage, next(steps), total)

    tick()
    return tick


def worker_count(plan: Plan) -> int:
    """The plan's number, or else the cores that this process may use."""
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return plan.workers or usable or 1


@contextmanager
def running(plan: Plan) -> Iterator[FitContext]:
    """A context whose tasks run one per core, each on a single thread.

    Whole fits share cores better than the threads of one fit do, and one thread a fit makes every
    sum, and so every result, independent of the number of workers. Threads serve as workers
    because the numerical libraries release the GIL, and so data and compiled code are shared.
    """
    assert plan.validation.inner_folds, "call with_effort first"
    with threadpool_limits(1), pool(worker_count(plan)) as executor:
        yield FitContext(Splitter(plan.validation.inner_folds), executor, threads=1, seed=plan.seed)


@contextmanager
def pool(workers: int) -> Iterator[Executor]:
    """Threads that drop their queue when the block ends, so that Ctrl-C need not wait for it."""
    executor = ThreadPoolExecutor(workers, thread_name_prefix="diarisk")
    try:
        yield executor
    finally:
        executor.shutdown(wait=False, cancel_futures=True)
