"""Tell the machine's troubles from a task's own failure."""

import re
from concurrent.futures import CancelledError

from diarisk.errors import InputError

# Compiled libraries and closed pools report these in words, under error types of their own.
_SIGNS = re.compile(
    "bad.alloc|out of memory|resource_exhausted|allocate memory|no space left|file too large"
    "|quota exceeded|can't start new thread|cannot schedule new futures",
    re.IGNORECASE,
)


class StoppedError(InputError):
    """Memory, disk or the cluster gave out. It says nothing of the model that was being fitted."""


def raise_if_stoppage(error: Exception) -> None:
    """For those who go on after a task fails: a result must not depend on the machine's health."""
    if isinstance(error, StoppedError):
        raise error
    if isinstance(error, MemoryError | OSError | CancelledError) or _SIGNS.search(str(error)):
        raise StoppedError(
            f"The machine could not go on ({first_line(error)}). Free memory or disk space, or "
            "use fewer --workers, and run the same command again."
        ) from error


def first_line(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}".splitlines()[0].removesuffix(": ")
