import numpy as np
import pandas as pd
import pytest

from tests.data.cohorts import build, clinic, codes, finding

N = 1500
TABLE = clinic(N)
Y = TABLE.Outcome.to_numpy()
RNG = np.random.default_rng(1)
U, Z = RNG.random(N), RNG.normal(size=N)


@pytest.mark.parametrize(
    ("name", "cells", "code"),
    [
        ("HbA1c", np.where(Y & (U < 0.4), 7 + 3 * U, 5.5 + Z / 4), "defines_outcome"),
        ("glucose_v2", np.where(Y & (U < 0.5), 130 + 99 * U, 95 + 8 * Z), "defines_outcome"),
        ("FPG follow-up", 100 + 10 * Z, "follow_up"),
        ("x", 5 * Y + Z, "separates_classes"),
        ("x", -5 * Y + Z, "separates_classes"),
        ("x", np.where(Y, U, np.sign(Z) * (2 + U)), "separates_classes"),
        ("x", np.where(Y, np.nan, Z), "separates_classes"),
        ("x", np.where(Y ^ (U < 0.01), "a", np.where(Z > 0, "b", "c")), "separates_classes"),
        ("drug A", np.where(Y & (U < 0.4), "yes", "no"), "only_in_cases"),
        ("dose", np.where(Y & (U < 0.4), 500 + 100 * Z, 0), "only_in_cases"),
        ("Creatinine", np.where(Y & (U < 0.4), 1 + Z / 9, np.nan), "only_in_cases"),
        ("Metformin", U < 0.01, "consequence"),
        ("Insulin", U < 0.05, "consequence"),
        ("Insulin", RNG.choice(["No", "Steady", "Up"], N), "consequence"),
        ("diabetes_duration", U, "consequence"),
        ("follow_up_years", U, "follow_up"),
        ("visit_date", 20200101 + (U * 28).astype(int), "date"),
        ("MRN", (U * 1e9).astype(int), "identifier"),
        ("x", RNG.permutation(N) + 1000, "identifier"),
        ("x", (1e9 + U * 1e9).astype(int), "identifier"),
        ("born", 19600101 + (U * 28).astype(int), "date"),
        ("x", np.where(Y & (U < 0.4), np.char.mod("plan %d", U * 20), "none"), "only_in_cases"),
        ("Medication", RNG.choice(["Statin", "Metformin", "None"], N), "consequence"),
        ("self-report DM", np.where(Y, U < 0.6, U < 0.03), "only_in_cases"),
        (
            "Problem",
            np.where(Y & (U < 0.05), "T2DM, gout", np.where(Z > 0, "gout", "nil")),
            "only_in_cases",
        ),
        ("Diabetesdauer", U, "consequence"),
        ("x", np.ones(N), "constant"),
        ("x", np.full(N, np.nan), "constant"),
    ],
)
def test_columns_that_are_left_out(name, cells, code):
    cohort = build(TABLE.assign(**{name: cells}))
    assert name not in cohort.schema.names
    assert code in codes(cohort, name)
    assert cohort.schema == build(TABLE).schema


@pytest.mark.parametrize(
    ("name", "cells", "doubted"),
    [
        ("HbA1c", 5.4 + (1.2 * Y + Z) / 4, False),
        ("thirst", np.where(Y, 0.6, 0.06) > U, False),
        ("Insulin", 20 + 5 * U, False),
        ("steps", (U * 20_000).astype(int), False),
        ("family history of diabetes", U < 0.3, False),
        ("x", 3 * Y + Z, True),
        ("Waist", np.where(Y & (U < 0.4), 125 + 20 * U, 90 + 8 * Z), True),
    ],
)
def test_strength_alone_is_no_reason(name, cells, doubted):
    cohort = build(TABLE.assign(**{name: cells}))
    assert name in cohort.schema.names
    assert ("possible_leak" in codes(cohort, name)) == doubted


def test_leaving_out_most_non_cases_does_not_turn_baseline_glucose_into_a_leak():
    rng = np.random.default_rng(0)
    y = np.arange(3000) % 2
    table = pd.DataFrame(
        {"FPG": (90 + 9 * (rng.normal(size=3000) + 1.7 * y)).round(), "Outcome": y}
    )
    assert y[table.FPG >= 112].mean() > 0.95
    assert build(table).schema.names == ("FPG",)


def test_a_published_cut_off_is_recognised_in_a_small_sample():
    table = clinic(40).assign(HbA1c=lambda t: 5.2 + 1.3 * t.Outcome + t.Age / 100)
    assert codes(build(table), "HbA1c") == {"defines_outcome"}


def test_chance_separation_in_a_small_sample_is_only_doubted():
    cohort = build(pd.DataFrame({"Waist": np.arange(24) * 1.5 + 80, "Outcome": np.arange(24) > 15}))
    assert cohort.schema.names == ("Waist",)
    assert finding(cohort, "possible_leak").severity == "warning"


@pytest.mark.parametrize("rows", [30, 300])
def test_noise_loses_no_column(rows):
    rng = np.random.default_rng(rows)
    table = pd.DataFrame(rng.normal(size=(rows, 200))).assign(Outcome=rng.integers(2, size=rows))
    cohort = build(table)
    assert cohort.X.shape == (rows, 200)
    assert len(set(cohort.groups)) == rows


@pytest.mark.parametrize("drop", [[], ["FPG"]])
def test_what_is_computed_from_the_outcomes_labs_goes_with_them(drop):
    table = TABLE.drop(columns="Outcome").assign(FPG=TABLE.FPG + 15, Insulin=3 + 25 * U)
    table = table.assign(
        a=(table.FPG * table.Insulin / 405).round(2),
        b=np.log(table.FPG / table.HDL).round(3),
        c=np.where(table.FPG > 105, "raised", "fine"),
        d=(table.FPG / 18).round(2),
        related=table.FPG + 10 * Z,
    )
    cohort = build(table, outcome="ada:diabetes", drop=drop)
    assert set(table) - set(cohort.schema.names) == {"FPG", "a", "b", "c", "d"}
    assert "HOMA_IR" not in cohort.schema.names


def test_keep_overrides_with_a_warning():
    cohort = build(TABLE.assign(x=5 * Y + Z), keep=["X"])
    assert "x" in cohort.schema.names
    kept = finding(cohort, "kept_against_audit")
    assert (kept.columns, kept.severity) == (("x",), "warning")
    assert "restates the outcome" in kept.message
