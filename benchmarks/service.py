"""Load `diarisk serve` with wrk, on loopback: throughput, latency, errors and memory.

    python benchmarks/service.py [--requests N] [--cards N]

It needs Linux and wrk (`apt-get install wrk`). It starts its own server with the default settings,
takes under three minutes, and exits with status 1 if a target is missed.
"""

import argparse
import json
import math
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from datetime import date, timedelta
from pathlib import Path

import httpx2

PREDICT, CARD = "/v1/predict", "/cds-services/diabetes-screening"
LONGEST = {"warm": 5, PREDICT: 120, CARD: 20}  # seconds
FLAT_MIB = 5

# wrk sends the bodies in turn. It runs by the clock, so the script says when enough have come back.
SCRIPT = """
local requests, sent, answered, wanted = {}, 0, 0, 0
function init(args)
  wanted = tonumber(args[2])
  for body in io.lines(args[1]) do
    requests[#requests + 1] = wrk.format("POST", nil, {["Content-Type"] = "application/json"}, body)
  end
end
function request() sent = sent + 1; return requests[sent % #requests + 1] end
function response()
  answered = answered + 1
  if answered == wanted then print("enough"); io.stdout:flush() end
end
function done(summary, latency)
  local e = summary.errors
  print(string.format(
    '{"requests": %d, "seconds": %f, "errors": %d, "p50": %f, "p95": %f, "p99": %f}',
    summary.requests, summary.duration / 1e6, e.connect + e.read + e.write + e.status + e.timeout,
    latency:percentile(50) / 1e3, latency:percentile(95) / 1e3, latency:percentile(99) / 1e3))
end
"""


def patient(rng):
    """Every patient differs, and about half of the optional answers are unknown."""
    optional = {
        "waist": round(rng.uniform(70, 130)),
        "systolic": round(rng.uniform(100, 170)),
        "diastolic": round(rng.uniform(60, 100)),
        "hdl": round(rng.uniform(30, 90)),
        "triglycerides": round(rng.uniform(60, 300)),
        "ethnicity": rng.choice(["white", "black", "asian"]),
        **{name: rng.random() < 0.4 for name in ("hypertension", "family_history", "smoker")},
    }
    return {
        "age": rng.randint(35, 80),
        "sex": rng.choice(["female", "male"]),
        "bmi": round(rng.uniform(19, 42), 1),
        **{name: value for name, value in optional.items() if rng.random() < 0.5},
    }


def hook_call(rng):
    """A patient who is due for a test, with six measurements a year for twenty years."""
    measures = {
        "39156-5": ("kg/m2", 22, 40),
        "8480-6": ("mm[Hg]", 105, 165),
        "8462-4": ("mm[Hg]", 60, 100),
        "2085-9": ("mg/dL", 30, 90),
        "2093-3": ("mg/dL", 140, 260),
        "2571-8": ("mg/dL", 60, 300),
    }
    observations = [
        {
            "resourceType": "Observation",
            "id": f"{code}-{years}",
            "status": "final",
            "subject": {"reference": "Patient/1"},
            "code": {"coding": [{"system": "http://loinc.org", "code": code}]},
            "effectiveDateTime": str(date.today() - timedelta(365 * years)),
            "valueQuantity": {"value": round(rng.uniform(low, high), 1), "code": unit},
        }
        for code, (unit, low, high) in measures.items()
        for years in range(20)
    ]
    born = str(date.today() - timedelta(365 * rng.randint(45, 75)))
    prefetch = {
        "patient": {"resourceType": "Patient", "id": "1", "gender": "female", "birthDate": born},
        "observations": {
            "resourceType": "Bundle",
            "entry": [{"resource": r} for r in observations],
        },
        "conditions": None,
        "familyHistory": None,
    }
    context = {"userId": "Practitioner/1", "patientId": "1"}
    return {"hook": "patient-view", "hookInstance": "1", "context": context, "prefetch": prefetch}


