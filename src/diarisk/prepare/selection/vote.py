"""Running a plan's selectors and joining their choices."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from diarisk.arrays import Floats
from diarisk.errors import InputError
from diarisk.fitting import FitContext, Sample
from diarisk.prepare.selection.boruta import boruta
from diarisk.prepare.selection.correlation import by_correlation
from diarisk.prepare.selection.importance import eliminate, forest_importance
from diarisk.prepare.selection.information import mrmr, relevance
from diarisk.prepare.selection.result import Ranker, Selection, best
from diarisk.prepare.selection.stepwise import stepwise
from diarisk.prepare.settings import Selector

FINAL = "final"


def select(
    sample: Sample,
    selectors: Sequence[Selector],
    votes: int | None,
    context: FitContext,
    rankers: Mapping[str, Ranker],
) -> dict[str, Selection]:
    """Each selector's choice under its method's name (then `rfe_2`, ...), and the `FINAL` one."""
    numbers = sample.layout.variables
    if len(np.unique(numbers)) < len(numbers):
        raise ValueError("selection needs one column for each variable, with categories as codes")
    layout = replace(sample.layout, variables=np.arange(len(numbers)))
    sample = sample.with_columns(sample.X, layout)
    # Validation rows go on to judge the models, so they must have no say in the choice.
    context = replace(context, validation=None)
    chosen: dict[str, Selection] = {}
    for i, selector in enumerate(selectors):
        turn = sum(other.method == selector.method for other in selectors[: i + 1])
        name = selector.method if turn == 1 else f"{selector.method}_{turn}"
        chosen[name] = _choose(sample, selector, context, rankers)
    chosen[FINAL] = _vote(list(chosen.values()), votes, len(numbers))
    return {name: selection.renumbered(numbers) for name, selection in chosen.items()}


def _choose(
    sample: Sample, selector: Selector, context: FitContext, rankers: Mapping[str, Ranker]
) -> Selection:
    width = sample.X.shape[1]
    keep = min(selector.keep or (width + 1) // 2, width)
    match selector.method:
        case "pearson" | "spearman":
            return by_correlation(sample, selector)
        case "rfe":
            return eliminate(sample, selector.model, keep, context)
        case "boruta":
            return boruta(sample, context)
        case "mrmr":
            return mrmr(sample, keep)
        case "aic":
            return stepwise(sample, selector.direction)
        case name:
            scores = _ranking(sample, name, context, rankers)
            return Selection.of(best(scores, keep), scores)


def _ranking(
    sample: Sample, name: str, context: FitContext, rankers: Mapping[str, Ranker]
) -> Floats:
    if name == "mutual_information":
        return relevance(sample)
    if name == "forest":
        return forest_importance(sample, context)
    if name not in rankers:
        raise InputError(f"Selection by '{name}' needs a ranker: pass rankers={{'{name}': ...}}.")
    scores = np.asarray(rankers[name](sample, context), dtype=np.float64)
    if scores.shape != sample.X.shape[1:]:
        raise ValueError(f"the {name} ranker must score each of {sample.X.shape[1]} variables")
    return scores


def _vote(choices: Sequence[Selection], votes: int | None, width: int) -> Selection:
    """Where no variable has enough votes, those with the most are kept."""
    if len(choices) == 1:
        return choices[0]
    counts = np.bincount([j for choice in choices for j in choice.variables], minlength=width)
    needed = min(votes or len(choices) // 2 + 1, counts.max())
    return Selection.of(counts >= needed, counts.astype(np.float64))
