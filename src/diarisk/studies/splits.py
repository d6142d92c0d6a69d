"""How many folds a table gets, and which rows each one holds out."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from diarisk.arrays import Floats
from diarisk.errors import InputError
from diarisk.fitting import Sample, Split, Splitter
from diarisk.fitting.splitter import holdout
from diarisk.prepare.pipeline import check_class_sizes
from diarisk.studies.arranged import Arranged, about_one
from diarisk.studies.plan import Plan, Validation
from diarisk.studies.transport import by_site, by_time

SMALL, LARGE = 2_000, 100_000


@dataclass(frozen=True)
class OuterSplit:
    repeat: int
    fold: int
    rows: Split
    weights: tuple[Floats, Floats] | None = None
    """With censoring, those of the training rows and of the test rows."""

    def parts(self, sample: Sample) -> tuple[Sample, Sample]:
        train, test = sample.take(self.rows.train), sample.take(self.rows.test)
        if self.weights is None:
            return train, test
        return replace(train, weight=self.weights[0]), replace(test, weight=self.weights[1])

    @property
    def test_ratio(self) -> float:
        """Test rows for each training row, among those whose outcome is known."""
        tested = len(self.rows.test) if self.weights is None else np.count_nonzero(self.weights[1])
        return float(tested / len(self.rows.train))


def with_effort(plan: Plan, n_rows: int) -> Plan:
    """The plan with its unset numbers of folds and repeats filled in.

    A small table is split twice over, since the luck of one split shows there. On a large one,
    three folds leave plenty of rows to learn from.
    """
    folds = 5 if n_rows < LARGE else 3
    split = plan.validation.split or ("time" if plan.period else "site" if plan.site else "folds")
    repeats = 2 if n_rows < SMALL and split == "folds" else 1
    usual = {"split": split, "folds": folds, "inner_folds": folds, "repeats": repeats}
    validation = Validation.model_validate(usual | plan.validation.model_dump(exclude_none=True))
    return plan.model_copy(update={"validation": validation})


def outer_splits(arranged: Arranged, plan: Plan) -> list[OuterSplit]:
    """Within a repeat, no row is held out twice."""
    validation = plan.validation
    assert validation.folds and validation.repeats, "call with_effort first"
    if validation.split in {"site", "time"} and validation.repeats > 1:
        raise InputError(
            f'A {validation.split} split is made once. To repeat, set split = "folds".'
        )
    splits = [
        _with_censoring(OuterSplit(repeat, fold, rows), arranged)
        for repeat in range(validation.repeats)
        for fold, rows in enumerate(_splits(arranged, plan, repeat))
    ]
    if validation.split != "folds" or arranged.structure.follow_up:
        _check_classes(arranged, plan, splits)
    return splits


def _splits(arranged: Arranged, plan: Plan, repeat: int) -> list[Split]:
    validation, sample = plan.validation, arranged.sample
    if validation.split == "site":
        if not plan.site:
            raise InputError('split = "site" needs the column of sites. Name it with --site COL.')
        return by_site(arranged)
    if validation.split == "time":
        if not plan.period:
            raise InputError(
                'split = "time" needs the column of dates or periods. Put period = "COL" at the '
                "top of the plan."
            )
        return [by_time(arranged, validation.test_share, plan.seed)]
    units = "distinct people"
    if (clusters := arranged.structure.clusters) is not None:
        # Neighbours are alike, so a survey's clusters are held out whole (Wieczorek et al. 2022).
        sample, units = replace(sample, groups=clusters[arranged.rows]), "clusters"
    if validation.split == "holdout":
        needed = int(np.ceil(1 / validation.test_share))
        _need_groups(arranged, sample, needed, "a holdout split", units)
        seed = _seed(plan, repeat) if repeat else plan.seed
        return [holdout(sample, validation.test_share, seed)]
    assert validation.folds
    _need_groups(arranged, sample, validation.folds, f"{validation.folds} folds", units)
    return Splitter(validation.folds).split(sample, _seed(plan, repeat))


def _with_censoring(split: OuterSplit, arranged: Arranged) -> OuterSplit:
    """Each side's censoring curve comes from its own rows, so no held-out time reaches a fit."""
    if (follow_up := arranged.structure.follow_up) is None:
        return split
    train, test = (about_one(follow_up.weights(arranged.rows[rows])) for rows in split.rows)
    rows = Split(split.rows.train[train > 0], split.rows.test)
    return replace(split, rows=rows, weights=(train[train > 0], test))


def _check_classes(arranged: Arranged, plan: Plan, splits: list[OuterSplit]) -> None:
    cohort, follow_up = arranged.cohort, arranged.structure.follow_up
    remedies = ["a shorter --horizon"] * bool(follow_up)
    if plan.validation.split == "folds":
        remedies += ["fewer folds"]
    else:
        remedies += [
            'split = "folds"' + " or another test_share" * (plan.validation.split != "site")
        ]
    for split in splits:
        for side, part in zip(("training", "test"), split.parts(arranged.sample), strict=True):
            counts = np.bincount(part.y, part.weight, part.n_classes)
            if not counts.all():
                within = f" at {follow_up.period}" if follow_up else ""
                raise InputError(
                    f"Performance is not estimable: a {side} set has no one known to have "
                    f"{cohort.outcome} = {cohort.classes[counts.argmin()]}{within}. Choose "
                    f"{', or '.join(remedies)} under [validation] in a plan."
                )


def check_training_parts(arranged: Arranged, plan: Plan, splits: list[OuterSplit]) -> None:
    """Refuse, before anything is trained, a class too small for the inner folds or for SMOTE."""
    sample, inner = arranged.sample, plan.validation.inner_folds
    assert inner, "call with_effort first"
    parts = [sample.y[split.rows.train] for split in splits] or [arranged.known.y]
    smallest = min(np.bincount(y, minlength=sample.n_classes).min() for y in parts)
    _need_groups(arranged, sample, inner, f"{inner} inner folds")
    if plan.validation.split != "folds":
        for split in splits:
            purpose = f"{inner} inner folds in each training set"
            _need_groups(arranged, sample.take(split.rows.train), inner, purpose)
    elif any(np.ptp(sample.groups[split.rows.train]) == 0 for split in splits):
        raise InputError(
            "A training set has only one group of rows, and inner folds need at least two. Add "
            "rows, or set more folds under [validation] in a plan."
        )
    check_class_sizes(int(smallest * (inner - 1) // inner), plan.preparation)


def _seed(plan: Plan, repeat: int) -> int:
    """Unlike `seed + repeat`, this shares no split between two seeds."""
    return int(np.random.SeedSequence([plan.seed, repeat]).generate_state(1)[0])


def _need_groups(
    arranged: Arranged, sample: Sample, needed: int, purpose: str, units: str = "distinct people"
) -> None:
    cohort, known = arranged.cohort, sample.weight > 0
    for k, name in enumerate(cohort.classes):
        if (count := len(pd.unique(sample.groups[known & (sample.y == k)]))) < needed:
            raise InputError(
                f"Only {count} {units} have {cohort.outcome} = {name}, and at least "
                f"{needed} are needed for {purpose}. Add rows, join classes with --event, or set "
                "fewer folds and inner_folds under [validation] in a plan."
            )
