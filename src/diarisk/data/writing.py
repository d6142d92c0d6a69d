"""Tables to files."""

from pathlib import Path

import pandas as pd

from diarisk.files import atomic_file


def write_table(frame: pd.DataFrame, path: Path) -> None:
    """Write `frame` whole or not at all."""
    with atomic_file(path) as draft:
        frame.to_csv(draft, index=False)
