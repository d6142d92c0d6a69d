"""Published risk scores. A score with an unknown item is a range. See docs/scores.md."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from diarisk.arrays import Bools, Floats
from diarisk.clinical.scores_items import Item, Values, answers_from, code, keys_of

__all__ = ["SCORES", "Score", "ScoreRange", "Values", "code", "published_scores"]

_WHITE, _ASIAN = code("ethnicity", "white"), code("ethnicity", "asian")
_FORMER_SMOKER = code("smoking_status", "former")


@dataclass(frozen=True, eq=False)
class Score:
    label: str
    predicts: str
    horizon: float | None
    """In years, for a score of future diabetes; None for one that detects it now."""
    cutoff: float | None
    """The score from which its authors call for action, if they name one."""
    ages: tuple[float, float]
    """The ages for which it was made."""
    source: str
    needs: tuple[str, ...]
    """The catalogue keys without which its range is too wide to rank a cohort."""
    items: tuple[Item, ...]
    intercept: float | None = None
    """If given, the items are log-odds, and the score runs from 0 to 1. It is still no risk."""

    @property
    def inputs(self) -> tuple[str, ...]:
        """Every catalogue key that it reads."""
        return keys_of(self.items)


@dataclass(frozen=True, eq=False)
class ScoreRange:
    """The least and the most that each patient could score. They agree if nothing is missing."""

    score: Score
    low: Floats
    high: Floats
    unknown: Mapping[str, Bools]
    """For each input, the patients for whom it is unknown in an item that is left open."""

    @property
    def positive(self) -> Bools:
        """Whoever reaches the cut-off, whatever the unknown answers are."""
        return self.low >= (self.score.cutoff or np.nan)

    @property
    def negative(self) -> Bools:
        """Whoever stays below it, whatever the unknown answers are."""
        return self.high < (self.score.cutoff or np.nan)


def published_scores(values: Values) -> dict[str, ScoreRange]:
    """Every score in `SCORES`, for one patient or for arrays of them.

    >>> ada = published_scores({"age": 52, "sex": "male", "bmi": 31, "active": True})["ada"]
    >>> float(ada.low), float(ada.high)
    (5.0, 7.0)
    """
    answers = answers_from(values, (key for score in SCORES.values() for key in score.inputs))
    return {name: _range(score, answers) for name, score in SCORES.items()}


def _range(score: Score, answers: Mapping[str, Floats]) -> ScoreRange:
    spans = [item.span(answers) for item in score.items]
    unknown: dict[str, Any] = dict.fromkeys(score.inputs, False)
    for item, (least, most) in zip(score.items, spans, strict=True):
        for key in item.keys:
            unknown[key] = unknown[key] | (np.isnan(answers[key]) & (least < most))
    ends = np.sum(spans, axis=0)
    if score.intercept is not None:
        ends = 1 / (1 + np.exp(-score.intercept - ends))
    return ScoreRange(score, ends[0], ends[1], unknown)


def _bands(value: Floats, points: Mapping[float, float]) -> Floats:
    """The points of the highest band whose lower end the value reaches."""
    return np.array([0, *points.values()])[np.searchsorted(list(points), value, side="right")]


def overweight(bmi: Floats, ethnicity: Floats) -> Bools:
    """By the American Diabetes Association's cut-offs: 25, or 23 for Asian Americans."""
    return bmi >= np.where(ethnicity == _ASIAN, 23, 25)


def _findrisc_waist(waist: Floats, sex: Floats) -> Floats:
    return 3 * (waist >= np.where(sex, 94, 80)) + (waist > np.where(sex, 102, 88))


def _cambridge_family(
    family_history: Floats, parental_history: Floats, sibling_history: Floats
) -> Floats:
    either = np.maximum.reduce([family_history, parental_history, sibling_history])
    return np.where(parental_history * sibling_history, 0.753, 0.728 * either)


def _cambridge_smoking(smoker: Floats, smoking_status: Floats) -> Floats:
    return np.where(smoker, 0.855, -0.218 * (smoking_status == _FORMER_SMOKER))


def _framingham_pressure(systolic: Floats, diastolic: Floats, antihypertensives: Floats) -> Floats:
    return 2.0 * ((systolic >= 130) | (diastolic >= 85) | (antihypertensives == 1))


