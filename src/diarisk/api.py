"""The Python interface. Each function imports what it needs, so `load` never meets a trainer."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeGuard

import pandas as pd

from diarisk.data.reading import as_frame, read_table, table_path
from diarisk.errors import InputError
from diarisk.model import RiskModel
from diarisk.model.bundled import load_screening
from diarisk.parallel.progress import Progress, no_progress, ticker

if TYPE_CHECKING:
    from diarisk.data.cohort import Cohort
    from diarisk.studies.papers.reproduction import Reproduction
    from diarisk.studies.plan import Plan
    from diarisk.studies.results import ExternalValidation, Study


def read(
    path: str | Path,
    *,
    sheet: str | None = None,
    names: Sequence[str] = (),
    decimal: str | None = None,
) -> pd.DataFrame:
    """Read a table from a file, or "pima", the bundled example.

    `sheet` picks a workbook's sheet, `names` names the columns of a file with no header, and
    `decimal` gives the decimal mark where the file leaves it in doubt.
    """
    return read_table(path, sheet=sheet, names=names, decimal=decimal)


def load(path: str | Path) -> RiskModel:
    """Open a model file, or "screening", the bundled model."""
    if str(path) == "screening" and not Path(path).is_file():
        return load_screening()
    return RiskModel.load(path)


def check(
    table: Any = None, *, plan: "Plan | str | Path | None" = None, **options: Any
) -> "Cohort":
    """Audit a table as a study would, and return the cohort with its `findings`."""
    from diarisk.data.cohort import build_cohort
    from diarisk.studies.structure import structured

    settings = _plan(table, plan, options)
    frame = _table(table, settings)
    return structured(build_cohort(frame, settings), frame, settings)[0]


def study(
    table: Any = None,
    *,
    plan: "Plan | str | Path | None" = None,
    progress: Progress | None = None,
    **options: Any,
) -> "Study":
    """Validate the recipe in nested folds, then fit it to all the rows.

    `table` is a pandas or Polars frame or a path. `options` are a plan's settings, such as
    `outcome="diabetes"`, and win over those of `plan`. With `out=FOLDER` the report, results,
    held-out predictions, plan and model are written there.
    """
    from diarisk.report.folder import check_study, write_study
    from diarisk.studies.checkpoints import checkpoint_store
    from diarisk.studies.study import run_study

    settings, progress = _plan(table, plan, options), progress or no_progress
    check_study(settings)
    with checkpoint_store(settings.out, progress) as store:
        result = run_study(_table(table, settings), settings, progress, store)
        if settings.out:
            tick = ticker(progress, "Report", 1)
            write_study(result, Path(settings.out), settings.overwrite)
            tick()
    return result


def fit(
    table: Any = None,
    *,
    plan: "Plan | str | Path | None" = None,
    progress: Progress | None = None,
    **options: Any,
) -> RiskModel:
    """Fit the model that `study` would save, without the outer validation.

    The arguments are those of `study`, except that `out` is the model's file.
    """
    from diarisk.files import check_output_file
    from diarisk.studies.development import Development

    settings = _plan(table, plan, options)
    if settings.out:
        source = table_path(settings.data) if settings.data else None
        check_output_file(Path(settings.out), [plan if _is_path(plan) else None], source)
    model = Development.of(_table(table, settings), settings).fit(progress or no_progress)
    if settings.out:
        model.save(settings.out, save_rows=settings.save_rows)
    return model


def validate(
    model: RiskModel | str | Path,
    table: Any = None,
    *,
    recalibrate: bool = False,
    plan: "Plan | str | Path | None" = None,
    progress: Progress | None = None,
    **options: Any,
) -> "ExternalValidation":
    """Test a model, or a model file, on a new cohort.

    The other arguments are those of `study`, without the settings that shape a model. With
    `recalibrate`, the result's `model` has a new intercept and slope, and is saved under `out`.
    """
    from diarisk.report.folder import check_destination, write_study
    from diarisk.studies.external import check_settings, run_validation

    check_settings(options)
    settings, progress = _plan(table, plan, options), progress or no_progress
    if settings.out:
        inputs = [part for part in (model, plan, settings.data) if _is_path(part)]
        check_destination(Path(settings.out), settings.overwrite, inputs)
    original = model if isinstance(model, RiskModel) else load(model)
    result = run_validation(original, _table(table, settings), settings, recalibrate, progress)
    if settings.out:
        tick = ticker(progress, "Report", 1)
        write_study(result, Path(settings.out), settings.overwrite)
        tick()
    return result


def reproduce(
    paper: str,
    table: Any = None,
    *,
    plan: "Plan | str | Path | None" = None,
    progress: Progress | None = None,
    **options: Any,
) -> "Reproduction":
    """Run a paper's plan, or an edited copy of it, as published and without its leaks.

    The other arguments are those of `study`. The two Pima papers need no `table`.
    """
    from diarisk.report.folder import check_study
    from diarisk.report.papers.page import write_reproduction
    from diarisk.studies.checkpoints import checkpoint_store
    from diarisk.studies.papers import paper as papers
    from diarisk.studies.papers.reproduction import Reproduction, run_all

    file, progress = papers.plan_files(paper)[0], progress or no_progress
    settings = _plan(table, plan or file, options)
    check_study(settings)
    if table is None and not settings.data:
        raise InputError(f"{paper} needs its data. Give --data PATH; `diarisk fetch` may get it.")
    rows = _table(table, settings)
    file = papers.nearest_plan_file(paper, settings) if plan else papers.plan_file_for(paper, rows)
    settings = _plan(table, plan or file, options)
    with checkpoint_store(settings.out, progress) as store:
        studies = run_all(rows, settings, progress, store)
        result = Reproduction(papers.reported(file), studies, bool(plan))
        if settings.out:
            tick = ticker(progress, "Reports", 1)
            write_reproduction(result, Path(settings.out), settings.overwrite)
            tick()
    return result


def _is_path(value: object) -> TypeGuard[str | Path]:
    return isinstance(value, str | Path)


def _plan(table: Any, plan: "Plan | str | Path | None", options: dict[str, Any]) -> "Plan":
    from diarisk.studies.plan_file import make_plan

    if table is None:
        return make_plan(plan, **options)
    if _is_path(table):
        return make_plan(plan, **options | {"data": table})
    return make_plan(plan, **options).model_copy(update={"data": None})


def _table(table: Any, plan: "Plan") -> pd.DataFrame:
    if plan.data:
        return read(plan.data, sheet=plan.sheet, names=plan.names, decimal=plan.decimal)
    if table is None:
        raise InputError("No table was given. Name a data file, or set `data` in the plan.")
    return as_frame(table)
