"""What a study shows, in plain words. Nothing here draws or lays out."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from diarisk.arrays import Floats
from diarisk.data.findings import Finding, counted, listing
from diarisk.evaluate import Estimate
from diarisk.report.rivals import Contest, contests_of
from diarisk.report.wording import bracketed, class_labels, number, percent, quoted
from diarisk.studies.results import Evaluation, Study

# Conventional bands (Hosmer and Lemeshow 2000), in plainer words.
AUROC_GRADES = {0.9: "very well", 0.8: "well", 0.7: "moderately well", 0.0: "poorly"}
NEGLIGIBLE = (0.9, 1 / 0.9)
"""A slope or an observed/expected ratio in this range is no fault, however sure we are of it."""
TOLERABLE = (0.8, 1 / 0.8)
"""Calibration is called good only if both intervals lie in this range."""
UNEVEN_ECE = 0.02
SMALL_GAIN = 0.01
LARGE_GAP = 0.05
MAX_ALIKE = 3
ENOUGH_EVENTS = 100
"""To validate a model (Collins, Ogundimu and Altman, Statistics in Medicine 2016)."""


@dataclass(frozen=True)
class Judgement:
    grade: str
    """The conclusion as a code."""
    headline: str
    evidence: str


@dataclass(frozen=True)
class Verdict:
    discrimination: Judgement
    calibration: Judgement
    rivals: Judgement | None
    """None where no model was compared with logistic regression."""
    calls: Judgement
    worries: tuple[str, ...]
    left_out: tuple[str, ...]
    """Columns that the audit kept from the models."""


def verdict_of(evaluation: Evaluation) -> Verdict:
    cohort, final = evaluation.cohort, evaluation.performance[evaluation.final]
    labels, binary = class_labels(cohort), len(cohort.classes) == 2
    scored = {
        label: final.per_class[name]
        for name, label in zip(cohort.classes, labels, strict=True)
        if name in final.curves
    }
    threshold = evaluation.model.card.threshold
    return Verdict(
        judge_discrimination(final.metrics["auroc"], binary),
        judge_calibration(scored),
        judge_rivals(contests_of(evaluation), evaluation.labels, evaluation.final),
        explain_threshold(final.confusion, threshold)
        if binary
        else explain_classes(final.confusion, labels),
        (*warnings_of(evaluation.findings), *_limits(evaluation)),
        left_out(evaluation.findings, cohort.schema.names),
    )


def judge_discrimination(auroc: Estimate, binary: bool = True) -> Judgement:
    if math.isnan(auroc.value):
        headline = "How well the model separates people is not estimable."
        return Judgement("unknown", headline, "An outcome group has no held-out member.")
    pair = "with the outcome and one without" if binary else "in a class and one outside it"
    evidence = (
        f"Given one person {pair}, it gives the first the higher risk {percent(auroc.value, 0)} "
        f"of the time ({'' if binary else 'mean '}AUROC {quoted(auroc)}). A coin would manage 50%."
    )
    if auroc.low <= 0.5 or auroc.value <= 0.5:
        return Judgement("chance", "The model is not shown to do better than chance.", evidence)
    grade = next(words for floor, words in AUROC_GRADES.items() if round(auroc.value, 2) >= floor)
    groups = "people with and without the outcome" if binary else "the classes"
    return Judgement(grade, f"The model separates {groups} {grade}.", evidence)


def judge_calibration(by_class: Mapping[str, Mapping[str, Estimate]]) -> Judgement:
    """Risks are as well calibrated as those of the worst class, the most severe among equals."""
    judged = {label: _calibration(metrics) for label, metrics in reversed(list(by_class.items()))}
    order = ["off", "unknown", "uncertain", "good"]
    label = min(judged, key=lambda label: order.index(judged[label][0]))
    ratio, slope = by_class[label]["observed_expected"], by_class[label]["calibration_slope"]
    evidence = (
        f"There were {number(100 * ratio.value, 0)} cases for every 100 predicted (ratio "
        f"{quoted(ratio)}), and the calibration slope, ideally 1, is {bracketed(slope)}."
    )
    grade, headline = judged[label]
    if grade == "unknown":
        evidence = "Cases are too few, or their risks do not overlap with those of other people."
    if len(by_class) > 1:
        headline = f"For {label}, {headline[0].lower()}{headline[1:]}"
        evidence += " The section on calibration has every class."
    return Judgement(grade, headline, evidence)


def _calibration(metrics: Mapping[str, Estimate]) -> tuple[str, str]:
    slope, ratio = metrics["calibration_slope"], metrics["observed_expected"]
    faults = [
        *_fault(ratio, "too high overall", "too low overall"),
        *_fault(slope, "too extreme", "too close to the average"),
    ]
    if faults:
        return "off", f"Its risks are {listing(faults)}."
    if metrics["ece"].low > UNEVEN_ECE:
        return "off", "Its risks are wrong in parts of their range: see the calibration curve."
    if math.isnan(slope.value) or math.isnan(ratio.value):
        return "unknown", "Its calibration is not estimable."
    if all(TOLERABLE[0] <= e.low and e.high <= TOLERABLE[1] for e in (slope, ratio)):
        return "good", "Its risks agree with what was observed."
    return "uncertain", "Its risks are not clearly wrong, but a sizeable error cannot be ruled out."


def _fault(estimate: Estimate, under: str, over: str) -> Iterator[str]:
    if estimate.high < 1 and estimate.value < NEGLIGIBLE[0]:
        yield under
    if estimate.low > 1 and estimate.value > NEGLIGIBLE[1]:
        yield over


def judge_rivals(
    contests: Sequence[Contest], labels: Mapping[str, str], final: str
) -> Judgement | None:
    if not contests:
        return None
    ahead = sorted((c for c in contests if c.gain > 0), key=lambda c: (c.metric, -c.gain))
    rivals = counted(len({c.model for c in contests}), "rival")
    tests = "the paired bootstrap"
    if contests[0].folds_p is not None:
        tests = "both the paired bootstrap and the corrected test on folds"
    if clear := [c for c in ahead if c.clear]:
        grade, headline = "better", "Logistic regression is beaten by more than noise."
        evidence = f"{_winners(clear, labels)} by {tests}, allowing for {rivals}."
    elif hinted := [c for c in ahead if c.suggestive]:
        grade, headline = "unconfirmed", "Logistic regression may be beaten, but it is not certain."
        evidence = (
            f"{_winners(hinted, labels)} by the paired bootstrap, allowing for {rivals}, but the "
            "corrected test on folds does not confirm it."
        )
    else:
        grade, headline = "none", "Nothing is shown to beat logistic regression by more than noise."
        evidence = f"No gain in AUROC or log loss is found by {tests}, allowing for {rivals}."
    if behind := [c for c in contests if c.model == final and c.clear and c.gain < 0]:
        grade, headline = "worse", "The final model does worse than logistic regression."
        lead = f"It is behind on {_measures(behind)} by more than noise."
        evidence = f"{lead} {evidence}" if clear else lead
    return Judgement(grade, headline, " ".join([evidence, *_final_margin(contests, final)]))


def _winners(contests: Sequence[Contest], labels: Mapping[str, str]) -> str:
    names = listing(dict.fromkeys(labels[c.model] for c in contests), limit=4)
    return f"{names} did better on {_measures(contests)}"


def _measures(contests: Sequence[Contest]) -> str:
    names = dict.fromkeys({"auroc": "AUROC", "log_loss": "log loss"}[c.metric] for c in contests)
    on_each = len(contests) == len(names) * len({c.model for c in contests})
    return (" and " if on_each else " or ").join(names)


def _final_margin(contests: Sequence[Contest], final: str) -> Iterator[str]:
    auroc = next((c for c in contests if (c.model, c.metric) == (final, "auroc")), None)
    if auroc is None:
        return
    difference = auroc.difference
    yield (
        "The final model’s AUROC minus that of logistic regression is "
        f"{bracketed(difference, 3, signed=True)}."
    )
    if not auroc.clear and (difference.low > 0 or difference.high < 0):
        yield "That interval leaves out the luck of training and the number of comparisons."
    if auroc.clear and 0 < auroc.gain < SMALL_GAIN:
        yield "A gain so small may change few decisions."


def explain_threshold(confusion: Floats, threshold: float | None) -> Judgement:
    people, ((cleared, false_alarms), (missed, found)) = natural_frequencies(confusion)
    rule = "At its threshold" if threshold is None else f"At a risk of {percent(threshold)} or more"
    return Judgement(
        "threshold",
        f"{rule}, it flags {found + false_alarms:,} of every {people:,} people.",
        f"Of the {found + missed:,} who have the outcome, it finds {found:,} and misses "
        f"{missed:,}. Of the {cleared + false_alarms:,} who do not, it flags {false_alarms:,} "
        "needlessly.",
    )


def explain_classes(confusion: Floats, labels: Sequence[str]) -> Judgement:
    people, counts = natural_frequencies(confusion)
    right = [counts[k][k] for k in range(len(labels))]
    parts = [f"{right[k]:,} of {sum(counts[k]):,} ({c})" for k, c in enumerate(labels)]
    return Judgement(
        "likeliest",
        f"Calling the likeliest class, it is right for {sum(right):,} of every {people:,} people.",
        f"By class, that is {listing(parts)}. Always calling the commonest class would be "
        f"right for {max(map(sum, counts)):,}.",
    )


def natural_frequencies(confusion: Floats) -> tuple[int, list[list[int]]]:
    """Whole people, in the smallest round crowd that holds twenty of the rarest class."""
    shares = confusion / confusion.sum()
    observed = shares.sum(axis=1)
    people = next((n for n in (100, 1_000) if n * observed.min() >= 20), 10_000)
    sizes = _apportion(observed, people)
    return people, [_apportion(row, size) for row, size in zip(shares, sizes, strict=True)]


def _apportion(shares: Floats, total: int) -> list[int]:
    """Whole numbers that add up to `total`, by largest remainder."""
    exact = shares * total / (shares.sum() or 1)
    counts = np.floor(exact).astype(int)
    counts[np.argsort(counts - exact)[: total - counts.sum()]] += 1
    return counts.tolist()


def warnings_of(findings: Sequence[Finding]) -> Iterator[str]:
    """The warnings, each naming its columns. A long run of one kind is cut to the names."""
    by_code: dict[str, list[Finding]] = {}
    for finding in findings:
        if finding.severity == "warning":
            by_code.setdefault(finding.code, []).append(finding)
    for alike in by_code.values():
        for finding in alike[:MAX_ALIKE]:
            named = all(column in finding.message for column in finding.columns)
            yield finding.message if named else f"{finding.message} ({listing(finding.columns)})"
        if rest := alike[MAX_ALIKE:]:
            columns = listing((column for finding in rest for column in finding.columns), limit=30)
            yield f"The audit lists {len(rest):,} more of that kind{columns and f': {columns}'}."


def left_out(findings: Sequence[Finding], predictors: Sequence[str]) -> tuple[str, ...]:
    # The column that links a person's rows is acted on too, but was never a candidate.
    actions = (f for f in findings if f.severity == "action" and f.code != "repeated_people")
    acted_on = (column for finding in actions for column in finding.columns)
    return tuple(dict.fromkeys(column for column in acted_on if column not in predictors))


def _limits(evaluation: Evaluation) -> Iterator[str]:
    cohort = evaluation.cohort
    counts = np.bincount(cohort.y[evaluation.held_out.rows], minlength=len(cohort.classes))
    if counts.min() < ENOUGH_EVENTS:
        yield (
            f"The smallest group tested ({class_labels(cohort)[counts.argmin()]}) has only "
            f"{counts.min()} people. With fewer than {ENOUGH_EVENTS}, the figures are imprecise."
        )
    if not isinstance(evaluation, Study):
        return
    if (gap := evaluation.folds.gaps["auroc"][evaluation.final].value) > LARGE_GAP:
        yield (
            f"The model’s AUROC is {number(gap, 2)} higher on its training rows than on held-out "
            "ones. This report allows for that; a test on the same data would flatter it."
        )
    if evaluation.plan.validation.single:
        yield "The figures rest on a single split of the data. Another split would give others."
    yield (
        "The model was built and tested in one cohort. Validate it on the people for whom it is "
        "meant before relying on it."
    )
