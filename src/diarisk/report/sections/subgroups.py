"""The final model within subgroups, and site by site."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Literal

from diarisk.data.headers import headers_called
from diarisk.evaluate import Subgroup
from diarisk.evaluate.subgroups import MIN_CELL
from diarisk.report.document import Block, Cell, Figure, Paragraph, Row, Section, Table
from diarisk.report.figures.validation import subgroup_forest
from diarisk.report.wording import METRICS, cell, percent, sentence_case
from diarisk.studies.results import Evaluation, Study

DIGITS = {"auroc": 2, "observed_expected": 2, "calibration_slope": 2, "sensitivity": 2}
WITHHELD = "–"
MOST_DRAWN = 40


def section(evaluation: Evaluation) -> Section | None:
    if not evaluation.subgroups:
        return None
    rows, drawn = list[Row](), dict[str, Subgroup]()
    for header, subgroups in evaluation.subgroups.items():
        rows += [Row([header], "heading"), *(_row(subgroup, "indented") for subgroup in subgroups)]
        drawn |= {f"{header}: {subgroup.label}": subgroup for subgroup in subgroups}
    lead = (
        "A model can serve one group worse than another. Within a group whose people are alike, "
        "such as an age band, AUROC is lower than overall even for a sound model; calibration "
        "should hold in every group."
    )
    table = _table(evaluation, "The final model by subgroup", "Subgroup", rows)
    blocks = [Paragraph(lead), table, *_figure(evaluation, "subgroups", "subgroup", drawn)]
    return Section("subgroups", "Subgroups", blocks)


def sites(evaluation: Evaluation) -> Section | None:
    if not evaluation.sites:
        return None
    lead = "The model had not seen these people."
    if isinstance(evaluation, Study):
        lead = (
            "Each site's people were predicted by a model trained at other sites alone, as they "
            "would be at a site that adopted it."
            if evaluation.plan.validation.split == "site"
            else "People from the same site helped to train the models, so a new site may do worse."
        )
    rows = [_row(site, "plain") for site in evaluation.sites]
    drawn = {f"Site {site.label}": site for site in evaluation.sites}
    table = _table(evaluation, "The final model by site", "Site", rows)
    blocks = [Paragraph(lead), table, *_figure(evaluation, "sites", "site", drawn)]
    return Section("sites", "Sites", blocks)


def guarded(evaluation: Evaluation) -> set[int]:
    """The categorical predictors whose counts by outcome would give a suppressed cell away."""
    small = [h for h, each in evaluation.subgroups.items() if any(s.n is None for s in each)]
    columns = enumerate(evaluation.cohort.schema.columns)
    return {j for j, column in columns if column.levels and headers_called(column.name, small)}


def _row(subgroup: Subgroup, style: Literal["plain", "indented"]) -> Row:
    cells: list[str | Cell] = [subgroup.label]
    counts = [WITHHELD if n is None else f"{n:,}" for n in (subgroup.n, subgroup.events)]
    cells += ["", ""] if subgroup.n == 0 else counts  # no one's outcome is known
    if metrics := subgroup.metrics:
        digits = DIGITS | {"net_benefit": 3}
        cells += [cell(metrics[m], d) if m in metrics else WITHHELD for m, d in digits.items()]
    else:
        cells.append(sentence_case(subgroup.reason))
    return Row(cells, style)


def _table(evaluation: Evaluation, title: str, kind: str, rows: Sequence[Row]) -> Table:
    note = (
        f"Net benefit is at a risk of {percent(evaluation.model.card.decision_threshold)}. Figures "
        f"that rest on fewer than {MIN_CELL} cases or non-cases are suppressed, and other counts "
        f"are withheld ({WITHHELD}) where the totals would give those away."
    )
    if evaluation.onset:
        note += (
            " Rows are those whose outcome is known. Censoring is estimated within each line, so "
            "the observed risk is its own Kaplan-Meier estimate."
        )
    if len(evaluation.cohort.classes) > 2:
        note += " The most severe class is set against the rest."
    columns = [kind, "Rows", "Cases", *(METRICS[metric] for metric in DIGITS), "Net benefit"]
    return Table(f"{title}, with 95% intervals", columns, rows, note)


def _figure(
    evaluation: Evaluation, name: str, kind: str, subgroups: Mapping[str, Subgroup]
) -> list[Block]:
    shown = {label: subgroup for label, subgroup in subgroups.items() if subgroup.metrics}
    # The table is as quickly read for a few rows, and is the only place for very many.
    if not 3 < len(shown) <= MOST_DRAWN:
        return []
    overall = evaluation.performance[evaluation.final].per_class[evaluation.cohort.classes[-1]]
    figure = Figure(
        name,
        f"The final model by {kind}",
        "Lines are 95% intervals, and the dashed line is the value for everyone. A ratio of "
        "observed to expected cases above 1 means that the group's risks are too low.",
        f"A forest plot of {len(shown)} {kind}s. The table before it gives the values.",
        partial(subgroup_forest, shown, overall),
    )
    return [figure]
