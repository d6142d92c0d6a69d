"""`diarisk validate`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from diarisk.cli import options as o


def validate(
    model: o.Model,
    data: Annotated[str, Argument(metavar="DATA", help="The new cohort's file.")],
    out: Annotated[Path, Option(metavar="DIR", help="The folder for the results.")],
    outcome: o.Outcome = None,
    recalibrate: Annotated[
        bool, Option("--recalibrate", help="Update the intercept and slope, and save a new model.")
    ] = False,
    plan: o.PlanFile = None,
    seed: o.Seed = None,
    event: o.Event = None,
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
    save_rows: o.SaveRows = False,
    overwrite: o.Overwrite = False,
) -> None:
    """Test a model on a new cohort, and write a report."""
    settings = o.settings_from(locals())
    from diarisk import api
    from diarisk.cli import display

    with display.progress_bars() as progress:
        result = api.validate(table=settings.pop("data"), **settings, progress=progress)
    display.show_study(result, out)
