"""The steps that change columns, as scikit-learn transformers."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from diarisk.arrays import Floats
from diarisk.fitting import FitContext, Layout, Sample
from diarisk.predictors.columns import OneHot
from diarisk.prepare.pipeline import prepare
from diarisk.prepare.settings import Coding, Imputation, Preparation, Scaling


class Part(BaseEstimator):
    """One part of a `Preparation`, so that alone and in a plan it is the same code."""

    def _preparation(self) -> Preparation:
        raise NotImplementedError

    def _context(self) -> FitContext:
        return FitContext(seed=getattr(self, "random_state", None) or 0)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


class _Transformer(OneToOneFeatureMixin, TransformerMixin, Part):
    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
        levels: ArrayLike | None = None,
    ) -> Self:
        """Learn from `X` alone. `levels` is, per column, 0 for a number or its count of codes."""
        rows = validate_data(self, X, dtype=np.float64, ensure_all_finite="allow-nan")
        weight = _check_sample_weight(sample_weight, rows, ensure_non_negative=True)
        n, width = rows.shape
        layout = Layout.of(np.zeros(width, int) if levels is None else np.asarray(levels))
        if len(layout.levels) != width:
            raise ValueError(f"levels has {len(layout.levels)} entries for {width} columns.")
        sample = Sample(rows, np.zeros(n, int), weight, np.arange(n), 1, layout).take(weight > 0)
        prepared = prepare(sample, self._preparation(), self._context())
        self.step_, self.layout_ = prepared.step, prepared.sample.layout
        return self

    def transform(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        return self.step_(
            validate_data(self, X, reset=False, dtype=np.float64, ensure_all_finite="allow-nan")
        )

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> NDArray[Any]:
        names = super().get_feature_names_out(input_features)[self.layout_.variables]
        return names + np.array(self._suffixes(), dtype=object)

    def _suffixes(self) -> list[str]:
        return [""] * len(self.layout_.variables)


class SparseColumnDropper(_Transformer):
    """Drop columns with more than a share of missing values; categories may have a lower limit."""

    def __init__(self, max_missing: float = 0.5, max_missing_categories: float = 1.0) -> None:
        self.max_missing = max_missing
        self.max_missing_categories = max_missing_categories

    def _preparation(self) -> Preparation:
        return Preparation(**self.get_params())


class Imputer(_Transformer):
    """Fill numbers by `method` and categories by the mode. Indicators follow the columns."""

    def __init__(
        self,
        method: Imputation = "median",
        indicators: bool = False,
        random_state: int | None = None,
    ) -> None:
        self.method = method
        self.indicators = indicators
        self.random_state = random_state

    def _preparation(self) -> Preparation:
        return Preparation(impute=self.method, indicators=self.indicators)

    def _suffixes(self) -> list[str]:
        width = self.n_features_in_
        return [""] * width + ["_missing"] * (len(self.layout_.variables) - width)


class NumberScaler(_Transformer):
    """Scale the numbers, leaving category codes and missing values as they are."""

    def __init__(self, method: Scaling = "standard") -> None:
        self.method = method

    def _preparation(self) -> Preparation:
        return Preparation(scale=self.method)


class CategoryCoder(_Transformer):
    """Give each level of a category a column, or let its code stand as a number."""

    def __init__(self, method: Coding = "one_hot") -> None:
        self.method = method

    def _preparation(self) -> Preparation:
        return Preparation(coding=self.method)

    def _suffixes(self) -> list[str]:
        for step in self.step_.walk():
            if isinstance(step, OneHot):
                return [f"_{code}" if code >= 0 else "" for code in step.codes]
        return super()._suffixes()
