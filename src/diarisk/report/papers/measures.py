"""The papers' measures, and cells for figures that a paper or a run may lack."""

from diarisk.report.document import Cell
from diarisk.report.wording import METRICS, cell
from diarisk.studies.results import Study

ABSENT = "–"
_WEIGHTED = {
    "weighted_ppv": "Weighted precision",
    "weighted_sensitivity": "Weighted recall",
    "weighted_f1": "Weighted F1",
}


def measure(metric: str, study: Study) -> str:
    name = (METRICS | _WEIGHTED)[metric]
    return f"Macro {name}" if len(study.cohort.classes) > 2 and metric in {"f1", "auroc"} else name


def measure_in_sentence(metric: str, study: Study) -> str:
    name = measure(metric, study)
    return name if name.isupper() else name[0].lower() + name[1:]


def printed(claimed: float | None) -> str:
    """With the paper's own number of places.

    >>> printed(0.7576), printed(0.8), printed(None)
    ('0.7576', '0.80', '–')
    """
    return ABSENT if claimed is None else f"{claimed:g}".ljust(4, "0")


def measured(study: Study, model: str, metric: str) -> str | Cell:
    if model in study.performance:
        return cell(study.performance[model].metrics[metric])
    return "failed" if model in study.failures else ABSENT
