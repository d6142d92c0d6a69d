from pathlib import Path

import numpy as np
import pytest

from diarisk import InputError
from diarisk.learners.registry import LEARNERS, make_learner
from diarisk.learners.search import USUAL_SPACES
from diarisk.studies.lineup import line_up
from diarisk.studies.plan_file import make_plan, to_toml

PLAN = """
data = "cohort.csv"
outcome = "Diabetes"
event = 1
models = ["deep", "hybrid"]
units = { Glucose = "mmol/L" }

[preparation]
select = ["boruta", { method = "spearman", p_value = 1e-4 }]

[model.deep]
learner = "dnn"
settings = { hidden = [8, 4] }
tune = { trials = 3, space = { dropout = { low = 0.0, high = 0.5 }, hidden = [[4], [8, 4]] } }

[model.hybrid]
members = ["deep", "catboost"]
"""


def plan_from(text, folder, **options):
    (folder / "plan.toml").write_text(text, encoding="utf-8-sig")
    return make_plan(folder / "plan.toml", **options)


def test_options_win_and_paths_are_relative_to_the_file(tmp_path):
    plan = plan_from(PLAN, tmp_path, seed=4, outcome="Other", units={"HDL": "mg/dL"}, event=None)
    assert (plan.seed, plan.outcome, plan.event) == (4, "Other", "1")
    assert plan.units == {"Glucose": "mmol/L", "HDL": "mg/dL"}
    assert Path(plan.data) == tmp_path / "cohort.csv"


def test_a_saved_plan_reads_back_the_same(tmp_path):
    plan, folder = plan_from(PLAN, tmp_path), tmp_path / "study"
    folder.mkdir()
    text = to_toml(plan, folder)
    again = plan_from(text, folder)
    assert str(tmp_path) not in text and Path(again.data).resolve() == Path(plan.data)
    assert again.model_dump(exclude={"data"}) == plan.model_dump(exclude={"data"})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("outcom = 'x'", "outcom: there is no such setting. Did you mean outcome"),
        ("[validation]\nfolds = 1", "validation.folds: .* 2"),
        ("outcome = Diabetes", r"not valid TOML.*line 1"),
        ("version = 99", "upgrade diarisk"),
        ("a = " + "[" * 5000, "not valid TOML"),
        ("models = 'xgbost'", "no model called 'xgbost'.*xgboost"),
        ("[model.xgboost]\nsettings = { depth = 3 }", "no setting 'depth'.*max_depth"),
        ("[model.logistic]\nsettings = { C = 'big' }", "C cannot be 'big'. Give a valid number"),
        ("models = 'svm'\n[model.svm]\nsettings = { balanced = 'false' }", "a valid boolean"),
        ("[model.dnn]\nsettings = { hidden = [8, 'x'] }", "hidden cannot be"),
        ("[model.xgboost.tune.space]\nmax_depth = { low = 1.5, high = 4 }", "a valid integer"),
        ("[model.svm]\nlabel = 'x'", "Add 'svm' to `models`"),
        ("[model.blend]\nmembers = ['blend']", "among its own members"),
        ("[model.dnn]\nmembers = ['svm']", "not an ensemble"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_plan_is_refused_with_its_remedy(text, message, tmp_path):
    with pytest.raises(InputError, match=message):
        line_up(plan_from(text, tmp_path))


@pytest.mark.parametrize(
    ("models", "fitted", "final"),
    [
        ("xgboost", ["logistic", "xgboost"], "xgboost"),
        ("KNN, svm", ["logistic", "knn", "svm", "blend"], "blend"),
        ("hybrid", ["logistic", "dnn", "xgboost", "hybrid"], "hybrid"),
        ("all", list(LEARNERS), "blend"),
    ],
)
def test_the_final_model_follows_from_the_names_alone(models, fitted, final):
    lineup = line_up(make_plan(models=models))
    assert (list(lineup.entrants), lineup.final) == (fitted, final)


def test_fit_needs_only_the_final_models_members(tmp_path):
    lineup = line_up(plan_from(PLAN, tmp_path)).only_final()
    assert list(lineup.entrants) == ["deep", "catboost", "hybrid"]


def test_only_the_default_blend_gets_a_smaller_network_on_a_large_table():
    def hidden(rows, **settings):
        return line_up(make_plan(**settings), rows).entrants["dnn"].learner.hidden

    assert hidden(100_000) == (64, 32)
    assert hidden(99_999) == hidden(100_000, models="dnn,xgboost") == (128, 64, 32)
    assert hidden(100_000, model={"dnn": {"settings": {"hidden": (8,)}}}) == (8,)


@pytest.mark.parametrize("name", LEARNERS)
def test_a_learners_own_settings_and_space_have_the_right_types(name):
    settings = {k: v for k, v in make_learner(name).get_params().items() if k != "members"}
    spec = {"settings": settings, "tune": {} if name in USUAL_SPACES else None}
    assert line_up(make_plan(models=name, final=name.upper(), model={name: spec})).final == name


def test_numpy_values_are_saved_as_plain_ones(tmp_path):
    spec = {"settings": {"C": np.float32(2)}, "tune": {"space": {"C": np.array([1, 10])}}}
    saved = plan_from(to_toml(make_plan(model={"logistic": spec}), tmp_path), tmp_path)
    assert saved.model["logistic"].settings == {"C": 2}
    assert saved.model["logistic"].tune.space == {"C": [1, 10]}
