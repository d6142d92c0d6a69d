"""From one patient's chart to the next step in care, as plain data."""

from diarisk.clinical.care.chart import Chart, Reading
from diarisk.clinical.care.plan import CarePlan, Step, care_plan, care_plans
from diarisk.clinical.care.results import GLYCAEMIC, Glycaemia, Result, glycaemia, result_of

__all__ = [
    "GLYCAEMIC",
    "CarePlan",
    "Chart",
    "Glycaemia",
    "Reading",
    "Result",
    "Step",
    "care_plan",
    "care_plans",
    "glycaemia",
    "result_of",
]
