"""What the terminal shows. Text from a user's file is never read as markup or control codes."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from rich.console import Console
from rich.progress import BarColumn, TaskID, TextColumn, TimeRemainingColumn
from rich.progress import Progress as Bars
from rich.table import Table
from rich.text import Text

from diarisk.data.findings import Finding, counted
from diarisk.parallel.progress import Progress

if TYPE_CHECKING:
    from diarisk.data.cohort import Cohort
    from diarisk.model import RiskModel
    from diarisk.model.batch import Tally
    from diarisk.studies.results import Evaluation

COLUMNS = {"auroc": "AUROC", "log_loss": "Log loss", "calibration_slope": "Calibration slope"}
MARKS = {"warning": ("Warning", "yellow"), "action": ("Done", "cyan"), "note": ("Note", "dim")}


def plain(text: str, style: str = "") -> Text:
    return Text(re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", " ", text), style)


def say(text: str = "", style: str = "") -> None:
    Console().print(plain(text, style), soft_wrap=True)


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """One bar for each stage, with the time left. Without a terminal, one line for each."""
    console, tasks = Console(stderr=True), dict[str, TaskID]()
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TextColumn("{task.percentage:>3.0f}%"),
        TimeRemainingColumn(elapsed_when_finished=True),
    )
    bars = Bars(
        *columns, console=console, disable=not console.is_terminal, speed_estimate_period=3600
    )

    def update(stage: str, done: int, total: int) -> None:
        if stage not in tasks:
            tasks[stage] = bars.add_task(stage, total=total)
            if not console.is_terminal:
                console.print(plain(f"{stage}..."), soft_wrap=True)
        bars.update(tasks[stage], completed=done, total=total)

    with bars:
        yield update


def show_findings(findings: Iterable[Finding]) -> None:
    table = Table.grid(padding=(0, 2))
    for finding in sorted(findings, key=lambda finding: list(MARKS).index(finding.severity)):
        table.add_row(Text(*MARKS[finding.severity]), plain(finding.message))
    if table.rows:
        Console().print("", table, sep="\n")


def show_cohort(cohort: "Cohort") -> None:
    _show_size(cohort)
    say(f"Predictors: {', '.join(cohort.schema.names)}")
    show_findings(cohort.findings)


def _show_size(cohort: "Cohort") -> None:
    event = f"{cohort.outcome} = {cohort.classes[-1]}"
    share = cohort.events / len(cohort.y)
    say(f"{counted(len(cohort.y), 'row')}, {cohort.events:,} ({share:.1%}) with {event}.", "bold")


def show_study(study: "Evaluation", folder: Path) -> None:
    _show_size(study.cohort)
    table = Table("Held out (95 % interval)", *COLUMNS.values(), box=None, pad_edge=False)
    for name, performance in study.performance.items():
        figures = (performance.metrics[metric] for metric in COLUMNS)
        cells = [
            f"{e.value:.{d}f} ({e.low:.{d}f}–{e.high:.{d}f})" if full else f"{e.value:.{d}f}"
            for e, d, full in zip(figures, (3, 4, 2), (True, False, True), strict=True)
        ]
        final = name == study.final
        table.add_row(plain(name + " (final)" * final), *cells, style="bold" if final else None)
    if study.plan.leaks:
        table.columns[0].header = "Leaky by design (95 % interval)"
    Console().print("", table, sep="\n")
    if onset := study.onset:
        observed = onset.overall.kaplan_meier
        say(
            f"\nMean risk within {onset.period}: {onset.overall.mean_risk:.2%}. Kaplan-Meier: "
            f"{observed.value:.2%} ({observed.low:.2%}–{observed.high:.2%})."
        )
    show_findings(finding for finding in study.findings if finding.severity != "note")
    say(f"\nReport: {folder / 'report.html'}")
    if study.saves_model:
        say(f"Model: {folder / 'model.diarisk'}")


def show_model(model: "RiskModel", path: Path) -> None:
    card = model.card
    say(
        f"Fitted {card.name} to {counted(card.n, 'row')} with {counted(card.events, 'event')}.",
        "bold",
    )
    say(f"Predictors: {', '.join(model.schema.names)}")
    say(card.calibration_statement)
    show_findings(finding for finding in model.findings if finding.severity != "note")
    say(f"\nModel: {path}\nIt has not been validated; `diarisk study` does that.")


def show_predictions(model: "RiskModel", tally: "Tally", path: Path) -> None:
    for note in tally.notes:
        say(note)
    if tally.more_notes:
        say(f"And {counted(tally.more_notes, 'more note')} on reading.")
    rows = counted(tally.rows, "row")
    say(f"Wrote {rows} to {path}: {tally.flagged:,} flagged, {tally.unscored:,} with no risk.")
    say(model.card.calibration_statement)
