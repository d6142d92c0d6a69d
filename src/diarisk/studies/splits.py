"""How many folds a table gets, and which rows each one holds out."""

from dataclasses import dataclass

import numpy as np

from diarisk.errors import InputError
from diarisk.fitting import Split, Splitter
from diarisk.fitting.splitter import holdout
from diarisk.prepare.pipeline import check_class_sizes
from diarisk.studies.arranged import Arranged
from diarisk.studies.plan import Plan, Validation

SMALL, LARGE = 2_000, 100_000


@dataclass(frozen=True)
class OuterSplit:
    repeat: int
    fold: int
    rows: Split


def with_effort(plan: Plan, n_rows: int) -> Plan:
    """The plan with its unset numbers of folds and repeats filled in.

    A small table is split twice over, since the luck of one split shows there. On a large one,
    three folds leave plenty of rows to learn from.
    """
    folds = 5 if n_rows < LARGE else 3
    repeats = 2 if n_rows < SMALL and plan.validation.split == "folds" else 1
    usual = {"folds": folds, "inner_folds": folds, "repeats": repeats}
    validation = Validation.model_validate(usual | plan.validation.model_dump(exclude_none=True))
    return plan.model_copy(update={"validation": validation})


def outer_splits(arranged: Arranged, plan: Plan) -> list[OuterSplit]:
    """Within a repeat, no row is held out twice."""
    sample, validation = arranged.sample, plan.validation
    assert validation.folds and validation.repeats, "call with_effort first"
    if validation.split == "holdout":
        if validation.repeats > 1:
            raise InputError('A holdout split is made once. To repeat, set split = "folds".')
        _need_groups(arranged, int(np.ceil(1 / validation.test_share)), "a holdout split")
        return [OuterSplit(0, 0, holdout(sample, validation.test_share, plan.seed))]
    _need_groups(arranged, validation.folds, f"{validation.folds} folds")
    return [
        OuterSplit(repeat, fold, split)
        for repeat in range(validation.repeats)
        for fold, split in enumerate(Splitter(validation.folds).split(sample, _seed(plan, repeat)))
    ]


def check_training_parts(arranged: Arranged, plan: Plan, splits: list[OuterSplit]) -> None:
    """Refuse, before anything is trained, a class too small for the inner folds or for SMOTE."""
    sample, inner = arranged.sample, plan.validation.inner_folds
    assert inner, "call with_effort first"
    parts = [sample.y[split.rows.train] for split in splits] or [sample.y]
    smallest = min(np.bincount(y, minlength=sample.n_classes).min() for y in parts)
    _need_groups(arranged, inner, f"{inner} inner folds")
    check_class_sizes(int(smallest * (inner - 1) // inner), plan.preparation)


def _seed(plan: Plan, repeat: int) -> int:
    """Unlike `seed + repeat`, this shares no split between two seeds."""
    return int(np.random.SeedSequence([plan.seed, repeat]).generate_state(1)[0])


def _need_groups(arranged: Arranged, needed: int, purpose: str) -> None:
    sample, cohort = arranged.sample, arranged.cohort
    for k, name in enumerate(cohort.classes):
        if (count := len(np.unique(sample.groups[sample.y == k]))) < needed:
            raise InputError(
                f"Only {count} distinct people have {cohort.outcome} = {name}, and at least "
                f"{needed} are needed for {purpose}. Add rows, join classes with --event, or set "
                "fewer folds and inner_folds under [validation] in a plan."
            )
