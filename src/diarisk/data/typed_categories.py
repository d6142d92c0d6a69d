"""A column of categories: its levels, their standard spellings, and the text that is let in."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from diarisk.arrays import Ints
from diarisk.clinical.variables import CATALOGUE, YES_NO, Variable
from diarisk.data import cells
from diarisk.data.cells import NOT_KNOWN
from diarisk.data.column import Column, standard_level
from diarisk.data.findings import Finding, counted
from diarisk.data.recognition import suspects
from diarisk.data.spec import ColumnSpec
from diarisk.data.typed import Typed, Unusable

MAX_CATEGORIES = 100
FEWEST_PEOPLE = 5
"""Text that fewer people share may be a name or a note, and must not reach a model file."""

_LONGEST_LEVEL = 80
FREE_TEXT = "it holds names, notes or other text that few rows share"


def type_categories(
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
        return Unusable(name, "free_text", FREE_TEXT)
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
    sexes = {text: sex.find_level(text) for text in texts}
    both = {"female", "male"} <= set(sexes.values())
    if sex in named or both:
        # Beside "H" for hombre, "M" is mujer.
        known = both or all(level for text, level in sexes.items() if text not in NOT_KNOWN)
        spelling = {text: (known and level) or text for text, level in sexes.items()}
        return sex if known and sex in named else None, spelling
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
