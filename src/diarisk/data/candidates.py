"""The columns that may become predictors, typed, with the variables derived from them."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from diarisk.arrays import Ints
from diarisk.clinical.derived import DERIVATIONS, Derivation
from diarisk.clinical.naming import header_unit
from diarisk.clinical.spelling import compact
from diarisk.clinical.variables import CATALOGUE
from diarisk.data.column import Column
from diarisk.data.encoding import compute, impossible_values
from diarisk.data.findings import Finding, counted, listing
from diarisk.data.headers import find_header, headers_called
from diarisk.data.sheet import Sheet
from diarisk.data.spec import CohortSpec
from diarisk.data.typed import Typed, Unusable, with_range
from diarisk.errors import InputError

_PARTS = frozenset(key for derivation in DERIVATIONS for key in derivation.parts)
_HEAVIEST_COHORT = 50  # the median BMI of a weight-loss surgery clinic is below this


@dataclass(frozen=True)
class Choice:
    """The user's `keep`, `drop` and `predictors`, as exact names."""

    keep: frozenset[str]
    drop: frozenset[str]
    only: frozenset[str]

    @classmethod
    def of(cls, spec: CohortSpec, headers: Collection[str]) -> "Choice":
        derivable = {each.name for each in DERIVATIONS if not headers_called(each.name, headers)}

        def exact(names: tuple[str, ...], asked_by: str) -> frozenset[str]:
            return frozenset(
                next(iter(headers_called(name, derivable)), None)
                or find_header(name, headers, asked_by)
                for name in names
            )

        keep, drop = exact(spec.keep, "--keep"), exact(spec.drop, "--drop")
        if keep & drop:
            raise InputError(f"{min(keep & drop)!r} is under both --keep and --drop. Choose one.")
        return cls(keep, drop, exact(spec.predictors, "predictors"))

    def allows(self, name: str) -> bool:
        return name not in self.drop and (not self.only or name in self.only | self.keep)


def type_candidates(
    sheet: Sheet, headers: Collection[str], choice: Choice, people: Ints | None, derive: bool
) -> list[Typed | Unusable]:
    """Type those of `headers` that the user allows, and add what can be derived from them."""
    needed = [
        header
        for header in headers
        if choice.allows(header)
        or (
            header not in choice.drop and any(each.key in _PARTS for each in sheet.suspects(header))
        )
    ]
    found = {header: sheet.typed(header, people) for header in needed}
    _settle_weight_unit(sheet, found)
    if derive:
        for derivation in DERIVATIONS:
            _derive(derivation, found, sheet.headers)
    if absent := (choice.only | choice.keep) - {*found, *sheet.headers}:
        raise InputError(f"{min(absent)} is not a column, and the table lacks its parts.")
    return [item for name, item in found.items() if choice.allows(name)]


def _holding(key: str, found: Mapping[str, Typed | Unusable]) -> Typed | None:
    """The fullest column of a variable. Ties go by name, so that column order plays no part."""
    holders = [t for t in found.values() if isinstance(t, Typed) and t.column.variable == key]
    return min(holders, key=lambda t: (np.isnan(t.values).sum(), compact(t.name)), default=None)


def _settle_weight_unit(sheet: Sheet, found: dict[str, Typed | Unusable]) -> None:
    """A median of 125 may be pounds, or kilograms in a heavy cohort. Metric heights decide."""
    weight, height = _holding("weight", found), _holding("height", found)
    if not (weight and height and weight.column.median and height.column.median):
        return
    stated = weight.name in sheet.units or header_unit(weight.name, CATALOGUE["weight"])
    if weight.column.unit == "lb" and height.column.unit != "in" and not stated:
        metres = CATALOGUE["height"].convert(height.column.median, height.column.unit, "m")
        if weight.column.median / metres**2 < _HEAVIEST_COHORT:
            metric = replace(sheet, units=sheet.units | {weight.name: "kg"})
            found[weight.name] = metric.typed(weight.name)


def _derive(derivation: Derivation, found: dict[str, Typed | Unusable], headers: list[str]) -> None:
    """Add the variable or, if it is recorded, fill its gaps."""
    parts = [part for key in derivation.parts if (part := _holding(key, found))]
    recorded = _holding(derivation.variable, found)
    if len(parts) < len(derivation.parts) or (recorded and recorded.column.parts):
        return
    if recorded is None and headers_called(derivation.name, headers):
        return
    variable, columns = CATALOGUE[derivation.variable], tuple(part.column for part in parts)
    if recorded:
        column = replace(recorded.column, parts=columns)
    else:
        required = all(part.required for part in columns)
        column = Column(derivation.name, variable=variable.key, unit=variable.unit)
        column = replace(column, parts=columns, derived=True, required=required)
    by_name = {part.name: part.values for part in parts}
    computed = compute(column, lambda part: by_name[part.name])
    computed[impossible_values(column, computed)] = np.nan
    values = (
        np.where(np.isnan(recorded.values), computed, recorded.values) if recorded else computed
    )
    findings = (*(recorded.findings if recorded else ()), *_on_derived(column, recorded, values))
    found[column.name] = Typed(with_range(column, values), values, findings)


def _on_derived(column: Column, recorded: Typed | None, values: np.ndarray) -> Iterator[Finding]:
    source = listing(part.name for part in column.parts)
    if recorded is None:
        yield Finding("derived", (column.name,), f"{column.name} is derived from {source}.", "note")
    elif filled := int(np.isnan(recorded.values).sum() - np.isnan(values).sum()):
        message = f"{column.name}: computed from {source} in {counted(filled, 'row')} that lack it."
        yield Finding("derived", (column.name,), message, "note")
