"""Import libraries before threads need them."""

from collections.abc import Iterable
from contextlib import suppress
from importlib import import_module


def import_first(libraries: Iterable[str]) -> None:
    """Call this before any thread starts work that could import these.

    scikit-learn and XGBoost recognise a Polars frame or a JAX array by looking in `sys.modules`.
    They fail on a module that another thread is halfway through importing.
    """
    for library in libraries:
        with suppress(ImportError):  # the learner that needs it will fail, and give this cause
            import_module(library)
