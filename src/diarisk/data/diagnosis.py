"""Outcomes derived from laboratory results and a recorded diagnosis, by ADA or WHO criteria."""

from collections.abc import Collection, Iterator

import numpy as np

from diarisk.arrays import Bools, Floats
from diarisk.clinical import criteria, roles
from diarisk.data import cells
from diarisk.data.findings import Finding, listing
from diarisk.data.outcome import Outcome
from diarisk.data.sheet import Sheet
from diarisk.data.typed import Typed
from diarisk.errors import InputError

# Each outcome's criteria, its classes, and the class of each of the three stages.
DERIVED_OUTCOMES: dict[str, tuple[criteria.Body, tuple[str, ...], tuple[int, int, int]]] = {
    "ada:diabetes": ("ada", ("no diabetes", "diabetes"), (0, 0, 1)),
    "ada:prediabetes": ("ada", ("normal", "prediabetes"), (0, 1, -1)),
    "ada:stage": ("ada", criteria.STAGES, (0, 1, 2)),
    "who:diabetes": ("who", ("no diabetes", "diabetes"), (0, 0, 1)),
}


def derived_outcome(sheet: Sheet, name: str) -> Outcome:
    """The worst stage that any result shows; diabetes also if it is recorded or treated."""
    body, classes, class_of = DERIVED_OUTCOMES[name]
    stages, rules = {}, []
    findings: list[Finding] = []
    for typed, staged, rule in _results(sheet, body, len(set(class_of[:2])) == 2):
        stages[typed.name] = staged
        findings += typed.findings
        rules.append(rule)
    if not stages:
        likely = listing(map(repr, filter(roles.is_glycaemic, sheet.headers)))
        raise InputError(
            f"{name} needs fasting glucose, HbA1c or 2-hour glucose, and no column is known to be "
            "one. Glucose of unknown fasting state cannot diagnose. Rename the column, or put "
            'variable = "fasting_glucose" (or "hba1c", "glucose_2h") under [columns.NAME] in a '
            f"plan.{f' Look at {likely}.' if likely else ''}"
        )
    for header, yes in _answers(
        sheet, {"known_diabetes", "diabetes_medication", "insulin_treatment"}
    ):
        stages[header] = np.where(yes, 2.0, np.nan)
        rules.append(f"{header} is yes (diabetes)")
    worst = np.nan_to_num(np.fmax.reduce(list(stages.values())), nan=-1).astype(np.int64)
    ineligible = [
        ("Pregnant, so the criteria do not apply", yes) for _, yes in _answers(sheet, {"pregnant"})
    ]
    if class_of[2] < 0:
        ineligible.append(("Has diabetes", worst == 2))
    message = (
        f"{name} is derived from {listing(rules)}. One abnormal result counts, whereas a clinical "
        "diagnosis needs two."
    )
    finding = Finding("derived_outcome", tuple(stages), message, "note")
    findings += _passed_over(sheet, stages)
    y = np.array([*class_of, -1])[worst]
    return Outcome(name, y, classes, tuple(stages), tuple(ineligible), (finding, *findings))


def _passed_over(sheet: Sheet, used: Collection[str]) -> Iterator[Finding]:
    """Without a test or a diagnosis that the table holds, some cases would be called healthy."""
    for header in sheet.headers:
        if header in used or sheet.spec(header).variable or roles.is_index(header):
            continue
        test, own = roles.is_glycaemic(header), roles.mentions_own_diabetes(header)
        typed = sheet.typed_if_sound(header) if test or own else None
        column = typed.column if typed else None
        if column and not column.variable and (own if column.levels else test):
            message = (
                f"{header} plays no part in the outcome, since it is not known to be a diagnostic "
                "test or a diagnosis. If it is one, rename it, or give its `variable` in a plan."
            )
            yield Finding("derived_outcome", (header,), message, "warning")


def _results(
    sheet: Sheet, body: criteria.Body, staged: bool
) -> Iterator[tuple[Typed, Floats, str]]:
    for header in sheet.headers:
        if not any(variable.key in criteria.TESTS for variable in sheet.suspects(header)):
            continue
        typed = sheet.typed(header)
        if isinstance(typed, Typed) and typed.column.variable and typed.column.unit:
            column, test, unit = typed.column, typed.column.variable, typed.column.unit
            lower, upper = map(column.show, criteria.cut_offs(test, unit, body))
            rule = f"prediabetes from {lower}, " * staged + f"diabetes from {upper}"
            values = _inside_limits(sheet, typed)
            yield typed, criteria.stage(test, values, unit, body), f"{header} ({rule})"


def _inside_limits(sheet: Sheet, typed: Typed) -> Floats:
    """A result of `<5.7` lies just below 5.7, not on it."""
    series = sheet.table[typed.name]
    below = cells.parse_numbers(series).censored
    if below.any():
        below = below & series.astype(str).str.match(r"\s*<(?!=)").to_numpy(dtype=bool)
    return typed.values - 0.001 * below


def _answers(sheet: Sheet, keys: set[str]) -> Iterator[tuple[str, Bools]]:
    """The columns that answer these yes/no variables, each with the rows that say yes."""
    for header in sheet.headers:
        named = sheet.suspects(header)
        if not any(variable.key in keys for variable in named):
            continue
        typed = sheet.typed(header)
        if isinstance(typed, Typed) and typed.column.variable not in {None, *keys}:
            continue
        found = sheet.labels(header)
        answers = [cells.yes_no(text) for text in found.categories]
        unclear = [text for text in found.categories if cells.yes_no(text) is None]
        if any(map(str.isdecimal, unclear)) or (unclear and True not in answers):
            if named[0].key not in keys:
                continue
            raise InputError(
                f"{header!r} bears on the outcome, but its values "
                f"({listing(map(repr, found.categories))}) are not yes and no. In a plan, under "
                f'[columns."{header}"], put labels = {{1 = "yes", 2 = "no"}} or variable = "none".'
            )
        yield header, np.array([answer is True for answer in answers] + [False])[found.codes]
