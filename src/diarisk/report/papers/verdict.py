"""What a reproduction shows, in words. Each judgement is computed from the run."""

import re
from collections.abc import Iterator, Mapping

from diarisk.data.findings import listing
from diarisk.evaluate import Difference
from diarisk.report.document import Paragraph
from diarisk.report.papers.measures import measure_in_sentence, printed
from diarisk.report.wording import bracketed, number
from diarisk.studies.lineup import DEFAULT, YARDSTICK
from diarisk.studies.papers import analyses
from diarisk.studies.papers.paper import Passage
from diarisk.studies.papers.reproduction import Reproduction
from diarisk.studies.results import Study

_QUOTED = re.compile(r"\{([\w.]+)\}")
EDITED = (
    "This run used your own plan, so the commentary on the paper’s design is left out. The paper’s "
    "figures describe its own data."
)


def paragraphs(reproduction: Reproduction) -> Iterator[Paragraph]:
    yield _reproduced(reproduction)
    yield _without_leaks(reproduction)
    if reproduction.edited:
        yield Paragraph(EDITED)
    else:
        figures = analyses.quotable(reproduction)
        yield from filter(None, (filled(p, figures) for p in reproduction.paper.passages))
    if analyses.repeats_holdout(reproduction.as_published):
        yield from _lead(reproduction.as_published)
    yield from _complexity(reproduction.leak_free)


def filled(passage: Passage, figures: Mapping[str, float]) -> Paragraph | None:
    """None if the run lacks a figure that the passage quotes, as when a model failed."""
    if any(name not in figures for name in _QUOTED.findall(passage.text)):
        return None

    def shown(match: re.Match[str]) -> str:
        value = figures[match[1]]
        return f"{value:,}" if isinstance(value, int) else number(value)

    return Paragraph(_QUOTED.sub(shown, passage.text), passage.lead)


def _reproduced(reproduction: Reproduction) -> Paragraph:
    study, metric = reproduction.as_published, reproduction.paper.headline[0]
    ours = study.performance[study.final].metrics[metric]
    subject = f"The {measure_in_sentence(metric, study)} of its model, {study.labels[study.final]},"
    if (claimed := reproduction.claimed(study.final, metric)) is None:
        return Paragraph(f"{subject} is {bracketed(ours, 3)}.", "As published.")
    low, high, evidence = ours.low, ours.high, f"we get {bracketed(ours, 3)}"
    if analyses.repeats_holdout(study) and (spread := analyses.spread(study, study.final, metric)):
        low, high = spread.limits
        evidence = (
            f"we get a mean of {number(spread.mean)} over {len(spread.scores)} splits, which run "
            f"from {number(low)} to {number(high)}"
        )
    lead = "The paper’s figure is within our range."
    if claimed > high:
        lead = "The paper’s figure does not reproduce: it is above our range."
    elif claimed < low:
        lead = "Ours is higher: the paper’s figure is below our range."
    return Paragraph(
        f"{subject} is given as {printed(claimed)}, on {reproduction.paper.tested_on}. Following "
        f"its methods, {evidence}.",
        lead,
    )


def _without_leaks(reproduction: Reproduction) -> Paragraph:
    study = reproduction.leak_free
    metrics = study.performance[study.final].metrics
    return Paragraph(
        f"The paper’s model has an AUROC of {bracketed(metrics['auroc'], 3)} and an "
        f"accuracy of {bracketed(metrics['accuracy'], 3)}. Calling everyone the commonest class "
        f"has an accuracy of {number(analyses.majority_accuracy(study))}.",
        "Without leaks.",
    )


def _lead(study: Study) -> Iterator[Paragraph]:
    scores, tests = study.folds.scores["accuracy"], analyses.final_against_rivals(study, "accuracy")
    if not tests:
        return
    rival = max(tests, key=lambda name: scores[name].mean())
    gap = tests[rival].corrected
    lead = {1: "has a real lead", 0: "has no clear lead", -1: "is clearly behind"}
    yield Paragraph(
        f"As published, it is the most accurate, alone or in a tie, "
        f"in {analyses.wins(scores)[study.final]} of {analyses.split_count(study)} splits. Its "
        f"accuracy minus that of its best rival, {study.labels[rival]}, is "
        f"{bracketed(gap, 3, signed=True)} by the corrected t-test.",
        f"The paper’s model {lead[_sign(gap)]}.",
    )


def _complexity(study: Study) -> Iterator[Paragraph]:
    tests, kinds = analyses.final_against_rivals(study, "auroc"), study.lineup.entrants
    rivals = [name for name in tests if name == YARDSTICK or kinds[name].kind == DEFAULT]
    if not rivals or analyses.split_count(study) < 2:
        return
    standing = {1: "clearly above", 0: "not clearly different from", -1: "clearly below"}
    clauses = []
    for name in rivals:
        gap = tests[name].corrected
        rival = "logistic regression" if name == YARDSTICK else study.labels[name]
        clauses.append(f"{standing[_sign(gap)]} that of {rival}, at {bracketed(gap, 3, True)}")
    yield Paragraph(
        f"Without leaks, its AUROC is {listing(clauses)}. These are differences over "
        f"{analyses.split_count(study)} folds, by the corrected t-test.",
        "Does the paper’s model earn its complexity?",
    )


def _sign(gap: Difference) -> int:
    """Zero unless the whole interval lies on one side."""
    return int(gap.low > 0) - int(gap.high < 0)
