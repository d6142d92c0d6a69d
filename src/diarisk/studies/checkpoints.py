"""A long study's finished folds, kept so that the same command can carry on after a crash."""

import hashlib
import json
import re
import shutil
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from diarisk.errors import InputError
from diarisk.fitting import Split
from diarisk.model import archive
from diarisk.parallel.progress import Progress
from diarisk.parallel.versions import installed_versions
from diarisk.predictors.step import Step
from diarisk.prepare.selection.result import Move, Selection
from diarisk.studies.development import Development
from diarisk.studies.nested import FoldResult, Scored
from diarisk.studies.plan import HOW_TO_RUN
from diarisk.studies.recipe import FittedModel, FittedRecipe
from diarisk.studies.splits import OuterSplit

Fit = TypeVar("Fit", FoldResult, FittedRecipe)

# Less work than this is not worth leaving patients' predictions on a disk for.
KEEP_AFTER_SECONDS = 30.0
SUFFIX = ".unfinished"
_OUR_FILE = re.compile(r"\.?[0-9a-f]{64}\.fold(\.\w+\.partial)?")
_RECORDS = {
    kind.__name__: kind
    for kind in (FoldResult, Scored, OuterSplit, Split, Selection, Move, FittedRecipe, FittedModel)
}


class Store:
    """Fits by key, in a private folder. They wait in memory until `begin` is called."""

    def __init__(self, folder: Path, progress: Progress) -> None:
        self.folder, self._progress = folder, progress
        self._lock = threading.Lock()
        self._waiting: dict[str, object] = {}
        self._begun = self._closed = False
        self._kept = self._reused = 0

    def get(self, key: str) -> Any:
        """None if there is no such fit, or if its file is damaged."""
        try:
            with archive.reading(self._path(key)) as content:
                fit = _restored(content[key])
        except InputError:
            return None
        with self._lock:
            self._reused += 1
            self._progress(f"Carrying on from {self.folder}", self._reused, self._reused)
        return fit

    def put(self, key: str, fit: object) -> None:
        with self._lock:
            self._waiting[key] = fit
            self._write_waiting()

    def begin(self) -> None:
        with self._lock:
            self._begun = True
            self._write_waiting()

    def close(self) -> None:
        """Wait for a file that is being written. Fits that end later are dropped."""
        with self._lock:
            self._closed = True

    def remove(self) -> None:
        """Delete what this or an earlier study kept here, and nothing else."""
        with suppress(OSError):  # there may be no folder, or someone's own file in it
            for path in self.folder.iterdir():
                if _OUR_FILE.fullmatch(path.name):
                    shutil.rmtree(path) if path.is_dir() else path.unlink()
            self.folder.rmdir()

    def _write_waiting(self) -> None:
        """On a full disk the study goes on, and the next fit to end tries again."""
        while self._waiting and self._begun and not self._closed:
            key = next(iter(self._waiting))
            try:
                self.folder.mkdir(0o700, parents=True, exist_ok=True)
                self.folder.chmod(0o700)
                archive.write(self._path(key), {key: _plain(self._waiting[key])})
            except (InputError, OSError):
                self._progress(f"Cannot keep finished folds in {self.folder}", 0, 1)
                return
            del self._waiting[key]
            self._kept += 1
            self._progress(f"Keeping finished folds in {self.folder}", self._kept, self._kept)

    def _path(self, key: str) -> Path:
        return self.folder / f"{key}.fold"


@contextmanager
def checkpoint_store(out: str | None, progress: Progress) -> Iterator[Store | None]:
    """A store beside the folder `out`, which is removed when the block ends without error."""
    if not out:
        yield None
        return
    folder = Path(out).resolve()
    store = Store(folder.with_name(folder.name + SUFFIX), progress)
    timer = threading.Timer(KEEP_AFTER_SECONDS, store.begin)
    timer.daemon = True
    timer.start()
    try:
        yield store
    finally:
        timer.cancel()
        store.close()
    store.remove()


@dataclass(frozen=True)
class Checkpoints:
    """One study's share of a store. With no store, everything is computed and nothing is kept."""

    store: Store | None = None
    study: str = ""

    @classmethod
    def of(
        cls, store: Store | None, development: Development, splits: Sequence[OuterSplit]
    ) -> "Checkpoints":
        return cls(store, _fingerprint(development, splits)) if store else cls()

    def once(self, name: str, fit: Callable[..., Fit], *arguments: Any) -> tuple[Fit, bool]:
        """`fit(*arguments)` and False, or what the same study kept under `name` and True."""
        if self.store is None:
            return fit(*arguments), False
        key = hashlib.sha256(f"{self.study} {name}".encode()).hexdigest()
        if (kept := self.store.get(key)) is not None:
            return kept, True
        result = fit(*arguments)
        self.store.put(key, result)
        return result, False


def _fingerprint(development: Development, splits: Sequence[OuterSplit]) -> str:
    """Of everything that a fit depends on: the rows as learners see them, plan and versions."""
    sample = development.arranged.sample
    plan = development.plan.model_dump(exclude={*HOW_TO_RUN, "data", "provenance"})
    about = plan, development.cohort.schema.to_json(), installed_versions()
    digest = hashlib.sha256(json.dumps(about, default=str).encode())
    arrays = [sample.X, sample.y, sample.weight, sample.groups, sample.layout.variables]
    arrays += [part for split in splits for part in (*split.rows, *(split.weights or ()))]
    for array in arrays:
        digest.update(repr(array.shape).encode())
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()


def _plain(value: Any) -> Any:
    """As an archive holds it, with the name of each container, so that it comes back the same."""
    if isinstance(value, Step):
        return value
    if is_dataclass(value):
        parts = [getattr(value, field.name) for field in fields(value)]
    elif isinstance(value, Mapping):
        return "dict", [_plain(item) for item in value.items()]
    elif isinstance(value, tuple | list):
        parts = list(value)
    else:
        return value
    return type(value).__name__, [_plain(part) for part in parts]


def _restored(value: Any) -> Any:
    if not isinstance(value, tuple):
        return value
    name, parts = value[0], [_restored(part) for part in value[1]]
    containers: dict[str, Any] = {"dict": dict, "list": list, "tuple": tuple}
    return containers[name](parts) if name in containers else _RECORDS[name](*parts)
