"""The ways to choose variables, as scikit-learn selectors."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from diarisk.arrays import Bools
from diarisk.fitting.intake import validated_sample
from diarisk.prepare.pipeline import prepare
from diarisk.prepare.selection.result import Ranker
from diarisk.prepare.selection.vote import FINAL
from diarisk.prepare.settings import Direction, EliminationModel, Method, Preparation
from diarisk.prepare.transformers import Part


class _Selector(SelectorMixin, Part):
    """After `fit`, `selection_` is the `Selection` and `scores_` has a score for each column."""

    _method: ClassVar[Method | None] = None
    rankers: Mapping[str, Ranker] | None = None

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        levels: ArrayLike | None = None,
    ) -> Self:
        """As for a learner. Give a category as one column of codes, so that it is judged whole."""
        sample, _ = validated_sample(self, X, y, sample_weight, groups, levels)
        prepared = prepare(sample, self._preparation(), self._context(), self.rankers)
        self.selections_ = prepared.selections
        self.selection_ = prepared.selections[FINAL]
        self.scores_ = np.array(list(self.selection_.scores.values()))
        return self

    def _preparation(self) -> Preparation:
        options = {"method": self._method} | self.get_params()
        options.pop("random_state", None)
        return Preparation.model_validate({"select": options})

    def _get_support_mask(self) -> Bools:
        check_is_fitted(self)
        return np.isin(np.arange(self.n_features_in_), self.selection_.variables)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


class CorrelationSelector(_Selector):
    """Keep the variables that meet every rule given; with none given, p ≤ 0.05."""

    def __init__(
        self,
        method: Literal["pearson", "spearman"] = "pearson",
        threshold: float | None = None,
        p_value: float | None = None,
        bonferroni: bool = False,
        keep: int | None = None,
    ) -> None:
        self.method = method
        self.threshold = threshold
        self.p_value = p_value
        self.bonferroni = bonferroni
        self.keep = keep


class _Ranking(_Selector):
    def __init__(self, keep: int | None = None, random_state: int | None = None) -> None:
        self.keep = keep
        self.random_state = random_state


class MutualInformationSelector(_Ranking):
    """Keep the variables that say most about the outcome, each taken alone."""

    _method = "mutual_information"


class MRMRSelector(_Ranking):
    """Keep variables that say much about the outcome and little about each other."""

    _method = "mrmr"


class ForestSelector(_Ranking):
    """Keep the variables most important to a random forest."""

    _method = "forest"


class RFESelector(_Selector):
    """Refit `model` and drop its least important variable until `keep` are left."""

    _method = "rfe"

    def __init__(
        self,
        model: EliminationModel = "logistic",
        keep: int | None = None,
        random_state: int | None = None,
    ) -> None:
        self.model = model
        self.keep = keep
        self.random_state = random_state


class BorutaSelector(_Selector):
    """Keep every variable that a forest prefers to shuffled copies."""

    _method = "boruta"

    def __init__(self, random_state: int | None = None) -> None:
        self.random_state = random_state


class AICSelector(_Selector):
    """Stepwise logistic regression. `selection_.path` lists its moves."""

    _method = "aic"

    def __init__(self, direction: Direction = "forward") -> None:
        self.direction = direction


class VoteSelector(_Selector):
    """Keep what most of `select`, written as in a plan, choose. `selections_` has each choice."""

    def __init__(
        self,
        select: Sequence[str | Mapping[str, Any]] = ("spearman", "mrmr", "aic"),
        votes: int | None = None,
        rankers: Mapping[str, Ranker] | None = None,
        random_state: int | None = None,
    ) -> None:
        self.select = select
        self.votes = votes
        self.rankers = rankers
        self.random_state = random_state

    def _preparation(self) -> Preparation:
        if not self.select:
            raise ValueError("select must list at least one selector.")
        return Preparation.model_validate({"select": self.select, "votes": self.votes})
