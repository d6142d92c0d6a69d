"""What the models fitted to all the rows are made of."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from diarisk.learners.networks.kan import edge_curves
from diarisk.report.document import Block, Figure, Paragraph, Row, Section, Table
from diarisk.report.figures import models as draw
from diarisk.report.wording import number, predictor_labels
from diarisk.studies.results import Evaluation, Study

MAX_CURVES = 12
MAX_ROWS_TRACED = 5_000


def section(study: Evaluation) -> Section | None:
    if not isinstance(study, Study):
        return None
    blocks: list[Block] = [*_weights(study), *_settings(study), *_fronts(study), *_curves(study)]
    if not blocks:
        return None
    opening = (
        "These are the models as fitted to all the rows. In validation, each training set made "
        "its own choices."
    )
    return Section("internals", "Inside the models", [Paragraph(opening), *blocks])


def _weights(study: Study) -> Iterator[Table]:
    rows, note = [], ""
    for name, details in reversed(study.details.items()):
        if weights := details.get("weights"):
            entrant = study.lineup.entrants[name]
            rows.append(Row([entrant.label], "heading"))
            for member in sorted(entrant.members, key=lambda member: -weights.get(member, -1)):
                weight = number(weights[member], 2) if member in weights else "not used"
                rows.append(Row([study.labels[member], weight], "indented"))
            if entrant.kind == "blend":
                note = (
                    "A blend’s weights multiply log odds and also calibrate them, so they need not "
                    "sum to 1. Members that agree can trade weight freely: it is no ranking."
                )
    if rows:
        yield Table("Weights of the members", ["Ensemble and member", "Weight"], rows, note)


def _settings(study: Study) -> Iterator[Table]:
    rows = [
        Row([study.labels[name], _listed(details["settings"]), f"{details['trials']:,}"])
        for name, details in study.details.items()
        if "settings" in details
    ]
    if rows:
        note = "The settings with the lowest log loss in the inner folds."
        yield Table("Tuned settings", ["Model", "Settings", "Trials"], rows, note, text_columns=2)


def _listed(settings: dict[str, Any]) -> str:
    return ", ".join(
        f"{name} = {value:.3g}" if isinstance(value, float) else f"{name} = {value}"
        for name, value in settings.items()
    )


def _fronts(study: Study) -> Iterator[Figure]:
    hybrids = [name for name, details in study.details.items() if "pareto" in details]
    for i, name in enumerate(hybrids):
        search, entrant = study.details[name]["pareto"], study.lineup.entrants[name]
        rule = "the most accurate point that meets the limits on instability and sensitivity"
        if search["rule"] == "knee":
            rule = "the front’s knee, as no point met the limits on instability and sensitivity"
        yield Figure(
            _numbered("pareto", i),
            f"{entrant.label}: accuracy against the stability of its explanations",
            f"Each point is one weight on {study.labels[entrant.members[0]]}, judged in the inner "
            f"folds. Top left is best, and no point beats one on the front in both respects. The "
            f"choice is {rule}.",
            f"A Pareto front. The weight chosen is {search['weight'][search['chosen']]:.2f}.",
            partial(draw.pareto, search),
        )


def _curves(study: Study) -> Iterator[Figure]:
    schema, X = study.cohort.schema, study.cohort.X
    networks = [name for name in study.fitted if study.lineup.entrants[name].kind == "kan"]
    for i, name in enumerate(networks):
        traced = edge_curves(study.fitted[name].predictor, X[:: len(X) // MAX_ROWS_TRACED + 1])
        inputs = [edge for edge in traced if edge.layer == 0]
        edges = sorted(inputs, key=lambda edge: -np.ptp(edge.y, axis=0).sum())[:MAX_CURVES]
        capped = f" The first {len(edges)} of {len(inputs)} are shown." * (len(edges) < len(inputs))
        yield Figure(
            _numbered("kan_curves", i),
            f"{study.labels[name]}: the curves that it learned",
            "Each curve carries one predictor to one unit of the next layer, and is zero at the "
            "median. The wider the fan, the more the network makes of that predictor. "
            "Later layers reshape the curves, so their direction is not that of the risk. "
            f"Predictors are in order of strength, in one fit of the network.{capped}",
            "A small plot for each predictor, of the curves in the network’s first layer.",
            partial(draw.learned_curves, edges, schema.columns, predictor_labels(schema)),
        )


def _numbered(stem: str, index: int) -> str:
    """A model's name is the user's text, so it stays out of file names."""
    return f"{stem}_{index + 1}" if index else stem
