"""Tests of the differences between models."""

from collections.abc import Iterator

from diarisk.evaluate import Anova
from diarisk.report.document import Block, Cell, Paragraph, Row, Section, Table
from diarisk.report.rivals import DIRECTIONS, contests_of
from diarisk.report.sections.comparison import model_row, ranked
from diarisk.report.wording import METRICS, cell, number, p_value
from diarisk.studies.results import Evaluation, Study

MAX_PAIRS = 15
NOT_INDEPENDENT = (
    "Folds share most of their training rows, so their scores are not independent, and tests that "
    "assume they are find differences too readily. Only the corrected test allows for this. The "
    "paired t-test, Wilcoxon’s test and ANOVA are here because published studies report them."
)


def section(evaluation: Evaluation) -> Section | None:
    blocks: list[Block] = [*_paired(evaluation)]
    if isinstance(evaluation, Study) and evaluation.folds.anova:
        blocks += [Paragraph(NOT_INDEPENDENT), *_by_fold(evaluation), _anova(evaluation)]
    return Section("tests", "Tests of differences", blocks) if blocks else None


def _paired(evaluation: Evaluation) -> Iterator[Table]:
    contests = {(c.model, c.metric): c for c in contests_of(evaluation)}
    if not contests:
        return
    rows = []
    for name in ranked(evaluation):
        if (delong := evaluation.performance[name].delong) is None:
            continue
        cells: list[str | Cell] = []
        for contest in (contests[name, metric] for metric in DIRECTIONS):
            difference = contest.difference
            cells += [cell(difference, signed=True), p_value(difference.p_value)]
            cells += [p_value(delong.p_value)] if contest.metric == "auroc" else []
            cells.append(p_value(max(contest.bootstrap_p, contest.folds_p or 0)))
        rows.append(model_row(evaluation, name, cells))
    bootstrap, adjusted = Cell("P", "bootstrap"), Cell("P", "adjusted")
    auroc, loss = Cell("AUROC", "difference"), Cell("Log loss", "difference")
    source = "the bootstrap’s, taken from its interval,"
    if any(contest.folds_p is not None for contest in contests.values()):
        source = "the larger of the bootstrap’s (taken from its interval) and the corrected test’s,"
    yield Table(
        "Each model minus logistic regression, in the same people",
        ["Model", auroc, bootstrap, Cell("P", "DeLong"), adjusted, loss, bootstrap, adjusted],
        rows,
        f"Intervals are 95%, by paired bootstrap. The adjusted P is {source} after Holm’s "
        f"adjustment for {len(contests)} comparisons. The verdict rests on it.",
    )


def _by_fold(study: Study) -> Iterator[Table]:
    rows = []
    for metric, tests in study.folds.versus_yardstick.items():
        rows += [Row([METRICS[metric]], "heading")] if tests else []
        for name in (name for name in ranked(study) if name in tests):
            test = tests[name]
            p = test.corrected.p_value, test.paired_t.p_value, test.wilcoxon_p
            difference = cell(test.corrected, signed=True)
            rows.append(
                model_row(study, name, [difference.text, difference.aside, *map(p_value, p)])
            )
    if rows:
        names = ("corrected t", "paired t", "Wilcoxon")
        yield Table(
            "Each model minus logistic regression, fold by fold",
            [
                "Model",
                "Mean difference",
                Cell("95% interval", "corrected"),
                *(Cell("P", n) for n in names),
            ],
            rows,
            "The correction is Nadeau and Bengio’s. These P values are not adjusted for the number "
            "of comparisons. With five folds or fewer, Wilcoxon’s test cannot reach 0.05.",
        )


def _anova(study: Study) -> Table:
    analyses = {metric: study.folds.anova[metric] for metric in ("auroc", "accuracy")}
    count = len(study.performance)
    every = count * (count - 1) // 2 <= MAX_PAIRS
    pairs = {m: {(p.first, p.second): p for p in a.pairs} for m, a in analyses.items()}
    rows = []
    for key in pairs["accuracy"]:
        if every or study.final in key:
            cells: list[str | Cell] = [" − ".join(study.labels[name] for name in key)]
            for pair in (by_pair.get(key) for by_pair in pairs.values()):
                if pair is None:
                    cells += [number(float("nan")), "", ""]
                else:
                    p = pair.tukey.p_value, pair.bonferroni_p
                    cells += [cell(pair.tukey, signed=True), *map(p_value, p)]
            rows.append(Row(cells))
    tests = Cell("P", "Tukey"), Cell("P", "Bonferroni")
    overall = "; ".join(f"{METRICS[m]}: {_f_test(a)}" for m, a in study.folds.anova.items())
    note = f"One-way ANOVA over {count} models. {overall}. Intervals are Tukey’s."
    note += " It also ignores that the models share their folds, which costs it power."
    if not every:
        note += " Only pairs with the final model are shown, but the adjustments count every pair."
    return Table(
        "Analysis of variance of the folds’ scores, and its pairwise tests",
        ["Pair", Cell("AUROC", "difference"), *tests, Cell("Accuracy", "difference"), *tests],
        rows,
        note,
    )


def _f_test(anova: Anova) -> str:
    between, within = anova.degrees_of_freedom
    p = p_value(anova.p_value)
    return f"F({between}, {within}) = {number(anova.f, 2)}, P {'' if p[0] in '<>' else '= '}{p}"
