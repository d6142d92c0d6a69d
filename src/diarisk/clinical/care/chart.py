"""What is known of one patient: values as they were reported, with their dates and sources."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import Self

from diarisk.clinical.derived import DERIVATIONS, Derivation
from diarisk.clinical.variables import CATALOGUE

LONGEST_PREGNANCY = 300
"""In days. Records of a pregnancy are often never closed, and must not stop screening for good."""

_LASTING = ("height",)  # an adult's does not need measuring again with each weight


@dataclass(frozen=True, slots=True)
class Reading:
    key: str
    """The catalogue key, or the name of a published score's yes/no question."""
    value: float | str
    """A number in `unit`, or a category such as "yes" or "male"."""
    unit: str | None = None
    """The symbol of the unit reported. None is the canonical unit."""
    when: date | None = None
    comparator: str | None = None
    """One of <, <=, >= and >, if `value` is only a limit."""
    sources: tuple[str, ...] = ()
    """References to the records that it comes from."""

    @property
    def label(self) -> str:
        known = CATALOGUE.get(self.key)
        return known.label if known else self.key.replace("_", " ").capitalize()

    @property
    def symbol(self) -> str | None:
        return self.unit or (CATALOGUE[self.key].unit if self.key in CATALOGUE else None)

    @property
    def canonical(self) -> float | str:
        if isinstance(self.value, str) or self.unit is None:
            return self.value
        variable = CATALOGUE[self.key]
        return float(variable.convert(self.value, self.unit, variable.unit))

    @property
    def shown(self) -> str:
        """The value for people. A glycaemic result is never rounded up to a cut-off.

        >>> Reading("hba1c", 14, comparator=">").shown, Reading("hba1c", 6.4996).shown
        ('>14 %', '6.49 %')
        """
        if isinstance(self.value, str):
            return self.value.replace("_", " ")
        if self.unit == "fraction":
            return replace(self, value=self.canonical, unit=None).shown
        scale = 100 if abs(self.value) < 20 else 10
        staged = self.key in CATALOGUE and CATALOGUE[self.key].role == "glycaemic"
        digits = int(round(self.value * scale, 2)) if staged else round(self.value * scale)
        return f"{self.comparator or ''}{digits / scale:g} {self.symbol or ''}".rstrip()


@dataclass(frozen=True)
class Chart:
    readings: tuple[Reading, ...]
    """Of two with the same date, the later in this order is the newer."""
    today: date
    born: date | None = None
    """If known, it gives the age on any day."""
    deceased: bool = False
    symptoms: bool = False
    """Thirst, polyuria or unexplained weight loss, now."""

    @classmethod
    def of(
        cls,
        values: Mapping[str, float | str | None],
        units: Mapping[str, str] | None = None,
        *,
        today: date,
        symptoms: bool = False,
    ) -> Self:
        """One visit, by catalogue key. `units` holds symbols, and None is unknown."""
        readings = (
            Reading(key, value, (units or {}).get(key), today)
            for key, value in values.items()
            if value is not None
        )
        return cls(tuple(readings), today, symptoms=symptoms)

    def history(self, key: str) -> tuple[Reading, ...]:
        """A variable's readings, the oldest first. One without a date counts as the oldest."""
        return self._histories.get(key, ())

    @cached_property
    def latest(self) -> dict[str, Reading]:
        """The newest of each variable, with today's age, and with BMI and the like worked out."""
        latest = {key: readings[-1] for key, readings in self._histories.items()}
        if self.born is not None:
            latest["age"] = Reading("age", years_between(self.born, self.today), when=self.today)
        elif (age := latest.get("age")) and age.when and age.when < self.today:
            since = years_between(age.when, self.today)
            latest["age"] = replace(age, value=float(age.canonical) + since, unit=None)
        if "pregnant" in latest and (self.days_old(latest["pregnant"]) or 0) > LONGEST_PREGNANCY:
            del latest["pregnant"]
        for derivation in DERIVATIONS:
            computed, given = _derive(derivation, latest), latest.get(derivation.variable)
            if computed and (given is None or _order(computed) > _order(given)):
                latest[derivation.variable] = computed
        return latest

    @cached_property
    def values(self) -> dict[str, float | str]:
        """The latest exact values, in canonical units."""
        return {key: r.canonical for key, r in self.latest.items() if r.comparator is None}

    @property
    def visits(self) -> tuple[date, ...]:
        """The days on which something was measured, in order."""
        measured = (r.when for r in self.readings if not isinstance(r.value, str))
        return tuple(sorted({day for day in measured if day}))

    def on(self, day: date) -> Self:
        """The chart as it stood on an earlier day."""
        known = tuple(r for r in self.readings if _order(r) <= day)
        symptoms = self.symptoms and day >= self.today
        return replace(self, readings=known, today=day, deceased=False, symptoms=symptoms)

    def days_old(self, reading: Reading) -> int | None:
        return None if reading.when is None else max((self.today - reading.when).days, 0)

    def dated(self, reading: Reading) -> str:
        """When a reading was taken, for people: "2024-03-01, 14 months ago"."""
        days = self.days_old(reading)
        if not days:
            return "undated" if days is None else "today"
        count, unit = (days, "day") if days < 61 else (int(days / 30.4375), "month")
        if days > 730:
            count, unit = int(days / 365.25), "year"
        return f"{reading.when}, {count} {unit}{'s' * (count != 1)} ago"

    @cached_property
    def _histories(self) -> dict[str, tuple[Reading, ...]]:
        histories: dict[str, list[Reading]] = {}
        for reading in sorted(self.readings, key=_order):
            histories.setdefault(reading.key, []).append(reading)
        return {key: tuple(readings) for key, readings in histories.items()}


def years_between(start: date, end: date) -> int:
    """Completed years, as an age is stated."""
    return end.year - start.year - ((end.month, end.day) < (start.month, start.day))


def _order(reading: Reading) -> date:
    return reading.when or date.min


def _derive(derivation: Derivation, latest: Mapping[str, Reading]) -> Reading | None:
    parts = [latest[key] for key in derivation.parts if key in latest]
    if len(parts) < len(derivation.parts) or any(part.comparator for part in parts):
        return None
    days = {part.when for part in parts if part.key not in _LASTING}
    if len(days) > 1:
        return None
    value = derivation.formula(*(part.canonical for part in parts))
    sources = tuple(dict.fromkeys(source for part in parts for source in part.sources))
    return Reading(derivation.variable, value, when=days.pop(), sources=sources)
