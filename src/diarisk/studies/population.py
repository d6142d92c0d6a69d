"""What a model's card says of the population to which its risks are calibrated."""

from typing import Any

from diarisk.evaluate import profile
from diarisk.studies.arranged import Arranged
from diarisk.studies.plan import Plan


def population_of(arranged: Arranged, plan: Plan, use: str) -> dict[str, Any]:
    """Fields of a `ModelCard`. `use` completes "the records ..."."""
    cohort, follow_up = arranged.cohort, arranged.structure.follow_up
    population = f"the {len(cohort.y):,} records {use}"
    if plan.prevalence is not None:
        population = "the population whose prevalence was stated"
    elif plan.weight:
        population = f"the population for which {population} stand by their weights"
    fields = {
        "population": population,
        "prevalence": plan.prevalence or float(arranged.sample.class_shares[-1]),
        "n": len(cohort.y),
        "events": cohort.events,
        "profiles": profile(cohort.X, cohort.schema.levels, arranged.sampling_weight),
    }
    if follow_up:
        fields |= {"horizon": follow_up.horizon, "period": follow_up.period}
    return fields
