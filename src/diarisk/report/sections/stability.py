"""Overfitting, the choice of variables, and whether the result hangs on the preparation."""

from collections.abc import Iterator

import numpy as np

from diarisk.report.document import Cell, Row, Section, Table
from diarisk.report.sections.comparison import model_row, ranked
from diarisk.report.wording import METRICS, cell, number, percent, predictor_labels
from diarisk.studies.results import Evaluation, Study
from diarisk.studies.robustness import RobustnessCell

MAX_VARIABLES = 40
STEPS = {
    "final": "Kept",
    "minmax": "Min-max",
    "mutual_information": "Mutual information",
    "rfe": "RFE",
    "mrmr": "mRMR",
    "aic": "AIC",
    "shap": "SHAP",
}


def section(study: Evaluation) -> Section | None:
    if not isinstance(study, Study):
        return None
    return Section("stability", "Stability", [_gaps(study), *selection_shares(study), *grid(study)])


def _gaps(study: Study) -> Table:
    scores, gaps = study.folds.scores, study.folds.gaps
    rows = []
    for name in ranked(study):
        held_out = float(np.mean(scores["auroc"][name]))
        areas = number(held_out + gaps["auroc"][name].value), number(held_out)
        differences = (cell(by_model[name], signed=True) for by_model in gaps.values())
        rows.append(model_row(study, name, [*areas, *differences]))
    columns = [Cell("AUROC", "training"), Cell("AUROC", "held out")]
    note = (
        "A gap is the score on training rows minus that on held-out rows. A wide one means that a "
        "model has memorised its training rows; it can still predict well."
    )
    if not study.plan.validation.single:
        note += (
            " Intervals are 95%, by the corrected t method. These are means over folds, so they "
            "differ a little from the pooled figures in earlier tables."
        )
    columns += [Cell(METRICS[metric], "gap") for metric in gaps]
    return Table("The gap between training and testing", ["Model", *columns], rows, note)


def selection_shares(study: Study) -> Iterator[Table]:
    if not (shares := study.selection_shares):
        return
    schema, kept = study.cohort.schema, shares["final"]
    labels = dict(zip(schema.names, predictor_labels(schema), strict=True))
    # With one selector, what is kept only repeats its choice.
    selectors = [s for s in shares if s != "final" or len(shares) > 2]
    names = sorted(kept, key=lambda name: (-kept[name], -sum(s[name] for s in shares.values())))
    note = (
        "The share of training sets in which each variable was chosen. One that is chosen only "
        "some of the time should not be reported as a finding."
    )
    if len(names) > MAX_VARIABLES:
        note += f" The {MAX_VARIABLES} kept most often are shown, of {len(names):,}."
    yield Table(
        "How often each variable was selected",
        ["Variable", *map(step_name, selectors)],
        [
            Row([labels[name], *(percent(shares[s][name], 0) for s in selectors)])
            for name in names[:MAX_VARIABLES]
        ],
        note,
    )


def grid(study: Study) -> Iterator[Table]:
    if not (cells := study.robustness):
        return
    note = (
        "Mean (SD) over the folds of one repeat, with the final model refitted each time. If the "
        "rows differ by less than their SD, these choices matter little. No row was adopted."
    )
    yield Table(
        "Robustness to the imputer, scaler and selector",
        ["Imputer", "Scaler", "Selector", *(METRICS[metric] for metric in study.folds.scores)],
        [
            Row([step_name(c.imputer), step_name(c.scaler), step_name(c.selector), *_scores(c)])
            for c in cells
        ],
        note,
        text_columns=3,
    )


def _scores(grid_cell: RobustnessCell) -> list[str]:
    if grid_cell.failure:
        return [f"Failed: {grid_cell.failure}"]
    return [
        number(mean) + (f" ({number(sd)})" if np.isfinite(sd := grid_cell.sds[metric]) else "")
        for metric, mean in grid_cell.means.items()
    ]


def step_name(name: str) -> str:
    return STEPS.get(name, name.replace("_", " ").capitalize())