@contextmanager
def serving():
    command = [sys.executable, "-m", "diarisk", "serve", "--port", "0"]
    environment = os.environ | {"DIARISK_TOKENS": ""}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as server:
        try:
            url = server.stdout.readline().split()[-1]
            for _ in range(100):
                with suppress(httpx2.ConnectError):
                    httpx2.get(f"{url}/health", trust_env=False)
                    break
                time.sleep(0.1)
            yield url, server.pid
        finally:
            server.terminate()


def usage(pid):
    """The server's CPU seconds and resident MiB."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    seconds = (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
    return seconds, int(fields[21]) * os.sysconf("SC_PAGE_SIZE") / 2**20


def load(url, pid, bodies, connections, count, seconds):
    """Send `count` requests, or as many as `seconds` allow."""
    with tempfile.TemporaryDirectory() as folder:
        script, lines = Path(folder, "post.lua"), Path(folder, "bodies")
        script.write_text(SCRIPT)
        lines.write_text("\n".join(map(json.dumps, bodies)))
        options = ["-t1", f"-c{connections}", f"-d{seconds}s", "-s", script]
        before = usage(pid)
        command = ["wrk", *options, url, "--", lines, str(count)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as wrk:
            for line in wrk.stdout:
                if line.strip() == "enough":
                    wrk.send_signal(signal.SIGINT)
    found, after = json.loads(line), usage(pid)
    cpu = 1000 * (after[0] - before[0]) / found["requests"] if found["requests"] else math.nan
    print(
        f"{url}, {connections} at once: {found['requests']:,} requests, {found['errors']} errors, "
        f"{found['requests'] / found['seconds']:,.0f} a second, {cpu:.2f} ms of CPU each\n"
        f"  p50 {found['p50']:.1f} ms, p95 {found['p95']:.1f} ms, p99 {found['p99']:.1f} ms; "
        f"memory {before[1]:.1f} to {after[1]:.1f} MiB"
    )
    return found | {"growth": after[1] - before[1]}


def check_answers(url, prediction, call):
    """An empty answer would be quick, and would prove nothing."""
    risk = httpx2.post(url + PREDICT, json=prediction, trust_env=False).json()["predictions"][0]
    (card,) = httpx2.post(url + CARD, json=call, trust_env=False).json()["cards"]
    if risk["risk"] is None or " most by " not in card["detail"]:
        sys.exit("The service gave no risk, or a card without reasons.")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--requests", type=int, default=100_000)
    parser.add_argument("--cards", type=int, default=300)
    asked = parser.parse_args()
    if not shutil.which("wrk"):
        sys.exit("This needs wrk: apt-get install wrk")
    rng = random.Random(0)
    predictions = [{"patients": [patient(rng)]} for _ in range(5000)]
    calls = [hook_call(rng) for _ in range(50)]
    with serving() as (url, pid):
        check_answers(url, predictions[0], calls[0])
        print("Warming up:")
        load(url + PREDICT, pid, predictions, 8, 2000, LONGEST["warm"])
        print("Measuring:")
        rest = load(url + PREDICT, pid, predictions, 8, asked.requests, LONGEST[PREDICT])
        cards = load(url + CARD, pid, calls, 1, asked.cards, LONGEST[CARD])
    targets = {
        "at least 1,000 predictions a second": rest["requests"] >= 1000 * rest["seconds"],
        "their p99 under 25 ms": rest["p99"] < 25,
        "a card's p95 within 100 ms": cards["requests"] > 0 and cards["p95"] <= 100,
        "no errors": rest["errors"] + cards["errors"] == 0,
        f"under {FLAT_MIB} MiB of growth over {asked.requests:,} requests": (
            rest["requests"] >= asked.requests and rest["growth"] < FLAT_MIB
        ),
    }
    for target, met in targets.items():
        print(f"{'met   ' if met else 'MISSED'} {target}")
    sys.exit(0 if all(targets.values()) else 1)


if __name__ == "__main__":
    main()
