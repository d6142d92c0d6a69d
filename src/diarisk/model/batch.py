"""Score a file or a folder of any length in bounded memory, on every core or on a cluster."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Executor, Future
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from diarisk.data.origin import reading_notes
from diarisk.data.parts import Conventions, InDoubtError, Parts
from diarisk.data.writing import TableWriter
from diarisk.model.frames import with_columns
from diarisk.model.intake import Intake
from diarisk.model.risk_model import RiskModel
from diarisk.parallel.local import pool, usable_cores
from diarisk.parallel.progress import Progress, no_progress

Frames = Callable[[], Iterable[pd.DataFrame]]
"""Reads a table from its start, each time that it is called."""
Columns = dict[str, Any]

ROWS_PER_FRAME = 50_000
# Explaining a row costs hundreds of times as much as scoring it.
ROWS_PER_EXPLANATION = 64
MAX_FRAMES_UNDER_WAY = 16
MAX_NOTES = 20


@dataclass(frozen=True)
class Request:
    """What to add to each row."""

    units: Mapping[str, str] | None = None
    explain: bool = False
    interval: bool = False


@dataclass
class Tally:
    """What was written."""

    rows: int = 0
    flagged: int = 0
    unscored: int = 0
    notes: tuple[str, ...] = ()
    """The first notes on what was done in reading, each after the name of its file."""
    more_notes: int = 0

    def add(self, frame: pd.DataFrame, added: Columns) -> None:
        self.rows += len(frame)
        self.flagged += len(frame) - added["flags"].count("")
        self.unscored += int(np.isnan(next(iter(added.values()))).sum())
        file = f"{frame.attrs['source']}: " if "source" in frame.attrs else ""
        notes = (*self.notes, *(file + note for note in reading_notes(frame)))
        self.notes = notes[:MAX_NOTES]
        self.more_notes += len(notes[MAX_NOTES:])


def score_to_file(
    model: RiskModel,
    frames: Frames,
    out: Path,
    request: Request,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress = no_progress,
    expected_rows: int = 0,
) -> Tally:
    """Write what `model.predict` or `model.explain` would give for the whole table."""
    with ExitStack() as stack:
        cores = workers or usable_cores()
        executor = stack.enter_context(pool(cores))
        if scheduler is not None:
            from diarisk.parallel.cluster import connected

            executor = cluster = stack.enter_context(connected(scheduler, (RiskModel,), progress))
            cores = workers or cluster.cores + 1

        def report(done: int, last: bool = False) -> None:
            stage = "Explaining" if request.explain else "Scoring"
            progress(stage, done, done if last else max(expected_rows, done + 1))

        # With one core, reading and writing take their turn too.
        ahead = 0 if cores == 1 else min(cores, MAX_FRAMES_UNDER_WAY)
        job = _Job(model, request, executor, ahead, report)
        try:
            tally = job.run(frames(), out, None)
        except InDoubtError:
            tally = job.run(frames(), out, job.parts.conventions(frames()))
    report(tally.rows, last=True)
    return tally


@dataclass(frozen=True)
class _Job:
    """The calling thread reads and writes, while workers score up to `ahead` further frames."""

    model: RiskModel
    request: Request
    executor: Executor
    ahead: int
    report: Callable[[int], None]

    @property
    def parts(self) -> Parts:
        rules = self.model.eligibility
        return Parts([self.model.schema, *([rules.schema] if rules else [])], self.request.units)

    def run(
        self, frames: Iterable[pd.DataFrame], out: Path, conventions: Conventions | None
    ) -> Tally:
        tally = Tally()
        with TableWriter(out) as writer:
            for frame, tasks in self._started(self._settled(iter(frames), conventions)):
                pieces, done = [], tally.rows
                for task in tasks:
                    pieces.append(task.result())
                    self.report(done := done + len(pieces[-1]["flags"]))
                added = {name: _joined([piece[name] for piece in pieces]) for name in pieces[0]}
                writer.write(with_columns(frame, added))
                tally.add(frame, added)
        return tally

    def _settled(
        self, frames: Iterator[pd.DataFrame], conventions: Conventions | None
    ) -> Iterable[pd.DataFrame]:
        first = list(islice(frames, 2))
        return first if len(first) < 2 else self.parts.settled(chain(first, frames), conventions)

    def _started(
        self, frames: Iterable[pd.DataFrame]
    ) -> Iterator[tuple[pd.DataFrame, list[Future[Columns]]]]:
        under_way: deque[tuple[pd.DataFrame, list[Future[Columns]]]] = deque()
        for frame in frames:
            work = (_added_columns, self.model, self.request)
            under_way.append((frame, [self.executor.submit(*work, p) for p in self._pieces(frame)]))
            if len(under_way) > self.ahead:
                yield under_way.popleft()
        yield from under_way

    def _pieces(self, frame: pd.DataFrame) -> list[pd.DataFrame] | list[Intake]:
        if not self.request.explain:
            return [frame]
        X, flags, applies = self.model.intake(frame, self.request.units)
        starts = range(0, len(frame), ROWS_PER_EXPLANATION)
        pieces = (slice(start, start + ROWS_PER_EXPLANATION) for start in starts)
        return [Intake(X[rows], flags[rows], applies[rows]) for rows in pieces]


def _added_columns(model: RiskModel, request: Request, patients: pd.DataFrame | Intake) -> Columns:
    intake = model.intake(patients, request.units)
    added = model.risk_columns(intake, request.interval)
    return added | (model.explanation(intake).columns() if request.explain else {})


def _joined(parts: list[Any]) -> Any:
    return list(chain(*parts)) if isinstance(parts[0], list) else np.concatenate(parts)
