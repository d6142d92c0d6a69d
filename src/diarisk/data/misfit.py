"""A column that, taken as a whole, is not what the model was trained on.

One odd cell is flagged and treated as missing. Where the whole column is odd, every risk would be
wrong, and the cells that happen to be readable cannot be trusted either.
"""

import numpy as np
import pandas as pd

from diarisk.arrays import Bools, Floats
from diarisk.clinical import magnitudes
from diarisk.clinical.variables import CATALOGUE
from diarisk.data.cells import NOT_KNOWN, yes_no
from diarisk.data.column import Column, figure
from diarisk.data.findings import listing

LONGEST_QUOTE = 30
_BATCH = 10
_VARIED = 3
_FEW_LEVELS = 3
_ANOTHER_SCALE = 5
_SLIPS = 0.02


def is_batch(values: Floats) -> bool:
    """With fewer different values, their median is no evidence of a unit."""
    return len(values) >= _BATCH and len(pd.unique(values)) >= _BATCH


def of_categories(column: Column, codes: Floats, unseen: np.ndarray) -> str | None:
    """What is wrong, if anything. `unseen` holds the label of each cell that has no code."""
    unseen = _answers(unseen)
    # A new hospital is new in every row.
    if not len(unseen) or column.variable == "site":
        return None
    seen = codes[~np.isnan(codes)]
    # Where 1/2 meets 0/1, the shared code is readable but may mean the opposite.
    one_sided = len(column.levels) <= _FEW_LEVELS and len(pd.unique(seen)) < 2
    recoded = len(unseen) >= _BATCH or any(map(_is_one_of_two, pd.unique(unseen)))
    if not (_prevail(unseen, len(seen)) or (one_sided and recoded and _is_common(unseen, seen))):
        return None
    return (
        f"holds {_quoted(unseen)}, but the model was trained on "
        f"{listing(map(repr, column.levels))}. Recode it to those values"
    )


def of_numbers(column: Column, values: Floats, text: np.ndarray, impossible: Bools) -> str | None:
    """What is wrong, if anything. `text` holds the label of each cell that is not a number."""
    text, given = _answers(text), magnitudes.informative(values[~impossible])
    # Beside numbers, words are remarks such as "sample clotted"; "120/80" is a result.
    if len(given):
        text = text[[any(map(str.isdecimal, each)) for each in text]]
    if _prevail(text, len(given)):
        return f"holds {_quoted(text)}, but the model needs plain numbers. Rewrite it as numbers"
    wrong = magnitudes.informative(values[impossible])
    # A single impossible value in many rows is a code for "not measured".
    if len(pd.unique(wrong)) >= _VARIED and _prevail(wrong, len(given)):
        given = wrong
    elif column.entry or not _on_another_scale(column, given):
        return None
    trained = f", against {column.show(column.median)} in training" if column.median else ""
    return (
        f"has a median of {figure(float(np.median(given)))}{trained}, so it is on another scale. "
        "Convert it"
    )


def _on_another_scale(column: Column, given: Floats) -> bool:
    """For a variable whose units are unknown."""
    if not (is_batch(given) and column.low and column.median and column.high and column.low > 0):
        return False
    low = min(column.low, column.median / _ANOTHER_SCALE)
    return not low <= np.median(given) <= max(column.high, column.median * _ANOTHER_SCALE)


def _answers(labels: np.ndarray) -> np.ndarray:
    return np.array([text for text in labels[labels != ""] if text not in NOT_KNOWN], dtype=object)


def _prevail(lost: np.ndarray, kept: int) -> bool:
    return len(lost) > kept and (len(lost) >= _BATCH or len(pd.unique(lost)) >= _VARIED)


def _is_common(unseen: np.ndarray, seen: Floats) -> bool:
    return len(unseen) > _SLIPS * len(seen)


def _is_one_of_two(text: str) -> bool:
    return text == "2" or yes_no(text) is not None or bool(CATALOGUE["sex"].find_level(text))


def _quoted(labels: np.ndarray) -> str:
    return listing((repr(text[:LONGEST_QUOTE]) for text in sorted(pd.unique(labels))), 3)
