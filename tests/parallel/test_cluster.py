import os
import socket
import sys

import numpy as np
import pandas as pd
import pytest

import diarisk
from diarisk import InputError
from diarisk.data.reading import iter_tables
from diarisk.fitting import Sample
from diarisk.model.batch import Request, score_to_file
from diarisk.parallel import cluster
from diarisk.parallel.progress import no_progress
from diarisk.parallel.stoppage import StoppedError
from diarisk.report.results_json import results_of, to_json
from diarisk.studies.plan_file import to_toml
from tests.clusters import dask_processes, wait_until
from tests.synthetic import QUICK, clinic_table, mixed_sample

STUDY = QUICK | {
    "models": ["spline_logistic", "xgboost"],
    "model": {"xgboost": {"tune": {"method": "grid", "space": {"max_depth": [2, 3]}}}},
    "report": {"tsne": False, "explanations": False},
}


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    with dask_processes(tmp_path_factory.mktemp("dask")) as processes:
        processes.add_worker()
        yield processes


@pytest.fixture
def executor(dask):
    with cluster.connected(dask.address, (Sample,), no_progress) as connection:
        yield connection


@pytest.fixture(scope="module")
def local():
    return diarisk.study(clinic_table(), **STUDY)


def test_a_study_that_loses_a_worker_gives_the_local_results(dask, executor, local):
    victim = dask.add_worker()
    wait_until(lambda: executor.cores == 2)

    def kill_part_way(stage, done, total):
        if stage == "Fitting" and done == 2:
            victim.kill()

    remote = diarisk.study(clinic_table(), **STUDY, scheduler=dask.address, progress=kill_part_way)
    assert victim.wait(10) < 0 and executor.cores == 1
    assert not remote.failures
    assert to_json(results_of(remote)) == to_json(results_of(local))
    pd.testing.assert_frame_equal(remote.heldout, local.heldout, check_exact=True)
    assert "scheduler" not in to_toml(remote.plan, dask._folder)


def test_fit_gives_the_local_model(dask, local):
    model, table = diarisk.fit(clinic_table(), **STUDY, scheduler=dask.address), clinic_table(20)
    assert model.predict(table).equals(local.model.predict(table))


@pytest.mark.parametrize("explain", [False, True])
def test_scoring_gives_the_local_file(dask, local, tmp_path, explain):
    clinic_table(150).to_csv(tmp_path / "in.csv", index=False)
    for name, scheduler in [("here.csv", None), ("there.csv", dask.address)]:
        score_to_file(
            local.model,
            lambda: iter_tables(tmp_path / "in.csv", rows=70),
            tmp_path / name,
            Request(explain=explain),
            scheduler=scheduler,
        )
    assert (tmp_path / "here.csv").read_bytes() == (tmp_path / "there.csv").read_bytes()


def test_rows_are_sent_once_and_dropped_there_when_dropped_here(executor):
    def where(sample):
        return os.getpid(), id(sample), sample.X[0, 0]

    sample = mixed_sample()
    places = {executor.submit(where, sample).result() for _ in range(3)}
    assert [(pid != os.getpid(), x) for pid, _, x in places] == [(True, sample.X[0, 0])]
    assert executor._client.who_has()
    del sample
    wait_until(lambda: not executor._client.who_has(), 20)


def test_a_task_s_own_error_comes_back_as_it_is(executor):
    with pytest.raises(np.linalg.LinAlgError, match="Singular"):
        executor.submit(np.linalg.inv, np.zeros((2, 2))).result()


def test_a_worker_s_faulty_installation_stops_the_work(executor):
    with pytest.raises(StoppedError, match="No module named 'a_missing_library'"):
        executor.submit(__import__, "a_missing_library").result()
    executor._versions = {"numpy": "1.0"}
    with pytest.raises(StoppedError, match=f"a worker has numpy {np.__version__}, not 1.0"):
        executor.submit(int).result()


def test_losing_the_scheduler_stops_the_study(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 2)
    with dask_processes(tmp_path) as dask:
        dask.add_worker()

        def kill(stage, done, total):
            if stage == "Fitting" and done == 1:
                dask.scheduler.kill()

        with pytest.raises(StoppedError, match="The Dask cluster could not go on"):
            diarisk.study(clinic_table(), **STUDY, scheduler=dask.address, progress=kill)


def test_a_scheduler_that_does_not_answer_is_named(monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.3)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # taken, but not listening
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        with pytest.raises(InputError, match=f"No Dask scheduler answers at {address}"):
            diarisk.fit(clinic_table(), **STUDY, scheduler=address)


def test_without_dask_the_message_says_what_to_install(dask, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r"pip install 'diarisk\[dask\]'"):
        diarisk.fit(clinic_table(), **STUDY, scheduler=dask.address)
