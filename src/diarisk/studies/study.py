"""Run a plan from the table to its results."""

from collections.abc import Iterator, Sequence

import pandas as pd

from diarisk.data.findings import Finding
from diarisk.model.risk_model import HOLDS_ROWS, RiskModel
from diarisk.parallel.progress import Progress, no_progress, ticker
from diarisk.studies.appraisal import appraise, with_figures
from diarisk.studies.checkpoints import Store
from diarisk.studies.comparison import FoldStatistics, selection_shares
from diarisk.studies.development import Development, failure_findings
from diarisk.studies.embedding import embed
from diarisk.studies.explanations import explain_study
from diarisk.studies.fits import fit_everywhere
from diarisk.studies.lineup import YARDSTICK
from diarisk.studies.nested import HeldOut
from diarisk.studies.plan import Plan
from diarisk.studies.results import Study
from diarisk.studies.splits import OuterSplit, check_training_parts, outer_splits
from diarisk.studies.transport import on_time_split
from diarisk.studies.workers import running


def run_study(
    table: pd.DataFrame, plan: Plan, progress: Progress = no_progress, store: Store | None = None
) -> Study:
    development = Development.of(table, plan)
    plan, arranged, lineup = development.plan, development.arranged, development.lineup
    splits = outer_splits(arranged, plan)
    check_training_parts(arranged, plan, splits)
    folds, fitted, robustness = fit_everywhere(development, splits, store, progress)
    with running(plan) as context:
        failures = {n: why for fold in folds for n, why in fold.failures.items()} | fitted.failures
        development.need_final(failures)
        names = [name for name in lineup.entrants if name not in failures]
        final = development.final_model(fitted)
        explanations = explain_study(development, final, folds, context, progress)

        tick, executor = ticker(progress, "Statistics", 1), context.executor
        embedding = executor.submit(embed, arranged.known, plan.seed) if plan.report.tsne else None
        evaluation = appraise(
            table,
            plan,
            arranged,
            final,
            HeldOut.gather(folds, names),
            executor,
            labels={name: entrant.label for name, entrant in lineup.entrants.items()},
            findings=[*failure_findings(failures), *_findings(development, final, splits)],
            reference=YARDSTICK if YARDSTICK in names else None,
        )
        study = Study(
            **vars(with_figures(evaluation)),
            lineup=lineup,
            failures=failures,
            folds=FoldStatistics.of(folds, names),
            fitted=development.risk_models(fitted, names),
            details={name: dict(fitted.models[name].details) for name in names},
            selection_shares=selection_shares(folds, development.cohort.schema.names),
            embedding=embedding.result() if embedding else None,
            robustness=robustness,
            explanations=explanations,
            selections=tuple(fitted.selections),
        )
    tick()
    return study


def _findings(
    development: Development, model: RiskModel, splits: Sequence[OuterSplit]
) -> Iterator[Finding]:
    if development.plan.validation.split == "time":
        yield from on_time_split(development.arranged, splits[0].rows)
    if model.predictor.any_rows() and not (development.plan.save_rows or development.plan.leaks):
        yield Finding("model_not_saved", (), f"No model was saved. {HOLDS_ROWS}", "warning")
