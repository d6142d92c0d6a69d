import numpy as np
import pytest

from diarisk.errors import InputError
from diarisk.model.bundled import load_screening, screening_figures
from diarisk.studies.screening import recipe, validation
from diarisk.studies.screening.build import build_model
from diarisk.studies.screening.rebuild import DEVELOPMENT, read_population, rebuild


@pytest.fixture(scope="module")
def development(public_data):
    return read_population(public_data / "nhanes", [cycle.name for cycle in DEVELOPMENT])


def test_the_bundled_file_is_what_the_recipe_gives(development):
    rebuilt, bundled = build_model(development, {}), load_screening()
    assert rebuilt.schema == bundled.schema
    assert (rebuilt.card.n, rebuilt.card.events) == (11_670, 673)
    # The second stage is stochastic descent in single precision, so processors differ a little.
    np.testing.assert_allclose(
        rebuilt.risks(development.X), bundled.risks(development.X), atol=2e-3
    )


def test_cross_validation_gives_the_figures_of_the_card(development, monkeypatch):
    monkeypatch.setattr(recipe, "MEMBERS", 2)  # halves, which are quicker and nearly as good
    found = validation.figures_of(validation.leave_one_cycle_out(development, lambda: None), 0)
    card = screening_figures()["cross_validation"]
    for name in (*validation.WITHHELD, "ada"):
        area = found["unweighted"][name]["auroc"][0]
        assert area == pytest.approx(card["unweighted"][name]["auroc"][0], abs=0.003)
    assert found["unweighted"]["without_labs"]["auroc"][0] >= 0.80
    assert found["unweighted"]["with_labs"]["auroc"][0] >= 0.815
    ratios = [*found["observed_expected_withholding"].values()]
    ratios.append(found["unweighted"]["age_sex_bmi"]["observed_expected"][0])
    assert len(ratios) == 18 and all(0.85 <= ratio <= 1.15 for ratio in ratios)


def test_a_folder_without_the_files_is_refused(tmp_path):
    with pytest.raises(InputError, match="diarisk fetch nhanes"):
        rebuild(tmp_path, tmp_path / "model.diarisk")
