"""What a column holds, judged from its own header and cells. The outcome plays no part."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from diarisk.arrays import Floats, Ints
from diarisk.clinical.naming import header_unit
from diarisk.clinical.variables import CATALOGUE, YES_NO, Variable
from diarisk.data import cells
from diarisk.data.column import Column, figure, standard_level
from diarisk.data.encoding import impossible_values
from diarisk.data.findings import Finding, counted
from diarisk.data.recognition import recognise, suspects
from diarisk.data.spec import ColumnSpec

MAX_CATEGORIES = 100
FEWEST_PEOPLE = 5
"""Text that fewer people share may be a name or a note, and must not reach a model file."""

NOT_KNOWN = frozenset(
    {"unknown", "unk", "not known", "don't know", "dont know", "do not know", "unsure", "not sure"}
    | {"refused", "declined", "no info", "no information", "not recorded", "not stated"}
)
_LONGEST_LEVEL = 80
_FEW_CODES = 10


@dataclass(frozen=True, eq=False)
class Typed:
    """A column with its training values, and what was noticed on the way."""

    column: Column
    values: Floats
    findings: tuple[Finding, ...] = ()

    @property
    def name(self) -> str:
        return self.column.name


@dataclass(frozen=True)
class Unusable:
    """A column that cannot become a predictor. `reason` completes "It is left out: ..."."""

    name: str
    code: str
    reason: str


def type_column(
    series: pd.Series, spec: ColumnSpec, unit: str | None = None, people: Ints | None = None
) -> Typed | Unusable:
    """Type one column. Rows with the same number in `people` are one person's."""
    name = str(series.name)
    missing = tuple(text for code in spec.missing if (text := cells.label(code)))
    labels = tuple((cells.label(k) or k, cells.label(v) or v) for k, v in spec.labels.items())
    blank = Column(name, required=spec.required, missing=missing, labels=labels)
    if cells.looks_like_dates(series):
        return Unusable(name, "date", "it holds dates")
    if spec.type == "numeric" or not (spec.type or labels):
        numbers = cells.parse_numbers(series)
        if spec.type or _is_numeric(series, numbers, suspects(name, spec)):
            return _numeric(blank, series, numbers, spec, unit)
    return _categorical(blank, cells.labels(series), spec, people)


def with_range(column: Column, values: Floats) -> Column:
    known = values[~np.isnan(values)]
    if not len(known):
        return column
    low, median, high = float(known.min()), float(np.median(known)), float(known.max())
    return replace(column, low=low, median=median, high=high)


def _is_numeric(series: pd.Series, numbers: cells.Numbers, named: tuple[Variable, ...]) -> bool:
    exact = numbers.values[~np.isnan(numbers.values) & ~numbers.censored]
    distinct = pd.unique(exact)
    others = np.count_nonzero(numbers.unreadable | numbers.censored)
    measured = any(variable.kind == "numeric" for variable in named)
    if len(distinct) > _FEW_CODES:
        coded = named and not measured and len(distinct) <= MAX_CATEGORIES
        texts = series[numbers.unreadable].nunique() if others else 0
        return not coded and (len(exact) >= others or texts <= _FEW_CODES)
    if set(distinct) <= {0, 1}:
        # One is a count where the name says so; otherwise it is a yes.
        return measured and len(named) == 1 and not others and named[0].plausible[0] == 0
    if measured:
        return len(exact) > others
    return not named and others < min(FEWEST_PEOPLE, len(exact) / 2)


def _numeric(
    blank: Column,
    series: pd.Series,
    numbers: cells.Numbers,
    spec: ColumnSpec,
    unit_text: str | None,
) -> Typed:
    values = np.where(np.isin(numbers.values, blank.missing_numbers), np.nan, numbers.values)
    variable, unit = recognise(blank.name, values, spec, unit_text)
    column = replace(blank, variable=variable.key if variable else None, unit=unit)
    findings = list(_on_cells(column, series, numbers))
    if variable:
        impossible = impossible_values(variable, unit, values)
        findings += _on_impossible(column, variable, values[impossible])
        values = np.where(impossible, np.nan, values)
    findings += _on_meaning(column, spec, unit_text)
    return Typed(with_range(column, values), values, tuple(findings))


def _on_cells(column: Column, series: pd.Series, numbers: cells.Numbers) -> Iterator[Finding]:
    name, unreadable = column.name, numbers.unreadable
    if column.missing and unreadable.any():
        unreadable = unreadable & ~cells.labels(series).isin(column.missing)
    if unreadable.any():
        where = cells.row_name(series, int(np.argmax(unreadable)))
        message = (
            f"{name}: text in place of a number in {counted(unreadable.sum(), 'row')} "
            f"(first in {where}), treated as missing."
        )
        yield Finding("unreadable_values", (name,), message, "action")
    if numbers.censored.any():
        message = (
            f"{name}: a limit, such as <0.5, in {counted(numbers.censored.sum(), 'row')}. "
            "The limit is used as the value."
        )
        yield Finding("censored_values", (name,), message, "note")


def _on_impossible(column: Column, variable: Variable, bad: Floats) -> Iterator[Finding]:
    zeros = int(np.count_nonzero(bad == 0))
    if zeros:
        message = (
            f"{column.name}: zero in {counted(zeros, 'row')}. No one has such a value, so it is "
            "treated as missing."
        )
        yield Finding("zero_as_missing", (column.name,), message, "action")
    if len(bad) > zeros:
        low, high = variable.plausible_in(column.unit)
        message = (
            f"{column.name}: an impossible value (outside {figure(low)} to {column.show(high)}) "
            f"in {counted(len(bad) - zeros, 'row')}, treated as missing."
        )
        if len(variable.units) > 1:
            message += " Check whether those rows are in another unit."
        yield Finding("impossible_values", (column.name,), message, "action")


