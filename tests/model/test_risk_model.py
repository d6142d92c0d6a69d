import json
import subprocess
import sys
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import diarisk
from diarisk import InputError
from diarisk.model import archive
from diarisk.model.eligibility import Eligibility, Exclusion
from diarisk.predictors.compose import Concat, chain
from diarisk.predictors.linear import Linear
from tests.synthetic import QUICK, clinic_table

TABLE = clinic_table()
PATIENT = {"Age": 60, "BMI": 31.0, "Glucose": 110, "Family history": "yes", "Region": "north"}


@pytest.fixture(scope="module")
def fitted():
    return diarisk.study(TABLE, **QUICK).fitted


@pytest.fixture(scope="module")
def model(fitted):
    return fitted["blend"]


@pytest.fixture
def saved(model, tmp_path):
    model.save(tmp_path / "model.diarisk")
    return tmp_path / "model.diarisk"


def test_predict_keeps_the_table_and_adds_two_columns(model):
    table = TABLE.set_index(TABLE.index[::-1] // 2)
    scored = model.predict(table)
    assert list(scored.columns) == [*table.columns, "risk", "flags"]
    pd.testing.assert_frame_equal(scored[table.columns], table)


@pytest.mark.parametrize("patients", [TABLE[:0], TABLE[:2], TABLE[:2].to_dict("list")])
def test_predict_one_refuses_any_other_number_of_patients(model, patients):
    with pytest.raises(InputError, match="one patient at a time"):
        model.predict_one(patients)


def test_a_dict_of_columns_is_explained_as_the_table_that_it_is(model):
    explained = model.explanation(TABLE[:2].to_dict("list"))
    np.testing.assert_allclose(explained.risk[:, 0], model.predict(TABLE[:2]).risk, atol=1e-5)


def test_one_patient_gets_the_risk_of_a_row(model):
    one, row = model.predict_one(PATIENT), model.predict([PATIENT]).iloc[0]
    assert one == {"risk": pytest.approx(row.risk, abs=1e-9), "flags": ""}


@given(st.randoms(use_true_random=False), st.sampled_from([str.upper, str.lower, str.title]))
def test_order_case_and_a_stated_unit_change_no_risk(model, random, case):
    rows, columns = random.sample(range(300), 300), random.sample(list(TABLE.columns), 6)
    table = TABLE.assign(Glucose=TABLE.Glucose / 18.016).iloc[rows][columns].rename(columns=case)
    risk = model.predict(table, units={"glucose": "mmol/L"}).risk.sort_index()
    np.testing.assert_allclose(risk, model.predict(TABLE).risk, atol=1e-6)


def test_an_absent_column_is_named(model):
    with pytest.raises(InputError, match="Glucose"):
        model.predict(TABLE.drop(columns="Glucose"))


@pytest.mark.parametrize("odd", [{"Region": "moon"}, {"BMI": -4}, {"Age": 97}])
def test_an_odd_value_is_flagged_and_still_scored(model, odd):
    result = model.predict_one(PATIENT | odd)
    assert next(iter(odd)) in result["flags"] and 0 < result["risk"] < 1


def test_a_users_own_risk_column_is_never_replaced(model):
    with pytest.raises(InputError, match="already has a column named 'risk'"):
        model.predict(TABLE.assign(risk=1))


def test_no_risk_where_nothing_is_known(model):
    result = model.predict_one(dict.fromkeys(PATIENT))
    assert np.isnan(result["risk"]) and "every predictor is missing" in result["flags"]


def test_eligibility_survives_saving(model, tmp_path):
    rules = Eligibility(model.schema, (Exclusion("Age", None, 30, "under 30"),))
    replace(model, eligibility=rules).save(tmp_path / "m")
    scored = diarisk.load(tmp_path / "m").predict(TABLE)
    unknown = np.isnan(model.schema.encode(TABLE).X).any(axis=1)
    assert (scored.risk.isna() == ((TABLE.Age < 30) | unknown)).all()
    assert (scored["flags"].str.contains("under 30") == (TABLE.Age < 30)).all()


def test_a_saved_model_predicts_alike_without_the_training_libraries(fitted, tmp_path):
    # Whichever members the blend kept, this one has them all.
    parts = Concat(tuple(model.predictor for model in fitted.values()))
    everything = chain(parts, Linear(np.full((len(fitted), 1), 1 / len(fitted)), np.zeros(1)))
    model = replace(fitted["blend"], predictor=everything)
    model.save(tmp_path / "model.diarisk")
    TABLE.to_csv(tmp_path / "table.csv", index=False)
    program = (
        "import diarisk, json, sys;"
        "risk = diarisk.load('model.diarisk').predict(diarisk.read('table.csv')).risk;"
        "print(json.dumps([risk.tolist(), list(sys.modules)]))"
    )
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=tmp_path, capture_output=True, check=True
    )
    risk, modules = json.loads(done.stdout)
    np.testing.assert_allclose(risk, model.predict(TABLE).risk, atol=1e-6)
    assert not {"jax", "xgboost", "catboost", "sklearn", "matplotlib"} & set(modules)


