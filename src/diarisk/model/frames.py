"""Into and out of pandas, whose fixed costs would be most of the time that one patient takes."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.internals import create_dataframe_from_blocks

from diarisk.data.origin import is_part
from diarisk.errors import InputError


def only_patient(frame: pd.DataFrame) -> dict[str, object] | None:
    """A table's one row, if its cells mean the same without their file and their columns' types."""
    if len(frame) != 1 or is_part(frame) or frame.attrs.get("decimal", ".") != ".":
        return None
    cells = frame.to_numpy(object)[0].tolist()
    has_comma = any("," in cell for cell in cells if isinstance(cell, str))
    if has_comma or any(kind.kind == "f" and kind.itemsize < 8 for kind in frame.dtypes.tolist()):
        return None
    return dict(zip(frame.columns.tolist(), cells, strict=True))


def with_columns(frame: pd.DataFrame, added: Mapping[str, Any]) -> pd.DataFrame:
    """A copy of `frame` with more columns, none of which may replace one of the user's."""
    if taken := [name for name in added if name in frame.columns]:
        raise InputError(
            f"The table already has a column named {taken[0]!r}, which the result would replace. "
            "Rename or remove that column."
        )
    blocks = [(_block(v, len(frame)), np.array([place])) for place, v in enumerate(added.values())]
    more = create_dataframe_from_blocks(blocks, frame.index, _header(tuple(added)))
    return pd.concat([frame, more], axis=1)


def _block(values: Any, rows: int) -> Any:
    """From an array, a list of texts, or one text for every row."""
    if isinstance(values, np.ndarray):
        return np.array(values, ndmin=2)
    if isinstance(values, str | list):
        return pd.array([values] * rows if isinstance(values, str) else values, "str")
    return values


@lru_cache(maxsize=32)
def _header(names: tuple[str, ...]) -> pd.Index:
    return pd.Index(names)
