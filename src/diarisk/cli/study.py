"""`diarisk study` and `diarisk fit`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from diarisk.cli import options as o
from diarisk.errors import InputError


def study(
    data: o.Data = None,
    outcome: o.Outcome = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="The folder for the results.")] = None,
    models: o.Models = None,
    plan: o.PlanFile = None,
    seed: o.Seed = None,
    event: o.Event = None,
    keep: o.Keep = None,
    drop: o.Drop = None,
    id: o.Id = None,
    weight: o.Weight = None,
    time: o.Time = None,
    horizon: o.Horizon = None,
    site: o.Site = None,
    unit: o.Unit = None,
    prevalence: o.Prevalence = None,
    sheet: o.Sheet = None,
    names: o.Names = None,
    decimal: o.Decimal = None,
    workers: o.Workers = None,
    scheduler: o.Scheduler = None,
    variant: o.Variant = None,
    save_rows: o.SaveRows = False,
    overwrite: o.Overwrite = False,
) -> None:
    """Compare models in nested validation; write a report and a model."""
    settings = _plan_with_out(locals(), "DIR")
    from diarisk import api
    from diarisk.cli import display

    with display.progress_bars() as progress:
        result = api.study(plan=settings, progress=progress)
    display.show_study(result, Path(settings.out))


def fit(
    data: o.Data = None,
    outcome: o.Outcome = None,
    out: Annotated[Path | None, Option(metavar="FILE", help="The model file to write.")] = None,
    models: o.Models = None,
    plan: o.PlanFile = None,
    seed: o.Seed = None,
    event: o.Event = None,
    keep: o.Keep = None,
    drop: o.Drop = None,
    id: o.Id = None,
    weight: o.Weight = None,
    time: o.Time = None,
    horizon: o.Horizon = None,
    site: o.Site = None,
    unit: o.Unit = None,
    prevalence: o.Prevalence = None,
    sheet: o.Sheet = None,
    names: o.Names = None,
    decimal: o.Decimal = None,
    workers: o.Workers = None,
    scheduler: o.Scheduler = None,
    save_rows: o.SaveRows = False,
) -> None:
    """Fit the model that a study would save, without validating it."""
    settings = _plan_with_out(locals(), "FILE")
    from diarisk import api
    from diarisk.cli import display
    from diarisk.files import check_output_file

    check_output_file(Path(settings.out), [plan])
    with display.progress_bars() as progress:
        model = api.fit(plan=settings, progress=progress)
    display.show_model(model, Path(settings.out))


def _plan_with_out(arguments: dict[str, Any], metavar: str) -> Any:
    from diarisk.studies.plan_file import make_plan
    from diarisk.studies.variants import variant_of

    settings = o.settings_from(arguments)
    source = settings.pop("plan", None)
    if "variant" in settings:
        source = variant_of(make_plan(source), settings.pop("variant"))
    plan = make_plan(source, **settings)
    if not plan.out:
        raise InputError(f"Say where to write, with --out {metavar} or `out` in the plan.")
    return plan
