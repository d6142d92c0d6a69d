"""The report on a study, or on any other evaluation of a model."""

from collections.abc import Callable
from pathlib import Path

from diarisk.data.findings import counted
from diarisk.report.document import Page, Section
from diarisk.report.render import write_page
from diarisk.report.sections import (
    calibration,
    capacity,
    checklist,
    comparison,
    decisions,
    discrimination,
    explanations,
    external,
    internals,
    methods,
    onset,
    participants,
    predictors,
    published,
    selection,
    significance,
    stability,
    subgroups,
    summary,
)
from diarisk.report.wording import class_labels
from diarisk.studies.leaks import leak_mark
from diarisk.studies.results import Evaluation

SECTIONS: tuple[Callable[[Evaluation], Section | None], ...] = (
    summary.section,
    participants.section,
    predictors.section,
    external.shift,
    external.recalibration,
    comparison.section,
    discrimination.section,
    calibration.section,
    onset.section,
    decisions.section,
    capacity.section,
    published.section,
    subgroups.section,
    subgroups.sites,
    explanations.section,
    significance.section,
    selection.section,
    stability.section,
    internals.section,
    methods.section,
    checklist.section,
)


def write_report(evaluation: Evaluation, folder: Path, mark: str = "") -> None:
    """Write `report.html`, and each figure under `figures/` as SVG and PNG.

    `mark` is a caution to show as a banner and with every table and figure.
    """
    write_page(report_page(evaluation, mark), folder / "report.html", folder / "figures")


def report_page(evaluation: Evaluation, mark: str = "") -> Page:
    """The report as plain data, with nothing drawn yet."""
    plan, cohort = evaluation.plan, evaluation.cohort
    facts = [
        *([Path(plan.data).name] if plan.data else []),
        counted(evaluation.n, "row"),
        f"{evaluation.events:,} with {class_labels(cohort)[-1]}",
        counted(len(evaluation.performance), "model"),
    ]
    sections = [section for build in SECTIONS if (section := build(evaluation))]
    marks = " ".join(filter(None, dict.fromkeys([mark, leak_mark(plan)])))
    return Page(plan.title or "Risk model report", " · ".join(facts), sections, marks)
