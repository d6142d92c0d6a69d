"""Whether two explanations, or the importances from several folds, tell the same story."""

from dataclasses import dataclass

import numpy as np

from diarisk.arrays import Floats


@dataclass(frozen=True, eq=False)
class Agreement:
    """One figure for each patient (Krishna et al., TMLR 2024). NaN where it is undefined."""

    rank_correlation: Floats
    """Spearman's, of the variables' absolute contributions."""
    top_overlap: Floats
    """The share of the leading variables that both name."""
    sign_agreement: Floats
    """The share of the first explanation's leading variables that both push the same way."""


@dataclass(frozen=True)
class RankAgreement:
    spearman: float
    """The mean over all pairs of folds."""
    kendall_w: float
    """Concordance, corrected for ties (Kendall and Babington Smith, 1939)."""


def agreement(shapley: Floats, lime: Floats, top: int = 3) -> Agreement:
    """Compare contributions to one output, of shape (variables,) or (patients, variables)."""
    first, second = (np.argsort(-np.abs(v), kind="stable")[..., :top] for v in (shapley, lime))
    same_sign = np.take_along_axis(np.sign(shapley) == np.sign(lime), first, axis=-1)
    return Agreement(
        rank_correlation=_cosine(_centred_ranks(np.abs(shapley)), _centred_ranks(np.abs(lime))),
        top_overlap=(first[..., None] == second[..., None, :]).any(axis=-1).mean(axis=-1),
        sign_agreement=same_sign.mean(axis=-1),
    )


def rank_agreement(importance: Floats) -> RankAgreement:
    """For importances of shape (folds, variables)."""
    ranks = _centred_ranks(importance)
    if len(ranks) < 2 or not ranks.any():
        return RankAgreement(np.nan, np.nan)
    first, second = np.triu_indices(len(ranks), 1)
    concordance = (ranks.sum(axis=0) ** 2).sum() / (len(ranks) * (ranks**2).sum())
    return RankAgreement(float(_cosine(ranks[first], ranks[second]).mean()), float(concordance))


def _centred_ranks(values: Floats) -> Floats:
    """Mid-ranks along the last axis, less their mean."""
    return np.sign(values[..., None] - values[..., None, :]).sum(axis=-1) / 2


def _cosine(a: Floats, b: Floats) -> Floats:
    norms = np.sqrt((a * a).sum(axis=-1) * (b * b).sum(axis=-1))
    return (a * b).sum(axis=-1) / np.where(norms > 0, norms, np.nan)
