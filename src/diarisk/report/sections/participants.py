"""Who was analysed, and what the audit found."""

from diarisk.data.findings import Finding
from diarisk.report.document import Block, Paragraph, Row, Section, Table
from diarisk.report.wording import class_labels, percent, sentence_case
from diarisk.studies.results import Evaluation

KINDS = {"warning": "Warning", "action": "Action", "note": "Note"}


def section(evaluation: Evaluation) -> Section:
    blocks: list[Block] = [_flow(evaluation)]
    if evaluation.findings:
        blocks.append(_findings(evaluation.findings))
    else:
        blocks.append(Paragraph("The audit of the data found nothing to report."))
    return Section("participants", "Participants and audit", blocks)


def _flow(evaluation: Evaluation) -> Table:
    cohort, tested = evaluation.cohort, len(evaluation.held_out.rows)
    rows = [
        Row([sentence_case(s.reason), f"{s.removed:,}" if i else "", f"{s.remaining:,}"])
        for i, s in enumerate(cohort.flow)
    ]
    rows += [Row(["Analysed", "", f"{evaluation.n:,}"], "strong"), *_classes(evaluation)]
    if tested < evaluation.n:
        rows.append(Row(["Held out for testing", "", f"{tested:,}"]))
    note = "" if cohort.weight is None else "Counts and percentages here are not weighted."
    return Table("Participant flow", ["Step", "Rows removed", "Rows"], rows, note)


def _classes(evaluation: Evaluation) -> list[Row]:
    counts = dict(zip(class_labels(evaluation.cohort), evaluation.class_counts, strict=True))
    if onset := evaluation.onset:
        counts[f"Left before {onset.period} without it"] = evaluation.n - sum(counts.values())
    return [
        Row([f"{label} ({percent(count / evaluation.n)})", "", f"{count:,}"], "indented")
        for label, count in counts.items()
    ]


def _findings(findings: tuple[Finding, ...]) -> Table:
    ordered = sorted(findings, key=lambda finding: list(KINDS).index(finding.severity))
    return Table(
        "What the audit found",
        ["Kind", "Finding"],
        [Row([KINDS[finding.severity], finding.message]) for finding in ordered],
        "A warning needs your judgement, an action changed the analysis, and a note is for the "
        "record.",
        text_columns=2,
    )
