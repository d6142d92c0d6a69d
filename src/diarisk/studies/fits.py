"""Hand out a study's fits: the recipe in each outer fold, on all rows, and over the grid."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from diarisk.fitting import FitContext
from diarisk.parallel.local import threads
from diarisk.parallel.progress import Progress, ticker
from diarisk.studies.checkpoints import Checkpoints, Fit, Store
from diarisk.studies.development import Development
from diarisk.studies.nested import FoldResult, run_fold
from diarisk.studies.recipe import FittedRecipe, Recipe
from diarisk.studies.robustness import GRID, RobustnessCell, robustness_grid
from diarisk.studies.splits import OuterSplit
from diarisk.studies.workers import fitting, worker_count


def fit_everywhere(
    development: Development, splits: Sequence[OuterSplit], store: Store | None, progress: Progress
) -> tuple[list[FoldResult], FittedRecipe, tuple[RobustnessCell, ...]]:
    """The outer folds, the fit to all the rows, and the robustness grid if the plan has one."""
    checkpoints = Checkpoints.of(store, development, splits)
    with fitting(development.plan, progress) as context:
        fits = _Fits(development, splits, context, checkpoints, progress)
        return *fits.folds_and_whole(), fits.grid()


@dataclass(frozen=True)
class _Fits:
    development: Development
    splits: Sequence[OuterSplit]
    context: FitContext
    checkpoints: Checkpoints
    progress: Progress

    def folds_and_whole(self) -> tuple[list[FoldResult], FittedRecipe]:
        recipe, arranged = self.development.recipe(), self.development.arranged
        models = len(recipe.lineup.entrants)
        tick = ticker(self.progress, "Fitting", (len(self.splits) + 1) * models)

        def kept(name: str, fit: Callable[..., Fit], *arguments: object) -> Fit:
            result, reused = self.checkpoints.once(name, fit, *arguments, self.context, tick)
            for _ in range(models * reused):
                tick()
            return result

        # These threads only hand out fits and wait for them. With several folds under way, the
        # workers are not idle while one fold's last fit ends.
        with threads(worker_count(self.development.plan, self.context.executor)) as drivers:
            whole = drivers.submit(kept, "whole", recipe.fit, arranged.known)
            folds = [
                drivers.submit(kept, f"fold {k}", run_fold, recipe, arranged.sample, split)
                for k, split in enumerate(self.splits)
            ]
            self.development.need_final(whole.result().failures)
            return [fold.result() for fold in folds], whole.result()

    def grid(self) -> tuple[RobustnessCell, ...]:
        if not self.development.plan.report.robustness:
            return ()

        def run(recipe: Recipe, split: OuterSplit) -> FoldResult:
            name = f"grid {split.fold} {recipe.plan.preparation.model_dump_json()}"
            arguments = recipe, self.development.arranged.sample, split, self.context
            return self.checkpoints.once(name, run_fold, *arguments)[0]

        tick = ticker(self.progress, "Robustness grid", len(GRID))
        return robustness_grid(self.development.recipe(), self.splits, run, tick)
