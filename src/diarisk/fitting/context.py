"""The means of a fit, as opposed to its rows."""

from collections.abc import Callable
from concurrent.futures import Executor, Future
from dataclasses import dataclass, field, replace
from typing import Any, Self, TypeVar

from diarisk.fitting.sample import Sample
from diarisk.fitting.splitter import Splitter

Result = TypeVar("Result")


class InlineExecutor(Executor):
    """Runs each task at once, in the caller's thread."""

    def submit(self, fn: Callable[..., Result], /, *args: Any, **kwargs: Any) -> Future[Result]:
        future: Future[Result] = Future()
        try:
            future.set_result(fn(*args, **kwargs))
        except Exception as error:  # noqa: BLE001 (`result` raises it again, as in any executor)
            future.set_exception(error)
        return future


@dataclass(frozen=True)
class FitContext:
    """How to split, where to run, and with how many threads."""

    splitter: Splitter = field(default_factory=Splitter)
    executor: Executor = field(default_factory=InlineExecutor)
    threads: int = 1
    """The threads that one task may use."""
    seed: int = 0
    validation: Sample | None = None
    """Rows outside the sample, in its columns, on which a learner may stop early."""

    def for_task(self, validation: Sample | None = None) -> Self:
        """The context to hand to a task. A task that waited on its own pool could deadlock it."""
        return replace(self, executor=InlineExecutor(), validation=validation)

    def stopping_split(self, sample: Sample) -> tuple[Sample, Sample]:
        """Rows to train on and rows to stop on: the validation rows, or else one inner fold."""
        if self.validation is not None:
            return sample, self.validation
        train, test = self.splitter.split(sample, self.seed)[0]
        held_in = sample.take(train)
        if set(held_in.y) != set(sample.y):  # too few rows to spare any
            return sample, sample
        return held_in, sample.take(test)
