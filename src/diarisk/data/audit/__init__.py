"""Checks for what would make a study's result false. One check a file.

The audit sees every outcome, so all that it may do is remove a column or keep rows together.
"""

from diarisk.data.audit.copies import group_copies
from diarisk.data.audit.identifiers import find_identifiers
from diarisk.data.audit.people import group_by, group_people
from diarisk.data.audit.placeholders import placeholders
from diarisk.data.audit.plausibility import implausible_auroc
from diarisk.data.audit.prevalence import enrichment
from diarisk.data.audit.sample_size import sample_size
from diarisk.data.audit.screening import screen_columns

__all__ = [
    "enrichment",
    "find_identifiers",
    "group_by",
    "group_copies",
    "group_people",
    "implausible_auroc",
    "placeholders",
    "sample_size",
    "screen_columns",
]
