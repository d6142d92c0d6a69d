import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import diarisk
from diarisk import InputError
from diarisk.data.sheet import Sheet
from diarisk.evaluate import Design, Predictions, assess
from diarisk.studies.development import Development
from diarisk.studies.periods import read_periods
from diarisk.studies.plan import Plan
from diarisk.studies.plan_file import make_plan
from diarisk.studies.splits import outer_splits
from tests.studies.cohorts import FAST, screening_table, with_split

TABLE = screening_table(900)
SITES = np.resize(["1", "2", "10"], 900)


def sides(table, **settings):
    """The table's training and test rows in each split."""
    development = Development.of(table, make_plan(**FAST | settings))
    arranged = development.arranged
    return [
        [table.iloc[arranged.cohort.rows[arranged.rows[rows]]] for rows in split.rows]
        for split in outer_splits(arranged, development.plan)
    ]


@given(st.integers(0, 1000), st.integers(2, 25))
def test_no_site_and_no_person_is_on_both_sides(seed, n_sites):
    rng = np.random.default_rng(seed)
    table = TABLE.assign(Clinic=rng.integers(n_sites, size=900), Person=rng.integers(700, size=900))
    splits = sides(table, site="Clinic", id="Person")
    for train, test in splits:
        assert not {*train.Clinic} & {*test.Clinic} and not {*train.Person} & {*test.Person}
    assert sorted(row for _, test in splits for row in test.index) == list(range(900))
    assert len(splits) == min(n_sites, 20)


def test_a_site_without_events_is_held_out_but_not_estimable():
    table = TABLE.assign(Clinic=SITES)
    table.loc[table.index[table.Diabetes == "no"][:40], "Clinic"] = "3"
    study = diarisk.study(table, **FAST, site="Clinic")
    assert [site.label for site in study.sites] == ["1", "2", "3", "10"]
    assert study.sites[2].reason == "not estimable: no events"
    assert np.isfinite(study.folds.scores["auroc"]["logistic"]).all()
    assert "Clinic" not in study.cohort.schema.names and len(study.heldout) == 900


def test_random_folds_can_be_kept_beside_a_table_by_site():
    study = diarisk.study(TABLE.assign(Clinic=SITES), **with_split(split="folds"), site="Clinic")
    assert len(study.sites) == 3 and (study.heldout.groupby("site").fold.nunique() == 3).all()


def test_a_time_split_tests_on_the_latest_whole_periods():
    table = TABLE.assign(Year=np.resize(np.arange(2001, 2011), 900))
    [(train, test)] = sides(table, period="Year")
    assert {*test.Year} == {2009, 2010} and len(train) == 720
    study = diarisk.study(table, **FAST, period="Year")
    assert "Year" not in study.cohort.schema.names
    assert any(
        "trained on 2001 to 2008 and tested on 2009 to 2010" in f.message for f in study.findings
    )


def test_a_closed_cohort_is_split_by_time_with_no_one_on_both_sides():
    table = TABLE.assign(Person=np.arange(900) // 3, Wave=np.resize([1, 2, 3], 900))
    [(train, test)] = sides(table, period="Wave", id="Person")
    assert train.Wave.max() < test.Wave.min() and not {*train.Person} & {*test.Person}
    assert train.Person.nunique() + test.Person.nunique() == 300 and len(test) > 100


@pytest.mark.parametrize(
    "in_order",
    [
        [9, 10, 11.5],
        ["2019-12-31", "2020-02-01", "2020-10-01 08:30"],
        ["2020/2/1", "2020/10/1", "2021/1/1"],
        ["1999-2000", "2001-2002", "2017-2020"],
        ["2019Q4", "2020Q1", "2020Q2"],
        ["wave 2", "wave 9", "wave 10"],
        ["31/12/2019", "02/01/2020", "01/02/2020"],
        ["12/31/2019", "01/02/2020", "02/01/2020"],
        ["31.12.19", "2.1.20", "1.2.20"],
        ["5 Dec 2019", "1 Feb 2020", "3 Apr 2020"],
        pd.to_datetime(["2019-12-31", "2020-01-02", "2020-02-01"]).tolist(),
    ],
    ids=str,
)
def test_periods_are_put_in_the_order_of_time(in_order):
    sheet = Sheet.of(pd.DataFrame({"seen": [in_order[i] for i in (2, 0, 1)] + [None]}), Plan())
    assert read_periods(sheet, "seen").codes.tolist() == [2, 0, 1, -1]


@pytest.mark.parametrize(
    ("column", "settings", "message"),
    [
        (["01/02/2020", "02/01/2020"], {"period": "x"}, "could have the day or the month first"),
        (["spring", "autumn"], {"period": "x"}, "have no evident order"),
        ([2020], {"period": "x"}, "at least two different dates"),
        ([1, 2], with_split(split="time"), 'Put period = "COL"'),
        ([1, 2], with_split(split="site"), "Name it with --site"),
        (["A"], {"site": "x"}, "needs two sites that have cases and non-cases, and there is one"),
        ([1, None], {"strata": "x"}, "'x' is empty in row 2"),
        ([1, 2], {"cluster": "x"}, "Only 2 clusters have"),
        ([1, 2], {"cluster": "psu"}, "cluster: there is no column 'psu'"),
    ],
)
def test_refusals(column, settings, message):
    with pytest.raises(InputError, match=message):
        diarisk.study(TABLE.assign(x=column * (900 // len(column))), **FAST | settings)


def test_a_survey_is_split_and_resampled_by_cluster_within_strata():
    rng = np.random.default_rng(0)
    table = TABLE.assign(
        Stratum=rng.integers(10, size=900),
        PSU=rng.integers(1, 3, size=900),
        W=np.where(TABLE.Diabetes == "yes", 100.0, 400.0) * rng.uniform(0.5, 1.5, 900),
    )
    study = diarisk.study(table, **FAST, weight="W", strata="Stratum", cluster="PSU")
    heldout, y = study.heldout, (table.Diabetes == "yes").to_numpy(int)
    assert not {"Stratum", "PSU", "W"} & set(study.cohort.schema.names)
    assert (heldout.groupby([table.Stratum, table.PSU]).fold.nunique() == 1).all()
    mean_risk = np.average(study.model.predict(table).risk, weights=table.W)
    assert mean_risk == pytest.approx(np.average(y, weights=table.W), rel=0.03)

    proba = np.column_stack([1 - heldout.risk, heldout.risk])[None]
    predictions = {"m": Predictions(proba, (heldout.called == "yes").to_numpy(int)[None])}
    design = Design(table.W.to_numpy(), table.PSU.to_numpy(), table.Stratum.to_numpy())
    direct = assess(y, predictions, design, classes=("no", "yes"), resamples=200)["m"].metrics
    for metric in ("auroc", "sensitivity", "observed_expected"):
        assert vars(study.performance["logistic"].metrics[metric]) == pytest.approx(
            vars(direct[metric])
        )
