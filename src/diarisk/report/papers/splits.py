"""How the scores vary from split to split, and whether the paper's model leads."""

from collections.abc import Iterator
from functools import partial

from diarisk.report.document import Block, Cell, Figure, Row, Table
from diarisk.report.papers import drawings
from diarisk.report.papers.measures import ABSENT, measure, printed
from diarisk.report.wording import cell, number, p_value, percent
from diarisk.studies.leaks import leak_mark
from diarisk.studies.papers import analyses
from diarisk.studies.papers.reproduction import Reproduction
from diarisk.studies.results import Study

METRICS = ("accuracy", "auroc")


def blocks(reproduction: Reproduction) -> Iterator[Block]:
    published = reproduction.as_published
    if analyses.repeats_holdout(published):
        yield from _ranges(reproduction)
    elif analyses.split_count(published) > 1:
        yield _by_fold(published)
    yield from _rivals(published, "as published")
    yield from _rivals(reproduction.leak_free, "without leaks")


def _ranges(reproduction: Reproduction) -> Iterator[Block]:
    study, rows = reproduction.as_published, []
    count, mark = analyses.split_count(study), leak_mark(study.plan)
    for metric in METRICS:
        rows.append(Row([measure(metric, study)], "heading"))
        for model, won in analyses.wins(study.folds.scores[metric]).items():
            spread = analyses.Spread(study.folds.scores[metric][model])
            claimed = reproduction.claimed(model, metric)
            place = ABSENT if claimed is None else percent(spread.share_below(claimed), 0)
            ours = map(number, (spread.mean, *spread.limits))
            cells = [study.labels[model], *ours, str(won), printed(claimed), place]
            rows.append(Row(cells, "strong" if model == study.final else "plain"))
    yield Table(
        f"Where the paper’s figures lie among our {count} splits",
        ["Model", "Mean", "Lowest", "Highest", "Splits won", "The paper", "Splits below it"],
        rows,
        "Every split follows the paper’s protocol. A tie for first place is a win for each model.",
        mark=mark,
    )
    yield Figure(
        "splits",
        f"{count} splits, and the paper’s one",
        "Each dot is one split. Where the dots spread wider than the gaps between the paper’s "
        "figures, one split cannot rank the models.",
        "A strip of scores for each model, with the paper’s figure marked.",
        partial(drawings.splits, reproduction, METRICS),
        mark,
    )


def _by_fold(study: Study) -> Table:
    scores = {metric: models[study.final] for metric, models in study.folds.scores.items()}
    rows = [
        Row([str(fold), *map(number, values)])
        for fold, values in enumerate(zip(*scores.values(), strict=True), 1)
    ]
    title = f"{study.labels[study.final]} as published, fold by fold"
    columns = ["Fold", *(measure(metric, study) for metric in scores)]
    return Table(title, columns, rows, mark=leak_mark(study.plan))


def _rivals(study: Study, arm: str) -> Iterator[Table]:
    if analyses.split_count(study) < 2 or len(study.performance) < 2:
        return
    rows = []
    for metric in METRICS:
        rows.append(Row([measure(metric, study)], "heading"))
        for model, test in analyses.final_against_rivals(study, metric).items():
            p = map(p_value, (test.corrected.p_value, test.paired_t.p_value, test.wilcoxon_p))
            rows.append(Row([study.labels[model], cell(test.corrected, 3, True), *p], "indented"))
    tests = (Cell("P", name) for name in ("corrected t", "paired t", "Wilcoxon"))
    yield Table(
        f"{study.labels[study.final]} minus each rival, {arm}",
        ["Rival", Cell("Mean difference", "corrected 95% interval"), *tests],
        rows,
        f"Over {analyses.split_count(study)} splits, which share training rows. Only Nadeau and "
        "Bengio’s corrected test allows for that; the other two find differences too readily. "
        "None is adjusted for the number of rivals.",
        mark=leak_mark(study.plan),
    )
