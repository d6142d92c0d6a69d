from diarisk.data.audit import implausible_auroc
from tests.data.cohorts import build, clinic


def test_the_ceiling_depends_on_whether_glycaemia_is_a_predictor():
    with_glucose, without = build(clinic()), build(clinic(), drop=["FPG"])
    assert "0.93 is implausibly high" in implausible_auroc(without, 0.93).message
    assert implausible_auroc(with_glucose, 0.93) is None
    assert implausible_auroc(with_glucose, 0.97).severity == "warning"
    assert implausible_auroc(without, float("nan")) is None
