"""Models and plans saved by earlier releases open whole."""

import tomllib
from pathlib import Path

import pandas as pd
import pytest

import diarisk
from diarisk.model.archive import FORMAT_VERSION
from diarisk.predictors.step import KINDS
from diarisk.studies.lineup import line_up
from diarisk.studies.plan_file import make_plan

FOLDERS = [Path(__file__).with_name("formats") / f"v{n + 1}" for n in range(FORMAT_VERSION)]
versions = pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)


@versions
@pytest.mark.parametrize("name", ["every_step", "three_classes"])
def test_a_model_gives_the_risks_intervals_and_reasons_that_it_gave(folder, name):
    saved = pd.read_csv(folder / f"{name}.csv")
    first_added = saved.columns.str.startswith("risk").argmax()
    model = diarisk.load(folder / f"{name}.diarisk")
    now = model.explain(saved.iloc[:, :first_added], interval=True)
    figures = saved.columns.drop("flags")
    pd.testing.assert_frame_equal(now[figures], saved[figures], atol=1e-5, rtol=0)
    assert ((now["flags"] == "") == saved["flags"].isna()).all()


def contains(whole, part):
    if isinstance(part, dict):
        return all(key in whole and contains(whole[key], value) for key, value in part.items())
    return whole == part


@versions
def test_a_plan_keeps_every_setting(folder):
    plan = make_plan(folder / "plan.toml")
    assert contains(plan.model_dump(mode="json"), tomllib.loads((folder / "plan.toml").read_text()))
    assert line_up(plan).final == "blend"


def test_the_latest_specimen_has_every_kind_of_step():
    predictor = diarisk.load(FOLDERS[-1] / "every_step.diarisk").predictor
    ours = {kind for kind, step in KINDS.items() if step.__module__.startswith("diarisk.")}
    assert {step.kind for step in predictor.walk()} == ours
