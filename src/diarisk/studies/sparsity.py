"""Blank a share of some predictors' values, to see how models bear sparse records."""

from dataclasses import replace

import numpy as np
import pandas as pd

from diarisk.data.cohort import Cohort
from diarisk.data.draws import draws
from diarisk.data.findings import Finding, listing
from diarisk.data.headers import find_header
from diarisk.errors import InputError
from diarisk.studies.plan import Blanking


def blanked(cohort: Cohort, table: pd.DataFrame, blank: Blanking) -> Cohort:
    """This follows the audit, which would otherwise take the zeros for impossible values."""
    headers = [str(header) for header in table.columns]
    asked = [find_header(name, headers, "[blank]") for name in blank.columns]
    used = [name for name in asked if name in cohort.schema.names]
    if not used or not blank.share:
        return cohort
    X, analysed = cohort.X.copy(), table.iloc[cohort.rows]
    for name in used:
        j = cohort.schema.names.index(name)
        if blank.to == "zero" and cohort.schema.levels[j]:
            raise InputError(f'[blank]: {name!r} is not a number. Set to = "missing", or omit it.')
        X[draws(analysed, f"blank {name}") < blank.share, j] = 0 if blank.to == "zero" else np.nan
    message = (
        f"As the plan asks, about {blank.share:.0%} of the values of {listing(used)} were set to "
        f"{blank.to} at random. The results describe that damaged table."
    )
    finding = Finding("blanked_values", tuple(used), message, "warning")
    return replace(cohort, X=X, findings=(*cohort.findings, finding))
