import numpy as np
import pytest
from pydantic import ValidationError

from tests.data.cohorts import build, clinic, finding

ENRICHED = clinic(shift=3)


def test_an_enriched_sample_is_a_warning_until_weights_or_a_prevalence_correct_it():
    assert "--prevalence" in finding(build(ENRICHED), "enriched_sample").message
    weighted = ENRICHED.assign(w=np.where(ENRICHED.Outcome, 1, 30))
    for cohort in (build(clinic()), build(weighted, weight="w"), build(ENRICHED, prevalence=0.1)):
        assert finding(cohort, "enriched_sample") is None


@pytest.mark.parametrize("prevalence", [0, 1, 10, float("nan")])
def test_a_prevalence_is_a_share(prevalence):
    with pytest.raises(ValidationError, match=r"such as 0\.1 for 10 %"):
        build(ENRICHED, prevalence=prevalence)
