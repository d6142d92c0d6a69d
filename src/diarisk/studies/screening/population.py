"""The inputs of `screening`, and the NHANES adults to whom it applies."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from diarisk.arrays import Bools, Floats, Ints
from diarisk.clinical.criteria import stage
from diarisk.clinical.scores_items import answers_from

REQUIRED = ("age", "sex", "bmi")
HISTORY_AND_EXAM = (
    *("waist", "systolic", "diastolic", "pulse", "sleep", "ethnicity", "hypertension"),
    *("high_cholesterol", "family_history", "gestational_diabetes", "active", "smoker"),
)
LABS = ("hdl", "cholesterol", "triglycerides", "wbc", "nlr")
OPTIONAL = (*HISTORY_AND_EXAM, *LABS)
INPUTS = (*REQUIRED, *OPTIONAL)

# From this cycle on, family history means close relatives, as it does in the model's form.
FIRST_REFERENCE_YEAR = 2005
_FIRST_YEAR_WITH_ASIAN = 2011


@dataclass(frozen=True, eq=False)
class Population:
    """Adults with a BMI and an HbA1c, who are not pregnant and have no diagnosis or treatment."""

    table: pd.DataFrame

    @classmethod
    def of(cls, nhanes: pd.DataFrame) -> Self:
        barred = ["pregnant", "known_diabetes", "diabetes_medication", "insulin_treatment"]
        measured = nhanes[["bmi", "hba1c"]].notna().all(axis=1)
        return cls(nhanes[measured & ~nhanes[barred].eq("yes").any(axis=1)])

    def __len__(self) -> int:
        return len(self.table)

    def where(self, rows: Bools) -> Self:
        return type(self)(self.table[rows])

    def column(self, name: str) -> Floats:
        return self.table[name].to_numpy(float)

    @cached_property
    def X(self) -> Floats:
        answers = answers_from({key: self.table[key] for key in INPUTS}, INPUTS)
        X = np.column_stack([answers[key] for key in INPUTS])
        # Until Asians had a category, "other" meant something else than it does in the form.
        unclear = (self.table["ethnicity"] == "other") & (self.year < _FIRST_YEAR_WITH_ASIAN)
        X[unclear, INPUTS.index("ethnicity")] = np.nan
        return X

    @cached_property
    def year(self) -> Ints:
        """The first year of each person's cycle."""
        return self.table["cycle"].str[:4].to_numpy(int)

    @cached_property
    def fasted(self) -> Bools:
        return ~np.isnan(self.column("fasting_glucose"))

    @cached_property
    def reference(self) -> Bools:
        """Those to whom risks are calibrated and on whom they are judged: both tests are known."""
        return self.fasted & (self.year >= FIRST_REFERENCE_YEAR)

    @cached_property
    def stage(self) -> Ints:
        """The worse of the ADA stages by fasting glucose and by HbA1c."""
        by_glucose = stage("fasting_glucose", self.column("fasting_glucose"), "mg/dL")
        return np.fmax(by_glucose, stage("hba1c", self.column("hba1c"), "%")).astype(int)


def withhold(X: Floats, keys: tuple[str, ...]) -> Floats:
    """A copy of the inputs in which these are unknown."""
    return np.where(np.isin(INPUTS, keys), np.nan, X)
