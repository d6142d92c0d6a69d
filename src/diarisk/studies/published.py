"""Published scores and testing rules, set beside a model on the same people."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from diarisk.arrays import Bools, Floats, Ints
from diarisk.clinical.guidelines import GUIDELINES, whom_to_test
from diarisk.clinical.scores import SCORES, published_scores
from diarisk.clinical.scores_items import answers_from, levels
from diarisk.clinical.variables import CATALOGUE
from diarisk.data.cohort import Cohort
from diarisk.data.column import standard_level
from diarisk.data.column_types import Typed
from diarisk.data.findings import listing
from diarisk.data.sheet import Sheet
from diarisk.evaluate import (
    Design,
    Difference,
    Estimate,
    Workload,
    compare_workload,
    delong_interval,
    delong_test,
)
from diarisk.evaluate.design import row_weights
from diarisk.evaluate.subgroups import MIN_CELL

_RULE_NEEDS = ("age", "bmi")
_INPUTS = frozenset(
    {"height", "weight", "pregnant"}.union(
        *(score.inputs for score in SCORES.values()), *(rule.inputs for rule in GUIDELINES.values())
    )
)


@dataclass(frozen=True)
class ScoreEnd:
    """A score, or one end of its range, against the final model."""

    auroc: Estimate | None
    difference: Difference | None
    """The model's AUROC minus the score's. Both are None for a rule, which does not rank people."""
    workload: Workload
    """At the sensitivity of the published cut-off, or at 80 % if there is none."""


@dataclass(frozen=True)
class ScoreComparison:
    label: str
    predicts: str
    source: str
    cutoff: float | None
    n: int
    events: int
    """Among the people who have the score's main items. The model is judged on these too."""
    model_auroc: Estimate
    unknown: tuple[str, ...]
    """The items that some of them lack."""
    ends: dict[str, ScoreEnd]
    """Under "exact" or, if unknown items leave the score open, "lowest" and "highest"."""


@dataclass(frozen=True)
class Published:
    compared: dict[str, ScoreComparison]
    lacking: dict[str, str]
    """By label, why each other score was not compared."""


@dataclass(frozen=True, eq=False)
class _Rival:
    label: str
    predicts: str
    source: str
    cutoff: float | None
    needs: tuple[str, ...]
    low: Floats
    high: Floats
    unknown: Mapping[str, Bools]
    ranks: bool


def answers_in(sheet: Sheet, cohort: Cohort, barred: Collection[str]) -> dict[str, Floats]:
    """The items of published scores that the table holds, as predictors or not.

    A score may not read what the audit kept from the models, nor glucose unless they do.
    """
    own = [Typed(column, x) for column, x in zip(cohort.schema.columns, cohort.X.T, strict=True)]
    # A constant column is of no use to a model, but it answers a score's question.
    acted = (f for f in cohort.findings if f.severity == "action" and f.code != "constant")
    refused = {name for finding in acted for name in finding.columns}
    others = [
        sheet.typed_if_sound(header)
        for header in sorted(set(sheet.headers) - refused - {*barred, *cohort.schema.names})
        if any(v.key in _INPUTS and v.role != "glycaemic" for v in sheet.suspects(header)[:1])
    ]
    answers: dict[str, Floats] = {}
    for typed in (*own, *others):
        if typed and (key := typed.column.variable or "") in _INPUTS:
            before = answers.get(key, np.nan)
            answers[key] = np.where(np.isnan(before), _canonical(typed), before)
    return answers


def _canonical(typed: Typed) -> Floats:
    column, variable = typed.column, typed.column.entry
    assert variable is not None
    if not column.levels:
        return variable.convert(typed.values, column.unit, variable.unit)
    names = levels(variable.key)
    spelt = (standard_level(level, variable) for level in column.levels)
    codes = [names.index(level) if level in names else np.nan for level in spelt]
    return np.array([*codes, np.nan])[np.nan_to_num(typed.values, nan=-1).astype(int)]


def compare_with_published(
    answers: Mapping[str, Floats],
    event: Ints,
    risk: Floats,
    design: Design,
    resamples: int,
    seed: int,
) -> Published:
    """`answers` are those of the rows of `event`, and `risk` has shape (repeats, rows)."""
    known = answers_from(answers, _INPUTS)
    absent = {key for key, values in known.items() if np.isnan(values).all()}
    weighted = row_weights(design.weight, len(event)) > 0
    published = Published({}, {})
    for score in SCORES.values():
        if lacks := [CATALOGUE[key].label for key in score.needs if key in absent]:
            published.lacking[score.label] = f"needs {listing(lacks)}"
    for name, rival in _rivals(known, absent):
        complete = ~np.any([np.isnan(known[key]) for key in rival.needs], axis=0)
        rows = np.flatnonzero(complete & weighted)
        if np.bincount(event[rows], minlength=2).min() < MIN_CELL:
            published.lacking[rival.label] = "too few cases or non-cases have its items"
        else:
            within = design.within(rows, len(event))
            published.compared[name] = _compare(rival, rows, event, risk, within, resamples, seed)
    return published


def _rivals(known: Mapping[str, Floats], absent: set[str]) -> Iterator[tuple[str, _Rival]]:
    if allowed := [name for name, score in SCORES.items() if absent.isdisjoint(score.needs)]:
        ranges = published_scores(known)
        for name in allowed:
            score, span = SCORES[name], ranges[name]
            facts = score.label, score.predicts, score.source, score.cutoff, score.needs
            yield name, _Rival(*facts, span.low, span.high, span.unknown, ranks=True)
    if absent.isdisjoint(_RULE_NEEDS):
        for name, advice in whom_to_test(known).items():
            rule, undecided = advice.guideline, ~advice.due & ~advice.not_due
            unknown = {key: np.isnan(known[key]) & undecided for key in rule.inputs}
            facts = f"{rule.label} testing rule", "whom to test", rule.source, 1, _RULE_NEEDS
            ends = advice.due * 1.0, ~advice.not_due * 1.0
            yield f"{name}_rule", _Rival(*facts, *ends, unknown, ranks=False)


def _compare(
    rival: _Rival, rows: Ints, event: Ints, risk: Floats, design: Design, resamples: int, seed: int
) -> ScoreComparison:
    proba = np.stack([1 - risk, risk], axis=-1)

    def against(score: Floats) -> ScoreEnd:
        workload = compare_workload(
            event, risk, score, design, cutoff=rival.cutoff, resamples=resamples, seed=seed
        )
        if not rival.ranks:
            return ScoreEnd(None, None, workload)
        areas = delong_interval(event, score, design), delong_test(event, proba, score, design)
        return ScoreEnd(*areas, workload)

    ends = {"lowest": rival.low, "highest": rival.high}
    if np.array_equal(rival.low[rows], rival.high[rows]):
        ends = {"exact": rival.low}
    unknown = (key for key, who in rival.unknown.items() if who[rows].any())
    return ScoreComparison(
        label=rival.label,
        predicts=rival.predicts,
        source=rival.source,
        cutoff=rival.cutoff if rival.ranks else None,
        n=len(rows),
        events=int(event[rows].sum()),
        model_auroc=delong_interval(event, proba, design),
        unknown=tuple(CATALOGUE[key].label if key in CATALOGUE else key for key in unknown),
        ends={end: against(score) for end, score in ends.items()},
    )
