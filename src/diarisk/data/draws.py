"""Random choices of rows that hang on neither a seed nor the order of the file."""

import zlib
from collections.abc import Sequence

import numpy as np
import pandas as pd

from diarisk.arrays import Bools, Floats, Ints


def draws(table: pd.DataFrame, purpose: str) -> Floats:
    """For each row, a number from 0 to 1 made from its cells. Each `purpose` gets other numbers.

    Two plans for one table therefore draw the same people, whichever predictors they use.
    """
    by_name = table.iloc[:, np.argsort([str(header) for header in table.columns])]
    # One format reads a column of whole numbers as integers, and another as floats.
    by_name = by_name.astype(dict.fromkeys(by_name.select_dtypes("number"), float))
    cells = pd.util.hash_pandas_object(by_name, index=False).to_numpy()
    return pd.util.hash_array(cells ^ np.uint64(zlib.crc32(purpose.encode()))) / 2.0**64


def beyond_quota(table: pd.DataFrame, y: Ints, quotas: Sequence[int]) -> Bools:
    """The rows to leave out so that class k keeps at most `quotas[k]`, at random."""
    place = pd.Series(draws(table, "quota")).groupby(y).rank(method="first").to_numpy()
    return place > np.asarray(quotas)[y]
