"""What the guidelines and the scores ask about, as columns like a model's own."""

from diarisk.clinical.care import GLYCAEMIC
from diarisk.clinical.guidelines import GUIDELINES
from diarisk.clinical.scores_items import levels
from diarisk.clinical.variables import CATALOGUE, YES_NO
from diarisk.data.column import Column, standard_level

SYMPTOMS = "symptoms"
FOR_CARE = tuple(
    dict.fromkeys(
        [
            *("age", "sex", "height", "weight", "pregnant", "known_diabetes", SYMPTOMS),
            *GLYCAEMIC,
            *(key for guideline in GUIDELINES.values() for key in guideline.inputs),
        ]
    )
)


def optional_column(key: str) -> Column:
    """A key that the catalogue lacks is a yes/no question."""
    entry = CATALOGUE.get(key)
    if entry is None:
        return Column(key, "binary", YES_NO, required=False)
    return Column(key, entry.kind, levels(key), key, entry.unit, required=False)


def catalogue_level(column: Column, level: str) -> str | None:
    """A model's category in the catalogue's word, or None if its meaning is not known."""
    word = standard_level(level, column.entry)
    return word if word in (levels(column.variable) if column.variable else YES_NO) else None
