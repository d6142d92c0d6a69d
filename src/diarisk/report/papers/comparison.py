"""The paper's figures beside ours: the three columns, its other measures, and its variants."""

from collections.abc import Iterator
from functools import partial

from diarisk.report.document import Block, Cell, Figure, Row, Table
from diarisk.report.papers import drawings
from diarisk.report.papers.measures import ABSENT, measure, measured, printed
from diarisk.report.wording import number
from diarisk.studies.leaks import leak_mark
from diarisk.studies.papers import analyses
from diarisk.studies.papers.reproduction import AS_PUBLISHED, Reproduction
from diarisk.studies.results import Study

MAJORITY = "Calling everyone the commonest class"


def design(study: Study) -> str:
    validation = study.plan.validation
    if validation.split == "holdout":
        which = f"first of {validation.repeats} splits" if validation.repeats != 1 else "one split"
        return f"{which}, {len(study.held_out.rows):,} tested"
    folds = f"{analyses.split_count(study) // (validation.repeats or 1)} folds"
    return f"{folds}{f' × {validation.repeats}' * (validation.repeats != 1)}, {study.n:,} rows"


def three_columns(reproduction: Reproduction) -> Iterator[Block]:
    arms = published, _ = reproduction.as_published, reproduction.leak_free
    rows = []
    for metric in reproduction.paper.headline:
        rows.append(Row([measure(metric, published)], "heading"))
        if metric == "accuracy":
            majority = [number(analyses.majority_accuracy(arm)) for arm in arms]
            rows.append(Row([MAJORITY, ABSENT, *majority]))
        for model, label in reproduction.models.items():
            cells = [label, printed(reproduction.claimed(model, metric))]
            ours = [measured(arm, model, metric) for arm in arms]
            rows.append(Row([*cells, *ours], "strong" if model == published.final else "plain"))
    headings = zip(("Ours, as published", "Ours, without leaks"), arms, strict=True)
    mark = leak_mark(published.plan).replace(":", " (the “as published” figures):", 1)
    yield Table(
        "The paper’s figures beside ours, with 95% intervals",
        ["Model", "The paper", *(Cell(title, design(arm)) for title, arm in headings)],
        rows,
        "The paper’s own model is shaded. A dash is a figure that the paper’s text does not give, "
        "or a model that an arm does not fit. The default recipe takes the same predictors and "
        "splits as the rest of its column, and none of the paper’s preparation.",
        mark=mark,
    )
    yield Figure(
        "three_columns",
        "The same figures, drawn",
        "Lines are 95% intervals. A dashed line is the accuracy of calling everyone the commonest "
        "class.",
        "For each model, the paper’s figure and both of ours. The table above has the numbers.",
        partial(drawings.three_columns, reproduction),
        mark,
    )


def other_measures(reproduction: Reproduction) -> Iterator[Table]:
    metrics, published = reproduction.paper.measures, reproduction.as_published
    yield from _other_claims(reproduction)
    note = ""
    if len(published.cohort.classes) > 2:
        note = "The Brier score is summed over the classes. The other measures are averaged."
    elif any(metric.startswith("weighted") for metric in metrics):
        note = "A weighted measure is the mean over both classes, by their size."
    columns = ["Model", *(measure(metric, published) for metric in metrics)]
    for arm, study in {"as published": published, "without leaks": reproduction.leak_free}.items():
        rows = [
            Row([label, *(measured(study, model, metric) for metric in metrics)])
            for model, label in study.labels.items()
        ]
        title = f"Ours, {arm}, with 95% intervals"
        yield Table(title, columns, rows, note, mark=leak_mark(study.plan))


def _other_claims(reproduction: Reproduction) -> Iterator[Table]:
    claims = reproduction.paper.figures[AS_PUBLISHED]
    metrics = [m for m in reproduction.paper.measures if any(m in own for own in claims.values())]
    rows = [
        Row([label, *(printed(claims[model].get(metric)) for metric in metrics)])
        for model, label in reproduction.models.items()
        if any(metric in claims.get(model, ()) for metric in metrics)
    ]
    if rows:
        columns = ["Model", *(measure(metric, reproduction.as_published) for metric in metrics)]
        yield Table("The paper’s other figures", columns, rows)


def variants(reproduction: Reproduction) -> Iterator[Table]:
    metrics = reproduction.paper.headline
    for run, study in reproduction.variants.items():
        claims = {m for own in reproduction.paper.figures.get(run, {}).values() for m in own}
        columns: list[str | Cell] = ["Model"]
        for metric in metrics:
            name = measure(metric, study)
            columns += [Cell(name, "the paper"), Cell(name, "ours")] if metric in claims else [name]
        rows = []
        for model, label in study.labels.items():
            cells: list[str | Cell] = [label]
            for metric in metrics:
                cells += [printed(reproduction.claimed(model, metric, run))] * (metric in claims)
                cells.append(_over_splits(study, model, metric) or measured(study, model, metric))
            rows.append(Row(cells, "strong" if model == study.final else "plain"))
        how = "Means over the splits, above their range" if analyses.repeats_holdout(study) else ""
        note = (
            f"{how or f'With 95% intervals; {design(study)}'}. {MAJORITY} has an accuracy of "
            f"{number(analyses.majority_accuracy(study))}. The plan and results are in "
            f"variants/{run}."
        )
        yield Table(study.plan.title or run, columns, rows, note, mark=leak_mark(study.plan))


def _over_splits(study: Study, model: str, metric: str) -> Cell | None:
    spread = analyses.spread(study, model, metric) if analyses.repeats_holdout(study) else None
    return Cell(number(spread.mean), " to ".join(map(number, spread.limits))) if spread else None
