"""What a check holds against a column."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Objection:
    code: str
    reason: str
    """A clause that completes "The column is left out: ..."."""
    decisive: bool = True
    """If not, the column stays and the verdict names it."""
