"""Run a plan from the table to its results."""

from collections.abc import Sequence
from dataclasses import astuple, replace

import pandas as pd

from diarisk.data.audit import implausible_auroc
from diarisk.data.findings import Finding
from diarisk.evaluate import Performance, assess, correlations, describe
from diarisk.fitting import FitContext
from diarisk.model.risk_model import HOLDS_ROWS, RiskModel
from diarisk.studies import provenance
from diarisk.studies.comparison import FoldStatistics, selection_shares
from diarisk.studies.development import Development, failure_findings
from diarisk.studies.embedding import embed
from diarisk.studies.explanations import explain_study
from diarisk.studies.lineup import YARDSTICK
from diarisk.studies.nested import FoldResult, HeldOut, run_fold
from diarisk.studies.plan import Plan
from diarisk.studies.recipe import FittedRecipe
from diarisk.studies.results import Study
from diarisk.studies.robustness import GRID, RobustnessCell, robustness_grid
from diarisk.studies.splits import OuterSplit, check_training_parts, outer_splits
from diarisk.studies.workers import Progress, no_progress, pool, running, ticker, worker_count

CARD_METRICS = ("auroc", "log_loss", "brier", "calibration_slope", "observed_expected")


def run_study(table: pd.DataFrame, plan: Plan, progress: Progress = no_progress) -> Study:
    development = Development.of(table, plan)
    plan, arranged, cohort = development.plan, development.arranged, development.cohort
    splits = outer_splits(arranged, plan)
    check_training_parts(arranged, plan, splits)
    recipe = development.recipe()
    with running(plan) as context:
        folds, fitted = _fit_everywhere(development, splits, context, progress)
        failures = {n: why for part in (*folds, fitted) for n, why in part.failures.items()}
        development.need_final(failures)
        names = [name for name in recipe.lineup.entrants if name not in failures]
        robustness = _robustness(development, splits, context, progress)

        final = development.final_model(fitted)
        explanations = explain_study(development, final, folds, context, progress)

        tick = ticker(progress, "Statistics", 1)
        submit, levels = context.executor.submit, cohort.schema.levels
        embedding = submit(embed, arranged.sample, plan.seed) if plan.report.tsne else None
        described = submit(describe, cohort.X, levels, cohort.y, len(cohort.classes), cohort.weight)
        correlated = submit(correlations, cohort.X, cohort.weight)
        held_out = HeldOut.gather(folds, names)
        performance = _assess(development, held_out, context)
        models = development.risk_models(fitted, names)
        model = _with_figures(final, performance[recipe.lineup.final])
        stamp = provenance.record(table, plan.data)
        findings = (
            *cohort.findings,
            *_findings(development, model, performance, failures),
            *provenance.differences(plan.provenance, stamp),
        )
        study = Study(
            plan=plan.model_copy(update={"provenance": stamp}),
            cohort=cohort,
            model=model,
            findings=findings,
            labels={name: entrant.label for name, entrant in recipe.lineup.entrants.items()},
            performance=performance,
            held_out=replace(held_out, rows=arranged.rows[held_out.rows]),
            descriptions=described.result(),
            correlations=correlated.result(),
            lineup=recipe.lineup,
            failures=failures,
            folds=FoldStatistics.of(folds, names),
            fitted=models,
            details={name: dict(fitted.models[name].details) for name in names},
            selection_shares=selection_shares(folds, cohort.schema.names),
            embedding=embedding.result() if embedding else None,
            robustness=robustness,
            explanations=explanations,
        )
    tick()
    return study


def _fit_everywhere(
    development: Development, splits: Sequence[OuterSplit], context: FitContext, progress: Progress
) -> tuple[list[FoldResult], FittedRecipe]:
    """The recipe in each outer fold, and on all the rows."""
    recipe, sample = development.recipe(), development.arranged.sample
    tick = ticker(progress, "Fitting", (len(splits) + 1) * len(recipe.lineup.entrants))
    # These threads only hand out fits and wait for them. With several folds under way, the
    # workers are not idle while one fold's last fit ends.
    with pool(worker_count(development.plan)) as drivers:
        whole = drivers.submit(recipe.fit, sample, context, tick)
        folds = [drivers.submit(run_fold, recipe, sample, s, context, tick) for s in splits]
        development.need_final(whole.result().failures)
        return [fold.result() for fold in folds], whole.result()


def _robustness(
    development: Development, splits: Sequence[OuterSplit], context: FitContext, progress: Progress
) -> tuple[RobustnessCell, ...]:
    if not development.plan.report.robustness:
        return ()
    tick = ticker(progress, "Robustness grid", len(GRID))
    return robustness_grid(development.recipe(), development.arranged.sample, splits, context, tick)


def _assess(
    development: Development, held_out: HeldOut, context: FitContext
) -> dict[str, Performance]:
    plan, arranged = development.plan, development.arranged
    return assess(
        arranged.sample.y[held_out.rows],
        held_out.predictions,
        arranged.design(held_out.rows, plan.prevalence),
        classes=development.cohort.classes,
        reference=YARDSTICK if YARDSTICK in held_out.predictions else None,
        resamples=plan.validation.resamples,
        seed=plan.seed,
        executor=context.executor,
    )


def _with_figures(model: RiskModel, performance: Performance) -> RiskModel:
    figures = {metric: astuple(performance.metrics[metric]) for metric in CARD_METRICS}
    return replace(model, card=model.card.model_copy(update={"performance": figures}))


def _findings(
    development: Development,
    model: RiskModel,
    performance: dict[str, Performance],
    failures: dict[str, str],
) -> list[Finding]:
    findings = failure_findings(failures)
    auroc = performance[model.card.name].metrics["auroc"].value
    if too_good := implausible_auroc(development.cohort, auroc):
        findings.append(too_good)
    if model.predictor.any_rows() and not development.plan.save_rows:
        findings.append(
            Finding("model_not_saved", (), f"No model was saved. {HOLDS_ROWS}", "warning")
        )
    return findings
