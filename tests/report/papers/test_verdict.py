"""The page's judgements follow the run, whichever way it goes."""

from dataclasses import replace

import pytest

from diarisk.report.papers.verdict import filled, paragraphs
from diarisk.studies.papers.paper import Paper, Passage
from diarisk.studies.papers.reproduction import Reproduction, run_all
from diarisk.studies.plan_file import make_plan
from tests.synthetic import QUICK, clinic_table

STUMP = {"learner": "decision_tree", "settings": {"min_samples_leaf": 1000}}


def run(final):
    published = {"validation": {"split": "holdout", "repeats": 8}}
    settings = {
        "models": ["logistic", "stump"],
        "model": {"stump": STUMP},
        "threshold": 0.5,
        "report": {"tsne": False, "explanations": False},
        "variants": {"as_published": published},
    }
    return run_all(clinic_table(1000), make_plan(**QUICK | settings, final=final))


@pytest.fixture(scope="module")
def studies():
    return run("logistic")


def said(studies, claimed=0.5, **changes):
    paper = Paper(
        **dict.fromkeys(["title", "citation", "tested_on"], "made up"),
        headline=["auroc"],
        measures=[],
        figures={"as_published": {"logistic": {"auroc": claimed}}},
        passages=[Passage(lead="Why.", text="Of {leak_free.n} rows.")],
    )
    return {p.lead: p.text for p in paragraphs(replace(Reproduction(paper, studies), **changes))}


def test_a_claim_is_placed_against_the_range_of_the_splits(studies):
    mean = studies["as_published"].folds.scores["auroc"]["logistic"].mean()
    assert "The paper’s figure is within our range." in said(studies, mean)
    assert "The paper’s figure does not reproduce: it is above our range." in said(studies, 0.99)
    assert "Ours is higher: the paper’s figure is below our range." in said(studies, 0.5)


def test_a_lead_is_called_real_or_lost_as_the_splits_show(studies):
    assert "The paper’s model has a real lead." in said(studies)
    losing = said(run("stump"))
    assert "The paper’s model is clearly behind." in losing
    assert "clearly below that of logistic" in losing["Does the paper’s model earn its complexity?"]


def test_commentary_quotes_the_run_and_is_withheld_from_an_edited_plan(studies):
    assert said(studies)["Why."] == "Of 1,000 rows."
    assert "Why." not in said(studies, edited=True)


def test_a_passage_about_a_failed_model_is_left_out():
    passage = Passage(lead="", text="{a.dnn.auroc} against {a.svm.auroc}")
    assert filled(passage, {"a.dnn.auroc": 0.8}) is None
    assert filled(passage, {"a.dnn.auroc": 0.8, "a.svm.auroc": 0.75}).text == "0.800 against 0.750"
