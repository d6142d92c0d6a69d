"""`results.json`: a study's figures for programs."""

import json
import math
from collections.abc import Mapping
from dataclasses import asdict, is_dataclass
from typing import Any

import numpy as np

from diarisk import __version__
from diarisk.data.cohort import Cohort
from diarisk.evaluate import Capacity, Performance
from diarisk.studies.results import Evaluation, ExternalValidation, Study


def audit_of(cohort: Cohort) -> dict[str, Any]:
    return plain(
        {
            "n": len(cohort.y),
            "events": cohort.events,
            "outcome": cohort.outcome,
            "classes": cohort.classes,
            "predictors": cohort.schema.names,
            "findings": cohort.findings,
            "flow": cohort.flow,
        }
    )


def results_of(evaluation: Evaluation) -> dict[str, Any]:
    """Plain JSON values. A figure that cannot be estimated is None."""
    cohort, card, performance = evaluation.cohort, evaluation.model.card, evaluation.performance
    results = {
        "diarisk": __version__,
        **audit_of(cohort),
        "findings": evaluation.findings,
        "final": evaluation.final,
        "population": card.population,
        "prevalence": card.prevalence,
        "threshold": card.threshold,
        "models": {name: model.metrics for name, model in performance.items()},
        "details": {name: _details(model) for name, model in performance.items()},
        "subgroups": evaluation.subgroups,
        "sites": evaluation.sites,
        "scores": evaluation.published.compared,
        "capacity": _capacity(evaluation.capacity),
        "onset": evaluation.onset,
    }
    if isinstance(evaluation, ExternalValidation):
        results |= {
            "shift": dict(zip(cohort.schema.names, evaluation.shift, strict=False)),
            "recalibration": evaluation.recalibration,
            "seed": evaluation.plan.seed,
            "provenance": evaluation.plan.model_dump()["provenance"],
        }
    if isinstance(evaluation, Study):
        for name, details in results["details"].items():
            details |= _fold_details(evaluation, name) | evaluation.details[name]
        results |= {
            "leaks": evaluation.plan.leaks,
            "failed": evaluation.failures,
            "anova": evaluation.folds.anova,
            "selection": evaluation.selection_shares,
            "robustness": evaluation.robustness,
            "explanations": evaluation.explanations and evaluation.explanations.key_figures(),
            "seed": evaluation.plan.seed,
            "provenance": evaluation.plan.model_dump()["provenance"],
        }
    return plain(results)


def to_json(results: Mapping[str, Any]) -> str:
    return json.dumps(results, indent=2, ensure_ascii=False, allow_nan=False) + "\n"


def _details(performance: Performance) -> dict[str, Any]:
    benefit = performance.event_curves.decision.model
    return {
        "per_class": performance.per_class,
        "confusion": performance.confusion,
        "net_benefit": {f"{t:g}": benefit.at(t) for t in (0.05, 0.1, 0.2, 0.3, 0.5)},
        "versus_reference": performance.versus_reference,
        "delong": performance.delong,
    }


def _capacity(capacity: Capacity) -> dict[str, Any]:
    bands = {n: getattr(capacity, n) for n in ("cases_found", "share_found", "tests_per_case")}
    rows = [
        {"tests": int(tests), **{name: band.at(tests) for name, band in bands.items()}}
        for tests in capacity.cases_found.x
    ]
    return {"population": int(capacity.population), "by_tests": rows}


def _fold_details(study: Study, name: str) -> dict[str, Any]:
    def own(by_metric: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
        return {metric: models[name] for metric, models in by_metric.items() if name in models}

    return {
        "fold_scores": own(study.folds.scores),
        "train_test_gap": own(study.folds.gaps),
        "fold_tests": own(study.folds.versus_yardstick),
    }


def plain(value: Any) -> Any:
    """Result objects and arrays as dicts, lists and numbers."""
    if is_dataclass(value) and not isinstance(value, type):
        return plain(asdict(value))
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if isinstance(value, Mapping):
        return {str(key): plain(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [plain(part) for part in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
