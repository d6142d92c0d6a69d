"""The methods in words, generated from the plan, and what is needed to run it again."""

from collections.abc import Iterator

import numpy as np

from diarisk.data.findings import counted, listing
from diarisk.evaluate.censoring import MAX_WEIGHT
from diarisk.report.document import Block, Paragraph, Row, Section, Table
from diarisk.report.rivals import contests_of
from diarisk.report.wording import class_labels, percent
from diarisk.studies.leaks import leak_mark
from diarisk.studies.lineup import DEFAULT, Entrant
from diarisk.studies.recipe import Recipe
from diarisk.studies.results import Evaluation, Study

ENSEMBLES = {
    "blend": (
        "{label} is a weighted sum of log odds. Of {members}, it keeps those whose inner held-out "
        "log loss is close to the best, with non-negative weights shrunk towards equal shares."
    ),
    "hybrid": "{label} is a weighted mean of the risks from {members}, refined by Platt scaling.",
    "stacking": "{label} fits a meta-learner to the inner held-out risks from {members}.",
    "voting": "{label} is a weighted mean of the risks from {members}.",
}
CALIBRATIONS = {
    "platt": "Risks were calibrated on inner held-out predictions by Platt scaling, shrunk towards "
    "no change.",
    "isotonic": "Risks were calibrated on inner held-out predictions by isotonic regression.",
    "none": "No separate calibration step was applied.",
}


def section(evaluation: Evaluation) -> Section:
    parts = {"Data.": _data(evaluation)}
    if isinstance(evaluation, Study):
        parts |= {
            "Validation.": _validation(evaluation),
            "Preparation.": _preparation(evaluation),
            "Models.": _models(evaluation),
        }
    parts["Statistics."] = _statistics(evaluation)
    blocks: list[Block] = [Paragraph(" ".join(said), lead) for lead, said in parts.items()]
    return Section("methods", "Methods", [*blocks, _provenance(evaluation)])


def _grouped(evaluation: Evaluation) -> bool:
    return len(np.unique(evaluation.cohort.groups)) < evaluation.n


def _data(evaluation: Evaluation) -> Iterator[str]:
    cohort = evaluation.cohort
    yield (
        f"The analysis used {counted(evaluation.n, 'row')}, {evaluation.events:,} of them with "
        f"{class_labels(cohort)[-1]}, and {counted(len(cohort.schema.columns), 'predictor')}."
    )
    if evaluation.plan.weight:
        yield "Rows were weighted."
    if evaluation.onset:
        where = " within each site" * (cohort.sites is not None)
        yield (
            f"The outcome was onset within {evaluation.onset.period}. People whose outcome was "
            "known were weighted by the inverse of their chance of staying in follow-up, from a "
            f"reverse Kaplan-Meier curve{where}, with weights truncated at {MAX_WEIGHT:g}. "
            "Training rows and test rows each had their own curve."
        )
    if isinstance(evaluation, Study):
        yield (
            "An automatic audit of all the rows came first. It looked for impossible values, "
            "copied rows, and columns that identify people or give the outcome away."
        )
    else:
        yield "An existing model was applied to them."


def _validation(study: Study) -> Iterator[str]:
    validation = study.plan.validation
    yield f"Performance was estimated by {design_of(study)}."
    if _grouped(study):
        yield "Copied or related rows were kept on the same side of every split."
    if study.plan.leaks:
        yield f"{leak_mark(study.plan)} What follows holds only apart from that."
    yield (
        f"Every step below was carried out within each training set, using {validation.inner_folds}"
        " inner folds. The same steps were then applied to all the rows to give the final model."
    )
    if study.plan.prepare_once and "prepare_before_split" not in study.plan.leaks:
        yield "A training set’s inner folds shared one imputation, selection and scaling."


def design_of(study: Study) -> str:
    validation, tested = study.plan.validation, counted(len(study.held_out.rows), "row")
    match validation.split:
        case "holdout" if validation.single:
            return f"one stratified random split, which held out {tested}"
        case "holdout":
            return (
                f"{validation.repeats} stratified random splits. The first, which held out "
                f"{tested}, gives all but the fold-by-fold figures"
            )
        case "time":
            return f"training on earlier periods and testing on the latest, which held {tested}"
        case "site":
            return f"leaving out whole sites, in {study.held_out.fold.max() + 1} folds"
    repeats = f" with {validation.repeats} repeats" if validation.repeats != 1 else ""
    return f"stratified {validation.folds}-fold cross-validation{repeats}"


def _preparation(study: Study) -> Iterator[str]:
    yield from study.plan.preparation.describe()
    schema = study.cohort.schema
    needs = ["numbers were standardised"] * (study.plan.preparation.scale == "none")
    needs += ["categories were one-hot coded"] * (
        max(schema.levels) > 2 and study.plan.preparation.coding == "none"
    )
    if np.isnan(study.cohort.X).any() and study.plan.preparation.imputation is None:
        needs.append("gaps were filled with a typical training value and, if frequent, marked")
    if needs:
        yield f"For learners that need it, {listing(needs)}."
    if not study.plan.preparation.resamples:
        yield "Classes were not rebalanced."


