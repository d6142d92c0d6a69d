"""How long work tells its caller how far it has come."""

import threading
from collections.abc import Callable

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