def _on_meaning(column: Column, spec: ColumnSpec, unit_text: str | None) -> Iterator[Finding]:
    name, variable = column.name, column.entry
    named = [each for each in suspects(name, spec) if each.kind == "numeric"]
    if variable is None and named:
        message = (
            f"{name}: most values do not fit {named[0].label} in any unit, so it is taken as an "
            "ordinary number, such as a band or a score."
        )
        yield Finding("name_rejected", (name,), message, "note")
    elif (
        variable and column.unit != variable.unit and not (unit_text or header_unit(name, variable))
    ):
        message = f"{name}: in {column.unit}, to judge by its values. If not, use --unit."
        yield Finding("unit_inferred", (name,), message, "note")


def _categorical(
    blank: Column, found: pd.Categorical, spec: ColumnSpec, people: Ints | None
) -> Typed | Unusable:
    name, named = blank.name, suspects(blank.name, spec)
    meanings = dict(blank.labels)
    texts = {text: meanings.get(text, text) for text in found.categories}
    variable, level_of = _vocabulary(set(texts.values()) - set(blank.missing), named)
    unknown = sorted(NOT_KNOWN & set(texts)) if variable and variable.kind == "binary" else []
    blank = replace(blank, missing=(*blank.missing, *unknown))
    spelt = {text: level_of[texts[text]] for text in texts if text not in blank.missing}
    levels = _levels(found, spelt, variable, people, set(meanings.values()))
    if len(levels) > MAX_CATEGORIES:
        reason = f"it has {len(levels):,} categories, and the limit is {MAX_CATEGORIES}"
        return Unusable(name, "too_many_categories", reason)
    position = {level: float(code) for code, level in enumerate(levels)}
    codes = [position.get(spelt.get(text, ""), np.nan) for text in found.categories]
    values = np.array([*codes, np.nan])[found.codes]
    rare = int(np.count_nonzero(np.isnan(values) & found.isin(list(spelt))))
    if rare > np.count_nonzero(~np.isnan(values)):
        return Unusable(
            name, "free_text", "it holds names, notes or other text that few rows share"
        )
    if not levels:
        return Unusable(name, "constant", "it is empty")
    if variable and variable.kind == "binary" and levels != YES_NO:
        variable = None
    column = replace(
        blank,
        kind="binary" if len(levels) == 2 else "categorical",
        levels=levels,
        variable=variable.key if variable else None,
    )
    message = (
        f"{name}: categories that fewer than {FEWEST_PEOPLE} people share are treated as missing "
        f"({counted(rare, 'row')})."
    )
    findings = (Finding("rare_categories", (name,), message, "action"),) if rare else ()
    return Typed(column, values, findings)


def _vocabulary(
    texts: set[str], named: tuple[Variable, ...]
) -> tuple[Variable | None, dict[str, str]]:
    """The variable that the labels bear out, and each label's standard spelling."""
    answers = {cells.yes_no(text) for text in texts}
    rest = {text for text in texts if cells.yes_no(text) is None} - NOT_KNOWN
    # Among the codes 0, 1, 2, or the letters of the alphabet, nothing means "yes".
    yes_or_no = not rest or (len(answers) == 3 and len(rest) <= 3 and not any(map(_is_code, rest)))
    sex = CATALOGUE["sex"]
    if sex in named or {"female", "male"} <= set(map(sex.find_level, texts)):
        spelling = {text: sex.find_level(text) or text for text in texts}
        known = sex in named and any(map(sex.find_level, texts))
        return sex if known else None, spelling
    if yes_or_no and not (named and all(variable.kind == "categorical" for variable in named)):
        variable = next((each for each in named if each.kind == "binary"), None)
        return variable, {text: standard_level(text, None) for text in texts}
    variable = next((each for each in named if each.kind == "categorical"), None)
    spelling = {text: (variable and variable.find_level(text)) or text for text in texts}
    if variable and variable.levels and not any(map(variable.find_level, texts)):
        variable = None
    return variable, spelling


def _levels(
    found: pd.Categorical,
    spelt: dict[str, str],
    variable: Variable | None,
    people: Ints | None,
    declared: set[str],
) -> tuple[str, ...]:
    codes = found.codes
    if people is not None:
        codes = codes[~pd.DataFrame({"code": codes, "person": people}).duplicated().to_numpy()]
    counts = np.bincount(codes[codes >= 0], minlength=len(found.categories))
    sharing: Counter[str] = Counter()
    for text, count in zip(found.categories, counts.tolist(), strict=True):
        if text in spelt:
            sharing[spelt[text]] += count
    standard = {
        *YES_NO,
        *declared,
        *CATALOGUE["sex"].levels,
        *(variable.levels if variable else ()),
    }
    levels = [
        level
        for level, count in sharing.items()
        if level in standard
        or _is_code(level)
        or (count >= FEWEST_PEOPLE and len(level) <= _LONGEST_LEVEL)
    ]
    if levels and set(levels) <= set(YES_NO):
        return YES_NO
    return tuple(levels if found.ordered else sorted(levels, key=_natural))


def _is_code(text: str) -> bool:
    return len(text) <= 2 and text.isdecimal()


def _natural(text: str) -> tuple[int, str]:
    return (len(text), text) if text.isdecimal() else (_LONGEST_LEVEL, text)
