"""Run a plan and each of its variants as ordinary studies of one table."""

from dataclasses import dataclass

import pandas as pd

from diarisk.errors import InputError
from diarisk.parallel.progress import Progress, no_progress
from diarisk.studies.checkpoints import Store
from diarisk.studies.lineup import line_up
from diarisk.studies.papers.paper import Paper
from diarisk.studies.plan import Plan
from diarisk.studies.results import Study
from diarisk.studies.study import run_study
from diarisk.studies.variants import variant_of

AS_PUBLISHED, LEAK_FREE = ARMS = "as_published", "leak_free"


@dataclass(frozen=True, repr=False)
class Reproduction:
    paper: Paper
    studies: dict[str, Study]
    """The two arms, and then the other variants."""
    edited: bool = False
    """Whether the plan is a user's own, of which the paper's commentary may not be true."""

    @property
    def as_published(self) -> Study:
        return self.studies[AS_PUBLISHED]

    @property
    def leak_free(self) -> Study:
        return self.studies[LEAK_FREE]

    @property
    def variants(self) -> dict[str, Study]:
        return {name: study for name, study in self.studies.items() if name not in ARMS}

    @property
    def models(self) -> dict[str, str]:
        """The label of each model of either arm. The default recipe comes last."""
        arms = self.as_published, self.leak_free
        return {name: arm.labels[name] for arm in arms for name in arm.labels}

    def claimed(self, model: str, metric: str, run: str = AS_PUBLISHED) -> float | None:
        return self.paper.figures.get(run, {}).get(model, {}).get(metric)


def runs_of(plan: Plan) -> dict[str, Plan]:
    """Every run's plan, checked before the first begins."""
    if plan.leaks:
        raise InputError(
            "A paper's plan is its leak-free arm. Move `leaks` under [variants.as_published]."
        )
    for name in plan.variants:  # each becomes a folder
        if name == LEAK_FREE or not (name.isascii() and name.isidentifier() and name.islower()):
            raise InputError(
                f"A variant cannot be called {name!r}. Use small letters, digits and underscores; "
                f"{LEAK_FREE} is the plan itself."
            )
    runs = {
        AS_PUBLISHED: variant_of(plan, AS_PUBLISHED),
        LEAK_FREE: plan.model_copy(update={"variants": {}}),
    }
    runs |= {name: variant_of(plan, name) for name in plan.variants if name not in runs}
    for run in runs.values():
        line_up(run)
    return runs


def run_all(
    table: pd.DataFrame, plan: Plan, progress: Progress = no_progress, store: Store | None = None
) -> dict[str, Study]:
    def named(run: str) -> Progress:
        return lambda stage, done, total: progress(
            f"{run}: {stage[0].lower()}{stage[1:]}", done, total
        )

    return {name: run_study(table, run, named(name), store) for name, run in runs_of(plan).items()}
