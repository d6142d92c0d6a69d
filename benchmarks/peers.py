"""`diarisk fit` beside AutoGluon, on the same splits: python benchmarks/peers.py

Each fit is a whole process that reads the same CSV file and saves a model. Both optimise log loss
and may use every core. Predictions are timed warm, with the model in memory, on pandas frames.
The first run installs AutoGluon in benchmarks/.envs. Tables other than Pima are read from the
folders nhanes, china and brfss in DIARISK_DATA; docs/public-data.md says where they come from.
"""

import argparse
import json
import os
import sys
import tempfile
from pathlib import Path

import pandas as pd
from common import DIARISK, OUTCOME, peer_python, prediction_figures, run, warm_seconds
from sklearn.model_selection import StratifiedShuffleSplit

import diarisk
from diarisk.studies.screening.population import INPUTS, Population

PEER_SCRIPT = Path(__file__).with_name("peers_autogluon.py")
TEST_SHARE = 0.3
SMALL = ("pima", "nhanes")
FORMATS = {
    "fit_seconds": "{:,.1f}",
    "log_loss": "{:.5f}",
    "row_ms": "{:,.2f}",
    "rows_per_second": "{:,.0f}",
    "dict_ms": "{:.2f}",
}


def public(name, pattern=None):
    folder = Path(os.environ.get("DIARISK_DATA", "."), name)
    found = next(folder.glob(pattern), None) if pattern else folder
    if found is None or not found.exists():
        sys.exit(f"{name} is not in {folder}. Set DIARISK_DATA to the folder of public data sets.")
    return diarisk.read(found)


def pima():
    return diarisk.read("pima").rename(columns={"Outcome": OUTCOME})


def nhanes():
    people = Population.of(public("nhanes"))
    people = people.where(people.reference & (people.year <= 2015))
    return people.table[list(INPUTS)].assign(**{OUTCOME: (people.stage == 2) * 1})


def china():
    """Without the last glucose, which gives the outcome away, the follow-up time and the site."""
    return public("china", "*.csv*").drop(columns=["FPG_final", "yr_f", "site"])


def brfss():
    return public("brfss", "*binary*").rename(columns={"Diabetes_binary": OUTCOME})


TABLES = {table.__name__: table for table in (pima, nhanes, china, brfss)}


def with_diarisk(train, test):
    path = train.with_name("model.diarisk")
    cost = run(*DIARISK, "fit", train, "--outcome", OUTCOME, "--out", path)
    model, table = diarisk.load(path), pd.read_csv(test)
    figures = prediction_figures(model.predict, table, lambda scored: scored["risk"])
    patient = table.iloc[0].to_dict()
    dict_ms = 1000 * warm_seconds(lambda: model.predict_one(patient))
    return {"fit_seconds": cost.seconds, **figures, "dict_ms": dict_ms}


def with_autogluon(train, test, python, preset, seconds):
    with tempfile.TemporaryDirectory() as folder:
        cost = run(python, PEER_SCRIPT, "fit", train, folder, preset, seconds)
        figures = run(python, PEER_SCRIPT, "score", folder, test).output.splitlines()[-1]
    return {"fit_seconds": cost.seconds, **json.loads(figures)}


def compare(name, python, options):
    """Yield each system's figures on each split."""
    table = TABLES[name]()
    splitter = StratifiedShuffleSplit(options.splits, test_size=TEST_SHARE, random_state=42)
    for split, parts in enumerate(splitter.split(table, table[OUTCOME])):
        with tempfile.TemporaryDirectory() as folder:
            files = Path(folder, "train.csv"), Path(folder, "test.csv")
            for rows, file in zip(parts, files, strict=True):
                table.iloc[rows].to_csv(file, index=False)
            yield split, "diarisk", with_diarisk(*files)
            for preset in options.presets:
                if preset == "medium" or name in SMALL:
                    seconds = options.best_seconds if preset == "best" else 0
                    figures = with_autogluon(*files, python, preset, seconds)
                    yield split, f"AutoGluon {preset}", figures


def show(table, split, system, figures):
    known = {key: FORMATS[key].format(v) for key, v in figures.items() if pd.notna(v)}
    cells = "".join(f"{known.get(key, ''):>17}" for key in FORMATS)
    print(f"{table:8}{split!s:7}{system:18}{cells}", flush=True)


def summarise(table, results):
    means = pd.DataFrame(results).groupby("system", sort=False).mean()
    for system, figures in means.iterrows():
        show(table, "mean", system, figures)
    ours = means.loc["diarisk"]
    for system, peer in means.drop("diarisk").iterrows():
        print(
            f"  Against {system}: fit {peer.fit_seconds / ours.fit_seconds:.1f}x as fast, "
            f"log loss {ours.log_loss / peer.log_loss - 1:+.2%}, "
            f"one row {peer.row_ms / ours.row_ms:.1f}x, "
            f"batch {ours.rows_per_second / peer.rows_per_second:.1f}x",
            flush=True,
        )


def install_autogluon():
    """PyTorch goes first, so that a CPU build is taken where pip is set up to offer one."""
    return peer_python(
        "autogluon", ["torch==2.13.0"], ["autogluon.tabular[lightgbm,catboost,xgboost]==1.6.3"]
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer-python", help="an interpreter with AutoGluon")
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=list(TABLES))
    parser.add_argument("--splits", type=int, default=3, help="stratified 70:30 splits")
    presets = ["medium", "best"]
    about = "`best` runs on the two small tables only; give none to run diarisk alone"
    parser.add_argument("--presets", nargs="*", choices=presets, default=presets, help=about)
    parser.add_argument("--best-seconds", type=float, default=300)
    options = parser.parse_args()
    python = options.peer_python or (options.presets and install_autogluon())
    print(f"{'table':8}{'split':7}{'system':18}" + "".join(f"{key:>17}" for key in FORMATS))
    for table in options.tables:
        results = []
        for split, system, figures in compare(table, python, options):
            show(table, split, system, figures)
            results.append({"system": system, **figures})
        summarise(table, results)


if __name__ == "__main__":
    main()
