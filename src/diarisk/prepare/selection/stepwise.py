"""Stepwise logistic regression on the information criterion of Akaike (1974)."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from diarisk.arrays import Bools, Floats, Ints
from diarisk.fitting import Sample
from diarisk.fitting.likelihood import Logistic, LogisticFit
from diarisk.prepare.selection.regression import INTERCEPT, logistic_problem
from diarisk.prepare.selection.result import Move, Selection
from diarisk.prepare.settings import Direction

# Score and Wald tests rank all moves for the price of one fit; only this many are then refitted.
SHORTLIST = 5


class _Model(NamedTuple):
    included: Bools
    fit: LogisticFit
    """With a zero coefficient for each column left out."""
    aic: float


def stepwise(sample: Sample, direction: Direction) -> Selection:
    """Make the move that lowers AIC most, until none does. "both" starts with no variable.

    A variable's score is by how much AIC would be higher without it than with it, given the rest
    of the final model, according to its Wald or score statistic.
    """
    search = _Search(*logistic_problem(sample))
    width = sample.X.shape[1]
    varies = np.isin(np.arange(width), search.owner)
    model = search.refit(varies & (direction == "backward"))
    path = [Move("start", None, model.aic)]
    while True:
        change = search.expected_changes(model)
        allowed = {"forward": ~model.included, "backward": model.included, "both": varies}
        moves = np.flatnonzero(allowed[direction] & varies)
        trials = {
            int(j): search.refit(model.included ^ (np.arange(width) == j), model.fit.coef)
            for j in moves[np.argsort(change[moves], kind="stable")[:SHORTLIST]]
        }
        pick = min(trials, key=lambda j: trials[j].aic, default=None)
        if pick is None or trials[pick].aic >= model.aic - 1e-6:
            break
        model = trials[pick]
        path.append(Move("add" if model.included[pick] else "drop", pick, model.aic))
    scores = np.where(model.included, change, -change)
    kept = Selection.of(model.included, np.where(varies, scores, -np.inf))
    return replace(kept, scores=dict(enumerate(scores.tolist())), path=tuple(path))


@dataclass(frozen=True, eq=False)
class _Search:
    problem: Logistic
    owner: Ints

    def refit(self, included: Bools, start: Floats | None = None) -> _Model:
        columns = np.flatnonzero(self._used(included))
        fit = self.problem.on(columns).fit(None if start is None else start[columns])
        coef = np.zeros((len(self.owner), fit.coef.shape[1]))
        coef[columns] = fit.coef
        return _Model(included, fit._replace(coef=coef), 2 * (fit.coef.size - fit.log_likelihood))

    def expected_changes(self, model: _Model) -> Floats:
        """The change in AIC from dropping or adding each variable, to second order."""
        gradient, information = self.problem.derivatives(model.fit)
        coef, others = model.fit.coef.ravel(), model.fit.coef.shape[1]
        owner, used = np.repeat(self.owner, others), np.repeat(self._used(model.included), others)
        covariance = np.zeros_like(information)
        covariance[np.ix_(used, used)] = np.linalg.inv(information[np.ix_(used, used)])
        unexplained = information - information @ covariance @ information
        change = np.zeros(len(model.included))
        for j, included in enumerate(model.included):
            own = np.flatnonzero(owner == j)
            vector, variance = (coef, covariance) if included else (gradient, unexplained)
            solved = np.linalg.lstsq(variance[np.ix_(own, own)], vector[own])[0]
            change[j] = (vector[own] @ solved - 2 * len(own)) * (1 if included else -1)
        return change

    def _used(self, included: Bools) -> Bools:
        return (self.owner == INTERCEPT) | included[self.owner]
