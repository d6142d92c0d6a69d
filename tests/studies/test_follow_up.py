from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from statsmodels.duration.survfunc import SurvfuncRight

import diarisk
from diarisk import InputError
from diarisk.studies.development import Development
from diarisk.studies.nested import run_fold
from diarisk.studies.plan_file import make_plan
from diarisk.studies.splits import outer_splits
from diarisk.studies.workers import running
from tests.studies.cohorts import FAST, onset_table, with_split

TABLE, TRUTH = onset_table()
ONSET = FAST | {"time": "years", "horizon": 4}


def kaplan_meier_risk(table):
    curve = SurvfuncRight(table.years, table.Diabetes)
    return 1 - curve.surv_prob[curve.surv_times <= 4][-1]


@pytest.fixture(scope="module")
def study():
    return diarisk.study(TABLE, **ONSET, site="Clinic")


def test_the_risk_is_the_true_one_although_many_leave_early(study):
    case = (TABLE.Diabetes == 1) & (TABLE.years <= 4)
    assert case.mean() < 0.85 * TRUTH.mean()  # leavers as non-cases
    assert case[case | (TABLE.years >= 4)].mean() > 1.25 * TRUTH.mean()  # leavers left out
    assert study.model.predict(TABLE).risk.mean() == pytest.approx(TRUTH.mean(), rel=0.07)
    assert study.onset.overall.mean_risk == pytest.approx(study.heldout.risk.mean())
    assert study.onset.overall.kaplan_meier.value == pytest.approx(kaplan_meier_risk(TABLE))


def test_leavers_have_no_outcome_and_late_onsets_are_non_cases(study):
    heldout, early = study.heldout, TABLE.years < 4
    left, late = early & (TABLE.Diabetes == 0), (TABLE.years > 4) & (TABLE.Diabetes == 1)
    assert heldout.outcome[left].isna().all() and (heldout.weight[left] == 0).all()
    assert late.any() and (heldout.outcome[late] == "0").all()
    assert heldout.risk.notna().all() and study.n == len(TABLE)
    assert study.class_counts.tolist() == [(~early).sum(), (early & ~left).sum()]
    known = heldout[~left]
    area = roc_auc_score(known.outcome == "1", known.risk, sample_weight=known.weight)
    assert study.performance["logistic"].metrics["auroc"].value == pytest.approx(area)


def test_the_card_names_the_horizon_and_time_is_no_predictor(study, tmp_path):
    study.model.save(tmp_path / "m.diarisk")
    model = diarisk.load(tmp_path / "m.diarisk")
    assert model.schema.names == ("Age", "BMI") and model.card.horizon == 4
    assert model.card.calibration_statement.endswith("have the outcome within 4 years.")
    fitted = diarisk.fit(TABLE, **ONSET, site="Clinic")
    pd.testing.assert_frame_equal(fitted.predict(TABLE), model.predict(TABLE))


def test_each_site_has_its_own_censoring_curve(study):
    weighted = study.heldout.assign(case=lambda h: h.weight * (h.outcome == "1")).groupby("site")
    for site in study.sites:
        expected, own = (
            kaplan_meier_risk(TABLE[TABLE.Clinic == site.label]),
            weighted.get_group(site.label),
        )
        assert site.metrics["prevalence"].value == pytest.approx(expected)
        assert own.case.sum() / own.weight.sum() == pytest.approx(expected)


def test_held_out_follow_up_does_not_reach_a_fit():
    development = Development.of(TABLE, make_plan(**ONSET))
    arranged, plan = development.arranged, development.plan
    own, other, _ = outer_splits(arranged, plan)
    follow_up, held = arranged.structure.follow_up, arranged.rows[own.rows.test]
    time = follow_up.time.copy()
    time[held] = np.where(follow_up.censored[held], 0.01, time[held])
    structure = replace(arranged.structure, follow_up=replace(follow_up, time=time))
    own_after, other_after, _ = outer_splits(replace(arranged, structure=structure), plan)
    with running(plan) as context:
        a, b, c, d = (
            run_fold(development.recipe(), arranged.sample, split, context).scored["logistic"].proba
            for split in (own, own_after, other, other_after)
        )
    np.testing.assert_array_equal(a, b)
    assert not np.allclose(c, d)


