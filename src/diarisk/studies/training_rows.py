"""One training set, prepared as a plan asks: in inner folds, or whole."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from diarisk.fitting import FitContext, Sample
from diarisk.learners.crossfit import InnerFold, inner_folds
from diarisk.predictors.compose import chain
from diarisk.prepare.pipeline import Preparation, Prepared, Ranker, Selection, prepare
from diarisk.studies.plan import Plan


@dataclass(frozen=True)
class TrainingRows:
    """Each form is prepared when a model first asks for it, and then serves them all."""

    sample: Sample
    plan: Plan
    context: FitContext
    rankers: Mapping[str, Ranker]
    leaked: Prepared | None
    """The columns' preparation, if the plan declares that it is learned before any split."""

    @cached_property
    def shared(self) -> Prepared | None:
        """The columns' preparation, where it is not learned afresh in each inner fold."""
        if self.leaked or not self.plan.prepare_once:
            return self.leaked
        return prepare_columns(self.sample, self.plan.preparation, self.context, self.rankers)

    @cached_property
    def remaining(self) -> tuple[Sample, Preparation]:
        """The rows after `shared`, and what is still to be done to them."""
        plan = self.plan
        preparation = plan.preparation
        if "resample_before_split" in plan.leaks:  # the cohort is balanced already
            preparation = preparation.model_copy(update={"resample": "none"})
        if self.shared is None:
            return self.sample, preparation
        rows = self.sample.with_columns(self.shared.step(self.sample.X), self.shared.sample.layout)
        return rows, _of_rows(preparation)

    @cached_property
    def folds(self) -> list[InnerFold]:
        rows, preparation = self.remaining
        folds = inner_folds(rows, self.context, preparation, self.rankers)
        return [replace(fold, prepared=self._after_shared(fold.prepared)) for fold in folds]

    @cached_property
    def whole(self) -> Prepared:
        return self._after_shared(prepare(*self.remaining, self.context, self.rankers))

    def _after_shared(self, prepared: Prepared) -> Prepared:
        if self.shared is None:
            return prepared
        return replace(prepared, step=chain(self.shared.step, prepared.step))

    def selections(self) -> list[dict[str, Selection]]:
        if not self.plan.preparation.select:
            return []
        if self.shared is not None:
            return [self.shared.selections]
        if self.plan.bagging:
            return [fold.prepared.selections for fold in self.folds]
        return [self.whole.selections]


def prepare_columns(
    sample: Sample, preparation: Preparation, context: FitContext, rankers: Mapping[str, Ranker]
) -> Prepared:
    """The steps that leave rows as they are. One-hot coding must wait for SMOTE-NC."""
    coding = "ordinal" if preparation.coding == "ordinal" else "none"
    changes = {"resample": "none", "coding": coding, "impute": preparation.imputation or "none"}
    return prepare(sample, preparation.model_copy(update=changes), context, rankers)


def _of_rows(preparation: Preparation) -> Preparation:
    """What remains after `prepare_columns`. A held-out row must never meet these steps."""
    steps = {"outliers", "z_limit", "iqr_factor", "resample", "neighbours"}
    one_hot = preparation.coding == "one_hot"
    return Preparation(**preparation.model_dump(include=steps | ({"coding"} if one_hot else set())))
