"""How time and memory grow with the rows: python benchmarks/scale.py [predict] [study]

Each figure is of a whole process, on the made-up registry of common.py. The tables are written to
the system's temporary folder, which needs about 2 GB.
"""

import argparse
import tempfile
from pathlib import Path

from common import DIARISK, OUTCOME, run, write_patients

ROWS = {"predict": (1_000_000, 10_000_000), "study": (250_000, 2_500_000)}


def show(label, sizes, command):
    """Run `command(rows)` for each size, and compare the time with that of the first."""
    first = None
    for rows in sizes:
        cost = run(*command(rows))
        first = first or cost
        print(
            f"{label:18}{rows:>12,} rows{cost.seconds:9.1f} s"
            f" ({cost.seconds / first.seconds:4.1f}x){cost.cpu_seconds:9.1f} s CPU"
            f"{rows / cost.seconds:>10,.0f} rows/s{cost.peak_gb:7.2f} GB",
            flush=True,
        )


def predict(folder, sizes, options):
    for suffix in options.formats:

        def command(rows, suffix=suffix):
            data = write_patients(folder / f"patients.{suffix}", rows)
            return *DIARISK, "predict", options.model, data, "--out", folder / f"scored.{suffix}"

        run(*command(1000))  # so that no size pays for compiling
        show(f"predict {suffix}", sizes, command)


def study(folder, sizes, options):
    def command(rows):
        data = write_patients(folder / "cohort.parquet", rows)
        return *DIARISK, "study", data, "--outcome", OUTCOME, "--out", folder / f"study-{rows}"

    show("study", sizes, command)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", nargs="*", help="predict, study or, unless given, both")
    parser.add_argument("--rows", nargs="+", type=int, help="sizes in place of the usual two")
    parser.add_argument("--formats", nargs="+", default=["csv", "parquet"])
    parser.add_argument("--model", default="screening", help="the model that predict uses")
    options = parser.parse_args()
    for work in options.work or ROWS:
        with tempfile.TemporaryDirectory() as folder:
            benchmark = {"predict": predict, "study": study}[work]
            benchmark(Path(folder), options.rows or ROWS[work], options)


if __name__ == "__main__":
    main()
