"""What follows from acting on the risks: calls at the threshold, and net benefit."""

from functools import partial

from diarisk.report.document import Block, Cell, Figure, Paragraph, Row, Section, Table
from diarisk.report.figures import curves
from diarisk.report.sections.comparison import metric_rows
from diarisk.report.wording import METRICS, cell, class_labels, number, percent
from diarisk.studies.results import Evaluation, Study

CALLS = ("sensitivity", "specificity", "ppv", "npv", "f1")
OVERALL = ("accuracy", "balanced_accuracy", "hamming_loss")
THRESHOLDS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5)


def section(evaluation: Evaluation) -> Section:
    blocks: list[Block] = [Paragraph(_rule(evaluation)), _confusion(evaluation)]
    blocks += [_by_class(evaluation), _by_model(evaluation)]
    blocks += [_decision_curve(evaluation), _net_benefit(evaluation)]
    return Section("decisions", "Decisions", blocks)


def _rule(evaluation: Evaluation) -> str:
    threshold, plan = evaluation.model.card.threshold, evaluation.plan
    if threshold is None:
        return "Each person is called as the class that the model finds likeliest."
    rule = f"The final model flags a person whose risk is {percent(threshold)} or more."
    if not isinstance(evaluation, Study) or plan.threshold is not None:
        return f"{rule} That threshold was fixed beforehand."
    return (
        f"{rule} That threshold aims to find {100 * plan.sensitivity:g}% of cases. The tables use "
        "thresholds chosen in the same way from training rows alone, so the sensitivity reached "
        "may differ from that aim."
    )


def _confusion(evaluation: Evaluation) -> Table:
    labels, tested = class_labels(evaluation.cohort), len(evaluation.held_out.rows)
    confusion = evaluation.performance[evaluation.final].confusion
    counts = confusion * tested / confusion.sum()
    whole = abs(counts - counts.round()).max() < 1e-6
    rows = []
    for label, row in zip(labels, counts, strict=True):
        cells = [
            Cell(number(n, 0 if whole else 1), percent(n / row.sum()) if n else "") for n in row
        ]
        rows.append(Row([label, *cells]))
    called = ["Not flagged", "Flagged"] if len(labels) == 2 else [f"Called {c}" for c in labels]
    note = "Held-out people, and their share of each row."
    if (repeats := len(evaluation.held_out.fold)) > 1:
        note += f" Counts are means over {repeats} repeats."
    if evaluation.cohort.weight is not None or evaluation.plan.prevalence is not None:
        note += f" They are weighted, and scaled to the {tested:,} rows tested."
    return Table("Confusion matrix of the final model", ["Observed", *called], rows, note)


def _by_class(evaluation: Evaluation) -> Table:
    cohort, final = evaluation.cohort, evaluation.performance[evaluation.final]
    measures = CALLS if len(cohort.classes) == 2 else ("auroc", *CALLS)
    rows = [
        Row([label, *(cell(final.per_class[name][m], 2) for m in measures)])
        for name, label in zip(cohort.classes, class_labels(cohort), strict=True)
    ]
    rows += [
        Row([f"{mean.title()} mean", *(cell(final.metrics[f"{mean}_{m}"], 2) for m in measures)])
        for mean in ("macro", "weighted")
    ]
    return Table(
        "The final model’s calls by class, with 95% intervals",
        ["Class", *(METRICS[m] for m in measures)],
        rows,
        "Each class is set against the rest. Sensitivity is also known as recall, and the positive "
        "predictive value (PPV) as precision; NPV is the negative predictive value. The macro mean "
        "counts classes equally, and the weighted mean by their size.",
    )


def _by_model(evaluation: Evaluation) -> Table:
    binary = len(evaluation.cohort.classes) == 2
    measures = (*OVERALL, "sensitivity", "specificity", "ppv", "f1") if binary else (*OVERALL, "f1")
    observed = evaluation.performance[evaluation.final].confusion.sum(axis=1)
    return Table(
        "Each model’s calls, with 95% intervals",
        ["Model", *(METRICS[m] if binary or m != "f1" else "Macro F1" for m in measures)],
        metric_rows(evaluation, dict.fromkeys(measures, 2)),
        "Always calling the commonest class would have an accuracy of "
        f"{number(observed.max() / observed.sum(), 2)}. Hamming loss is 1 − accuracy.",
    )


def _decision_curve(evaluation: Evaluation) -> Figure:
    return Figure(
        "decision_curve",
        f"Decision curves for {class_labels(evaluation.cohort)[-1]}",
        "Net benefit is the cases found per person, less the false alarms, weighted by the odds of "
        "the threshold: at 10%, one case is worth nine false alarms. A model helps where its curve "
        "is above both acting on everyone and acting on no one. The shading is the "
        "final model’s 95% interval.",
        "Net benefit against risk threshold. The table that follows gives values.",
        partial(curves.decision, evaluation),
    )


def _net_benefit(evaluation: Evaluation) -> Table:
    event = evaluation.performance[evaluation.final].event_curves
    thresholds = [t for t in THRESHOLDS if t <= curves.last_threshold(event.prevalence)][-5:]
    model, everyone = (
        [cell(band.at(t)) for t in thresholds]
        for band in (event.decision.model, event.decision.treat_all)
    )
    return Table(
        f"Net benefit for {class_labels(evaluation.cohort)[-1]}, with 95% intervals",
        ["Risk threshold", *(percent(t, 0) for t in thresholds)],
        [Row(["Act on the final model", *model], "strong"), Row(["Act on everyone", *everyone])],
        "A net benefit of 0.05 is worth finding five cases per 100 people with no false alarm.",
    )
