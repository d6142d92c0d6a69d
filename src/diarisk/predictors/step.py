"""The unit of a fitted model: a function from one matrix to another, held as plain data."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields, replace
from typing import Any, ClassVar, Self

from diarisk.arrays import Floats, Ints

KINDS: dict[str, type["Step"]] = {}


@dataclass(frozen=True, eq=False)
class Step:
    """Maps rows to rows, each independently of the others, and never changes its input.

    A subclass is a frozen dataclass whose fields are numeric arrays, JSON scalars, steps, or
    tuples and dicts of these. Its `kind` and its field names are part of the model file format.

    A step that ends a classifier returns *margins*: one column of log-odds for two classes, one
    column of unnormalised log-probabilities per class for more.
    """

    kind: ClassVar[str]
    holds_rows: ClassVar[bool] = False
    """Whether the step's arrays contain training rows, which are patient data."""

    def __init_subclass__(cls, kind: str) -> None:
        cls.kind = kind
        KINDS[kind] = cls

    def __call__(self, X: Floats) -> Floats:
        raise NotImplementedError

    def sources(self, n_inputs: int) -> Ints | None:
        """For each output column, the one input column it depends on; None if columns mix."""
        return None

    def walk(self) -> Iterator["Step"]:
        """This step and every step inside it."""
        yield self
        for field in fields(self):
            value = getattr(self, field.name)
            for part in value if isinstance(value, tuple) else (value,):
                if isinstance(part, Step):
                    yield from part.walk()

    def any_rows(self) -> bool:
        """Whether this step or one inside it holds training rows."""
        return any(step.holds_rows for step in self.walk())

    def map_children(self, change: Callable[["Step"], "Step"]) -> Self:
        """A copy with `change` applied to each step directly inside this one."""
        changed: dict[str, Any] = {}
        for field in fields(self):
            value = getattr(self, field.name)
            if isinstance(value, Step):
                changed[field.name] = change(value)
            elif isinstance(value, tuple) and value and isinstance(value[0], Step):
                changed[field.name] = tuple(change(part) for part in value)
        return replace(self, **changed) if changed else self
