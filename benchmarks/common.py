"""What the benchmarks share: peers' environments, timed processes and made-up patients."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

DIARISK = (sys.executable, "-m", "diarisk")
OUTCOME = "diabetes"
BATCH_ROWS = 50_000


def peer_python(name, *installs):
    """An interpreter in benchmarks/.envs, after one `pip install` for each list of arguments."""
    folder = Path(__file__).parent / ".envs" / name
    python = folder / ("Scripts" if os.name == "nt" else "bin") / "python"
    if not folder.exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    for arguments in installs:
        subprocess.run([python, "-m", "pip", "install", "--quiet", *arguments], check=True)
    return python


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_gb: float
    output: str


def run(*command, environment=None):
    """Run a whole process, and stop the benchmark if it fails. Needs Linux or macOS."""
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)), stdout=out, stderr=errors, env=os.environ | (environment or {})
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        errors.seek(0)
        if process.returncode:
            sys.exit(f"{' '.join(process.args)} failed:\n{errors.read()}")
        peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9
        return Cost(seconds, usage.ru_utime + usage.ru_stime, peak, out.read())


def seconds_of(call):
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def warm_seconds(call, budget=2.0):
    """The median of as many calls as fit in `budget` seconds, and at least one. Call it first."""
    times = [seconds_of(call)]
    while sum(times) < budget:
        times.append(seconds_of(call))
    return statistics.median(times)


def patients(rows, seed=0, extra_columns=0):
    """A made-up registry of 20 predictors, with gaps, bends, an interaction and 13 % cases."""
    import numpy as np
    import pandas as pd

    rng = np.random.default_rng(seed)

    def measured(mean, sd, low, digits=0):
        return rng.normal(mean, sd, rows).clip(low).round(digits)

    age, bmi = rng.integers(20, 85, rows), measured(28, 5, 16, 1)
    numbers = {
        "waist": (2.4 * bmi + measured(28, 6, 10)).round(),
        "systolic": (0.3 * age + measured(110, 13, 80)).round(),
        "diastolic": measured(74, 9, 45),
        "pulse": measured(72, 10, 40),
        "sleep": measured(7, 1.2, 3),
        "hdl": measured(53, 13, 20),
        "cholesterol": measured(195, 35, 100),
        "triglycerides": np.exp(measured(4.8, 0.45, 3.5, 3)).round(),
        "wbc": measured(7, 1.7, 2.5, 1),
    }
    questions = ["hypertension", "high_cholesterol", "family_history", "active", "smoker"]
    answers = {name: rng.random(rows) < 0.3 for name in questions}
    score = (
        1.1 * np.tanh((age - 50) / 20)
        + 0.09 * (bmi - 28) * (1 + 0.5 * answers["family_history"])
        + 0.6 * np.log(numbers["triglycerides"] / 120)
        + 0.05 * (numbers["sleep"] - 7) ** 2
        + 0.6 * answers["hypertension"]
        + 0.7 * answers["family_history"]
        - 0.3 * answers["active"]
    )
    table = {"age": age, "sex": rng.choice(["female", "male"], rows), "bmi": bmi}
    table |= {name: np.where(rng.random(rows) < 0.05, np.nan, v) for name, v in numbers.items()}
    table |= {name: np.where(yes, "yes", "no") for name, yes in answers.items()}
    table["ethnicity"] = rng.choice(["white", "black", "asian", "other"], rows)
    table |= {f"marker_{k}": measured(0, 1, -9, 2) for k in range(2 + extra_columns)}
    return pd.DataFrame(table | {OUTCOME: (score + rng.logistic(size=rows) > 2.8) * 1})


def write_patients(path, rows, seed=0):
    """A part at a time: a child process's peak memory is counted from its parent's size."""
    from diarisk.data.writing import TableWriter

    with TableWriter(path) as writer:
        for start in range(0, rows, 50_000):
            writer.write(patients(min(50_000, rows - start), (seed, start)))
    return path


def prediction_figures(predict, test, risks=lambda predicted: predicted):
    """Held-out log loss, milliseconds for a one-row frame, and rows a second in a large batch."""
    import numpy as np

    table, y = test.drop(columns=OUTCOME), test[OUTCOME].to_numpy()
    risk = np.clip(np.asarray(risks(predict(table)), float), 1e-15, 1 - 1e-15)
    row = table.iloc[[0]]
    batch = table.iloc[np.arange(BATCH_ROWS) % len(table)].reset_index(drop=True)
    predict(row)
    return {
        "log_loss": float(-np.log(np.where(y == 1, risk, 1 - risk)).mean()),
        "row_ms": 1000 * warm_seconds(lambda: predict(row)),
        "rows_per_second": BATCH_ROWS / warm_seconds(lambda: predict(batch)),
    }
