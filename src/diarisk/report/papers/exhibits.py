"""Tables and figures that one paper or another has, and that an ordinary report lacks."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from diarisk.evaluate import Summary
from diarisk.explain.wording import subject
from diarisk.report.document import Block, Cell, Figure, Row, Table
from diarisk.report.papers import drawings
from diarisk.report.papers.measures import ABSENT, measure
from diarisk.report.wording import cell, class_labels, number, percent, predictor_labels
from diarisk.studies.leaks import leak_mark
from diarisk.studies.papers import analyses
from diarisk.studies.papers.paper import Exhibit
from diarisk.studies.papers.reproduction import Reproduction

PER_CLASS = ("ppv", "sensitivity", "specificity", "f1", "auroc")


def confusions(reproduction: Reproduction) -> Iterator[Block]:
    study, rows = reproduction.as_published, []
    labels = class_labels(study.cohort)
    for model, performance in study.performance.items():
        counts = performance.confusion * len(study.held_out.rows) / performance.confusion.sum()
        for k, (label, called) in enumerate(zip(labels, counts, strict=True)):
            name = "" if k else study.labels[model]
            rows.append(Row([name, label, *(number(count, 0) for count in called)]))
    columns: list[str | Cell] = ["Model", "Observed", *(Cell("Called", label) for label in labels)]
    title = "Each model’s confusion matrix, as published"
    yield Table(title, columns, rows, text_columns=2, mark=leak_mark(study.plan))


def _classes(reproduction: Reproduction) -> Iterator[Block]:
    study, rows = reproduction.as_published, []
    for model, performance in study.performance.items():
        rows.append(Row([study.labels[model]], "heading"))
        for name, own in performance.per_class.items():
            rows.append(Row([name, *(cell(own[metric]) for metric in PER_CLASS)], "indented"))
    columns = ["Class", *(measure(metric, study).removeprefix("Macro ") for metric in PER_CLASS)]
    title = "Each class against the rest, as published, with 95% intervals"
    yield Table(title, columns, rows, mark=leak_mark(study.plan))


def _isotonic(reproduction: Reproduction) -> Iterator[Block]:
    study = reproduction.as_published
    models = [study.final, *study.lineup.entrants[study.final].members]
    curves = {
        study.labels[m]: analyses.isotonic_curve(study, m) for m in models if m in study.performance
    }
    yield Figure(
        "isotonic",
        "Isotonic calibration curves, as published",
        "The rising curve that best fits the held-out outcomes. On the diagonal, risks come true "
        "as often as they say. A long flat step rests on few people.",
        "Observed against predicted risk for the paper’s model and its members.",
        partial(drawings.isotonic, curves),
        leak_mark(study.plan),
    )


def _lime(reproduction: Reproduction) -> Iterator[Block]:
    study = reproduction.as_published
    if study.explanations is None:
        return
    examples, rules = study.explanations.examples, analyses.example_rules(study)
    shapley, weights = examples.values[-1, :, examples.outputs.index()], rules.weights()[-1]
    schema, met = study.cohort.schema, rules.rules(len(examples) - 1)
    rows = [
        Row(
            [
                predictor_labels(schema)[j],
                schema.columns[j].show(examples.X[-1, j]),
                met[j],
                *(number(100 * part[j], 1, signed=True) for part in (weights, shapley)),
            ]
        )
        for j in np.argsort(-abs(shapley), kind="stable")
    ]
    yield Table(
        "LIME beside SHAP for one patient, as published",
        ["Variable", "Value", "LIME’s rule", Cell("LIME", "points"), Cell("SHAP", "points")],
        rows,
        f"Contributions to {subject(examples.outputs.main)}, in percentage points, for a "
        "high-risk patient made up from summaries of the cohort. LIME weighs meeting the rule "
        "against not meeting it, and SHAP the value against the population’s, so sizes differ.",
        text_columns=3,
        mark=leak_mark(study.plan),
    )


def _loss_surface(reproduction: Reproduction) -> Iterator[Block]:
    yield Figure(
        "loss_surface",
        "The penalty in the hybrid loss",
        "α|w| + (1 − α)w² for one weight w, with λ = 1; the log loss is added to it. Near α = 1 "
        "the valley is sharp, which sets small weights to zero. No data enter this picture.",
        "A valley along zero weight, which narrows from a parabola to a V as α rises.",
        drawings.loss_surface,
    )


def _power(reproduction: Reproduction) -> Iterator[Block]:
    if (claim := reproduction.paper.power) is None:
        return
    yield Table(
        "The paper’s power analysis",
        ["Source", "Rows needed"],
        [
            Row(["The paper", f"{claim.stated_rows:,}"]),
            Row(["Recomputed", f"{analyses.rows_for_power(claim):,}"]),
        ],
        f"For a two-sided t-test of two equal groups, with d = {claim.effect:g}, α = "
        f"{claim.alpha:g} and {percent(claim.power, 0)} power. That sizes a comparison of means. "
        "Each arm’s audit judges whether there are enough rows for a prediction model.",
    )


def _sparsity(reproduction: Reproduction) -> Iterator[Block]:
    study, rows = reproduction.as_published, []
    cohort, mark = study.cohort, leak_mark(study.plan)
    names, zeros = predictor_labels(cohort.schema), (cohort.X == 0).mean(axis=0)
    for name, share, described in zip(names, zeros, study.descriptions, strict=True):
        own, shape = described.overall, [ABSENT] * 4
        if isinstance(own, Summary):
            shape = [number(value, 2) for value in (own.mean, own.sd, own.skewness, own.kurtosis)]
        elif len(own.counts) > 2:
            continue
        rows.append(Row([name, percent(share), *shape]))
    ordered = np.array(cohort.schema.levels) <= 2
    rows.append(Row(["All of these", percent(zeros[ordered].mean()), *[ABSENT] * 4], "strong"))
    columns = ["Predictor", "Zeros", "Mean", "SD", "Skewness", "Kurtosis"]
    note = "A “no” counts as a zero. Kurtosis is in excess of the normal distribution’s."
    yield Table("Sparsity and shape, as published", columns, rows, note, mark=mark)

    alike = (s for s in reproduction.studies.values() if s.plan.leaks == study.plan.leaks)
    levels = {s.plan.blank.share: s for s in alike if s.plan.blank}
    if len(levels) > 1:
        yield Figure(
            "sparsity",
            "Discrimination as zeros are injected, as published",
            "Each point is a separate study, with its 95% interval.",
            "AUROC against the share of values set to zero. The variants’ tables have the numbers.",
            partial(drawings.sparsity, dict(sorted(levels.items()))),
            mark,
        )


EXHIBITS: dict[Exhibit, Callable[[Reproduction], Iterator[Block]]] = {
    "classes": _classes,
    "isotonic": _isotonic,
    "lime": _lime,
    "loss_surface": _loss_surface,
    "power": _power,
    "sparsity": _sparsity,
}
