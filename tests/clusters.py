"""A real Dask scheduler and worker processes, on loopback only."""

import json
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Processes:
    def __init__(self, folder, stack):
        self._folder, self._stack = folder, stack
        about = folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", about)
        wait_until(lambda: about.exists() and about.read_text().endswith("}"))
        self.address = json.loads(about.read_text())["address"]

    def add_worker(self):
        options = ["--no-nanny", "--nthreads", "1", "--local-directory", self._folder]
        return self._start("worker", self.address, *options)

    def _start(self, role, *options):
        command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *LOOPBACK, *options]
        root = Path(__file__).parents[1]  # so that tasks can come from tests
        process = subprocess.Popen(command, stderr=subprocess.DEVNULL, cwd=root)
        self._stack.enter_context(process)
        self._stack.callback(process.kill)
        return process


@contextmanager
def dask_processes(folder):
    with ExitStack() as stack:
        yield Processes(folder, stack)


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.02)