def test_a_site_with_short_follow_up_is_not_estimable():
    short = TABLE.Clinic == "C"
    table = TABLE.assign(
        years=TABLE.years.mask(short, TABLE.years.clip(upper=3)),
        Diabetes=TABLE.Diabetes.mask(short & (TABLE.years > 3), 0),
    )
    study = diarisk.study(table, **ONSET, site="Clinic")
    assert study.sites[2].reason == "not estimable: no one was followed for as long as 4"
    assert "site_not_followed" in {f.code for f in study.findings if f.severity == "warning"}
    assert (
        study.heldout.risk.notna().all()
        and np.isfinite(study.folds.scores["auroc"]["logistic"]).all()
    )


def test_a_later_period_is_judged_by_its_own_follow_up():
    table = TABLE.assign(Year=np.where(TABLE.Clinic == "A", 2016, 2010))
    study = diarisk.study(table, **ONSET, period="Year")
    observed = study.performance["logistic"].event_curves.prevalence
    assert observed == pytest.approx(kaplan_meier_risk(table[table.Year == 2016]))


def test_a_validation_takes_the_horizon_from_the_card(study):
    new, _ = onset_table(seed=1)
    checked = diarisk.validate(study.model, new, time="years", recalibrate=True)
    assert checked.model.predict(new).risk.mean() == pytest.approx(kaplan_meier_risk(new), rel=0.04)
    assert checked.model.card.period == "4 years"
    assert "horizon_not_given" in {f.code for f in diarisk.validate(study.model, new).findings}
    longer = diarisk.validate(study.model, new, time="years", horizon=6)
    assert {"other_horizon", "onset_mismatch"} <= {f.code for f in longer.findings}


def test_a_missing_time_leaves_through_the_flow():
    cohort = diarisk.check(TABLE.assign(years=TABLE.years.mask(TABLE.index < 7)), **ONSET)
    assert (cohort.flow[-1].reason, cohort.flow[-1].removed) == ("Follow-up time not known", 7)


@pytest.mark.parametrize(
    ("table", "changes", "message"),
    [
        (TABLE, {"horizon": None}, "--time and --horizon go together"),
        (TABLE, {"horizon": 48}, "not estimable: the longest follow-up is"),
        (TABLE, {"horizon": 1e-6}, "needs people who had the event by then"),
        (TABLE, {"prevalence": 0.1}, "Leave out --prevalence"),
        (TABLE, {"keep": "years"}, "is the time column"),
        (TABLE.assign(years=-TABLE.years), {}, "'years' is negative or not a number in row 1"),
        (TABLE.assign(years="2020-01-05"), {}, "holds dates"),
        (TABLE.assign(Diabetes=TABLE.index % 3), {}, "--time needs one event"),
        (
            TABLE.assign(Year=np.where(TABLE.years < 2, 2020, 2010)),
            with_split() | {"period": "Year"},
            "a test set has no one known to have Diabetes = 0 at 4 years",
        ),
    ],
)
def test_refusals(table, changes, message):
    with pytest.raises(InputError, match=message):
        diarisk.study(table, **ONSET | changes)


def test_truncation_leaves_a_thinly_followed_site_its_own_risk():
    stayers = TABLE.index[(TABLE.Clinic == "C") & (TABLE.years > 4)][:8]
    cut = (TABLE.Clinic == "C") & (TABLE.years > 3.9) & ~TABLE.index.isin(stayers)
    table = TABLE.assign(years=TABLE.years.mask(cut, 3.9), Diabetes=TABLE.Diabetes.mask(cut, 0))
    cohort, own = diarisk.check(table, **ONSET, site="Clinic"), TABLE.Clinic == "C"
    assert cohort.weight.max() == pytest.approx(20)
    share = np.average(cohort.y[own], weights=cohort.weight[own])
    assert share == pytest.approx(kaplan_meier_risk(table[own]))
    assert "weights_truncated" in {finding.code for finding in cohort.findings}


def test_times_with_decimal_commas_give_the_same_weights(tmp_path):
    TABLE.to_csv(tmp_path / "t.csv", sep=";", decimal=",", index=False)
    typed, clean = (diarisk.check(t, **ONSET, site="clinic") for t in (tmp_path / "t.csv", TABLE))
    np.testing.assert_allclose(typed.weight, clean.weight)


def test_the_china_cohorts_mean_risk_is_its_kaplan_meier_risk(public_data):
    table = diarisk.read(public_data / "china/rich_healthcare.csv.gz")
    table = table[["Age", "BMI", "FPG", "site", "yr_f", "diabetes"]].set_axis(
        ["Age", "BMI", "FPG", "site", "years", "Diabetes"], axis="columns"
    )
    risk = diarisk.fit(table, **ONSET, site="site").predict(table).risk
    assert risk.mean() == pytest.approx(kaplan_meier_risk(table), rel=0.1)
