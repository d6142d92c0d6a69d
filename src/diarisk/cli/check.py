"""`diarisk check`."""

from typing import Annotated

import typer

from diarisk.cli import options as o


def check(
    data: o.Data = None,
    outcome: o.Outcome = None,
    plan: o.PlanFile = None,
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
    json: Annotated[bool, typer.Option("--json", help="Print JSON for programs.")] = False,
) -> None:
    """Audit a table for leaks, copies and impossible values."""
    settings = o.settings_from(locals() | {"json": None})
    from diarisk import api
    from diarisk.cli import display
    from diarisk.report.results_json import audit_of, to_json

    cohort = api.check(**settings)
    if json:
        typer.echo(to_json(audit_of(cohort)).encode(), nl=False)
    else:
        display.show_cohort(cohort)
