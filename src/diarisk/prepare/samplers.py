"""The steps that add or remove training rows, as samplers for imbalanced-learn's `Pipeline`."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import Tags

from diarisk.arrays import Floats
from diarisk.fitting import Sample
from diarisk.fitting.intake import validated_sample
from diarisk.prepare.pipeline import check_class_sizes, prepare
from diarisk.prepare.settings import OutlierRule, Preparation
from diarisk.prepare.transformers import Part


class _Sampler(Part):
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Only check the input: a sampler learns nothing that applies to new rows."""
        self._validated(X, y)
        return self

    def fit_resample(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        levels: ArrayLike | None = None,
    ) -> tuple[Floats, NDArray[Any]]:
        """The new training rows. `sample_weight_` and `groups_` (as codes) go with them."""
        sample, classes = self._validated(X, y, sample_weight, groups, levels)
        preparation = self._preparation()
        check_class_sizes(np.unique(sample.y, return_counts=True)[1].min(), preparation)
        rows = prepare(sample, preparation, self._context()).sample
        self.sample_weight_, self.groups_ = rows.weight, rows.groups
        return rows.X, classes[rows.y]

    def _validated(self, *arguments: Any) -> tuple[Sample, NDArray[Any]]:
        sample, classes = validated_sample(self, *arguments)
        # A plan would impute, but a sampler has no way to do the same to new rows.
        if self._preparation().synthesises and np.isnan(sample.X).any():
            raise ValueError("SMOTE cannot interpolate NaN. Put an Imputer before it.")
        return sample, classes

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


class OutlierRemover(_Sampler):
    """Remove training rows with a number beyond the z-score limit or the interquartile fences."""

    def __init__(
        self,
        outliers: OutlierRule | Sequence[OutlierRule] = "zscore",
        z_limit: float = 3.0,
        iqr_factor: float = 1.5,
    ) -> None:
        self.outliers = outliers
        self.z_limit = z_limit
        self.iqr_factor = iqr_factor

    def _preparation(self) -> Preparation:
        return Preparation(**self.get_params())


class Oversampler(_Sampler):
    """SMOTE, or SMOTE-NC where `levels` marks categories. Impute first."""

    def __init__(self, neighbours: int = 5, random_state: int | None = None) -> None:
        self.neighbours = neighbours
        self.random_state = random_state

    def _preparation(self) -> Preparation:
        return Preparation(resample="smote_nc", neighbours=self.neighbours)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = False
        return tags
