"""The items of published scores and rules, and their range when an answer is not known."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from inspect import signature
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from diarisk.arrays import Floats
from diarisk.clinical.derived import DERIVATIONS
from diarisk.clinical.variables import CATALOGUE, YES_NO
from diarisk.errors import InputError

Values = Mapping[str, ArrayLike | None]
"""By catalogue key, one value or one a patient. Numbers are in the canonical unit. A category is
its name or its `code`, and yes/no is 1/0. NaN, None and an absent key are unknown."""

# A BMI of exactly 25 must not fall below its band through a change of unit.
_DECIMALS = 6
# If the first variable has this answer, the second one, when unknown, has that answer.
_IMPLICATIONS = (
    ("antihypertensives", "yes", "hypertension", "yes"),
    ("hypertension", "no", "antihypertensives", "no"),
    ("parental_history", "yes", "family_history", "yes"),
    ("sibling_history", "yes", "family_history", "yes"),
    ("family_history", "no", "parental_history", "no"),
    ("family_history", "no", "sibling_history", "no"),
    ("smoking_status", "current", "smoker", "yes"),
    ("smoking_status", "former", "smoker", "no"),
    ("smoking_status", "never", "smoker", "no"),
    ("sex", "male", "gestational_diabetes", "no"),
    ("sex", "male", "pcos", "no"),
    ("sex", "male", "pregnant", "no"),
    ("gestational_diabetes", "yes", "high_glucose_history", "yes"),
)


def levels(key: str) -> tuple[str, ...]:
    """A variable's categories in the order of their codes; () for a number."""
    if CATALOGUE[key].kind == "binary":
        return YES_NO
    return tuple(CATALOGUE[key].levels)


def code(key: str, level: str) -> int:
    """The number that stands for a category.

    >>> code("sex", "male"), code("smoker", "yes")
    (1, 1)
    """
    return levels(key).index(level)


@dataclass(frozen=True)
class Item:
    """Points as a function of the variables that its parameters name."""

    points: Callable[..., Any]
    trials: Mapping[str, tuple[float, ...]] | None = None
    """For a number whose least and most points are not at its two ends, the values to try."""

    @cached_property
    def keys(self) -> tuple[str, ...]:
        return tuple(signature(self.points).parameters)

    def span(self, answers: Mapping[str, Floats]) -> tuple[Floats, Floats]:
        """The least and the most points that any answers to the unknown questions would give."""
        choices = [self._choices(key, answers[key]) for key in self.keys]
        points = np.array([self.points(*answer) for answer in product(*choices)], dtype=float)
        return points.min(axis=0), points.max(axis=0)

    def _choices(self, key: str, given: Floats) -> list[Floats]:
        unknown = np.isnan(given)
        if not unknown.any():
            return [given]
        trials = (self.trials or {}).get(key) or range(len(levels(key))) or (-np.inf, np.inf)
        return [np.where(unknown, trial, given) for trial in trials]


def keys_of(items: Iterable[Item]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(key for item in items for key in item.keys))


def answers_from(values: Values, keys: Iterable[str]) -> dict[str, Floats]:
    """Arrays of one shape for `keys`, with whatever other answers settle filled in."""
    bmi = next(each for each in DERIVATIONS if each.variable == "bmi")
    linked = (key for rule in _IMPLICATIONS for key in rule[::2])
    wanted = list(dict.fromkeys([*keys, *linked, "bmi", *bmi.parts]))
    arrays = np.broadcast_arrays(*(_numbers(key, values.get(key)) for key in wanted))
    answers = dict(zip(wanted, arrays, strict=True))
    computed = np.round(bmi.formula(*(answers[part] for part in bmi.parts)), _DECIMALS)
    answers["bmi"] = np.where(np.isnan(answers["bmi"]), computed, answers["bmi"])
    for given, answer, implied, consequence in _IMPLICATIONS:
        settled = (answers[given] == code(given, answer)) & np.isnan(answers[implied])
        answers[implied] = np.where(settled, code(implied, consequence), answers[implied])
    return answers


def _numbers(key: str, value: ArrayLike | None) -> Floats:
    if value is None:
        return np.array(np.nan)
    given, names = np.asarray(value), levels(key)
    if names and given.dtype.kind in "OU":
        given = given.astype(object)
        for number, name in enumerate(names):
            given = np.where(given == name, number, given)
    try:
        numbers = np.round(given.astype(float), _DECIMALS)
    except (TypeError, ValueError) as error:
        wanted = f"one of {', '.join(names)}" if names else "a number"
        raise InputError(f"{key} must be {wanted}, or NaN if it is not known.") from error
    return numbers
