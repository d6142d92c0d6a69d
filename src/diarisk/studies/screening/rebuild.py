"""From CDC's files to the model file, and on request to the figures of its card."""

import json
from pathlib import Path

from diarisk.data.public.nhanes import read_nhanes
from diarisk.data.public.nhanes_table import CYCLES
from diarisk.errors import InputError
from diarisk.files import atomic_file, check_output_file
from diarisk.model import RiskModel
from diarisk.model.bundled import screening_figures
from diarisk.parallel.progress import Progress, no_progress, ticker
from diarisk.studies.screening import validation
from diarisk.studies.screening.build import build_model
from diarisk.studies.screening.population import FIRST_REFERENCE_YEAR, Population

DEVELOPMENT, TEMPORAL_TEST = CYCLES[:-1], CYCLES[-1:]
_QUOTED = ("auroc", "calibration_slope", "observed_expected", "sensitivity", "specificity")


def rebuild(
    folder: Path, out: Path, figures_out: Path | None = None, progress: Progress = no_progress
) -> RiskModel:
    """Write the model to `out`. With `figures_out` validate it too, and write the figures there.

    The card quotes the temporal test without labs: the new one, or else that of the bundled model.
    """
    for path in filter(None, (out, figures_out)):
        check_output_file(path, ())
    if figures_out and figures_out.resolve() == out.resolve():
        raise InputError("The model and its figures need a file each. Give two names.")
    tick = ticker(progress, "Reading", 1)
    development = read_population(folder, [cycle.name for cycle in DEVELOPMENT])
    tick()
    figures = _validate(folder, development, progress) if figures_out else screening_figures()
    tested = figures["temporal_test"]["unweighted"]["without_labs"]
    tick = ticker(progress, "Fitting", 1)
    model = build_model(development, {metric: tested[metric] for metric in _QUOTED})
    tick()
    model.save(out)
    if figures_out:
        with atomic_file(figures_out) as draft:
            draft.write_text(json.dumps(figures, indent=1) + "\n", "utf-8")
    return model


def read_population(folder: Path, cycles: list[str]) -> Population:
    return Population.of(read_nhanes(folder, cycles, whole=True))


def _validate(folder: Path, development: Population, progress: Progress) -> validation.Figures:
    later = read_population(folder, [cycle.name for cycle in TEMPORAL_TEST])
    folds = sum(cycle.start >= FIRST_REFERENCE_YEAR for cycle in DEVELOPMENT)
    tick = ticker(progress, "Validating", folds + 1)
    figures = {
        "cross_validation": validation.figures_of(
            validation.leave_one_cycle_out(development, tick)
        ),
        "temporal_test": validation.figures_of(validation.later_cycle(development, later)),
    }
    tick()
    return figures
