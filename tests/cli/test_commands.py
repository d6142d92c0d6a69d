import hashlib
import json
import os
import signal
import subprocess
import sys
import tomllib
from pathlib import Path

import pandas as pd
import pytest
import tomli_w

import diarisk
from diarisk.studies.papers import PAPERS
from tests.synthetic import QUICK, clinic_table

STUDY = ("study", "clinic.csv", "--plan", "quick.toml", "--models", "spline_logistic")
FIT = ("fit", *STUDY[1:], "--out", "model.diarisk")


@pytest.fixture(autouse=True)
def files(tmp_path):
    table = clinic_table().assign(MRN=[f"{n:06d}" for n in range(300)])
    table.to_csv(tmp_path / "clinic.csv", index=False)
    (tmp_path / "quick.toml").write_text(tomli_w.dumps(QUICK))


def test_a_study_writes_its_outputs_and_a_plan_that_reruns_it(run):
    assert run(*STUDY, "--out", "first", "--seed", 5).status == 0
    results = json.loads(Path("first/results.json").read_text())
    assert (results["n"], results["final"]) == (300, "spline_logistic")
    assert results["events"] == (clinic_table().Diabetes == "yes").sum()
    assert results["predictors"] == ["Age", "BMI", "Glucose", "Family history", "Region"]
    assert any(finding["columns"] == ["MRN"] for finding in results["findings"])
    auroc = results["models"]["logistic"]["auroc"]
    assert 0.6 < auroc["low"] < auroc["value"] < auroc["high"] < 0.9
    assert diarisk.load("first/model.diarisk").card.name == "spline_logistic"
    assert "<html" in Path("first/report.html").read_text()

    provenance = tomllib.loads(Path("first/plan.toml").read_text())["provenance"]
    assert provenance["data_sha256"] == hashlib.sha256(Path("clinic.csv").read_bytes()).hexdigest()
    assert run("study", "--plan", "first/plan.toml", "--out", "second").status == 0
    for name in ("results.json", "heldout.csv", "model.diarisk", "plan.toml"):
        assert Path("second", name).read_bytes() == Path("first", name).read_bytes()

    refused = run(*STUDY, "--out", "first")
    assert refused.status == 2 and "--overwrite" in refused.err
    clinic_table(seed=1).to_csv("clinic.csv", index=False)
    changed = run("study", "--plan", "first/plan.toml", "--out", "first", "--overwrite")
    assert changed.status == 0 and "hash differs" in changed.out

    Path("first/notes.txt").write_text("mine")
    refused = run(*STUDY, "--out", "first", "--overwrite")
    assert refused.status == 2 and "notes.txt" in refused.err
    assert Path("first/notes.txt").exists()


def test_a_model_that_holds_rows_is_reported_but_not_saved(run):
    done = run(*STUDY, "--models", "knn", "--out", "study")
    assert done.status == 0 and "--save-rows" in done.out
    assert Path("study/report.html").exists() and not Path("study/model.diarisk").exists()


def test_predict_keeps_every_cell_as_it_was_typed(run):
    assert run(*FIT).status == 0
    assert run("predict", "model.diarisk", "clinic.csv", "--out", "risks.csv").status == 0
    before, after = (pd.read_csv(name, dtype=str) for name in ("clinic.csv", "risks.csv"))
    pd.testing.assert_frame_equal(after[before.columns], before)
    expected = diarisk.load("model.diarisk").predict(clinic_table()).risk
    assert after.risk.astype(float).tolist() == pytest.approx(expected.tolist())


@pytest.fixture
def earlier_study(run):
    Path("study").mkdir()
    Path("study/.diarisk-files.json").write_text('["heldout.csv"]')
    clinic_table().to_csv("study/heldout.csv", index=False)


