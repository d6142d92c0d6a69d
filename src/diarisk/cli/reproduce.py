"""`diarisk reproduce`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from diarisk.cli import options as o
from diarisk.errors import InputError
from diarisk.studies.papers import PAPERS

if TYPE_CHECKING:
    from diarisk.studies.papers.reproduction import Reproduction


def reproduce(
    paper: Annotated[str, Argument(metavar="PAPER", help=f"One of {', '.join(PAPERS)}.")],
    data: Annotated[
        str | None, Option(metavar="PATH", help="The paper's table. The Pima papers need none.")
    ] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="The folder for the results.")] = None,
    plan: Annotated[
        Path | None, Option(metavar="FILE", help="Your edited copy of the paper's plan.")
    ] = None,
    save_plan: Annotated[
        Path | None, Option(metavar="FILE", help="Write a copy of the plan, and run nothing.")
    ] = None,
    seed: o.Seed = None,
    workers: o.Workers = None,
    overwrite: o.Overwrite = False,
) -> None:
    """Rerun a published system, as published and without its leaks."""
    from diarisk import api
    from diarisk.cli import display
    from diarisk.studies.papers.paper import copy_plan

    if save_plan:
        if out or plan:
            raise InputError("--save-plan runs nothing. Give it without --out and --plan.")
        copy_plan(paper, save_plan, api.read(data) if data else None)
        display.say(f"Plan: {save_plan}\nEdit it, and pass it as --plan to `reproduce` or `study`.")
        return
    if out is None:
        raise InputError("Say where to write, with --out DIR.")
    options = o.settings_from(
        {"out": out, "seed": seed, "workers": workers, "overwrite": overwrite}
    )
    with display.progress_bars() as progress:
        result = api.reproduce(paper, data, plan=plan, progress=progress, **options)
    _show(result)
    display.say(f"\nReport: {out / 'report.html'}")


def _show(reproduction: "Reproduction") -> None:
    from rich.console import Console
    from rich.table import Table

    from diarisk.cli.display import plain, say
    from diarisk.report.papers import measures, verdict
    from diarisk.studies.leaks import leak_mark
    from diarisk.studies.papers.analyses import majority_accuracy

    arms = published, _ = reproduction.as_published, reproduction.leak_free
    metric, mark = reproduction.paper.headline[0], leak_mark(published.plan)
    heading = f"{measures.measure(metric, published)} (95 % interval)"
    columns = "Paper", "As published" + " *" * bool(mark), "Without leaks"
    table = Table(heading, *columns, box=None, pad_edge=False)
    for model in reproduction.models:
        cells = (measures.measured(arm, model, metric) for arm in arms)
        ours = (
            c if isinstance(c, str) else f"{c.text} ({c.aside.replace(' to ', '–')})" for c in cells
        )
        claimed = measures.printed(reproduction.claimed(model, metric))
        style = "bold" if model == published.final else None
        table.add_row(plain(model), claimed, *ours, style=style)
    table.add_row("majority-class accuracy", "", *(f"{majority_accuracy(a):.3f}" for a in arms))
    say(reproduction.paper.title, "bold")
    Console().print("", table, "", sep="\n")
    if mark:
        say(f"* {mark}\n", "yellow")
    judgement = next(verdict.paragraphs(reproduction))
    say(f"{judgement.lead} {judgement.text}")