def _models(study: Study) -> Iterator[str]:
    plan, entrants = study.plan, study.lineup.entrants
    singles = [e for e in entrants.values() if not e.members and e.kind != DEFAULT]
    yield f"The learners were: {listing((e.label for e in singles), limit=100)}."
    yield from (_tuning(entrant) for entrant in singles if entrant.search)
    if not any(entrant.search for entrant in singles):
        yield "No grid or Bayesian search over their settings was run."
    if plan.bagging:
        yield (
            "Each was fitted once per inner fold, with that fold left out and used for any early "
            "stopping, and the fits’ log odds were averaged."
        )
    else:
        yield "Each was refitted once to the whole training set."
    yield from _ensembles(study)
    yield CALIBRATIONS[Recipe(plan, study.lineup).calibration]
    if plan.prevalence is not None:
        yield f"They were then moved by Bayes’ rule to a prevalence of {percent(plan.prevalence)}."
    yield _threshold(study)
    yield f"The final model, {study.labels[study.final]}, was named in advance."
    if plan.default_recipe:
        yield "For comparison, diarisk’s default recipe was fitted to the same unprepared rows."
    if study.failures:
        yield f"{listing(study.labels[name] for name in study.failures)} could not be fitted."


def _ensembles(study: Study) -> Iterator[str]:
    entrants = study.lineup.entrants
    singles = {name for name, entrant in entrants.items() if not entrant.members}
    for name in (name for name in entrants if name not in singles):
        entrant = entrants[name]
        members = listing((study.labels[member] for member in entrant.members), limit=100)
        if len(singles) > 2 and set(entrant.members) == singles:
            members = "all the learners"
        sentence = ENSEMBLES.get(entrant.kind, "{label} joins {members}.")
        yield sentence.format(label=entrant.label, members=members)
        if "pareto" in study.details.get(name, {}):
            yield (
                "Its weight was chosen from the Pareto front of balanced accuracy and Shapley "
                "instability."
            )
        if entrant.kind == "blend" and _passed_over(study, name):
            yield "It passes over learners that hold patients’ rows."


def _passed_over(study: Study, blend: str) -> bool:
    entrant = study.lineup.entrants[blend]
    holds = {study.fitted[m].predictor.any_rows() for m in entrant.members if m in study.fitted}
    return holds == {True, False} and not entrant.learner.get_params(deep=False)["allow_rows"]


def _tuning(entrant: Entrant) -> str:
    assert entrant.search is not None
    method = {"grid": "grid search", "bayes": "Bayesian search (Optuna)"}[entrant.search.method]
    return f"{entrant.label} was tuned by {method} on inner held-out log loss."


def _threshold(study: Study) -> str:
    if len(study.cohort.classes) > 2:
        return "The likeliest class was called."
    if study.plan.threshold is not None:
        return f"The threshold was fixed at a risk of {percent(study.plan.threshold)}."
    return (
        f"The threshold was the highest that reached {100 * study.plan.sensitivity:g}% "
        "sensitivity in inner held-out predictions."
    )


def _statistics(evaluation: Evaluation) -> Iterator[str]:
    plan, repeated = evaluation.plan, len(evaluation.held_out.fold) > 1
    if repeated:
        yield "Held-out predictions were pooled within each repeat, and the repeats averaged."
    if plan.prevalence is not None:
        yield "Rows were weighted to the stated prevalence."
    yield (
        f"Intervals are 95%, from {plan.validation.resamples:,} bootstrap resamples of "
        f"{_resampled(evaluation)}. Models were not refitted in "
        "them, so they leave out the variation due to training. Smooth calibration curves are "
        "lowess fits, and net benefit follows Vickers and Elkin."
    )
    if contests := contests_of(evaluation):
        folds = "" if contests[0].folds_p is None else " and Nadeau and Bengio’s corrected t-test"
        yield (
            "A model was taken to beat logistic regression on AUROC or log loss only if the paired "
            f"bootstrap{folds} gave a two-sided P under 0.05 after Holm’s adjustment."
        )


def _resampled(evaluation: Evaluation) -> str:
    units = "groups of rows" if _grouped(evaluation) else "rows"
    units = "the survey’s clusters" if evaluation.plan.cluster else units
    return units + " within strata" * bool(evaluation.plan.strata)


def _provenance(evaluation: Evaluation) -> Table:
    plan = evaluation.plan
    rows = [Row(["Seed", str(plan.seed)])]
    if plan.provenance is not None:
        versions = ", ".join(f"{name}\xa0{v}" for name, v in plan.provenance.versions.items())
        rows += [Row(["Data SHA-256", plan.provenance.data_sha256]), Row(["Software", versions])]
    if isinstance(evaluation, Study):
        why = "the plan declares leaks" if plan.leaks else "it would hold patients’ rows"
        saved = "model.diarisk" if evaluation.saves_model else f"None: {why}."
        rows += [Row(["Plan", "plan.toml"]), Row(["Model file", saved])]
    elif evaluation.saves_model:
        rows.append(Row(["Recalibrated model", "model.diarisk"]))
    return Table("What is needed to repeat this analysis", ["Item", "Value"], rows, text_columns=2)
