import json
import signal
import stat
import subprocess
import sys

import pandas as pd
import pytest

import diarisk
from diarisk.report import folder as report_folder
from diarisk.report.results_json import results_of, to_json
from diarisk.studies import checkpoints, fits
from tests.synthetic import QUICK, clinic_table

STUDY = QUICK | {
    "models": ["spline_logistic", "decision_tree"],
    "model": {"decision_tree": {"tune": {"method": "grid", "space": {"max_depth": [2, 3]}}}},
    "preparation": {"select": "spearman"},
    "report": {"tsne": False, "explanations": False},
    "workers": 1,
}
FITS = 4  # three folds, and all the rows

# A study in a process of its own, which is harmed after its second fit.
DOOMED = """
import json, os, resource, signal, sys
import diarisk
from diarisk.studies import checkpoints

def harm(stage, done, total):
    if stage.startswith("Keeping") and done == 2:
        if sys.argv[2] == "kill":
            os.kill(os.getpid(), signal.SIGKILL)
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

checkpoints.KEEP_AFTER_SECONDS = 0
diarisk.study("cohort.csv", out="out", progress=harm, **json.loads(sys.argv[1]))
"""


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(checkpoints, "KEEP_AFTER_SECONDS", 0)
    monkeypatch.setattr(report_folder, "write_contents", report_folder.write_results)  # quicker
    clinic_table().to_csv("cohort.csv", index=False)


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    path = tmp_path_factory.mktemp("cohort") / "cohort.csv"
    clinic_table().to_csv(path, index=False)
    return diarisk.study(path, **STUDY)


def interrupt():
    def at_the_statistics(stage, done, total):
        if stage == "Statistics":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        diarisk.study("cohort.csv", out="out", progress=at_the_statistics, **STUDY)


def rerun(**changes):
    """The study, and how many fits it took from the checkpoints."""
    told = []
    settings = STUDY | changes
    study = diarisk.study("cohort.csv", out="out", progress=lambda *t: told.append(t), **settings)
    assert [done == total for stage, done, total in told if stage == "Fitting"][-1]
    return study, sum(stage.endswith("out.unfinished") and "on from" in stage for stage, *_ in told)


def assert_same(study, expected):
    assert to_json(results_of(study)) == to_json(results_of(expected))
    assert (study.details, study.selections) == (expected.details, expected.selections)
    pd.testing.assert_frame_equal(study.heldout, expected.heldout, check_exact=True)
    assert study.model.predict(clinic_table(9)).equals(expected.model.predict(clinic_table(9)))


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_after_ctrl_c_nothing_is_fitted_twice(tmp_path, undisturbed, monkeypatch):
    interrupt()
    assert names(tmp_path) == ["cohort.csv", "out.unfinished"]
    assert stat.S_IMODE((tmp_path / "out.unfinished").stat().st_mode) == 0o700
    monkeypatch.setattr(fits, "run_fold", None)
    study, reused = rerun(workers=2)
    assert reused == FITS
    assert_same(study, undisturbed)
    assert names(tmp_path) == ["cohort.csv", "out"]


@pytest.mark.parametrize("harm", ["kill", "fill the disk"])
def test_a_crash_loses_no_kept_fold_and_leaves_no_output(tmp_path, undisturbed, harm):
    command = [sys.executable, "-c", DOOMED, json.dumps(STUDY), harm]
    crashed = subprocess.run(command, capture_output=True, text=True)
    if harm == "kill":
        assert crashed.returncode == -signal.SIGKILL
    else:
        assert "Cannot write" in crashed.stderr and "File too large" in crashed.stderr
    assert names(tmp_path) == ["cohort.csv", "out.unfinished"]
    study, reused = rerun()
    assert reused == 2
    assert_same(study, undisturbed)


def test_a_short_study_leaves_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoints, "KEEP_AFTER_SECONDS", 600)
    interrupt()
    assert names(tmp_path) == ["cohort.csv"]


def test_damaged_and_swapped_files_are_computed_again(tmp_path, undisturbed):
    interrupt()
    cut, altered, replaced, sound = (tmp_path / "out.unfinished").iterdir()
    cut.write_bytes(cut.read_bytes()[:-40])
    content = bytearray(altered.read_bytes())
    content[70] ^= 1
    altered.write_bytes(content)
    replaced.write_bytes(sound.read_bytes())
    study, reused = rerun()
    assert reused == 1
    assert_same(study, undisturbed)


@pytest.mark.parametrize("change", ["data", "plan", "versions"])
def test_no_fold_is_reused_after_a_change(tmp_path, monkeypatch, change):
    interrupt()
    if change == "data":
        table = clinic_table()
        table.loc[7, "Glucose"] += 1
        table.to_csv("cohort.csv", index=False)
    if change == "versions":
        monkeypatch.setattr(checkpoints, "installed_versions", lambda: {"numpy": "1.0"})
    assert rerun(**({"sensitivity": 0.9} if change == "plan" else {}))[1] == 0
    assert names(tmp_path) == ["cohort.csv", "out"]


def test_someone_s_own_file_among_the_checkpoints_stays(tmp_path):
    interrupt()
    (tmp_path / "out.unfinished" / "notes.txt").write_text("mine")
    rerun()
    assert names(tmp_path / "out.unfinished") == ["notes.txt"]
