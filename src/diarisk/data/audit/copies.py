"""Copied rows, as opposed to different people who happen to give the same answers.

Take rows that agree in every column but the finest. If they are different people, they agree in
that column too only as often as its values coincide; if they are copies, they always do. This asks
nothing about how the other columns are related, which is where a model of chance would go wrong.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from diarisk.arrays import Bools, Floats, Ints
from diarisk.clinical.spelling import compact
from diarisk.data.audit.linking import link
from diarisk.data.findings import Finding
from diarisk.data.typed import Typed, Unusable

_EXCESS = 0.3  # agreement beyond chance, as in Cohen's kappa
_STANDARD_ERRORS = 4
_NEAR_COPY_ODDS = 1e4  # against a row's having such a near twin, were the columns independent
_MOST_PASSES = 16


@dataclass(frozen=True, eq=False)
class _Coded:
    """A column as the number of each row's value, and the share of rows with each value."""

    codes: Ints
    shares: Floats
    missing: Bools
    salt: int

    @classmethod
    def of(cls, values: Floats, salt: int) -> Self:
        codes = pd.factorize(values, use_na_sentinel=False)[0].astype(np.int32)
        return cls(codes, np.bincount(codes) / len(codes), np.isnan(values), salt)

    def digest(self, rows: Ints) -> Ints:
        """Random numbers whose sum over columns identifies a row's pattern."""
        rng = np.random.default_rng(self.salt)
        return rng.integers(2**64, size=len(self.shares), dtype=np.uint64)[self.codes[rows]]

    def surprise(self, rows: Ints) -> Floats:
        return np.where(self.missing[rows], 0, -np.log(self.shares)[self.codes[rows]])


def group_copies(
    candidates: Sequence[Typed | Unusable], identifiers: Collection[str], people: Ints
) -> tuple[Ints, list[Finding]]:
    """Add copies and near-copies to the groups in `people`. The outcome plays no part."""
    columns = _finest_first(candidates, identifiers)
    n = len(people)
    if len(columns) < 2:
        return people, []
    rows = np.arange(n)
    digest = sum(column.digest(rows) for column in columns)
    surprise = sum(column.surprise(rows) for column in columns)
    assert isinstance(digest, np.ndarray) and isinstance(surprise, np.ndarray)
    pattern = pd.factorize(digest)[0]
    copied = _copies(digest, columns[0], rows) & (surprise > np.log(n))
    # Near-copies are sought among one row of each pattern, so that exact ones are no evidence.
    first = np.unique(pattern, return_index=True)[1]
    near = [key[pattern] for key in _near_copies(columns, digest[first], surprise[first], first)]
    keys = [np.where(copied, pattern, -1), *near] if copied.any() or near else []
    repeats, exact = n - len(first), int(copied.sum()) - len(np.unique(pattern[copied]))
    altered = n - exact - (int(link(n, keys).max()) + 1)
    groups = link(n, [people, *keys]) if keys else people
    return groups, list(_describe(n, repeats, exact, altered))


def _finest_first(
    candidates: Sequence[Typed | Unusable], identifiers: Collection[str]
) -> list[_Coded]:
    # A column computed from others agrees whenever they do, which would look like copying.
    own = [c for c in candidates if isinstance(c, Typed) and not c.column.parts]
    own = sorted((c for c in own if c.name not in identifiers), key=lambda c: compact(c.name))
    coded = [_Coded.of(typed.values, salt) for salt, typed in enumerate(own)]
    return sorted(coded, key=lambda column: round(float(column.shares @ column.shares), 12))


def _near_copies(
    columns: list[_Coded], digest: Ints, surprise: Floats, rows: Ints
) -> Iterator[Ints]:
    """Keys that join rows which differ in one column or, in a wide table, one block of columns."""
    least = np.log(len(columns[0].codes) * _NEAR_COPY_ODDS)
    rare = np.flatnonzero(surprise > least)
    passes = min(len(columns), _MOST_PASSES) if len(rare) and len(columns) > 2 else 0
    for start in range(passes):
        block = columns[start::passes]
        rest = digest - sum(column.digest(rows) for column in block)
        shared = surprise - sum(column.surprise(rows) for column in block)
        if pd.Series(rest[shared > least]).is_unique:
            continue
        copied = _copies(rest, columns[1 if start == 0 else 0], rows) & (shared > least)
        if copied.any():
            yield np.where(copied, pd.factorize(rest)[0], -1)


def _copies(digest: Ints, finest: _Coded, rows: Ints) -> Bools:
    """Which rows share their digest with another, where that happens more than chance allows."""
    twinned = _sizes(digest) > 1
    if not twinned.any():
        return twinned
    alike = _sizes(digest - finest.digest(rows))
    chance = 1 - (1 - finest.shares[finest.codes[rows]]) ** (alike - 1)
    telling = (alike > 1) & ~finest.missing[rows]
    if _beyond_chance(twinned[telling], chance[telling]):
        return twinned
    # A few copies in a large coarse table show only where rows have few look-alikes.
    lonely = alike <= 3
    if _beyond_chance(twinned[telling & lonely], chance[telling & lonely]):
        return twinned & lonely
    return np.zeros_like(twinned)


def _beyond_chance(twinned: Bools, chance: Floats) -> bool:
    excess = twinned.sum() - chance.sum()
    # Twins come in pairs, which doubles the variance.
    error = np.sqrt(2 * np.sum(chance * (1 - chance)))
    return bool(excess > max(_EXCESS * np.sum(1 - chance), _STANDARD_ERRORS * error, 1))


def _sizes(digest: Ints) -> Ints:
    codes = pd.factorize(digest)[0]
    return np.bincount(codes)[codes]


def _describe(n: int, repeats: int, exact: int, altered: int) -> Iterator[Finding]:
    if exact or altered:
        nearly = f" ({altered:,} of them with a value changed)" if altered else ""
        message = (
            f"Copies of other rows make up {exact + altered:,} of the {n:,} rows{nearly}. They "
            "stay with their originals in every fold and resample; otherwise a model would be "
            "tested on rows that it has seen."
        )
        yield Finding(
            "copied_rows", (), message, "warning" if exact + altered > n / 10 else "action"
        )
    elif repeats > n / 100:
        message = (
            f"{repeats:,} rows have the same predictors as an earlier row, about as many as chance "
            "gives in so coarse a table. They are taken as different people."
        )
        yield Finding("chance_repeats", (), message, "note")
