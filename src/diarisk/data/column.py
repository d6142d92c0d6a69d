"""One predictor, with its meaning fixed at training."""

import math
from dataclasses import dataclass
from functools import cached_property

from pydantic import ConfigDict

from diarisk.clinical.derived import DERIVATIONS, Derivation
from diarisk.clinical.variables import CATALOGUE, YES_NO, Kind, Variable
from diarisk.data.cells import number, yes_no

# Statistical packages write 8.99e307 and the like for a missing value; learners overflow on them.
_LARGEST = 1e30


@dataclass(frozen=True)
class Column:
    """A column of X. It holds summaries of the training rows, and nothing of any one patient."""

    __pydantic_config__ = ConfigDict(extra="forbid", allow_inf_nan=False)

    name: str
    """The header at training, or the name of a derived variable."""
    kind: Kind = "numeric"
    levels: tuple[str, ...] = ()
    """Code i means `levels[i]`."""
    variable: str | None = None
    """The catalogue key."""
    unit: str | None = None
    """The unit in which X holds it: that of the training file."""
    low: float | None = None
    high: float | None = None
    median: float | None = None
    required: bool = True
    """If not, the column may be absent at prediction, and is then missing."""
    parts: tuple["Column", ...] = ()
    """What it is computed from wherever it is not given. Parts need not be predictors."""
    derived: bool = False
    """Whether training had only the parts."""
    labels: tuple[tuple[str, str], ...] = ()
    """Codes, each with the level that a plan says it stands for."""
    missing: tuple[str, ...] = ()
    """Codes that mean "not known"."""

    def __post_init__(self) -> None:
        if self.variable is not None and self.variable not in CATALOGUE:
            raise ValueError(f"{self.name}: {self.variable!r} is not in the catalogue")
        if self.entry and self.unit not in (self.entry.symbols or (None,)):
            raise ValueError(f"{self.name}: {self.unit!r} is not a unit of {self.variable}")
        if (self.kind == "numeric") == bool(self.levels):
            raise ValueError(f"{self.name}: categories, and only categories, have levels")
        if (self.parts or self.derived) and self.derivation is None:
            raise ValueError(f"{self.name}: there is no formula for these parts")

    @property
    def entry(self) -> Variable | None:
        return CATALOGUE[self.variable] if self.variable else None

    @property
    def label(self) -> str:
        """The name for people."""
        return self.entry.label if self.entry else self.name

    def show(self, value: float) -> str:
        """A value of X for people.

        >>> Column("BMI", variable="bmi", unit="kg/m²").show(33.6)
        '33.6 kg/m²'
        """
        if math.isnan(value):
            return "missing"
        if self.levels:
            return self.levels[int(value)]
        return f"{figure(value)} {self.unit or ''}".rstrip()

    def code(self, text: str) -> float | None:
        """The code of a label: NaN if it means "not known", None if it is no known category."""
        if text in self.missing:
            return math.nan
        text = self._meanings.get(text, text)
        for spelling in (text, _unpadded(text)):
            if spelling in self._codes:
                return self._codes[spelling]
        return self._codes.get(standard_level(text, self._vocabulary))

    @cached_property
    def plausible(self) -> tuple[float, float]:
        """The range outside which a number is an error."""
        return self.entry.plausible_in(self.unit) if self.entry else (-_LARGEST, _LARGEST)

    @cached_property
    def derivation(self) -> Derivation | None:
        recipe = (self.variable, tuple(part.variable for part in self.parts))
        return next((each for each in DERIVATIONS if (each.variable, each.parts) == recipe), None)

    @cached_property
    def missing_numbers(self) -> tuple[float, ...]:
        return tuple(number(text).value for text in self.missing)

    @cached_property
    def _meanings(self) -> dict[str, str]:
        return dict(self.labels)

    @cached_property
    def _codes(self) -> dict[str, float]:
        codes = {level: float(code) for code, level in enumerate(self.levels)}
        return {_unpadded(level): code for level, code in codes.items()} | codes

    @cached_property
    def _vocabulary(self) -> Variable | None:
        return CATALOGUE["sex"] if {"female", "male"} <= set(self.levels) else self.entry


def standard_level(text: str, vocabulary: Variable | None) -> str:
    """The catalogue's word for a label, else "yes" or "no" if it says so, else the label."""
    if vocabulary and (level := vocabulary.find_level(text)):
        return level
    answer = yes_no(text)
    return text if answer is None else YES_NO[answer]


def figure(value: float) -> str:
    """A number to the precision that a clinician reads.

    >>> figure(148.0), figure(0.627), figure(22.130988), figure(12500.4)
    ('148', '0.627', '22.13', '12,500')
    """
    return f"{value:,.0f}" if 9999.5 <= abs(value) < 1e15 else f"{value:.4g}"


def _unpadded(text: str) -> str:
    """Spreadsheets turn the code 01 into 1."""
    return text.lstrip("0") or "0" if text.isdecimal() else text
