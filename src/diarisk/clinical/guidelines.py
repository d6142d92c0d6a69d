"""Who is due for a blood test, by the ADA and the USPSTF. A model's risk never overrides them."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from diarisk.arrays import Bools, Floats
from diarisk.clinical.scores import overweight
from diarisk.clinical.scores_items import Item, Values, answers_from, code, keys_of

_ADULT = 18
_PERHAPS = 0.5  # an item's value where even a known answer does not settle it
_WHITE, _OTHER = code("ethnicity", "white"), code("ethnicity", "other")


@dataclass(frozen=True, eq=False)
class Guideline:
    """A rule for adults who have no symptoms, are not pregnant and have no diagnosis."""

    label: str
    source: str
    retest: str
    criteria: Mapping[str, tuple[Item, ...]]
    """Each reason to test, with the conditions that must all hold."""

    @property
    def inputs(self) -> tuple[str, ...]:
        return keys_of(item for conditions in self.criteria.values() for item in conditions)


@dataclass(frozen=True, eq=False)
class Advice:
    """Where neither `due` nor `not_due` holds, the answer depends on something unknown."""

    guideline: Guideline
    due: Bools
    not_due: Bools
    reasons: Mapping[str, Bools]
    """For each reason to test, who is known to meet it."""


def whom_to_test(values: Values) -> dict[str, Advice]:
    """The advice of each guideline in `GUIDELINES`, for one patient or for arrays of them.

    >>> advice = whom_to_test({"age": 40, "bmi": 22})
    >>> bool(advice["ada"].due), bool(advice["uspstf"].due)
    (True, False)
    """
    answers = answers_from(values, (key for each in GUIDELINES.values() for key in each.inputs))
    return {name: _advice(guideline, answers) for name, guideline in GUIDELINES.items()}


def _advice(guideline: Guideline, answers: Mapping[str, Floats]) -> Advice:
    spans = {
        reason: np.min([item.span(answers) for item in conditions], axis=0)
        for reason, conditions in guideline.criteria.items()
    }
    surely, possibly = np.max(list(spans.values()), axis=0)
    reasons = {reason: span[0] == 1 for reason, span in spans.items()}
    return Advice(guideline, surely == 1, possibly == 0, reasons)


def _high_risk_ethnicity(ethnicity: Floats) -> Floats:
    """The group "other" holds Native Americans and Pacific Islanders, whom the ADA lists."""
    return np.where(ethnicity == _OTHER, _PERHAPS, ethnicity != _WHITE)


def _raised_pressure(hypertension: Floats, systolic: Floats, diastolic: Floats) -> Bools:
    return (hypertension == 1) | (systolic >= 130) | (diastolic >= 80)


_OVERWEIGHT_ADULT = (Item(lambda age: age >= _ADULT), Item(overweight))
_RISK_FACTORS = {
    "a parent, sibling or child with diabetes": Item(lambda family_history: family_history),
    "a high-risk ethnicity": Item(_high_risk_ethnicity),
    "cardiovascular disease": Item(lambda cardiovascular_disease: cardiovascular_disease),
    "hypertension, or a pressure of 130/80 or more": Item(_raised_pressure),
    "low HDL or high triglycerides": Item(
        lambda hdl, triglycerides: (hdl < 35) | (triglycerides > 250)
    ),
    "polycystic ovary syndrome": Item(lambda pcos: pcos),
    "physical inactivity": Item(lambda active: 1 - active),
}

GUIDELINES: Mapping[str, Guideline] = {
    "ada": Guideline(
        label="ADA",
        source="American Diabetes Association, Standards of Care 2024, section 2",
        retest="yearly after prediabetes, otherwise at least every 3 years",
        criteria={
            "age 35 or over": (Item(lambda age: age >= 35),),
            **{
                f"overweight with {factor}": (*_OVERWEIGHT_ADULT, item)
                for factor, item in _RISK_FACTORS.items()
            },
            "severe obesity": (*_OVERWEIGHT_ADULT, Item(lambda bmi: bmi >= 40)),
            "past gestational diabetes": (Item(lambda gestational_diabetes: gestational_diabetes),),
            "past high glucose": (Item(lambda high_glucose_history: high_glucose_history),),
        },
    ),
    "uspstf": Guideline(
        label="USPSTF",
        source="US Preventive Services Task Force 2021, JAMA 326:736, grade B",
        retest="every 3 years is reasonable",
        criteria={
            "age 35 to 70 with overweight": (
                Item(lambda age: (age >= 35) & (age < 71), trials={"age": (0, 35)}),
                Item(overweight),
            )
        },
    ),
}
