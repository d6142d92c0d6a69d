"""What holds for every selector, and how their choices are joined."""

from dataclasses import replace

import numpy as np
import pytest

from diarisk.fitting import FitContext
from diarisk.prepare import Preparation
from diarisk.prepare.selection.vote import select
from tests.synthetic import sample_of

SELECTORS = [
    {"method": "pearson", "bonferroni": True, "p_value": 0.001},
    {"method": "spearman", "threshold": 0.15},
    {"method": "mutual_information", "keep": 2},
    {"method": "mrmr", "keep": 2},
    {"method": "forest", "keep": 2},
    {"method": "boruta"},
    *({"method": "rfe", "model": model, "keep": 2} for model in ("logistic", "forest", "xgboost")),
    *({"method": "aic", "direction": way} for way in ("forward", "backward", "both")),
]
every_selector = pytest.mark.parametrize(
    "selector", SELECTORS, ids=lambda options: "-".join(map(str, options.values()))
)


def choose(sample, selectors, votes=None, rankers=None):
    plan = Preparation(select=selectors)
    return select(sample, plan.select, votes, FitContext(), rankers or {})


def cohort(n_classes=2, n=600):
    """Noise, a signal with gaps, a category whose middle level matters, a constant, a blank."""
    rng = np.random.default_rng(0)
    noise, signal, category = rng.normal(size=n), rng.normal(size=n), rng.integers(5, size=n)
    score = 1.5 * signal + 3 * (category == 2) + rng.logistic(size=n)
    signal[rng.random(n) < 0.1] = np.nan
    X = np.column_stack([noise, signal, category, np.full(n, 0.1), np.full(n, np.nan)])
    return sample_of(X, np.digitize(score, [0, 2][: n_classes - 1]), levels=[0, 0, 5, 0, 0])


@every_selector
@pytest.mark.parametrize("n_classes", [2, 3])
def test_finds_the_signals(selector, n_classes):
    chosen = choose(cohort(n_classes), selector)["final"]
    assert chosen.variables == (1, 2)
    assert np.isfinite(list(chosen.scores.values())).all()
    assert chosen == choose(cohort(n_classes), selector)["final"]


@every_selector
def test_a_class_may_be_absent(selector):
    sample = cohort()
    sample = replace(sample, y=2 * sample.y, n_classes=3)
    assert choose(sample, selector)["final"].variables == (1, 2)


@every_selector
def test_follows_the_heavier_rows(selector):
    rng = np.random.default_rng(0)
    X, half = rng.normal(size=(800, 2)), np.arange(800) % 2
    y = X[np.arange(800), half] + 0.3 * rng.normal(size=800) > 0
    for heavy in (0, 1):
        sample = sample_of(X, y, np.where(half == heavy, 1000, 1))
        options = selector | ({"keep": 1} if "keep" in selector else {})
        assert choose(sample, options)["final"].variables == (heavy,)


@every_selector
@pytest.mark.parametrize("case", ["noise", "constants", "one class", "three rows"])
def test_never_chooses_nothing(selector, case):
    rng = np.random.default_rng(1)
    n = 3 if case == "three rows" else 60
    X = rng.normal(size=(n, 3)) * (case != "constants")
    y = np.arange(n) % 2 * (case != "one class")
    assert choose(sample_of(X, y), selector)["final"].variables


@pytest.mark.parametrize("method", ["pearson", "mutual_information", "aic", "boruta"])
def test_copies_of_a_row_are_no_further_evidence(method):
    sample = cohort(n=200)
    once = choose(sample, method)["final"]
    copied = choose(sample.take(np.repeat(np.arange(200), 8)), method)["final"]
    assert copied.variables == once.variables
    assert copied.p_values == pytest.approx(once.p_values)
    assert copied.scores == pytest.approx(once.scores, abs=0.3 if method == "boruta" else 1e-4)


@pytest.mark.parametrize(("votes", "kept"), [(None, (1,)), (1, (0, 1, 2, 3)), (3, (1,))])
def test_votes(votes, kept):
    rankings = iter([[9, 8, 0, 0, 0], [0, 9, 8, 0, 0], [0, 0, 0, 9, 0]])
    selectors = [{"method": "shap", "keep": keep} for keep in (2, 2, 1)]
    chosen = choose(cohort(), selectors, votes, {"shap": lambda *_: next(rankings)})
    assert list(chosen) == ["shap", "shap_2", "shap_3", "final"]
    assert chosen["final"].variables == kept
    assert list(chosen["final"].scores.values()) == [1, 2, 1, 1, 0]
