"""The cycles of NHANES, their files, and the items of nhanes.toml."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.resources import files
from typing import Any, Literal

import numpy as np
import pandas as pd

_TABLE = tomllib.loads(files(__package__).joinpath("nhanes.toml").read_text("utf-8"))


@dataclass(frozen=True)
class Cycle:
    name: str
    pattern: str
    """How a component's name becomes a file's."""
    years: float = 2

    @property
    def start(self) -> int:
        return int(self.name[:4])

    @property
    def files(self) -> tuple[str, ...]:
        """The names of its files, without a suffix. The demographic file is the first."""
        return tuple(
            entry.get("named", {}).get(self.name, self.pattern.format(component))
            for component, entry in _TABLE["components"].items()
            if self.start >= entry.get("since", 0)
        )


CYCLES = (
    Cycle("1999-2000", "{}"),
    *(Cycle(f"{2001 + 2 * i}-{2002 + 2 * i}", f"{{}}_{tag}") for i, tag in enumerate("BCDEFGHI")),
    Cycle("2017-2020", "P_{}", years=3.2),
)
CYCLE_2017_2018 = Cycle("2017-2018", "{}_J")
"""Its people are also in 2017-2020, under new numbers, so it can only stand in for that cycle."""


@dataclass(frozen=True)
class Item:
    """One question or measurement, under whichever names CDC has given it."""

    variables: tuple[str, ...]
    codes: tuple[Mapping[int, str], ...] = ()
    """For each variable, what its codes mean; empty for a measurement."""
    missing: tuple[float, ...] = ()
    combine: Literal["mean", "sum"] | None = None

    def read(self, raw: pd.DataFrame) -> pd.Series:
        """The item's values, from one cycle's variables."""
        present = [name for name in self.variables if name in raw]
        if not present:
            return pd.Series(np.nan, raw.index, dtype="str" if self.codes else float)
        if self.codes:
            meanings = self.codes[self.variables.index(present[0])]
            return raw[present[0]].map(meanings).astype("str")
        values = raw[present].mask(raw[present].isin(self.missing))
        if self.combine == "sum":
            return values.sum(axis=1, skipna=False)
        return values.mean(axis=1).round(1) if self.combine == "mean" else values[present[0]]


def _item(entry: dict[str, Any]) -> Item:
    names = entry.get("codes", ())
    names = [names] * len(entry["variables"]) if isinstance(names, str) else names
    codes = ({int(code): text for code, text in _TABLE["codes"][name].items()} for name in names)
    missing = tuple(entry.get("missing", ()))
    return Item(tuple(entry["variables"]), tuple(codes), missing, entry.get("combine"))


ITEMS = {name: _item(entry) for name, entry in _TABLE["items"].items()}
