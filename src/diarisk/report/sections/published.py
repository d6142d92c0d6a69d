"""The final model beside the published scores and rules that the table's columns allow."""

from diarisk.data.findings import listing
from diarisk.report.document import Block, Cell, Paragraph, Row, Section, Table
from diarisk.report.wording import cell, number, percent_cell
from diarisk.studies.published import ScoreComparison, ScoreEnd
from diarisk.studies.results import Evaluation

ENDS = {"exact": "As published", "lowest": "Lowest possible", "highest": "Highest possible"}
NOT_APPLICABLE = "–"


def section(evaluation: Evaluation) -> Section:
    published = evaluation.published
    blocks: list[Block] = []
    if published.compared:
        blocks.append(_table(list(published.compared.values())))
    if open_items := [c for c in published.compared.values() if c.unknown]:
        lacks = "; ".join(f"{c.label} ({listing(c.unknown, 20)})" for c in open_items)
        text = (
            "An unknown answer is never taken as a “no”. It leaves a person’s score a range, and "
            "both ends are shown: every unknown at its lowest, and at its highest. Unknown for "
            f"some or all: {lacks}."
        )
        blocks.append(Paragraph(text, "Unknown items."))
    if published.lacking:
        reasons = "; ".join(f"{label} ({why})" for label, why in published.lacking.items())
        hint = "A column of codes, such as 1 and 2 for sex, counts once a plan gives its labels."
        blocks.append(Paragraph(f"{reasons}. {hint}", "Not compared:"))
    return Section("scores", "Published scores", blocks)


def _table(comparisons: list[ScoreComparison]) -> Table:
    rows = []
    for c in comparisons:
        cutoff = "" if c.cutoff is None else f", positive from {c.cutoff:g}"
        heading = f"{c.label} ({c.predicts}{cutoff}): {c.n:,} rows"
        if any(end.auroc for end in c.ends.values()):
            heading += f", in which the model’s AUROC is {number(c.model_auroc.value)}"
        rows.append(Row([heading], "heading"))
        rows += [Row([ENDS[name], *_cells(end)], "indented") for name, end in c.ends.items()]
    return Table(
        "Published scores and the final model on the same people, with 95% intervals",
        [
            "Score",
            "AUROC",
            "Model’s gain",
            "Cases found",
            Cell("Tested", "by the score"),
            Cell("Tested", "by the model"),
        ],
        rows,
        "Each comparison is among the held-out people who have the score’s main items. The last "
        "two columns are the shares of people whom the score and the model send for a test, to "
        "find the same share of cases: that of the published cut-off, or 80% if there is none. "
        "The scores were made for other populations, and some for another outcome, whereas a "
        "model built on this cohort has the advantage of its own ground.",
    )


def _cells(end: ScoreEnd) -> list[str | Cell]:
    work = end.workload
    return [
        cell(end.auroc) if end.auroc else NOT_APPLICABLE,
        cell(end.difference, signed=True) if end.difference else NOT_APPLICABLE,
        *(percent_cell(share) for share in (work.sensitivity, work.rival, work.model)),
    ]
