"""Weka's ARFF: a list of attributes, then comma-separated rows.

SciPy's reader is not used, because it refuses the string attributes that hold identifiers.
"""

import csv
import re

import numpy as np
import pandas as pd

from diarisk.data.origin import set_origin
from diarisk.data.reading import limits
from diarisk.data.reading.dialect import find_encoding, open_text
from diarisk.data.reading.source import Source, damaged
from diarisk.errors import InputError

_ATTRIBUTE = re.compile(r"""@attribute\s+(?:'(.+?)'|"(.+?)"|([^\s{]+))""", re.IGNORECASE)


def read_arff(source: Source) -> pd.DataFrame:
    """The cells as typed."""
    with open_text(source, find_encoding(source)) as stream:
        lines = {number: line.strip() for number, line in enumerate(stream, start=1)}
    names = [m[1] or m[2] or m[3] for line in lines.values() if (m := _ATTRIBUTE.match(line))]
    data = {n: line for n, line in lines.items() if line and line.lstrip("\ufeff")[:1] not in "%@"}
    limits.check_shape(source.name, len(data), len(names))
    rows = [_cells(source.name, number, line, len(names)) for number, line in data.items()]
    frame = pd.DataFrame(rows, columns=names, dtype="str")
    return set_origin(frame, source.name, np.array(list(data)), ".")


def _cells(source: str, number: int, line: str, width: int) -> list[str]:
    if line.startswith("{"):
        raise InputError(f"{source} is in sparse ARFF. Save it as ordinary ARFF or as CSV.")
    quote = next((character for character in line if character in "'\""), "'")
    try:
        cells = next(csv.reader([line], quotechar=quote, escapechar="\\", skipinitialspace=True))
    except csv.Error as error:
        raise damaged(source, error) from error
    if len(cells) != width:
        raise InputError(
            f"Row {number} of {source} has {len(cells)} values, but there are {width} attributes. "
            "Give one value for each, with ? where it is missing."
        )
    return cells
