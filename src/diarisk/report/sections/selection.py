"""What the selectors chose in the fit to all the rows, and the path of a stepwise search."""

from collections.abc import Iterator
from functools import partial

from matplotlib.figure import Figure as Drawing

from diarisk.prepare.pipeline import Selection
from diarisk.prepare.selection.vote import FINAL
from diarisk.report.document import Block, Cell, Figure, Row, Section, Table
from diarisk.report.figures import canvas
from diarisk.report.sections.stability import MAX_VARIABLES, step_name
from diarisk.report.wording import number, predictor_labels
from diarisk.studies.results import Evaluation, Study

VERBS = {"add": "Add", "drop": "Drop"}


def section(study: Evaluation) -> Section | None:
    found = [*blocks(study)] if isinstance(study, Study) else []
    return Section("selection", "Selection of variables", found) if found else None


def blocks(study: Study) -> Iterator[Block]:
    """Nothing where each inner fold chose for itself: only their shares mean anything then."""
    if len(study.selections) != 1:
        return
    labels, (selections,) = predictor_labels(study.cohort.schema), study.selections
    own = {name: selection for name, selection in selections.items() if name != FINAL}
    if len(own) > 1 or not any(selection.path for selection in own.values()):
        yield _votes(own, selections[FINAL], labels)
    for name, selection in own.items():
        if selection.path:
            yield from _path(name, selection, labels)


def _votes(own: dict[str, Selection], final: Selection, labels: list[str]) -> Table:
    def votes(j: int) -> int:
        return sum(j in selection.variables for selection in own.values())

    def verdict(selection: Selection, j: int) -> Cell:
        score = f"{selection.scores[j]:.3g}".replace("-", "−")
        return Cell("yes" if j in selection.variables else "no", score)

    first, voting = next(iter(own.values())), len(own) > 1
    order = sorted(first.scores, key=lambda j: (-votes(j), -abs(first.scores[j])))
    rows = [
        Row(
            [labels[j], *(verdict(s, j) for s in own.values()), *[str(votes(j))] * voting],
            "strong" if j in final.variables else "plain",
        )
        for j in order[:MAX_VARIABLES]
    ]
    note = "On all the rows. Shaded variables were kept. Scores are on a selector’s own scale."
    if len(order) > MAX_VARIABLES:
        note += f" The first {MAX_VARIABLES} of {len(order):,} are shown."
    title = "The selectors’ vote" if len(own) > 1 else "The selector’s choice"
    return Table(title, ["Variable", *map(step_name, own), *["Votes"] * voting], rows, note)


def _path(name: str, selection: Selection, labels: list[str]) -> Iterator[Block]:
    moves = [
        "Start" if move.variable is None else f"{VERBS[move.action]} {labels[move.variable]}"
        for move in selection.path
    ]
    values = [move.aic for move in selection.path]
    rows = [Row([move, number(aic, 1)]) for move, aic in zip(moves, values, strict=True)]
    note = f"On all the rows. It ends with {len(selection.variables)} of {len(labels)} variables."
    yield Table("The stepwise search", ["Step", "AIC"], rows, note)
    yield Figure(
        f"{name.replace(' ', '_')}_path",
        "AIC at each step of the search",
        "Lower is better. The search ends when no step would lower it.",
        f"AIC falls from {number(values[0], 0)} to {number(values[-1], 0)}.",
        partial(_draw_path, values),
    )


def _draw_path(values: list[float]) -> Drawing:
    drawing, (ax,) = canvas.panels(1, 1, 1.6, left=1.7, right=1.5, top=0.1)
    ax.plot(values, "o-", color=canvas.BLUE, markersize=3)
    ax.locator_params(axis="x", integer=True)
    ax.set(xlabel="Step", ylabel="AIC")
    ax.yaxis.set_label_coords(-0.15, 0.5)
    return drawing
