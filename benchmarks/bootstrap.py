"""CPU time of `assess`, beside bootstraps of AUROC alone with SciPy and scikit-learn.

    python benchmarks/bootstrap.py [--rows N] [--models N] [--repeats N] [--peer-resamples N]
    python benchmarks/bootstrap.py --coverage STUDIES [--rows N]

The peer's time is proportional to its resamples, so it runs fewer and is scaled up to 1,000.
"""

import argparse
import resource
import sys
import time
from collections import Counter

import numpy as np
from scipy import stats
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from diarisk.evaluate import Design, Predictions, assess, classify

CLASSES = ("no", "yes")
RESAMPLES = 1000


def simulate(rows, models=1, repeats=1, seed=0, copies=1):
    """A fifth of people have the event. Each model sees their true log odds through noise."""
    rng = np.random.default_rng(seed)
    truth = rng.normal(-1.9, 1.5, rows)
    y = (rng.random(rows) < expit(truth)).astype(int)
    predictions = {}
    for model in range(models):
        risk = expit(truth + rng.normal(0, 0.5 + 0.1 * model, (repeats, rows)))
        proba = np.stack([1 - risk, risk], axis=-1).repeat(copies, axis=1)
        predictions[f"model {model}"] = Predictions(proba, classify(proba, 0.15))
    return y.repeat(copies), predictions


def timed(function):
    start = time.process_time()
    return function(), time.process_time() - start


def speed(rows, models, repeats, peer_resamples):
    _, loading = timed(lambda: assess(*simulate(100), classes=CLASSES, resamples=64))
    y, predictions = simulate(rows, models, repeats)
    ours, seconds = timed(lambda: assess(y, predictions, classes=CLASSES, reference="model 0"))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    peak /= 2**20 if sys.platform == "darwin" else 2**10
    area = ours["model 0"].metrics["auroc"]
    print(f"{models} models x {repeats} repeats x {rows:,} rows, {RESAMPLES:,} resamples")
    print(f"loading or compiling the kernels: {loading:.1f} s")
    print(f"diarisk, everything: {seconds:.1f} s, peak memory {peak:.0f} MB")
    print(f"  AUROC {area.value:.4f} ({area.low:.4f} to {area.high:.4f})")
    if not peer_resamples:
        return
    data = y, predictions["model 0"].proba[0, :, 1]
    options = {"paired": True, "vectorized": False, "method": "percentile", "rng": 0, "batch": 1}
    peer, one = timed(
        lambda: stats.bootstrap(data, roc_auc_score, n_resamples=peer_resamples, **options)
    )
    scaled = one * RESAMPLES / peer_resamples * models * repeats
    print(f"SciPy and scikit-learn, AUROC alone: {scaled:.0f} s, {scaled / seconds:.0f}x as long")
    print(f"  {roc_auc_score(*data):.4f}, standard error {peer.standard_error:.4f}")


def estimates(y, predictions, design, resamples):
    result = assess(
        y, predictions, design, classes=CLASSES, reference="model 1", resamples=resamples
    )["model 0"]
    return result.metrics | {
        "net benefit at 0.2": result.event_curves.decision.model.at(0.2),
        "AUROC difference": result.versus_reference["auroc"],
        "AUROC difference, DeLong": result.delong,
    }


def coverage(rows, studies):
    """How often each interval holds the value in a very large sample. Every person has two
    identical rows and an unequal weight."""
    truth = estimates(*simulate(2_000_000, 2), Design(), resamples=0)
    covered = Counter()
    for seed in range(1, studies + 1):
        weight = np.random.default_rng([seed, 1]).uniform(0.3, 2, rows).repeat(2)
        design = Design(weight, np.arange(rows).repeat(2))
        found = estimates(*simulate(rows, 2, seed=seed, copies=2), design, RESAMPLES)
        covered.update({k: int(e.low <= truth[k].value <= e.high) for k, e in found.items()})
    for name, count in covered.items():
        print(f"{name:28}{count / studies:.1%}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int)
    parser.add_argument("--models", type=int, default=6)
    parser.add_argument("--repeats", type=int, default=1)
    parser.add_argument("--peer-resamples", type=int, default=30)
    parser.add_argument("--coverage", type=int, metavar="STUDIES")
    args = parser.parse_args()
    if args.coverage:
        coverage(args.rows or 500, args.coverage)
    else:
        speed(args.rows or 250_000, args.models, args.repeats, args.peer_resamples)
