"""A cohort in an order of its own, so that no result depends on how the file was sorted."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from diarisk.arrays import Ints
from diarisk.data.cohort import Cohort
from diarisk.evaluate import Design
from diarisk.fitting import Layout, Sample
from diarisk.predictors.columns import Take
from diarisk.predictors.compose import chain
from diarisk.predictors.step import Step


@dataclass(frozen=True)
class Arranged:
    cohort: Cohort
    sample: Sample
    """Columns sorted by name and rows by value. `layout.variables` are the schema's numbers."""
    rows: Ints
    """For each row of `sample`, its place in the cohort."""

    @classmethod
    def of(cls, cohort: Cohort) -> Self:
        names = [(column.variable or column.name).casefold() for column in cohort.schema.columns]
        columns = np.argsort(names, kind="stable")
        weight = np.ones(len(cohort.y)) if cohort.weight is None else cohort.weight
        # Each row as one string of bytes sorts many times faster than column by column.
        keys = np.column_stack([np.nan_to_num(cohort.X[:, columns], nan=np.inf), weight, cohort.y])
        keys = np.ascontiguousarray(keys, dtype=">f4")
        rows = np.argsort(keys.view(f"S{keys.shape[1] * 4}").ravel(), kind="stable")
        sample = Sample(
            X=cohort.X[np.ix_(rows, columns)],
            y=cohort.y[rows].astype(np.int64),
            weight=weight[rows] / weight.mean(),  # penalties assume about one per row
            groups=pd.factorize(cohort.groups[rows])[0],
            n_classes=len(cohort.classes),
            layout=Layout.of(cohort.schema.levels).take(columns),
        )
        return cls(cohort, sample, rows)

    def for_schema(self, predictor: Step) -> Step:
        """A predictor of the sample's columns, made to take the schema's."""
        return chain(Take(self.sample.layout.variables), predictor)

    def design(self, rows: Ints, prevalence: float | None) -> Design:
        """How these rows of the sample are to be weighted and resampled in statistics.

        Risks for a stated prevalence are judged on rows weighted to that prevalence.
        """
        part = self.sample.take(rows)
        weight = None if self.cohort.weight is None else part.weight
        if prevalence is not None:
            share = self.sample.class_shares[-1]
            event = part.y == part.n_classes - 1
            weight = part.weight * np.where(
                event, prevalence / share, (1 - prevalence) / (1 - share)
            )
        grouped = len(np.unique(part.groups)) < len(part)
        return Design(weight=weight, clusters=part.groups if grouped else None)
