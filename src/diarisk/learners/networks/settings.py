"""What each setting of a network may be. Plan files reach them, so mistakes are the user's."""

from collections.abc import Callable, Mapping, Sequence
from math import inf
from numbers import Integral, Real
from typing import Any

import numpy as np

from diarisk.errors import InputError

Rule = tuple[Callable[[Any], bool], str]


def _number(value: Any) -> Any:
    """The value, or NaN, which fails every comparison, if it is no number."""
    return value if isinstance(value, Real) and not isinstance(value, bool) else np.nan


def _is_count(value: Any) -> bool:
    return isinstance(value, Integral) and _number(value) >= 1


def _is_rate(value: Any) -> bool:
    return 0 <= _number(value) < 1


def _is_list(value: Any, valid: Callable[[Any], bool]) -> bool:
    return isinstance(value, Sequence) and len(value) > 0 and all(map(valid, value))


def _or_auto(rule: Rule) -> Rule:
    valid, wording = rule
    return lambda value: value == "auto" or valid(value), f'{wording}, or "auto"'


COUNT: Rule = _is_count, "a whole number of at least 1"
SWITCH: Rule = lambda value: isinstance(value, bool | np.bool_), "true or false"
STRENGTH: Rule = lambda value: 0 <= _number(value) < inf, "a number of at least 0"

RULES: Mapping[str, Rule] = {
    "batch_norm": SWITCH,
    "batch_size": _or_auto(COUNT),
    "dropout": (
        lambda value: _is_rate(value) or _is_list(value, _is_rate),
        "a rate of at least 0 and below 1, or a list of one for each hidden layer",
    ),
    "early_stopping": SWITCH,
    "epochs": _or_auto(COUNT),
    "filters": COUNT,
    "grid": COUNT,
    "hidden": (lambda value: _is_list(value, _is_count), "a list of layer sizes, such as [64, 32]"),
    "l1_ratio": (lambda value: 0 <= _number(value) <= 1, "a number from 0 to 1"),
    "learning_rate": _or_auto((lambda value: 0 < _number(value) < inf, "a number above 0")),
    "patience": _or_auto(COUNT),
    "penalty": _or_auto(STRENGTH),
    "pretraining_epochs": _or_auto(COUNT),
    "products": (lambda value: value in ("learned", "published"), '"learned" or "published"'),
    "sparsity": (lambda value: 0 < _number(value) < 1, "a number above 0 and below 1"),
    "sparsity_weight": STRENGTH,
    "units": COUNT,
    "window": COUNT,
}


def check_settings(owner: str, settings: Mapping[str, Any]) -> None:
    for name, (valid, wording) in RULES.items():
        if name in settings and not valid(settings[name]):
            raise InputError(f"{owner}: {name} must be {wording}, not {settings[name]!r}.")
    rates = settings.get("dropout")
    if isinstance(rates, Sequence) and len(rates) != (layers := len(settings["hidden"])):
        raise InputError(
            f"{owner}: dropout has {len(rates)} rates for {layers} hidden layers. "
            "Give one for each layer, or a single number for all."
        )
