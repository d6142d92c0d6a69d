"""The catalogue: each clinical variable, defined once in catalogue.toml."""

import math
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from importlib.resources import files
from types import MappingProxyType
from typing import Any, Literal, TypeVar

import numpy as np

from diarisk.arrays import Floats
from diarisk.clinical.spelling import compact
from diarisk.clinical.units import Unit

Kind = Literal["numeric", "binary", "categorical"]
Role = Literal["ordinary", "glycaemic", "diagnosis", "consequence"]
Values = TypeVar("Values", float, Floats)

YES_NO = ("no", "yes")
_ANY_NUMBER = (-math.inf, math.inf)
# A conversion there and back must give the number that was typed, or a value that sits on a
# tree's threshold changes sides. Ten decimals are far below any instrument's precision.
_DECIMALS = 10


@dataclass(frozen=True, eq=False)
class Variable:
    """A clinical variable. Ranges are in the canonical unit, which is the first of `units`."""

    key: str
    label: str
    kind: Kind = "numeric"
    role: Role = "ordinary"
    aliases: tuple[str, ...] = ()
    units: tuple[Unit, ...] = ()
    plausible: tuple[float, float] = _ANY_NUMBER
    """Outside this range a value is an error, not a patient."""
    usual: tuple[float, float] = _ANY_NUMBER
    """Where nearly everyone lies. It tells units apart, and a variable from its namesake."""
    typical: float | None = None
    """A cohort's median, roughly. None where that says nothing of the unit."""
    levels: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The known categories, each with its other spellings."""
    loinc: tuple[str, ...] = ()
    healthy: Literal["lower", "higher"] | None = None
    """The healthy way to change it ("lower" is "no" for yes/no); None if a person cannot."""

    @property
    def unit(self) -> str | None:
        """The canonical unit."""
        return self.units[0].symbol if self.units else None

    @property
    def symbols(self) -> tuple[str, ...]:
        return tuple(self._units)

    @property
    def modifiable(self) -> bool:
        return self.healthy is not None

    def find_unit(self, text: str) -> str | None:
        """The symbol of the unit that `text` spells, if this variable is reported in it."""
        return next((unit.symbol for unit in self.units if unit.is_spelt(text)), None)

    def find_level(self, text: str) -> str | None:
        """The known category that `text` spells."""
        return self._levels.get(compact(text))

    def convert(self, values: Values, source: str | None, target: str | None) -> Values:
        """Values in `source` units, expressed in `target` units. Both are symbols.

        >>> float(CATALOGUE["height"].convert(70.0, "in", "cm"))
        177.8
        """
        if source is None or target is None or source == target:
            return values
        old, new = self._units[source], self._units[target]
        return np.round((values * old.scale + old.offset - new.offset) / new.scale, _DECIMALS)

    def plausible_in(self, unit: str | None) -> tuple[float, float]:
        return self._range_in(self.plausible, unit)

    def usual_in(self, unit: str | None) -> tuple[float, float]:
        return self._range_in(self.usual, unit)

    def _range_in(self, ends: tuple[float, float], unit: str | None) -> tuple[float, float]:
        low, high = (float(self.convert(end, self.unit, unit)) for end in ends)
        return low, high

    @cached_property
    def _units(self) -> dict[str, Unit]:
        return {unit.symbol: unit for unit in self.units}

    @cached_property
    def _levels(self) -> dict[str, str]:
        return {
            compact(spelling): level
            for level, spellings in self.levels.items()
            for spelling in (level, *spellings)
        }


def _variable(key: str, entry: dict[str, Any], scales: dict[str, Any]) -> Variable:
    units = scales[entry["units"]] if "units" in entry else {}
    fields: dict[str, Any] = {
        name: tuple(item) if isinstance(item, list) else item for name, item in entry.items()
    }
    fields["units"] = tuple(Unit(symbol, *factors) for symbol, factors in units.items())
    fields["aliases"] = _listed(entry.get("aliases", ""))
    fields["levels"] = {level: _listed(text) for level, text in entry.get("levels", {}).items()}
    fields.setdefault("usual", fields.get("plausible", _ANY_NUMBER))
    return Variable(key, **fields)


def _listed(text: str) -> tuple[str, ...]:
    return tuple(item.strip() for item in text.split(",") if item.strip())


def _load() -> Mapping[str, Variable]:
    entries = tomllib.loads(files("diarisk.clinical").joinpath("catalogue.toml").read_text("utf-8"))
    scales = entries.pop("scales")
    return MappingProxyType({key: _variable(key, entry, scales) for key, entry in entries.items()})


CATALOGUE = _load()
