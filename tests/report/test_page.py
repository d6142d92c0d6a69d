import re
from dataclasses import fields, replace
from html import unescape
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import diarisk
from diarisk.evaluate import Design, Predictions, assess
from diarisk.report.document import Paragraph, Table
from diarisk.report.figures.canvas import picture
from diarisk.report.page import report_page, write_report
from diarisk.report.verdict import verdict_of
from diarisk.studies.results import Evaluation
from diarisk.studies.robustness import RobustnessCell

QUICK = {"folds": 5, "repeats": 1, "inner_folds": 2, "resamples": 200}
PLAIN = {"tsne": False, "explanations": False}
ODD_NAME = "_cost <b>$ 空腹 $"


def table_of(n, score, noise_columns=0, classes=("no", "yes")):
    rng = np.random.default_rng(0)
    x = rng.normal(size=n)
    cuts = [0.5] if len(classes) == 2 else [-0.8, 0.8]
    columns = {
        ODD_NAME: x,
        "gappy": np.where(rng.random(n) < 0.2, np.nan, rng.normal(size=n)),
        "smoker": rng.choice(["yes", "no"], n),
        "district": rng.choice([f"district {k}" for k in "abcdefghij"], n),
        "diabetes": np.array(classes)[np.digitize(score(x) + rng.logistic(size=n), cuts)],
    }
    return pd.DataFrame(columns | {f"noise {j}": rng.normal(size=n) for j in range(noise_columns)})


def study_of(table, **options):
    usual = {"outcome": "diabetes", "validation": QUICK, "report": PLAIN, "workers": 1}
    return diarisk.study(table, **usual | options)


@pytest.fixture(scope="module")
def curved():
    """The risk is U-shaped, which logistic regression cannot follow."""
    table = table_of(500, lambda x: 2 * x**2 - 2)
    table = table.assign(patient_id=[f"MRN{70000 + i}" for i in range(500)], clinic="north")
    return study_of(
        table,
        id="patient_id",
        seed=7,
        models="spline_logistic,naive_bayes,broken",
        model={
            "broken": {"learner": "logistic", "settings": {"C": -1}},
            "spline_logistic": {"tune": {"method": "grid", "space": {"n_knots": [5]}}},
        },
        report=PLAIN | {"tsne": True},
    )


@pytest.fixture(scope="module")
def wide():
    """Three classes, weights, one split, and more predictors than are drawn."""
    stages = ("normal", "prediabetes", "diabetes")
    table = table_of(400, lambda x: 1.5 * x, 62, stages).assign(w=np.tile([1, 3], 200))
    return study_of(
        table,
        classes=stages,
        weight="w",
        models="knn",
        validation=QUICK | {"split": "holdout"},
        preparation={"select": {"method": "spearman", "keep": 3}},
    )


def written(evaluation, folder):
    write_report(evaluation, folder)
    html = (folder / "report.html").read_text(encoding="utf-8")
    return unescape(re.sub("<style>.*</style>|<[^>]+>", "", html, flags=re.DOTALL))


def tables(evaluation):
    blocks = (block for section in report_page(evaluation).sections for block in section.blocks)
    return {block.title: block for block in blocks if isinstance(block, Table)}


def table(evaluation, title):
    (found,) = (table for name, table in tables(evaluation).items() if name.startswith(title))
    return {getattr(row.cells[0], "text", row.cells[0]): row.cells[1:] for row in found.rows}


def methods(evaluation):
    (blocks,) = (s.blocks for s in report_page(evaluation).sections if s.name == "methods")
    return " ".join(block.text for block in blocks if isinstance(block, Paragraph))


def test_the_report_and_its_figures(curved, tmp_path):
    text = written(curved, tmp_path)
    names = {"distributions", "correlations", "tsne", "comparison", "roc", "precision_recall"}
    names |= {"calibration", "risk_by_outcome", "decision_curve"}
    files = {path.name for path in (tmp_path / "figures").iterdir()}
    assert files >= {f"{name}.{suffix}" for name in names for suffix in ("svg", "png")}
    assert (
        ODD_NAME in ElementTree.parse(tmp_path / "figures/distributions.svg").getroot().itertext()
    )
    for words in (
        ODD_NAME,
        curved.model.card.calibration_statement,
        curved.plan.provenance.data_sha256,
        "supports decisions and does not diagnose",
        "Failed: ValueError: C must be positive",
        "their scores are not independent",
        "n_knots = 5",
    ):
        assert words in text
    assert not any(name in text for name in ("MRN", *curved.cohort.ids))
    assert not re.search(r"\b(nan|inf|None)\b", text)


def test_a_real_gain_is_found_and_a_false_one_is_not(curved):
    assert verdict_of(curved).rivals.grade == "better"
    straight = study_of(table_of(400, lambda x: 1.5 * x), models="naive_bayes")
    assert verdict_of(straight).rivals.grade == "none"


def test_the_verdict_names_failures_and_what_was_left_out(curved):
    verdict = verdict_of(curved)
    assert verdict.left_out == ("clinic",)
    assert any("broken could not be fitted" in worry for worry in verdict.worries)
    assert not any("single split" in worry or "imprecise" in worry for worry in verdict.worries)


@pytest.mark.parametrize(("gap", "worrying"), [(0.01, False), (0.12, True)])
def test_a_wide_train_test_gap_is_a_worry(curved, gap, worrying):
    gaps = {"auroc": {"blend": replace(curved.folds.gaps["auroc"]["blend"], value=gap)}}
    worries = verdict_of(replace(curved, folds=replace(curved.folds, gaps=gaps))).worries
    assert any("higher on its training rows" in worry for worry in worries) == worrying