# Sex is 1 for male.
SCORES: Mapping[str, Score] = {
    "ada": Score(
        label="ADA risk test",
        predicts="undiagnosed diabetes or prediabetes",
        horizon=None,
        cutoff=5,
        ages=(18, np.inf),
        source="ADA and CDC, after Bang et al. 2009, Ann Intern Med 151:775",
        needs=("age", "sex", "bmi", "family_history", "hypertension", "active"),
        items=(
            Item(lambda age: _bands(age, {40: 1, 50: 2, 60: 3})),
            Item(lambda sex, gestational_diabetes: np.maximum(sex, gestational_diabetes)),
            Item(lambda family_history: family_history),
            Item(lambda hypertension: hypertension),
            Item(lambda active: 1 - active),
            Item(lambda bmi, ethnicity: overweight(bmi, ethnicity) + _bands(bmi, {30: 1, 40: 2})),
        ),
    ),
    "findrisc": Score(
        label="FINDRISC",
        predicts="type 2 diabetes within 10 years",
        horizon=10,
        cutoff=15,
        ages=(35, 64),
        source="Lindström and Tuomilehto 2003, Diabetes Care 26:725; the eight-item form",
        needs=("age", "sex", "bmi", "waist", "active", "family_history"),
        items=(
            Item(lambda age: _bands(age, {45: 2, 55: 3, 65: 4})),
            Item(lambda bmi: (bmi >= 25) + 2 * (bmi > 30)),
            Item(_findrisc_waist),
            Item(lambda active: 2 * (1 - active)),
            Item(lambda fruit_or_vegetables: 1 - fruit_or_vegetables),
            Item(lambda antihypertensives: 2 * antihypertensives),
            Item(lambda high_glucose_history: 5 * high_glucose_history),
            Item(
                lambda family_history, distant_family_history: np.maximum(
                    5 * family_history, 3 * distant_family_history
                )
            ),
        ),
    ),
    "leicester": Score(
        label="Leicester score",
        predicts="undiagnosed diabetes or impaired glucose regulation",
        horizon=None,
        cutoff=16,
        ages=(40, 75),
        source="Gray et al. 2010, Diabet Med 27:887",
        needs=("age", "sex", "bmi", "waist", "family_history", "hypertension"),
        items=(
            Item(lambda age: _bands(age, {50: 5, 60: 9, 70: 13})),
            Item(lambda sex: sex),
            Item(lambda ethnicity: 6 * (ethnicity != _WHITE)),
            Item(lambda family_history: 5 * family_history),
            Item(lambda hypertension: 5 * hypertension),
            Item(lambda waist: _bands(waist, {90: 4, 100: 6, 110: 9})),
            Item(lambda bmi: _bands(bmi, {25: 3, 30: 5, 35: 8})),
        ),
    ),
    "cambridge": Score(
        label="Cambridge score",
        predicts="undiagnosed diabetes",
        horizon=None,
        cutoff=0.199,
        ages=(40, 64),
        source="Griffin et al. 2000, Diabetes Metab Res Rev 16:164",
        needs=("age", "sex", "bmi", "family_history", "antihypertensives"),
        intercept=-6.322,
        items=(
            Item(lambda age: 0.063 * age, trials={"age": (18, 100)}),
            Item(lambda sex: -0.879 * (1 - sex)),
            Item(lambda antihypertensives: 1.222 * antihypertensives),
            Item(lambda steroids: 2.191 * steroids),
            Item(lambda bmi: _bands(bmi, {25: 0.699, 27.5: 1.970, 30: 2.518})),
            Item(_cambridge_family),
            Item(_cambridge_smoking),
        ),
    ),
    "framingham": Score(
        label="Framingham Offspring score",
        predicts="type 2 diabetes within 8 years",
        horizon=8,
        cutoff=None,
        ages=(45, 64),
        source="Wilson et al. 2007, Arch Intern Med 167:1068; the simple clinical model",
        needs=("sex", "bmi", "fasting_glucose", "hdl", "triglycerides", "systolic", "diastolic"),
        items=(
            Item(lambda fasting_glucose: 10 * (fasting_glucose >= 100)),
            Item(lambda bmi: _bands(bmi, {25: 2, 30: 5})),
            Item(lambda hdl, sex: 5 * (hdl < np.where(sex, 40, 50))),
            Item(lambda parental_history: 3 * parental_history),
            Item(lambda triglycerides: 3 * (triglycerides >= 150)),
            Item(_framingham_pressure),
        ),
    ),
}
