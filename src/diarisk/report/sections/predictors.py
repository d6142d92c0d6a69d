"""The baseline table, and pictures of the predictors."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from diarisk.data.schema import Column
from diarisk.evaluate import Description, LevelCounts, Summary
from diarisk.report import wording
from diarisk.report.document import Block, Cell, Figure, Row, Section, Table
from diarisk.report.figures import cohort as draw
from diarisk.report.sections.subgroups import WITHHELD, guarded
from diarisk.report.wording import class_labels, number, percent, predictor_labels
from diarisk.studies.results import Evaluation, Study

MAX_TABULATED, MAX_DRAWN, MAX_CORRELATED = 60, 16, 24
MAX_LEVELS = 8


def section(evaluation: Evaluation) -> Section:
    blocks: list[Block] = [_baseline(evaluation)]
    if len(guarded(evaluation)) < len(evaluation.descriptions):
        blocks.append(_distributions(evaluation))
    blocks += [*_correlations(evaluation), *_embedding(evaluation)]
    return Section("predictors", "Predictors", blocks)


def leading(
    descriptions: Sequence[Description], among: Sequence[int], limit: int
) -> tuple[list[int], str]:
    """The predictors that there is room for, in the table's order, and a sentence if not all."""
    if len(among) <= limit:
        return list(among), ""
    kept = sorted(among, key=lambda j: -_contrast(descriptions[j]))[:limit]
    return sorted(kept), (
        f" Of {len(among):,} predictors, these are the {limit} that differ most between the "
        "outcome groups; picked so, they overstate those differences."
    )


def _contrast(description: Description) -> float:
    """The greatest gap between two classes' cumulative distributions."""
    return float(np.ptp(np.nan_to_num(description.histogram.shares).cumsum(axis=1), axis=0).max())


def _baseline(evaluation: Evaluation) -> Table:
    cohort, descriptions = evaluation.cohort, evaluation.descriptions
    shown, capped = leading(descriptions, range(len(descriptions)), MAX_TABULATED)
    names, counts = (
        predictor_labels(cohort.schema),
        evaluation.class_counts,
    )
    groups = zip(["All", *class_labels(cohort)], [evaluation.n, *counts], strict=True)
    shape = any(isinstance(descriptions[j].overall, Summary) for j in shown)
    columns: list[str | Cell] = ["Predictor", *(Cell(g, f"n = {n:,}") for g, n in groups)]
    columns += ["Missing", Cell("Skewness", "kurtosis")] if shape else ["Missing"]
    hidden = guarded(evaluation)
    rows = [
        Row([*row.cells, *[""] * (len(columns) - len(row.cells))], row.style)
        for j in shown
        for row in _rows(names[j], cohort.schema.columns[j], descriptions[j], j in hidden)
    ]
    note = "Categories are counts (% of those with a value)."
    if shape:
        note = (
            "Numbers are mean (SD), above median [quartiles]. Kurtosis is in excess of the normal "
            f"distribution’s.{f' {note}' if any(cohort.schema.levels) else ''}"
        )
    if cohort.weight is not None:
        note += " All but the counts are weighted."
    if hidden:
        note += f" Some counts are withheld ({WITHHELD}) to protect a small subgroup."
    return Table("Baseline characteristics", columns, rows, note + capped, wrap=True)


def _rows(name: str, column: Column, description: Description, hidden: bool) -> Iterator[Row]:
    overall = description.overall
    groups, missing = (overall, *description.by_class), percent(overall.missing)
    if isinstance(overall, Summary):
        digits = wording.digits_for(overall.sd)
        summaries = [group for group in groups if isinstance(group, Summary)]
        whole = all(q % 1 == 0 for s in summaries if s.n for q in (s.q1, s.median, s.q3))
        cells = [_summary(summary, digits, 0 if whole else digits) for summary in summaries]
        shape = Cell(number(overall.skewness, 2), number(overall.kurtosis, 2))
        yield Row([Cell(name, column.unit or ""), *cells, missing, shape])
        return
    counted = [group for group in groups if isinstance(group, LevelCounts)]

    def counts(levels: Sequence[int]) -> list[str]:
        return [WITHHELD if hidden and k else _count(g, levels) for k, g in enumerate(counted)]

    if column.kind == "binary":
        yield Row([f"{name}: {column.levels[-1]}", *counts([-1]), missing])
        return
    yield Row([name, *[""] * len(groups), missing])
    by_size = np.argsort(overall.counts)[::-1].tolist()
    rest = by_size[MAX_LEVELS - 1 :] if len(by_size) > MAX_LEVELS else []
    for level in sorted(set(by_size) - set(rest)):
        yield Row([column.levels[level], *counts([level])], "indented")
    if rest:
        yield Row([f"{len(rest)} others", *counts(rest)], "indented")


