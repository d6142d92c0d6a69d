"""Outputs appear whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from diarisk.errors import InputError


def at_home(path: str | Path) -> Path:
    """With a leading `~/` expanded, which no shell does in a plan, in Python or after `--out=`."""
    return Path(path).expanduser() if Path(path).parts[:1] == ("~",) else Path(path)


@contextmanager
def atomic_file(path: Path) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` once the block has ended without error."""
    check_output_file(path, ())
    with _scratch_beside(path) as scratch:
        # The same name, so that writers which go by the suffix see the real one.
        draft = scratch / path.name
        yield draft
        _flush(draft)
        _keep_permissions(path, draft)
        draft.replace(path)


@contextmanager
def atomic_folder(path: Path) -> Iterator[Path]:
    """Yield a scratch folder that replaces `path` once the block has ended without error."""
    path = path.resolve()
    with _scratch_beside(path) as scratch:
        draft, previous = scratch / "draft", scratch / "previous"
        draft.mkdir()
        yield draft
        for file in draft.rglob("*"):
            if file.is_file():
                _flush(file)
        _keep_permissions(path, draft)
        try:
            if path.exists():
                path.rename(previous)
            draft.rename(path)
        finally:
            if previous.exists() and not path.exists():
                previous.rename(path)


def check_writable(path: Path) -> None:
    """Find out before long work, not after it, that its output has nowhere to go."""
    existing = next(parent for parent in path.resolve().parents if parent.exists())
    if not existing.is_dir() or not os.access(existing, os.W_OK | os.X_OK):
        raise InputError(
            f"Cannot write {path}: {existing} is not a folder that you may write to. "
            "Choose another place."
        )


def check_output_file(
    path: Path, inputs: Iterable[str | Path | None], table: Path | None = None
) -> None:
    """As `check_writable`, and refuse to write over, or among, the files that the command reads.

    `table` is the input that may be a folder.
    """
    check_writable(path)
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give the name of a file to write.")
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is a pipe or a device. Give the name of a file to write.")
    if table and table.is_dir():
        if table.resolve() in path.parent.resolve().joinpath(path.name).parents:
            raise InputError(f"{path} would become part of the table {table}. Write it elsewhere.")
        inputs = *inputs, *table.glob("*")  # which may be links to files elsewhere
    for source in map(at_home, filter(None, (*inputs, table))):
        if path.exists() and source.exists() and path.samefile(source):
            raise InputError(f"{path} is also an input, which would be lost. Give another name.")


@contextmanager
def _scratch_beside(path: Path) -> Iterator[Path]:
    """A hidden folder on the same file system as `path`, so that a rename is atomic."""
    scratch = path.parent / f".{path.name}.{secrets.token_hex(4)}.partial"
    try:
        scratch.mkdir(0o700, parents=True)
        yield scratch
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror or error}. "
            "Check the folder's permissions and free space, or choose another place."
        ) from error
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _keep_permissions(path: Path, draft: Path) -> None:
    """What its owner has made private stays so when it is replaced."""
    if path.exists():
        shutil.copymode(path, draft)


def _flush(file: Path) -> None:
    with file.open("rb+") as handle:
        os.fsync(handle.fileno())
