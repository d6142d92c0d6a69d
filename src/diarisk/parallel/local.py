"""This machine's cores, handed out once."""

import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

from threadpoolctl import ThreadpoolController

_thread = threading.local()


def usable_cores() -> int:
    """The cores that the caller may spread work over. A task has only its own."""
    if getattr(_thread, "runs_tasks", False):
        return 1
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def confine_thread(libraries: ThreadpoolController) -> None:
    """Keep whatever this thread runs from now on to one core. OpenMP's limit is by thread."""
    _thread.runs_tasks = True
    libraries.limit(limits=1)


@contextmanager
def threads(count: int, initializer: Callable[[], None] | None = None) -> Iterator[Executor]:
    """Threads that drop their queue when the block ends, so that Ctrl-C need not wait for it."""
    executor = ThreadPoolExecutor(count, "diarisk", initializer)
    try:
        yield executor
    finally:
        executor.shutdown(wait=False, cancel_futures=True)


@contextmanager
def pool(workers: int) -> Iterator[Executor]:
    """Workers of one core each.

    Whole tasks share cores better than the threads of one task do, and one thread a task makes
    every sum, and so every result, independent of the number of workers. Threads serve as workers
    because the numerical libraries release the GIL, and so data and compiled code are shared.
    """
    libraries = ThreadpoolController()
    confine = partial(confine_thread, libraries.select(user_api="openmp"))
    with libraries.limit(limits=1), threads(workers, confine) as executor:
        yield executor
