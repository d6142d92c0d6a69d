"""Tables from files and from other libraries' frames."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from diarisk.data.origin import set_origin
from diarisk.errors import InputError

_PIMA = Path(__file__).parents[1] / "examples" / "pima.csv"


def read_table(
    source: str | Path,
    *,
    sheet: str | None = None,
    names: Sequence[str] = (),
    as_text: bool = False,
    decimal: str | None = None,
) -> pd.DataFrame:
    """Read a file, or `pima`, the bundled example."""
    path = _PIMA if source == "pima" else Path(source)
    if not path.is_file():
        raise InputError(f"There is no file {path}. Check the name and the folder.")
    frame = pd.read_csv(
        path, names=list(names) or None, dtype="str" if as_text else None, na_filter=not as_text
    )
    return set_origin(frame, path.name, np.arange(len(frame)) + 2, decimal)


def as_frame(table: object) -> pd.DataFrame:
    """A pandas frame from a pandas or Polars frame, one patient's dict, or a list of dicts."""
    if isinstance(table, pd.DataFrame):
        return table
    if hasattr(table, "to_pandas"):
        return table.to_pandas()
    return pd.DataFrame([table] if isinstance(table, Mapping) else table)
