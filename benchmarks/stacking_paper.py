"""The stacking paper's nested 5 x 5 protocol, in diarisk and in plain scikit-learn and Keras.

Both search the same candidates for the forest and the neighbours by inner log loss, train the
64-128-64 network for the same epochs, and stack and vote. Each is timed as a whole process, from
its first import, and may use every core. diarisk also fits once more to all the rows and computes
its intervals. The paper gives no budget. The ratio grows with --epochs and shrinks with
--candidates, since both sides grow scikit-learn's trees. The first run installs the peer in
benchmarks/.envs.
"""

import argparse
import json
import subprocess
import sys
import time
from importlib.resources import files
from pathlib import Path

from common import peer_python

HERE = Path(__file__).parent
MODELS = ("random_forest", "knn", "dnn", "voting", "stacking")


def grids(candidates):
    """Evenly spaced through the paper's ranges, with a forest of the middle size."""

    def spaced(low, high):
        return sorted(
            {round(low + (high - low) * (k + 0.5) / candidates) for k in range(candidates)}
        )

    return {
        "random_forest": {"n_estimators": [175], "max_depth": spaced(3, 15)},
        "knn": {"n_neighbors": spaced(3, 30), "p": [1, 2]},
    }


def with_diarisk(budget):
    import diarisk
    from diarisk.studies.papers.paper import plan_files
    from diarisk.studies.plan_file import make_plan
    from diarisk.studies.variants import variant_of

    def tuned(name, **settings):
        search = {"method": "grid", "trials": 1000, "space": budget["grids"][name]}
        return {"settings": settings, "tune": search}

    paper = make_plan(plan_files("stacking")[0])
    training = {"epochs": budget["epochs"], "batch_size": 32, "learning_rate": 0.001}
    network = paper.model["dnn"].settings | training | {"penalty": 0, "early_stopping": False}
    changes = {
        "extends": "as_published",
        "models": MODELS,
        "report": {"explanations": False},
        "model": {
            "random_forest": tuned("random_forest", min_samples_leaf=1),
            "knn": tuned("knn"),
            "dnn": {"settings": network},
        },
    }
    plan = variant_of(make_plan(paper, variants={"timed": changes}), "timed")
    scores = diarisk.study(plan=plan).folds.scores
    return {name: [scores[m][name].mean() for m in ("accuracy", "auroc")] for name in MODELS}


def timed(*command):
    start = time.perf_counter()
    run = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    if run.returncode:
        sys.exit(run.stderr)
    return time.perf_counter() - start, json.loads(run.stdout.splitlines()[-1])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--epochs", type=int, default=50)
    parser.add_argument("--candidates", type=int, default=3, help="depths, and values of k")
    parser.add_argument("--keras-python", help="an interpreter with Keras and scikit-learn")
    parser.add_argument("--budget", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.budget:
        print(json.dumps(with_diarisk(json.loads(options.budget))))
        return
    python = options.keras_python or peer_python("keras", ["keras", "tensorflow", "scikit-learn"])
    budget = json.dumps({"epochs": options.epochs, "grids": grids(options.candidates)})
    table = files("diarisk.data") / "examples" / "pima.csv"
    runs = {
        "diarisk": timed(sys.executable, __file__, "--budget", budget),
        "scikit-learn and Keras": timed(python, HERE / "stacking_paper_plain.py", table, budget),
    }
    print(f"Budget: {budget}\nMean accuracy / macro AUROC over the outer folds")
    print(f"{'':24}{'seconds':>8}{'ratio':>7}" + "".join(f"{name:>16}" for name in MODELS))
    for label, (seconds, scores) in runs.items():
        cells = "".join("{:>8.3f} / {:.3f}".format(*scores[name]) for name in MODELS)
        print(f"{label:24}{seconds:8.1f}{seconds / runs['diarisk'][0]:6.1f}x{cells}")


if __name__ == "__main__":
    main()