def _summary(summary: Summary, digits: int, quartile_digits: int) -> Cell:
    if not summary.n:
        return Cell("no values")
    mean, sd = number(summary.mean, digits), number(summary.sd, digits)
    q1, median, q3 = (number(q, quartile_digits) for q in (summary.q1, summary.median, summary.q3))
    return Cell(f"{mean} ({sd})" if summary.n > 1 else mean, f"{median} [{q1},\xa0{q3}]")


def _count(group: LevelCounts, levels: Sequence[int]) -> str:
    if not group.n:
        return "no values"
    count, share = (sum(values[i] for i in levels) for values in (group.counts, group.shares))
    return f"{count:,} ({percent(share)})"


def _distributions(evaluation: Evaluation) -> Figure:
    schema, descriptions = evaluation.cohort.schema, evaluation.descriptions
    among = sorted(set(range(len(descriptions))) - guarded(evaluation))
    shown, capped = leading(descriptions, among, MAX_DRAWN)
    labels = predictor_labels(schema)
    columns, names = [schema.columns[j] for j in shown], [labels[j] for j in shown]
    described = [descriptions[j] for j in shown]
    if any(schema.levels[j] > draw.MAX_LEVELS for j in shown):
        capped += f" Only the {draw.MAX_LEVELS} commonest categories are drawn."
    return Figure(
        "distributions",
        "Predictors by outcome",
        "Heights are shares of each outcome group, so groups of different sizes can be compared. "
        "The less they overlap, the more a predictor tells on its own. The outer bins take in "
        f"any outliers.{capped}",
        "A histogram of each predictor in each outcome group. The baseline table has the numbers.",
        partial(draw.distributions, columns, names, described, class_labels(evaluation.cohort)),
    )


def _correlations(evaluation: Evaluation) -> Iterator[Figure]:
    schema, matrices = evaluation.cohort.schema, evaluation.correlations
    ordered = [j for j, levels in enumerate(schema.levels) if levels <= 2]
    if len(ordered) < 2:
        return
    shown, capped = leading(evaluation.descriptions, ordered, MAX_CORRELATED)
    if len(ordered) < len(schema.levels):
        capped += " Predictors with more than two categories have no order, and are not shown."
    labels, square = predictor_labels(schema), np.ix_(shown, shown)
    names, pearson = [labels[j] for j in shown], matrices.pearson[square]
    strength = np.nan_to_num(abs(pearson), nan=0) - 2 * np.eye(len(shown))
    i, j = np.unravel_index(strength.argmax(), strength.shape)
    yield Figure(
        "correlations",
        "Correlations between predictors",
        "Pearson’s coefficient is below the diagonal and Spearman’s above it, each on the rows "
        "that have both values. Red is positive and blue negative. Strongly correlated predictors "
        f"carry much the same information.{capped}",
        f"A grid of correlations. The strongest is between {names[i]} and {names[j]}: "
        f"{number(float(pearson[i, j]), 2)}.",
        partial(draw.correlations, pearson, matrices.spearman[square], names),
    )


def _embedding(evaluation: Evaluation) -> Iterator[Figure]:
    if not isinstance(evaluation, Study) or evaluation.embedding is None:
        return
    count = len(evaluation.embedding.y)
    sampled = f" A random {count:,} rows are shown." if count < evaluation.n else ""
    yield Figure(
        "tsne",
        "A map of the cohort (t-SNE)",
        "Each point is a person, placed near those with similar predictors; the outcome only "
        "colours it. Where colours mix, similar people had different outcomes. The sizes of "
        "clusters and the distances between them mean nothing, and a cluster may only reflect "
        f"shared missing values.{sampled}",
        f"A scatter of {count:,} people, coloured by outcome.",
        partial(draw.embedding, evaluation.embedding, class_labels(evaluation.cohort)),
    )
