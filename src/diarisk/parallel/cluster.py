"""A Dask cluster behind the standard `Executor` interface."""

import io
import pickle
import weakref
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from threading import Lock
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

from diarisk.errors import InputError
from diarisk.parallel.imports import import_first
from diarisk.parallel.local import confine_thread
from diarisk.parallel.progress import Progress
from diarisk.parallel.stoppage import StoppedError, first_line
from diarisk.parallel.versions import installed_versions

Result = TypeVar("Result")

CONNECT_SECONDS = 10
MAX_TASKS_UNDER_WAY = 512


class Cluster(ThreadPoolExecutor):
    """Runs each task on a worker, while a thread here waits for it.

    Objects of the `shared` types are sent once, however many tasks use them. They are tasks
    themselves, not scattered data, so that the scheduler can replace whatever a lost worker held.
    """

    def __init__(self, client: Any, shared: tuple[type, ...], imports: Sequence[str]) -> None:
        super().__init__(MAX_TASKS_UNDER_WAY, "diarisk-dask")
        self._client, self._shared, self._imports = client, shared, imports
        self._sent: dict[int, Any] = {}
        self._sending = Lock()
        self._versions = installed_versions()

    @property
    def cores(self) -> int:
        """The threads of the workers that have joined so far."""
        with _as_stoppage():
            return sum(self._client.nthreads().values())

    def submit(self, fn: Callable[..., Result], /, *args: Any, **kwargs: Any) -> Future[Result]:
        with _as_stoppage():
            task, shared = _pickled((fn, args, kwargs), self._shared)
            parts = [self._send(part) for part in shared]
            needs = self._versions, self._imports
            remote = self._client.submit(_run, task, *needs, *parts, pure=False)
        return super().submit(_outcome, remote)

    def _send(self, part: object) -> Any:
        with self._sending:
            if id(part) not in self._sent:
                content = _pickled(part, ())[0]
                self._sent[id(part)] = self._client.submit(pickle.loads, content, pure=False)
                weakref.finalize(part, self._sent.pop, id(part))  # which frees it there too
            return self._sent[id(part)]


@contextmanager
def connected(
    address: str, shared: tuple[type, ...], progress: Progress, imports: Sequence[str] = ()
) -> Iterator[Cluster]:
    """The cluster of the scheduler at `address`. Its tasks are cancelled when the block ends.

    A worker imports `imports` before it runs a task.
    """
    try:
        import dask
        from distributed import Client
    except ImportError:
        raise InputError(
            "--scheduler needs Dask, which is not installed. Run: pip install 'diarisk[dask]'"
        ) from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address} ({first_line(error)}). Give the address that "
            "`dask scheduler` prints, such as tcp://127.0.0.1:8786, or leave out --scheduler."
        ) from error
    # Dask would advise scattering the rows, which `Cluster` avoids on purpose.
    with client, dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 PB"}):
        cluster = Cluster(client, shared, imports)
        try:
            # A batch queue may take hours to start the first, so there is no limit to the wait.
            stage = f"Waiting for a worker at {address}"
            progress(stage, 0, 1)
            with _as_stoppage():
                client.wait_for_workers(1)
            progress(stage, 1, 1)
            yield cluster
        finally:
            cluster.shutdown(wait=False, cancel_futures=True)


@contextmanager
def _as_stoppage() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise StoppedError(
            f"The Dask cluster could not go on ({first_line(error)}). Check that the scheduler is "
            "running, and that it and its workers have enough memory and the same diarisk as "
            "this machine. Then run the same command again."
        ) from error


def _outcome(remote: Any) -> Any:
    """A task hands back its own error as a value, so whatever Dask raises is the cluster's."""
    with _as_stoppage():
        result, error = pickle.loads(remote.result())
    remote.release()
    if error is not None:
        raise error
    return result


def _pickled(value: object, shared: tuple[type, ...]) -> tuple[bytes, list[object]]:
    """The value's bytes without the objects of the `shared` types, and those objects."""
    import cloudpickle

    found: list[object] = []

    class Pickler(cloudpickle.Pickler):
        def persistent_id(self, part: object) -> int | None:
            if not isinstance(part, shared):
                return None
            found.append(part)
            return len(found) - 1

    buffer = io.BytesIO()
    Pickler(buffer).dump(value)
    # The class above lingers until the next collection, and must not keep the rows alive.
    parts, found = found, []
    return buffer.getvalue(), parts


def _run(task: bytes, versions: dict[str, str], imports: Sequence[str], *parts: object) -> bytes:
    """What a worker does."""
    _check_versions(tuple(versions.items()))
    import_first(imports)
    confine_thread(_libraries())
    fn, args, kwargs = _Unpickler(task, parts).load()
    outcome: tuple[Any, Exception | None]
    try:
        outcome = fn(*args, **kwargs), None
    except ImportError:  # this worker's installation is at fault, not the task
        raise
    except Exception as error:  # noqa: BLE001 (`_outcome` raises it again)
        outcome = None, error
    return _pickled(outcome, ())[0]


class _Unpickler(pickle.Unpickler):
    def __init__(self, content: bytes, parts: Sequence[object]) -> None:
        super().__init__(io.BytesIO(content))
        self._parts = parts

    def persistent_load(self, position: int) -> object:
        return self._parts[position]


@cache
def _libraries() -> ThreadpoolController:
    import_module("sklearn.linear_model")  # a limit holds only for a BLAS or OpenMP that is loaded
    return ThreadpoolController()


@cache
def _check_versions(wanted: tuple[tuple[str, str], ...]) -> None:
    here = installed_versions()
    for name, version in wanted:
        if here.get(name, version) != version:
            raise RuntimeError(f"a worker has {name} {here[name]}, not {version}")
