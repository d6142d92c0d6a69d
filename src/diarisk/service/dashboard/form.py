"""The form, made from a model's variables, and what its answers mean."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date

from diarisk.clinical.care import GLYCAEMIC, Chart
from diarisk.clinical.scores import SCORES
from diarisk.data import cells
from diarisk.data.column import Column, figure
from diarisk.model import RiskModel
from diarisk.service.dashboard.columns import FOR_CARE, SYMPTOMS, catalogue_level, optional_column
from diarisk.service.fields import input_columns, limits, problem_with

BLOOD, OTHER, EXTRA = "Glucose and HbA1c", "Other predictors", "For guidelines and published scores"
_GROUPS = {
    BLOOD: f"hba1c fasting_glucose glucose_2h glucose {SYMPTOMS}",
    "Patient": "age ethnicity sex pregnant known_diabetes pregnancies",
    "Measurements": "height weight bmi waist hip waist_to_height waist_to_hip skinfold systolic "
    "diastolic blood_pressure pulse sleep",
    "History and habits": "family_history parental_history pedigree hypertension antihypertensives "
    "high_cholesterol cardiovascular_disease gestational_diabetes pcos high_glucose_history "
    "steroids active fruit_or_vegetables smoker smoking_status",
}
_PLACES = [(key, group) for group, keys in _GROUPS.items() for key in keys.split()]
_ALWAYS_IN_SIGHT = ("age", "sex", "pregnant", "known_diabetes", SYMPTOMS, *GLYCAEMIC)
_LABELS = {
    "glucose": "Random glucose",
    SYMPTOMS: "Thirst, polyuria or weight loss",
    "sibling_history": "Sibling with diabetes",
    "distant_family_history": "More distant relative with diabetes",
}
_MOST_BUTTONS, _LONGEST_BUTTON = 2, 8


@dataclass(frozen=True)
class Field:
    id: str
    column: Column
    for_model: bool
    needed: bool = False
    """Whether the model gives no risk without it."""

    @property
    def key(self) -> str | None:
        """Its name in a chart. A model's own column has none, unless the catalogue knows it."""
        return self.column.variable if self.for_model else self.column.name

    @property
    def label(self) -> str:
        return _LABELS.get(self.key or "", self.column.label)

    @property
    def units(self) -> tuple[str, ...]:
        return self.column.entry.symbols if self.column.entry else ()

    @property
    def has_buttons(self) -> bool:
        levels = self.column.levels
        return 0 < len(levels) <= _MOST_BUTTONS and max(map(len, levels)) <= _LONGEST_BUTTON


@dataclass
class Answers:
    """A form as it was filled in. A field with an error counts as unknown."""

    values: dict[str, float | str | None] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)
    others: dict[str, object] = field(default_factory=dict)
    """By column name, what goes to the model as it stands."""
    errors: dict[Field, str] = field(default_factory=dict)
    hints: dict[Field, str] = field(default_factory=dict)
    given: dict[Field, str] = field(default_factory=dict)
    """Each answer, for people."""

    def chart(self, today: date) -> Chart:
        values = {key: value for key, value in self.values.items() if key != SYMPTOMS}
        symptoms = self.values.get(SYMPTOMS) == "yes"
        return Chart.of(values, self.units, today=today, symptoms=symptoms)


class Form:
    def __init__(self, model: RiskModel) -> None:
        own = [column for column in input_columns(model) if not column.derived]
        checked = model.eligibility.schema.columns if model.eligibility else ()
        needed = {column.name for column in checked if column.required}
        asked = dict.fromkeys([*FOR_CARE, *(key for s in SCORES.values() for key in s.inputs)])
        taken = {column.variable for column in own}
        self.fields = (
            *(Field(f"model-{i}", c, True, c.name in needed) for i, c in enumerate(own)),
            *(Field(key, optional_column(key), False) for key in asked if key not in taken),
        )

    def groups(self) -> dict[str, list[Field]]:
        """The fields in the order of a consultation."""
        groups: dict[str, list[Field]] = {name: [] for name in (*_GROUPS, OTHER, EXTRA)}
        order = {key: position for position, (key, _) in enumerate(_PLACES)}
        for each in sorted(self.fields, key=lambda f: order.get(f.key or "", len(order))):
            in_sight = each.for_model or each.key in _ALWAYS_IN_SIGHT
            groups[dict(_PLACES).get(each.key or "", OTHER) if in_sight else EXTRA].append(each)
        return {name: fields for name, fields in groups.items() if fields}

    def read(self, values: Mapping[str, str], units: Mapping[str, str]) -> Answers:
        """Both are by field id, as typed."""
        answers = Answers()
        for each in self.fields:
            text = values.get(each.id, "").strip()
            if each.column.levels:
                _read_choice(answers, each, text)
            elif text:
                _read_number(answers, each, text, units.get(each.id, each.column.unit))
        return answers


def _read_choice(answers: Answers, field: Field, text: str) -> None:
    """A category comes as its position, since its name may be any text at all."""
    column = field.column
    level = {str(code): level for code, level in enumerate(column.levels)}.get(text)
    if text and level is None:
        answers.errors[field] = "Choose one of the answers."
    if level is not None:
        answers.given[field] = level.replace("_", " ")
        if field.for_model:
            answers.others[column.name] = level
        if field.key:
            answers.values[field.key] = catalogue_level(column, level)


def _read_number(answers: Answers, field: Field, text: str, unit: str | None) -> None:
    column = field.column
    if problem := _problem(field, text, unit):
        answers.errors[field] = problem
        return
    number = cells.number(text).value
    if math.isnan(number):
        return
    answers.given[field] = f"{number:g} {unit or ''}".rstrip()
    if column.entry is None:
        answers.others[column.name] = number
        return
    answers.values[column.entry.key] = number
    if unit:
        answers.units[column.entry.key] = unit
    if unit != column.unit:
        converted = column.entry.convert(number, unit, column.unit)
        answers.hints[field] = f"That is {figure(converted)} {column.unit}."


def _problem(field: Field, text: str, unit: str | None) -> str | None:
    column = field.column
    if field.units and unit not in field.units:
        return f"Choose a unit: {' or '.join(field.units)}."
    if problem := problem_with(column, text, unit):
        return problem
    # In a file a zero may stand for "not measured". Here it would read as a very low glucose.
    if cells.number(text).value == 0 < limits(column, unit)[0]:
        return "This cannot be zero. Leave it empty if it is not known."
    return None
