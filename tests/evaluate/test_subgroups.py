import numpy as np
import pytest

from diarisk.evaluate import Design, Predictions, assess_subgroups, auroc
from tests.evaluate.helpers import assess_risk, binary, calibrated


def test_a_subgroup_is_assessed_as_if_alone():
    y, risk = calibrated(600)
    labels = np.tile(np.array(["male", None, "female"], object), 200)
    groups = assess_subgroups(y, binary(risk), labels, threshold=0.125)
    assert [group.label for group in groups] == ["female", "male", "missing"]
    alone = assess_risk(y[::3], risk[::3], thresholds=[0.125])
    male = groups[1]
    assert (male.n, male.events, male.reason) == (200, y[::3].sum(), "")
    assert alone.metrics.items() <= male.metrics.items()
    assert male.metrics["net_benefit"] == alone.event_curves.decision.model.at(0.125)
    assert male.metrics["prevalence"].value == pytest.approx(y[::3].mean())


@pytest.mark.parametrize(
    ("events", "others", "censored", "expected"),
    [
        (2, 3, 0, (None, None, "suppressed: fewer than 10 people")),
        (9, 50, 0, (59, None, "suppressed: fewer than 10 events")),
        (50, 9, 0, (59, None, "suppressed: fewer than 10 non-events")),
        (0, 50, 0, (50, 0, "not estimable: no events")),
        (20, 0, 0, (20, 20, "not estimable: everyone had the event")),
        (20, 0, 30, (20, 20, "not estimable: no one is known to be free of the event")),
        (0, 0, 30, (0, 0, "not estimable: no one is known to be free of the event")),
    ],
)
def test_thin_subgroups_give_a_reason(events, others, censored, expected):
    y, weight = (np.repeat(v, [events, others, censored]) for v in ([1, 0, 0], [1, 1, 0]))
    risk = np.linspace(0.1, 0.9, len(y))
    (group,) = assess_subgroups(y, binary(risk), np.ones(len(y)), Design(weight), threshold=0.1)
    assert (group.label, group.metrics) == ("1", {})
    assert (group.n, group.events, group.reason) == expected


def test_three_classes_are_assessed_on_the_last():
    rng = np.random.default_rng(0)
    y, proba = rng.integers(3, size=200), rng.dirichlet([1, 1, 1], (1, 200))
    predictions = Predictions(proba, proba.argmax(axis=-1))
    (group,) = assess_subgroups(y, predictions, ["all"] * 200, threshold=0.1, resamples=0)
    assert group.metrics["auroc"].value == pytest.approx(auroc(y == 2, proba[0, :, 2]))
