"""The verdict, with which the report opens."""

from diarisk.data.findings import counted, listing
from diarisk.evaluate import Estimate
from diarisk.report import wording
from diarisk.report.document import Block, Cell, KeyFigures, Notice, Paragraph, Section
from diarisk.report.verdict import verdict_of
from diarisk.studies.results import Evaluation


def section(evaluation: Evaluation) -> Section:
    verdict, card = verdict_of(evaluation), evaluation.model.card
    judgements = (verdict.discrimination, verdict.calibration, verdict.rivals, verdict.calls)
    blocks: list[Block] = [
        Paragraph(_scope(evaluation)),
        _key_figures(evaluation),
        *(Paragraph(j.evidence, lead=j.headline) for j in judgements if j),
    ]
    if verdict.worries:
        blocks.append(Notice("What to worry about", verdict.worries))
    if verdict.left_out:
        names = listing(verdict.left_out, limit=20)
        blocks.append(Paragraph(f"{names}. The next section says why.", "Left out by the audit:"))
    whose = (
        f"{card.calibration_statement} They may not hold where it is rarer or more common. "
        "The model supports decisions and does not diagnose."
    )
    if evaluation.plan.leaks:
        whose = "No one’s: a model from a leaky analysis is for comparison, and not for patients."
    return Section("verdict", "Verdict", [*blocks, Paragraph(whose, "Whose risk is this?")])


def _scope(evaluation: Evaluation) -> str:
    cohort = evaluation.cohort
    labels = wording.class_labels(cohort)
    target = f"the risk of the outcome ({labels[-1]})"
    if evaluation.onset:
        target += f" within {evaluation.onset.period}"
    if len(labels) > 2:
        target = f"the chance of each class ({listing(labels)}, the last being the outcome)"
    noun = "candidate predictor" if evaluation.plan.preparation.select else "predictor"
    tested = "Its performance was measured on people whom it had not seen in training."
    if evaluation.plan.leaks:
        tested = "The analysis leaks by design, so these figures may not hold for new patients."
    return (
        f"The final model, {evaluation.labels[evaluation.final]}, estimates {target} from "
        f"{counted(len(cohort.schema.columns), noun)}. {tested}"
    )


def _key_figures(evaluation: Evaluation) -> KeyFigures:
    metrics = evaluation.performance[evaluation.final].metrics
    binary = len(evaluation.cohort.classes) == 2
    calls = ("sensitivity", "specificity") if binary else ("accuracy", "balanced_accuracy")
    event = wording.class_labels(evaluation.cohort)[-1]
    cells = {
        "AUROC" if binary else "Mean AUROC": _figure(metrics["auroc"]),
        "Calibration slope" + ("" if binary else f", {event}"): _figure(
            metrics["calibration_slope"]
        ),
    }
    return KeyFigures(cells | {wording.METRICS[m]: _percentage(metrics[m]) for m in calls})


def _figure(estimate: Estimate) -> Cell:
    shown = wording.cell(estimate, 2)
    return Cell(shown.text, shown.aside and f"95% CI {shown.aside}")


def _percentage(share: Estimate) -> Cell:
    shown = wording.cell(Estimate(100 * share.value, 100 * share.low, 100 * share.high), 0)
    unit = "" if shown.text == wording.NOT_ESTIMABLE else "%"
    return Cell(shown.text + unit, shown.aside and f"95% CI {shown.aside}%")
