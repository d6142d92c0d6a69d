"""From a population to the model's arithmetic."""

from dataclasses import dataclass, replace

import numpy as np

from diarisk.arrays import Floats
from diarisk.evaluate import choose_threshold
from diarisk.predictors.compose import Bag, chain, in_blocks
from diarisk.predictors.links import probabilities
from diarisk.predictors.patterns import ContinuationRatio
from diarisk.predictors.step import Step
from diarisk.studies.screening.full_model import fill_gaps, fit_full_model
from diarisk.studies.screening.marginals import fit_marginals
from diarisk.studies.screening.population import INPUTS, LABS, Population, withhold
from diarisk.studies.screening.terms import READS, uncentred_terms

MEMBERS = 5
SEED = 0


@dataclass(frozen=True, eq=False)
class Fitted:
    predictor: Step
    threshold: float
    """The risk that finds 80 % of the reference population's cases without laboratory values."""


def fit_screening(people: Population) -> Fitted:
    predictor = _fit_predictor(people)
    reference = people.where(people.reference)
    risk = class_probabilities(predictor, reference, LABS)[:, 2]
    return Fitted(predictor, choose_threshold((reference.stage == 2).astype(int), risk))


def class_probabilities(predictor: Step, people: Population, withheld: tuple[str, ...]) -> Floats:
    return probabilities(in_blocks(predictor, withhold(people.X, withheld)))


def _fit_predictor(people: Population) -> Step:
    """The mean of several fits, each without one fold. Their spread gives a patient's interval."""
    basis = uncentred_terms()
    terms = fill_gaps(basis.products(people.X))
    # Terms of sex and gestational diabetes alone stay uncentred, so that they are zero for men.
    centred = READS[~np.isin(INPUTS, ("sex", "gestational_diabetes"))].any(axis=0)
    centre = np.where(centred, terms[people.reference].mean(axis=0), 0)
    terms -= centre
    fold = np.random.default_rng(SEED).permutation(len(people)) % MEMBERS
    members = []
    for k in range(MEMBERS):
        full = fit_full_model(terms, people, fold != k)
        # One seed for all, so that the members differ by their data and not by their draws.
        rng = np.random.default_rng(SEED)
        members.append(fit_marginals(terms[people.reference & (fold != k)], full, rng))
    return chain(replace(basis, centre=centre), Bag(tuple(members)), ContinuationRatio())
