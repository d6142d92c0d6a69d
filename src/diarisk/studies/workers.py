"""The one pool and the one thread budget that run a study."""

from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from dataclasses import replace

from diarisk.fitting import FitContext, Sample, Splitter
from diarisk.parallel.cluster import Cluster, connected
from diarisk.parallel.imports import import_first
from diarisk.parallel.local import pool, usable_cores
from diarisk.parallel.progress import Progress
from diarisk.studies.plan import Plan

TRAINERS = ("catboost", "xgboost", "optax", "sklearn.tree")


def worker_count(plan: Plan, executor: Executor | None = None) -> int:
    """The plan's number, or else the cores that this process, or the cluster, may use."""
    elsewhere = executor.cores if isinstance(executor, Cluster) else 0
    return plan.workers or max(usable_cores(), elsewhere)


@contextmanager
def running(plan: Plan) -> Iterator[FitContext]:
    """A context whose tasks run on this machine, one per core, each on a single thread."""
    assert plan.validation.inner_folds, "call with_effort first"
    with pool(worker_count(plan)) as executor:
        yield FitContext(Splitter(plan.validation.inner_folds), executor, threads=1, seed=plan.seed)


@contextmanager
def fitting(plan: Plan, progress: Progress) -> Iterator[FitContext]:
    """As `running`, but on the plan's cluster if it names one."""
    import_first(TRAINERS)
    with running(plan) as context:
        if plan.scheduler is None:
            yield context
            return
        with connected(plan.scheduler, (Sample,), progress, TRAINERS) as cluster:
            yield replace(context, executor=cluster)
