"""Each feature through Python, the command line and HTTP: python benchmarks/interfaces.py

Python: cold is the first call in a new process, with the imports that it needs; warm is the median
of later calls. Command line: a whole process, cold with an empty cache of compiled loops, and warm
with that cache filled. HTTP: the first and later rounds of requests to a new server on loopback.
Explanations are of the first 100 rows, and the rest of the whole table.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from common import DIARISK, OUTCOME, patients, run, seconds_of, warm_seconds

TABLES = {"500": (500, 0), "20000": (20_000, 0), "250000": (250_000, 0), "wide": (2_000, 280)}
FEATURES = ("check", "fit", "study", "validate", "predict", "interval", "explain", "one")
EXPLAINED_ROWS = 100
REQUEST_ROWS = {"predict": 1_000, "explain": 20}


class Files(NamedTuple):
    folder: Path

    @property
    def model(self):
        return self.folder / "model.diarisk"

    def data(self, feature):
        return self.folder / f"{feature if feature in ('explain', 'one') else 'all'}.csv"


def prepare(files, rows, extra_columns):
    table = patients(rows, extra_columns=extra_columns)
    for feature, count in [("all", rows), ("explain", EXPLAINED_ROWS), ("one", 1)]:
        table[:count].to_csv(files.data(feature), index=False)
    run(*DIARISK, "fit", files.data("fit"), "--outcome", OUTCOME, "--out", files.model)


def python(feature, files):
    output = run(sys.executable, __file__, "--in-process", feature, files.folder).output
    return json.loads(output)


def in_process(feature, files):
    import diarisk

    table, model = diarisk.read(files.data(feature)), diarisk.load(files.model)
    patient = table.iloc[0].to_dict()
    call = {
        "check": lambda: diarisk.check(table, outcome=OUTCOME),
        "fit": lambda: diarisk.fit(table, outcome=OUTCOME),
        "study": lambda: diarisk.study(table, outcome=OUTCOME),
        "validate": lambda: diarisk.validate(model, table, outcome=OUTCOME),
        "predict": lambda: model.predict(table),
        "interval": lambda: model.predict(table, interval=True),
        "explain": lambda: model.explain(table),
        "one": lambda: model.predict_one(patient),
    }[feature]
    print(json.dumps([seconds_of(call), warm_seconds(call)]))


def command(feature, files):
    data, outcome = files.data(feature), ["--outcome", OUTCOME]
    results = [*outcome, "--out", files.folder / feature, "--overwrite"]
    predict = ["predict", files.model, data, "--out", files.folder / "scored.csv"]
    arguments = {
        "check": ["check", data, *outcome],
        "fit": ["fit", data, *outcome, "--out", files.folder / "again.diarisk"],
        "study": ["study", data, *results],
        "validate": ["validate", files.model, data, *results],
        "interval": [*predict, "--interval"],
        "explain": [*predict, "--explain"],
    }.get(feature, predict)
    with tempfile.TemporaryDirectory() as cache:
        environment = {"NUMBA_CACHE_DIR": cache}
        return [run(*DIARISK, *arguments, environment=environment).seconds for _ in range(2)]


def http(feature, files):
    import pandas as pd

    route = {"predict": "predict", "one": "predict", "explain": "explain"}.get(feature)
    if route is None:
        return None
    table = pd.read_csv(files.data(feature)).drop(columns=OUTCOME)
    size = REQUEST_ROWS[route]
    parts = (table[start : start + size] for start in range(0, len(table), size))
    bodies = [f'{{"patients": {part.to_json(orient="records")}}}'.encode() for part in parts]
    serve = [*DIARISK, "serve", files.model, "--port", "0"]
    with subprocess.Popen(serve, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            url = re.search(r"http://\S+", server.stdout.readline().decode())[0]
            opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            wait_for(opener, url)

            def post_all():
                for body in bodies:
                    headers = {"Content-Type": "application/json"}
                    request = urllib.request.Request(f"{url}/v1/{route}", body, headers)
                    with opener.open(request) as response:
                        response.read()

            return seconds_of(post_all), warm_seconds(post_all)
        finally:
            server.terminate()


def wait_for(opener, url):
    for _ in range(600):
        with suppress(OSError), opener.open(f"{url}/health"):
            return
        time.sleep(0.1)
    sys.exit(f"The server at {url} did not start.")


INTERFACES = {interface.__name__: interface for interface in (python, command, http)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name, choices in [("tables", TABLES), ("features", FEATURES), ("interfaces", INTERFACES)]:
        parser.add_argument(f"--{name}", nargs="+", choices=choices, default=list(choices))
    parser.add_argument("--in-process", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.in_process:
        in_process(options.in_process[0], Files(Path(options.in_process[1])))
        return
    print(f"{'table':8}{'feature':10}{'interface':10}{'cold, s':>12}{'warm, s':>12}")
    for table in options.tables:
        with tempfile.TemporaryDirectory() as folder:
            prepare(files := Files(Path(folder)), *TABLES[table])
            for feature in options.features:
                for interface in options.interfaces:
                    if times := INTERFACES[interface](feature, files):
                        cells = "".join(f"{seconds:12.4f}" for seconds in times)
                        print(f"{table:8}{feature:10}{interface:10}{cells}", flush=True)


if __name__ == "__main__":
    main()
