"""Whether there are enough people for so many predictors."""

import math
from collections.abc import Iterator
from itertools import combinations
from statistics import NormalDist

import numpy as np

from diarisk.arrays import Ints
from diarisk.data.findings import Finding, counted
from diarisk.data.schema import Schema

_SHRINKAGE = 0.9
_PRECISION = 0.05
# The conventional assumption where nothing else is known (Riley et al. 2020, BMJ 368:m441). The
# cohort's own fit would flatter a sample that is too small.
_ASSUMED_NAGELKERKE = 0.15
_Z = NormalDist().inv_cdf


def riley_criteria(parameters: int, prevalence: float, r_squared: float) -> tuple[int, int, int]:
    """The people needed for little overfitting, little optimism and a precise average risk.

    Riley et al. 2019, Statistics in Medicine 38:1276. `r_squared` is the expected Cox-Snell R².

    >>> riley_criteria(24, 0.174, 0.288)
    (623, 662, 221)
    """

    def needed(shrinkage: float) -> int:
        return math.ceil(parameters / ((shrinkage - 1) * math.log(1 - r_squared / shrinkage)))

    low_optimism = r_squared / (r_squared + _PRECISION * greatest_r_squared(prevalence))
    precise = math.ceil((1.96 / _PRECISION) ** 2 * prevalence * (1 - prevalence))
    return needed(_SHRINKAGE), needed(low_optimism), precise


def greatest_r_squared(prevalence: float) -> float:
    """The Cox-Snell R² of a perfect model."""
    rest = 1 - prevalence
    return 1 - math.exp(2 * (prevalence * math.log(prevalence) + rest * math.log(rest)))


def two_group_power(first: float, second: float, effect: float, alpha: float = 0.05) -> float:
    """The power of a two-sided t-test for a standardised difference in means (Cohen 1988)."""
    from scipy.special import nctdtr, stdtrit

    freedom = first + second - 2
    shift = abs(effect) * math.sqrt(first * second / (first + second))
    critical = stdtrit(freedom, 1 - alpha / 2)
    # Far from the critical value the noncentral t underflows to NaN, where its limit is zero.
    below = np.nan_to_num(nctdtr(freedom, shift, [critical, -critical]))
    return float(1 - below[0] + below[1])


def detectable_difference(first: float, second: float, power: float = 0.8) -> float:
    """The standardised difference that two groups can show at the 5 % level (normal theory)."""
    return (_Z(0.975) + _Z(power)) * math.sqrt(1 / first + 1 / second)


def sample_size(schema: Schema, y: Ints, groups: Ints) -> Iterator[Finding]:
    """Copies and repeat visits add little, so each group of rows counts as one person."""
    counts = np.bincount(y, 1 / np.bincount(groups)[groups])
    parameters = sum(max(1, levels - 1) for levels in schema.levels)
    people, fewest = round(counts.sum()), counts.min()
    needed = max(_needed(parameters, a, b, counts.sum()) for a, b in combinations(counts, 2))
    enough = people >= needed
    message = (
        f"{people:,} independent people, {fewest:,.0f} of them in the smallest class, are "
        f"{'enough' if enough else 'too few'} for {counted(parameters, 'parameter')}: Riley's "
        f"criteria ask for {needed:,}, assuming a Nagelkerke R² of {_ASSUMED_NAGELKERKE}."
    )
    if enough:
        yield Finding("sample_size", (), message, "note")
    else:
        advice = " Expect overfitting, above all in flexible models, and wide intervals."
        yield Finding("too_few_events", (), message + advice, "warning")
    cases, others = counts[-1], counts[:-1].sum()
    if cases + others > 2:
        message = (
            f"Comparing {cases:,.0f} cases with {others:,.0f} others at the 5 % level has "
            f"{min(two_group_power(cases, others, 0.5), 0.99):.0%} power or more for a difference "
            f"of half a standard deviation, and 80% power for "
            f"{detectable_difference(cases, others):.2f} of one."
        )
        yield Finding("power", (), message, "note")


def _needed(parameters: int, first: float, second: float, total: float) -> int:
    """Each pair of classes must suffice (Pate et al. 2023, Stat Methods Med Res 32:555)."""
    prevalence = first / (first + second)
    r_squared = _ASSUMED_NAGELKERKE * greatest_r_squared(prevalence)
    in_pair = max(riley_criteria(parameters, prevalence, r_squared))
    return math.ceil(round(in_pair * total / (first + second), 6))
