"""What all learners share: scikit-learn's interface around one bare fitting method."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from diarisk.arrays import Floats
from diarisk.fitting import FitContext, Sample
from diarisk.fitting.intake import validated_sample
from diarisk.predictors.compose import chain, in_blocks
from diarisk.predictors.links import probabilities
from diarisk.predictors.step import Step
from diarisk.prepare.basic import Needs, meet_needs


class Learner(ClassifierMixin, BaseEstimator):
    """A classifier that turns a `Sample` into a `Step` of plain arrays.

    A subclass takes its settings in the constructor, says what it `needs` of its columns, and
    implements `_learn`. Predictions always come from the plain arrays, so a saved model cannot
    differ from the fitted one.
    """

    needs: ClassVar[Needs] = Needs()
    platt_scaled: ClassVar[bool] = False
    """Whether the learner ends by calibrating itself on held-out rows."""
    random_state: int | None

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        levels: ArrayLike | None = None,
        context: FitContext | None = None,
    ) -> Self:
        """Fit to a numeric table, in which NaN is a missing value.

        Rows with the same value in `groups` stay together in every inner split. `levels` gives,
        per column, 0 for a number or else how many category codes (0, 1, ...) it holds.
        """
        sample, self.classes_ = validated_sample(self, X, y, sample_weight, groups, levels)
        self.predictor_ = self.learn(sample, context or FitContext())
        return self

    def learn(self, sample: Sample, context: FitContext) -> Step:
        """The fitting contract: a step from `sample`'s columns to margins. `self` is unchanged."""
        if (seed := getattr(self, "random_state", None)) is not None:
            context = replace(context, seed=seed)
        step, prepared = meet_needs(sample, self.needs)
        if (held := context.validation) is not None:
            context = replace(context, validation=held.with_columns(step(held.X), prepared.layout))
        return chain(step, self._learn(prepared, context))

    def with_settings(self, settings: Mapping[str, Any]) -> Self:
        """An unfitted copy with some settings changed."""
        return clone(self).set_params(**settings)

    def _learn(self, sample: Sample, context: FitContext) -> Step:
        """Fit to columns that meet `needs`, drawing all randomness from `context.seed`."""
        raise NotImplementedError

    def predict_proba(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        rows = validate_data(self, X, reset=False, dtype=np.float64, ensure_all_finite="allow-nan")
        return probabilities(in_blocks(self.predictor_, rows))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
