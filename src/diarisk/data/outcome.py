"""The outcome as class codes, from a column of labels or from bands of a numeric column."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from diarisk.arrays import Bools, Ints
from diarisk.clinical import roles
from diarisk.clinical.spelling import compact
from diarisk.data import cells
from diarisk.data.findings import Finding, counted, listing
from diarisk.data.sheet import Sheet
from diarisk.data.spec import Bands, CohortSpec
from diarisk.data.stand_ins import stand_ins
from diarisk.errors import InputError

_STAGE_WORDS = (
    "normal normoglycaemia normoglycemia normoglycaemic normoglycemic ngt healthy control none "
    "nd testednegative",
    "prediabetes prediabetic pre p predm pd borderline ifg igt intermediate",
    "diabetes diabetic diabetesmellitus d dm t2d t2dm dm2 type2 type2diabetes case event "
    "type2diabetesmellitus incidentdiabetes",
)
_STAGE_OF = {word: stage for stage, text in enumerate(_STAGE_WORDS) for word in text.split()}
_OUTCOME_WORDS = frozenset({"outcome", "class", "label", "target", "status", "event", "case", "y"})
_MOST_VALUES = 20


@dataclass(frozen=True, eq=False)
class Outcome:
    name: str
    y: Ints
    """Class codes; -1 where the outcome is not known."""
    classes: tuple[str, ...]
    """In order of severity."""
    sources: tuple[str, ...] = ()
    """The columns from which it is derived; none if it was recorded."""
    ineligible: tuple[tuple[str, Bools], ...] = ()
    """Rows to which the outcome does not apply, by reason."""
    findings: tuple[Finding, ...] = ()


def no_outcome_error(headers: Sequence[str]) -> InputError:
    likely = [h for h in headers if compact(h) in _OUTCOME_WORDS or roles.mentions_own_diabetes(h)]
    offer = f"Likely columns: {listing(map(repr, likely))}" if likely else ""
    return InputError(
        "Name the outcome with --outcome COL, or derive it from laboratory values with "
        f"--outcome ada:diabetes. {offer or 'The columns are ' + listing(map(repr, headers), 30)}."
    )


def recorded_outcome(sheet: Sheet, header: str, spec: CohortSpec) -> Outcome:
    found = sheet.labels(header)
    codes = np.array([float(t) for t in found.categories if t.removeprefix("-").isdecimal()])
    unknown = cells.NOT_KNOWN | set(map(cells.label, stand_ins(codes.repeat(2))))
    unknown -= set(map(cells.label, (spec.event, *spec.classes)))
    texts = [text for text in found.categories if text not in unknown]
    if len(texts) > _MOST_VALUES:
        raise InputError(
            f"The outcome {header!r} has {len(texts):,} different values, so it is not a class. "
            "Use --outcome ada:diabetes, or cut it into classes with [bands] in a plan."
        )
    spellings = _spellings(sheet, header, found, texts)
    outcome = classify(header, found, spellings, spec)
    rows = np.bincount(outcome.y[outcome.y >= 0], minlength=3)
    if not spec.classes and outcome.classes[-1] == "2" and 0 < rows[2] < min(10, rows[1] / 20):
        raise InputError(
            f"The outcome {header!r} is 2 in only {counted(rows[2], 'row')}, which may be a slip "
            'or mean "not known". Empty those cells or, if 2 is a third class, list `classes` in '
            "a plan."
        )
    return outcome


def banded_outcome(sheet: Sheet, header: str, bands: Bands, spec: CohortSpec) -> Outcome:
    """Bands apply to the values as recorded: a plan that cuts at 70 decides what a zero is."""
    values = cells.parse_numbers(sheet.table[header]).values
    unknown = [cells.number(code).value for code in sheet.spec(header).missing]
    known = ~np.isnan(values) & ~np.isin(values, unknown)
    names = pd.Series(np.array(bands.labels)[np.digitize(values, bands.cuts)]).where(known)
    spellings = {cells.label(name) or name: name for name in bands.labels}
    outcome = classify(header, cells.labels(names), spellings, spec, rising=True)
    return Outcome(f"{header} band", outcome.y, outcome.classes, (header,), (), outcome.findings)


def classify(
    name: str,
    found: pd.Categorical,
    spellings: dict[str, str],
    spec: CohortSpec,
    rising: bool = False,
) -> Outcome:
    """Order the labels in `spellings` into classes. With `rising`, their order may decide."""
    texts = list(spellings)
    findings: tuple[Finding, ...] = ()
    if spec.event is not None:
        event = _same_as(spec.event, texts, name, "--event")
        rest = [text for text in texts if text not in event]
        members = [rest, event]
    elif spec.classes:
        members = [_same_as(text, texts, name, "classes") for text in spec.classes]
    else:
        members = _by_severity(texts) or ([[text] for text in texts] if rising else [])
    _check_classes(name, members, spellings)
    classes = [spellings[group[0]] for group in members]
    if spec.event is not None and len(rest) > 1 and rest not in _by_severity(texts):
        classes[0] = f"not {classes[-1]}"
        others = listing(sorted(spellings[text] for text in members[0]))
        message = f"{name}: {classes[-1]} is the event; {others} are all non-events."
        findings = (Finding("outcome_pooled", (name,), message, "note"),)
    code = {text: k for k, group in enumerate(members) for text in group}
    y = np.array([code.get(text, -1) for text in found.categories] + [-1])[found.codes]
    return Outcome(name, y, tuple(classes), findings=findings)


def _spellings(
    sheet: Sheet, header: str, found: pd.Categorical, texts: list[str]
) -> dict[str, str]:
    """Each label as the file most often writes it, the commonest label first."""
    written: dict[str, str] = {}
    if not sheet.spec(header).labels:
        counts = sheet.table[header].astype(str).str.strip().value_counts().sort_index()
        for cell in counts.sort_values(ascending=False, kind="stable").index:
            written.setdefault(cell.casefold(), cell)
    rows = found.value_counts()
    return {text: written.get(text, text) for text in sorted(texts, key=lambda text: -rows[text])}


def named_stage(label: str) -> int | None:
    """0, 1 or 2 where a label names a stage of glycaemia. A yes or a case could be of any."""
    return None if compact(label) in {"case", "event"} else _worded_stage(label)


def _worded_stage(label: str) -> int | None:
    word = compact(label)
    denial = re.fullmatch("(non|not|no|without)(.+)", "no" * label.endswith("-") + word)
    if denial and _STAGE_OF.get(denial[2]) == 2:
        return 0
    return _STAGE_OF.get(word)


def _stage(text: str, texts: Sequence[str]) -> int | None:
    """0, 1 or 2 where a label says how severe it is, in the company of `texts`."""
    codes = {other for other in texts if other.lstrip("-").isdecimal()}
    if text in codes and not codes <= {"0", "1"}:
        known = {("0", "1", "2"): (0, 1, 2), ("0", "2"): (0, 2), ("-1", "1"): (0, 2)}.get(
            tuple(sorted(codes))
        )
        return known[sorted(codes).index(text)] if known else None
    answer = cells.yes_no(text)
    return _worded_stage(text) if answer is None else 2 * answer


def _by_severity(texts: Sequence[str]) -> list[list[str]]:
    """The labels of each class, the mildest first; nothing if that is not obvious."""
    stages = {text: _stage(text, texts) for text in texts}
    if None in stages.values():
        return []
    members = [[text for text in texts if stages[text] == stage] for stage in range(3)]
    return [group for group in members if group]


def _same_as(wanted: str, texts: Sequence[str], name: str, asked_by: str) -> list[str]:
    """The labels that `wanted` names: itself, and other spellings of the same yes or no."""
    text = cells.label(wanted) or wanted
    stage = _stage(text, texts)
    words = [each for each in texts if stage is not None and _stage(each, texts) == stage]
    if text in texts and cells.yes_no(text) is None:
        return [text]
    if words:
        return words
    if text in texts:
        return [text]
    raise InputError(
        f"{asked_by}: the outcome {name!r} is never {wanted!r}. "
        f"Its values are {listing(map(repr, sorted(texts)), _MOST_VALUES)}."
    )


def _check_classes(name: str, members: list[list[str]], spellings: dict[str, str]) -> None:
    values = listing(sorted(map(repr, spellings.values())), _MOST_VALUES)
    placed = [text for group in members for text in group]
    if len(spellings) < 2 or len(members) == 1 or not all(members):
        raise InputError(
            f"The outcome {name!r} has {f'only one class ({values})' if values else 'no values'}. "
            "A model needs people with and without the event: check the column and any rules."
        )
    if not members:
        raise InputError(
            f"The outcome {name!r} has the values {values}, and it is not obvious which is the "
            "event. Name it with --event VALUE, or list `classes` in a plan, the mildest first."
        )
    if sorted(placed) != sorted(spellings) or len(members) > 3:
        raise InputError(
            f"The outcome {name!r} has the values {values}. `classes` must name two or three "
            "classes that cover each value once; exclude other rows with a rule, or use --event."
        )