@pytest.mark.parametrize(
    "command", [("study",), ("validate", "screening"), ("reproduce", next(iter(PAPERS)), "--data")]
)
def test_overwrite_spares_the_table_that_is_read(run, earlier_study, command):
    done = run(*command, "study/heldout.csv", "--out", "study", "--overwrite")
    assert done.status == 2 and "which is an input" in done.err


def test_overwrite_spares_a_link_to_a_folder(run, earlier_study, tmp_path_factory):
    Path("study/raw").symlink_to(tmp_path_factory.mktemp("raw"))
    done = run(*STUDY, "--out", "study", "--overwrite")
    assert done.status == 2 and "holds raw" in done.err


def test_a_tilde_is_the_home_folder_in_every_path(run, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    fit = "fit", "~/clinic.csv", "--plan=~/quick.toml", "--models=logistic"
    assert "also an input" in run(*fit, "--out=clinic.csv").err
    assert run(*fit, "--out=~/m.diarisk").status == 0
    predict = "predict", "~/m.diarisk", "~/clinic.csv"
    assert "also an input" in run(*predict, "--out=clinic.csv").err
    assert run(*predict, "--out=~/r.csv").status == 0
    assert Path("r.csv").exists() and not Path("~").exists()


def test_a_folder_named_as_the_example_is_no_input(run):
    Path("pima").mkdir()
    assert run("fit", "pima", "--models=logistic", "--out=pima/m.diarisk").status == 0
    assert run("predict", "pima/m.diarisk", "pima", "--out=pima/r.csv").status == 0


def test_output_in_a_narrow_encoding_loses_only_its_rare_signs():
    command = [sys.executable, "-m", "diarisk", "check", "pima"]
    done = subprocess.run(
        command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "ascii"}, check=True
    )
    assert b"Nagelkerke R?" in done.stdout


def test_check_prints_json(run):
    audit = json.loads(run("check", "pima", "--json").out)
    assert (audit["n"], audit["events"], len(audit["predictors"])) == (768, 268, 8)
    assert {"code", "columns", "message"} <= set(audit["findings"][0])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("study", "nowhere.csv", "--outcome", "x", "--out", "s"), "nowhere.csv"),
        (("study", "clinic.csv", "--outcome", "Diabets", "--out", "s"), "Diabetes"),
        (STUDY, "--out DIR"),
        ((*STUDY, "--out", "."), "folder of their own"),
        ((*STUDY, "--out", "clinic.csv"), "is a file"),
        ((*STUDY, "--out", "s", "--prevalence", 12), "between 0 and 1"),
        ((*STUDY, "--out", "s", "--unit", "mmol/L"), "COL=UNIT"),
        ((*FIT, "--out", "clinic.csv"), "also an input"),
        ((*FIT, "--out", "quick.toml"), "also an input"),
        (("predict", "clinic.csv", "clinic.csv", "--out", "r.csv"), "not a diarisk model"),
        (("predict", "none.diarisk", "clinic.csv", "--out", "r.csv"), "no model file"),
    ],
)
def test_bad_input_exits_with_2_and_writes_nothing(run, arguments, message):
    done = run(*arguments)
    assert done.status == 2 and message in done.err
    assert sorted(path.name for path in Path().iterdir()) == ["clinic.csv", "quick.toml"]


@pytest.mark.parametrize("stage", ["Fitting", "Report"])
def test_ctrl_c_leaves_nothing_behind(stage, tmp_path):
    # A test run in the background inherits an ignored SIGINT, unlike a user's terminal.
    program = (
        "import signal, diarisk.cli;"
        "signal.signal(signal.SIGINT, signal.default_int_handler); diarisk.cli.main()"
    )
    command = [sys.executable, "-c", program, *STUDY, "--out", "study"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if line.startswith(stage))
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == 130
    assert sorted(path.name for path in tmp_path.iterdir()) == ["clinic.csv", "quick.toml"]


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "diarisk", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "predict" in done.stdout
    assert "numpy" not in done.stderr and "pydantic" not in done.stderr