def test_the_tables_hold_the_studys_numbers(curved):
    auroc = curved.performance["blend"].metrics["auroc"]
    shown = table(curved, "Held-out performance")["Blend (final)"][0]
    assert (shown.text, shown.aside) == (
        f"{auroc.value:.3f}",
        f"{auroc.low:.3f} to {auroc.high:.3f}",
    )

    counts = pd.crosstab(curved.heldout.outcome, curved.heldout.called)
    shown = table(curved, "Confusion matrix")["diabetes = yes"]
    assert [int(cell.text) for cell in shown] == counts.loc["yes", ["no", "yes"]].tolist()

    cases = curved.cohort.X[curved.cohort.y == 1, curved.cohort.schema.names.index(ODD_NAME)]
    mean_and_sd = f"{cases.mean():.2f} ({cases.std(ddof=1):.2f})".replace("-", "−")
    assert table(curved, "Baseline")[ODD_NAME][2].text == mean_and_sd


def test_the_methods_follow_the_plan(curved, wide):
    only_curved = ("5-fold", "grid search", "80% sensitivity", "corrected t-test", "Blend is")
    only_wide = ("one stratified random split", "Spearman", "likeliest class", "were weighted")
    for words in (*only_curved, *only_wide):
        assert (words in methods(curved)) == (words in only_curved)
        assert (words in methods(wide)) == (words in only_wide)
    changes = {"calibration": "isotonic", "bagging": False, "prevalence": 0.1, "threshold": 0.2}
    other = methods(replace(curved, plan=curved.plan.model_copy(update=changes)))
    for words in ("isotonic", "refitted once", "prevalence of 10.0%", "fixed at a risk of 20.0%"):
        assert words in other
        assert words not in methods(curved)


def test_a_wide_weighted_three_class_study_on_one_split(wide, tmp_path):
    text = written(wide, tmp_path)
    for words in (
        "Of 66 predictors, these are the 16",
        "All but the counts are weighted",
        "rest on a single split",
        "imprecise",
        "No model was saved",
        "Called prediabetes",
    ):
        assert words in text
    assert "fold by fold" not in text
    assert table(wide, "How often each variable")[ODD_NAME] == ["100%"]
    assert (
        ODD_NAME in ElementTree.parse(tmp_path / "figures/distributions.svg").getroot().itertext()
    )


def test_a_bare_evaluation_without_events_is_not_estimable(curved, tmp_path):
    rows = np.flatnonzero(curved.cohort.y[curved.held_out.rows] == 0)
    final = curved.held_out.predictions["blend"]
    predictions = {"blend": Predictions(final.proba[:, rows], final.predicted[:, rows])}
    performance = assess(np.zeros(len(rows)), predictions, Design(), classes=curved.cohort.classes)
    parts = {field.name: getattr(curved, field.name) for field in fields(Evaluation)}
    text = written(Evaluation(**parts | {"performance": performance}), tmp_path)
    assert "How well the model separates people is not estimable." in text
    assert not re.search(r"\b(nan|inf|None)\b|cross-validation|logistic", text)


def test_one_predictor_and_one_model(tmp_path):
    study = study_of(table_of(200, lambda x: 2 * x)[[ODD_NAME, "diabetes"]], models="logistic")
    text = written(study, tmp_path)
    assert "from 1 predictor." in text
    assert not re.search("Correlations|beat|Tests of differences", text)


def test_the_robustness_grid_shows_failures(curved):
    scores = dict.fromkeys(("auroc", "log_loss", "accuracy"), 0.8)
    cells = (
        RobustnessCell("mean", "minmax", "rfe", scores, dict.fromkeys(scores, 0.02)),
        RobustnessCell("median", "robust", "spearman", {}, {}, "nothing was selected"),
    )
    assert table(replace(curved, robustness=cells), "Robustness") == {
        "Mean": ["Min-max", "RFE", *["0.800 (0.020)"] * 3],
        "Median": ["Robust", "Spearman", "Failed: nothing was selected"],
    }


def test_a_kans_curves_and_a_hybrids_front_are_drawn():
    study = study_of(
        table_of(150, lambda x: 2 * x),
        models="hybrid",
        model={"hybrid": {"members": ["kan", "logistic"]}},
        validation=QUICK | {"split": "holdout"},
    )
    figures = {figure.name: figure for figure in report_page(study).figures}
    weight = study.details["hybrid"]["weights"]["kan"]
    for name, label in (("kan_curves", ODD_NAME), ("pareto", f"weight {weight:.2f}")):
        drawn = picture(figures[name].draw, png=False)
        assert label in ElementTree.fromstring(drawn.svg).itertext()


@pytest.mark.parametrize(
    ("split", "repeats", "words", "by_fold"),
    [
        ("holdout", 5, "5 stratified random splits", True),
        ("site", 1, "whole sites, in 5 folds", True),
        ("time", 1, "testing on the latest", False),
    ],
)
def test_other_splits_are_described_and_tested_as_they_allow(
    curved, split, repeats, words, by_fold
):
    validation = curved.plan.validation.model_copy(update={"split": split, "repeats": repeats})
    said = methods(replace(curved, plan=curved.plan.model_copy(update={"validation": validation})))
    assert words in said
    assert ("corrected t-test" in said) == by_fold


def test_a_leaky_study_does_not_claim_to_be_clean(curved):
    leaky = replace(curved, plan=curved.plan.model_copy(update={"leaks": ("split_copies",)}))
    assert "had not seen" in report_page(curved).sections[0].blocks[0].text
    assert "had not seen" not in report_page(leaky).sections[0].blocks[0].text
    assert "Leaky by design" in methods(leaky)
    assert report_page(leaky).mark.startswith("Leaky by design")
    assert not report_page(curved).mark