def test_patient_rows_are_saved_only_when_asked(tmp_path):
    model = diarisk.fit(TABLE, **QUICK, models="knn")
    with pytest.raises(InputError, match="--save-rows"):
        model.save(tmp_path / "m")
    assert not list(tmp_path.iterdir())
    model.save(tmp_path / "m", save_rows=True)
    assert diarisk.load(tmp_path / "m").predict_one(PATIENT) == model.predict_one(PATIENT)


def test_saving_again_gives_the_same_bytes(saved, tmp_path):
    diarisk.load(saved).save(tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == saved.read_bytes()


def rewrite(path, change):
    with zipfile.ZipFile(path) as old:
        members = {name: old.read(name) for name in old.namelist()}
    document = json.loads(members["model.json"])
    change(document)
    with zipfile.ZipFile(path, "w") as new:
        for name, data in (members | {"model.json": json.dumps(document)}).items():
            new.writestr(name, data)


def test_a_newer_format_says_to_upgrade(saved):
    rewrite(saved, lambda document: document.update(format_version=archive.FORMAT_VERSION + 1))
    with pytest.raises(InputError, match="Upgrade diarisk"):
        diarisk.load(saved)


@pytest.mark.parametrize(
    "change",
    [
        lambda document: document["predictor"]["steps"].pop(0),
        lambda document: document["predictor"].update({"$step": "os.system"}),
        lambda document: document["schema"]["columns"].pop(),
        lambda document: document["card"].update(outputs={"risk": [5]}),
        lambda document: document.pop("self_check"),
        lambda document: document.update(extra=json.loads("[" * 100 + "]" * 100)),
    ],
)
def test_an_altered_file_is_refused(saved, change):
    rewrite(saved, change)
    with pytest.raises(InputError, match=r"model\.diarisk is damaged"):
        diarisk.load(saved)


@pytest.mark.parametrize(
    "damage",
    [lambda b: b[: len(b) // 2], lambda b: b"a,b\n1,2\n", lambda b: b[:200] + b"\0" * 50 + b[250:]],
)
def test_a_damaged_file_is_refused(saved, damage):
    saved.write_bytes(damage(saved.read_bytes()))
    with pytest.raises(InputError, match="is damaged, or is not a diarisk model"):
        diarisk.load(saved)


def test_a_file_past_the_size_limit_is_refused(saved, monkeypatch):
    monkeypatch.setattr(archive, "MAX_BYTES", 1000)
    with pytest.raises(InputError, match="limit"):
        diarisk.load(saved)


def test_names_that_look_like_the_archives_markers_stay_names(tmp_path):
    content = {"card": {"$array": "x", "$step": "chain", "$$": 1}}
    archive.write(tmp_path / "m", content)
    with archive.reading(tmp_path / "m") as found:
        assert found["card"] == content["card"]


def test_an_unreadable_answer_about_eligibility_is_flagged_once():
    patients = pd.DataFrame(
        {"age": [50] * 19 + [-3], "sex": "male", "bmi": 30, "known_diabetes": "no"}
    )
    patients.loc[0, "known_diabetes"] = "perhaps"
    flags = diarisk.load("screening").predict(patients)["flags"]
    assert "known_diabetes" in flags[0] and not flags[1:19].any()
    assert len(set(flags[19].split("; "))) == len(flags[19].split("; ")) == 2


def test_a_unit_may_be_given_under_the_models_name_for_a_column():
    model, patient = diarisk.load("screening"), {"age": 50, "sex": "male", "bmi": 30}
    stated = model.predict_one(patient | {"HDL cholesterol": 1.0}, units={"hdl": "mmol/L"})
    assert stated["risk"] == pytest.approx(model.predict_one(patient | {"hdl": 38.67})["risk"])
