"""A cohort in an order of its own, so that no result depends on how the file was sorted."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from diarisk.arrays import Floats, Ints
from diarisk.data.cohort import Cohort
from diarisk.evaluate import Design
from diarisk.fitting import Layout, Sample
from diarisk.predictors.columns import Take
from diarisk.predictors.compose import chain
from diarisk.predictors.step import Step
from diarisk.studies.structure import Structure


@dataclass(frozen=True)
class Arranged:
    cohort: Cohort
    sample: Sample
    """Columns sorted by name and rows by value. `layout.variables` are the schema's numbers.

    Whoever left before the horizon is here without weight, to be given a risk.
    """
    rows: Ints
    """For each row of `sample`, its place in the cohort."""
    structure: Structure

    @classmethod
    def of(cls, cohort: Cohort, structure: Structure | None = None) -> Self:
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
            weight=about_one(weight[rows]),
            groups=pd.factorize(cohort.groups[rows])[0],
            n_classes=len(cohort.classes),
            layout=Layout.of(cohort.schema.levels).take(columns),
        )
        return cls(cohort, sample, rows, structure or Structure())

    @property
    def known(self) -> Sample:
        """The rows whose outcome is known, from which a model can learn."""
        known = self.sample.weight > 0
        return self.sample if known.all() else self.sample.take(known)

    @property
    def sampling_weight(self) -> Floats | None:
        """The cohort's weights, without those for censoring."""
        follow_up = self.structure.follow_up
        return follow_up.weight if follow_up else self.cohort.weight

    def for_schema(self, predictor: Step) -> Step:
        """A predictor of the sample's columns, made to take the schema's."""
        return chain(Take(self.sample.layout.variables), predictor)

    def design(self, rows: Ints, prevalence: float | None) -> Design:
        """How these rows of the sample are to be weighted and resampled to describe predictors.

        Risks for a stated prevalence are judged on rows weighted to that prevalence.
        """
        part = self.sample.take(rows)
        weight = None if self.cohort.weight is None else part.weight
        if follow_up := self.structure.follow_up:
            weight = follow_up.weight[self.rows[rows]]
        if prevalence is not None:
            weight = part.at_prevalence(prevalence).weight
        grouped = len(pd.unique(part.groups)) < len(part)
        return Design(weight=weight, clusters=part.groups if grouped else None)

    def test_design(self, rows: Ints, prevalence: float | None) -> Design:
        """The design for judging predictions: with censoring, and a survey's strata and clusters.

        The censoring curve is that of these rows, since a later period has had less follow-up.
        """
        design, structure, own = self.design(rows, prevalence), self.structure, self.rows[rows]
        if structure.follow_up:
            design = replace(design, weight=structure.follow_up.weights(own))
        if structure.clusters is not None:
            design = replace(design, clusters=structure.clusters[own])
        return design if structure.strata is None else replace(design, strata=structure.strata[own])


def about_one(weight: Floats) -> Floats:
    """Penalties assume about one for each row that has any."""
    return weight / weight[weight > 0].mean() if weight.any() else weight
