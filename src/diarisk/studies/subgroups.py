"""The subgroups in which a model is judged, and what may be shown of small ones."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple, replace
from itertools import pairwise

import numpy as np
import pandas as pd

from diarisk.arrays import Bools, Floats, Ints
from diarisk.clinical.variables import Variable
from diarisk.data import cells
from diarisk.data.cells import NOT_KNOWN
from diarisk.data.column import figure
from diarisk.data.sheet import Sheet
from diarisk.errors import InputError
from diarisk.evaluate import Estimate, Subgroup
from diarisk.evaluate.subgroups import MIN_CELL

AUTOMATIC = ("sex", "age", "ethnicity")
AGE_CUTS = (40.0, 60.0)
MAX_SUBGROUPS = 30
_FEW_NUMBERS = 10
# Rounded to two places, these give away no count.
_RATES = ("auroc", "calibration_slope", "observed_expected", "sensitivity", "specificity")


def subgroup_columns(sheet: Sheet, named: Sequence[str], event: Bools) -> dict[str, pd.Categorical]:
    """By header, each row's subgroup: sex, age band and ethnicity if present, then those named."""
    asked = [sheet.find(name, "subgroups") for name in named]
    columns = {}
    for header in dict.fromkeys([*_automatic(sheet), *asked]):
        labels = _labels(sheet, header, event)
        count = len(labels.categories)
        if header in asked and count > MAX_SUBGROUPS:
            raise InputError(
                f"subgroups: {header!r} has {count:,} different values, and the limit is "
                f"{MAX_SUBGROUPS}. Join them into fewer, or use --site for places."
            )
        if header in asked or 1 < count <= MAX_SUBGROUPS:
            columns[header] = labels
    return columns


def _automatic(sheet: Sheet) -> Iterator[str]:
    keys = {header: _key(sheet.suspects(header)) for header in sheet.headers}
    for wanted in AUTOMATIC:
        yield from sorted(header for header, key in keys.items() if key == wanted)[:1]


def _key(variables: Sequence[Variable]) -> str | None:
    return variables[0].key if variables else None


def _labels(sheet: Sheet, header: str, event: Bools) -> pd.Categorical:
    found, named = sheet.labels(header), sheet.suspects(header)
    numbers = np.array([cells.number(text, ".").value for text in found.categories])
    measured = any(variable.kind == "numeric" for variable in named[:1])
    if np.isfinite(numbers).sum() > max(1 if measured else _FEW_NUMBERS, len(numbers) / 2):
        typed = sheet.typed_if_sound(header)
        if typed and not typed.column.levels and typed.column.low != typed.column.high:
            column, values = typed.column, typed.values
            in_years = column.variable == "age" and column.unit == named[0].unit
            cuts = _age_cuts(values, event) if in_years else _quartiles(values)
            return _bands(values, cuts)
    vocabulary = next((variable for variable in named if variable.levels), None)
    texts = [
        None if text in NOT_KNOWN else (vocabulary and vocabulary.find_level(text)) or spelt
        for text, spelt in zip(found.categories, sheet.spellings(header, found), strict=True)
    ]
    return in_natural_order(np.array([*texts, None], dtype=object), found.codes)


def in_natural_order(texts: np.ndarray, codes: Ints) -> pd.Categorical:
    """`texts[codes]`, with categories so ordered that site 2 comes before site 10."""
    distinct = sorted(set(texts) - {None}, key=lambda t: (len(t) if t.isdecimal() else np.inf, t))
    return pd.Categorical(texts, distinct)[codes].remove_unused_categories()


def _age_cuts(age: Floats, event: Bools) -> list[float]:
    """A band too small to be shown joins its neighbour."""
    cuts: list[float] = []
    for cut in AGE_CUTS:
        sides = (age < cut) & (age >= max(cuts, default=0)), age >= cut
        if all(np.bincount(event[side], minlength=2).min() >= MIN_CELL for side in sides):
            cuts.append(cut)
    return cuts or [float(np.ceil(np.nanmedian(age)))]


def _quartiles(values: Floats) -> list[float]:
    cuts = np.unique(np.nanquantile(values, [0.25, 0.5, 0.75], method="higher"))
    distinct = {figure(cut): cut for cut in cuts[cuts > np.nanmin(values)].tolist()}
    return list(distinct.values()) or [float(np.min(values[values > np.nanmin(values)]))]


def _bands(values: Floats, cuts: Sequence[float]) -> pd.Categorical:
    ends = [figure(cut) for cut in cuts]
    between = (f"{low} to under {high}" for low, high in pairwise(ends))
    names = pd.Index([f"under {ends[0]}", *between, f"{ends[-1]} or over"])
    codes = np.where(np.isnan(values), -1, np.digitize(values, cuts))
    return pd.Categorical.from_codes(codes, names).remove_unused_categories()


def protected(
    subgroups: Sequence[Subgroup], counts: Sequence[tuple[int, int]]
) -> tuple[Subgroup, ...]:
    """Hide further counts until no small cell can be found by subtraction from the totals.

    `counts` are each subgroup's events and non-events. See Cox (1980), JASA 75:377.
    """
    hidden = [k for k, subgroup in enumerate(subgroups) if subgroup.events is None]
    shown = (k for k in range(len(subgroups)) if k not in hidden and any(counts[k]))
    # A subgroup with no events would show that all the hidden ones are another's.
    spare = sorted(shown, key=lambda k: (not min(counts[k]), sum(counts[k])))

    def exposed() -> bool:
        totals = np.sum([counts[k] for k in hidden], axis=0)
        return len(hidden) == 1 or any(0 < total < MIN_CELL for total in totals)

    while hidden and spare and exposed():
        hidden.append(spare.pop(0))
    return tuple(_hidden(s) if k in hidden else s for k, s in enumerate(subgroups))


def _hidden(subgroup: Subgroup) -> Subgroup:
    if subgroup.events is None:
        return replace(subgroup, n=None)
    rates = {
        name: Estimate(*(round(part, 2) for part in astuple(estimate)))
        for name, estimate in subgroup.metrics.items()
        if name in _RATES
    }
    return Subgroup(subgroup.label, None, None, rates, "counts withheld to protect a small cell")
