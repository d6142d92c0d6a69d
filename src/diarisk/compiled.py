"""How hot loops are compiled. Import this lazily where start-up time matters."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile serially and without the GIL, so that any number of threads may call at once."""
    compile_ = partial(njit, nogil=True, error_model="numpy")
    try:
        return cast(Function, compile_(cache=True)(function))
    except RuntimeError:  # Numba found nowhere to write its cache, as in a read-only container
        return cast(Function, compile_()(function))
