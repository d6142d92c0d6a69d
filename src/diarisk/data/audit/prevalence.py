"""Samples with more cases than any population has. Their risks hold only for the like of them."""

from collections.abc import Iterator

import numpy as np

from diarisk.arrays import Floats
from diarisk.data.findings import Finding
from diarisk.data.outcome import Outcome

# National prevalences of diabetes in adults reach about 30 %, and prediabetes about half of adults.
_ENRICHED = 0.45
_ENRICHED_PREDIABETES = 0.65


def enrichment(outcome: Outcome, weight: Floats | None, stated: float | None) -> Iterator[Finding]:
    share = float(np.average(outcome.y == len(outcome.classes) - 1, weights=weight))
    limit = _ENRICHED_PREDIABETES if "prediab" in outcome.name.casefold() else _ENRICHED
    if stated is not None:
        message = (
            f"Cases are {share:.1%} of the sample. Risks are corrected to a population with "
            f"{stated:.1%}, assuming that its cases and non-cases resemble the sample's."
        )
        yield Finding("prevalence_corrected", (), message, "note")
    elif share > limit:
        message = (
            f"Cases are {share:.0%} of the sample, far more than in a general population. Risks "
            "and predictive values hold only for people selected in the same way; --prevalence "
            "corrects the risks for another population."
        )
        yield Finding("enriched_sample", (), message, "warning")
