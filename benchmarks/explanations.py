"""CPU time of Shapley values and LIME, beside the shap and lime packages, on one thread.

    OMP_NUM_THREADS=1 python benchmarks/explanations.py BRFSS_FILE [--rows N]

BRFSS_FILE is the two-class table of the 2015 health indicators. Every explainer gets the same
model, the same background rows and the model's own prediction function, and is timed warm. Errors
are relative L2 distances from the exact values. A peer that samples is given ever larger budgets,
and is credited with the time of the last one at which its error was still greater than ours.
"""

import argparse
import time
from functools import partial

import numpy as np
import shap
from lime.lime_tabular import LimeTabularExplainer

from diarisk.data.cohort import build_cohort
from diarisk.data.reading import read_table
from diarisk.data.spec import CohortSpec
from diarisk.explain import Shapley, agreement, lime, summarise
from diarisk.learners.registry import make_learner
from diarisk.predictors.compose import in_blocks
from diarisk.predictors.links import probabilities

EVENT = np.array([[0.0], [1.0]])
# A peer is stopped once it has taken this many times our time without reaching our error.
PATIENCE = 40
LIME_PATIENTS = 30


def timed(explain, X, repeats=1):
    """The result, and the least milliseconds per patient."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        values = explain(X)
        times.append((time.process_time() - start) * 1000 / len(X))
    return values, min(times)


def distance(values, reference):
    return np.linalg.norm(values - reference) / np.linalg.norm(reference)


def class_probabilities(predictor, X):
    return probabilities(in_blocks(predictor, X))


def shap_peers(predictor, rows):
    """Each peer, as a function of patients and a budget of coalitions, and its first budget."""

    def risk(X):
        return class_probabilities(predictor, X)[:, 1]

    d, masker = rows.shape[1], shap.maskers.Independent(rows, max_samples=len(rows))
    exact, kernel = shap.ExactExplainer(risk, masker), shap.KernelExplainer(risk, rows)
    permutation = shap.PermutationExplainer(risk, masker, seed=0)
    return {
        "Exact": (lambda X, budget: exact(X, silent=True).values, 2**d),
        # Without l1_reg=0 it would keep only ten variables.
        "Kernel": (
            lambda X, budget: kernel.shap_values(X, nsamples=budget, l1_reg=0, silent=True),
            256,
        ),
        "Permutation": (
            lambda X, budget: permutation(X, max_evals=budget, silent=True).values,
            256,
        ),
    }


def race(name, peer, budget, X, truth, our_error, our_time):
    """A time that the peer cannot beat at our error."""
    peer(X[:1], budget)
    credited = None
    while credited is None or credited < PATIENCE * our_time:
        repeats = 3 if budget == 2 ** X.shape[1] else 1
        values, taken = timed(partial(peer, budget=budget), X, repeats)
        error = distance(values, truth)
        print(f"  shap {name:<12}{budget:>6} coalitions {taken:8.1f} ms  error {error:.1e}")
        if error <= max(our_error, 1e-5):
            return credited or taken
        credited, budget = taken, 2 * budget
    return credited


def compare_shapley(predictor, background, X):
    ours = Shapley(predictor, background, EVENT)
    truth = ours(X, coalitions=2 ** X.shape[1]).values[..., 0]
    result, our_time = timed(ours, X, repeats=4)
    error = distance(result.values[..., 0], truth)
    alone = [timed(ours, x[None], repeats=2)[1] for x in X]
    print(f"  diarisk {our_time:35.1f} ms  error {error:.1e}")
    print(f"  one patient alone: median {np.median(alone):.1f} ms, longest {max(alone):.1f} ms")
    times = {}
    for name, (peer, budget) in shap_peers(predictor, background.rows).items():
        if budget > 100_000:
            print(f"  shap {name} refuses {budget:,} coalitions")
        else:
            times[name] = race(name, peer, budget, X, truth, error, our_time)
    best = min(times, key=times.get)
    print(f"  Shapley values: at least {times[best] / our_time:.1f} times as fast as shap's {best}")


def compare_lime(predictor, X, levels):
    X = np.where(np.isnan(X), np.nanmedian(X, axis=0), X)  # lime cannot take missing values
    background, patients = summarise(X, levels), X[:LIME_PATIENTS]
    peer = LimeTabularExplainer(X, categorical_features=np.flatnonzero(levels), random_state=0)
    predict = partial(class_probabilities, predictor)

    def theirs(rows):
        fits = (peer.explain_instance(x, predict, num_features=len(x)) for x in rows)
        return np.array([[weight for _, weight in sorted(fit.local_exp[1])] for fit in fits])

    def ours(rows, seed=0):
        fits = (lime(predictor, x, background, levels, EVENT, seed) for x in rows)
        return np.array([fit.weights[:, 0] for fit in fits])

    (first, once), (second, again) = timed(theirs, patients), timed(theirs, patients)
    weights, our_time = timed(ours, patients, repeats=2)
    their_time = min(once, again)
    print(f"  LIME: {our_time:.1f} ms against {their_time:.1f}, {their_time / our_time:.1f} times")
    pairs = {
        "diarisk and lime": (weights, first),
        "lime, two seeds": (second, first),
        "diarisk, two seeds": (ours(patients, seed=1), weights),
    }
    for name, pair in pairs.items():
        one, three = (agreement(*pair, top=top).top_overlap.mean() for top in (1, 3))
        print(
            f"    {name:<20} same first variable {one:.0%}, first three {three:.0%}, "
            f"distance {distance(*pair):.2f}"
        )


def compare(title, cohort, learner, patients):
    X, levels = cohort.X, cohort.schema.levels
    print(f"{title}: {learner}, {len(X):,} rows, {X.shape[1]} variables, {patients} patients")
    predictor = make_learner(learner).fit(X, cohort.y, levels=levels).predictor_
    X = X[np.random.default_rng(0).permutation(len(X))]
    compare_shapley(predictor, summarise(X, levels), X[:patients])
    compare_lime(predictor, X, levels)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("brfss", nargs="?", help="without it, only Pima is run")
    parser.add_argument("--rows", type=int, help="fit to this many BRFSS rows, not all")
    arguments = parser.parse_args()
    compare("Pima", build_cohort(read_table("pima"), CohortSpec(outcome="Outcome")), "hybrid", 32)
    if arguments.brfss:
        table = read_table(arguments.brfss)[: arguments.rows]
        compare("BRFSS", build_cohort(table, CohortSpec(outcome="Diabetes_binary")), "blend", 5)


if __name__ == "__main__":
    main()
