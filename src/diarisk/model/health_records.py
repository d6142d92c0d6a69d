"""Scoring a table that was read from health records, in which no record means unknown."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from diarisk.data.headers import match_headers
from diarisk.data.reading.fhir import NO_RISK
from diarisk.data.schema import Encoded, Schema, absent_columns


def are_records(patients: Any) -> bool:
    return isinstance(patients, pd.DataFrame) and NO_RISK in patients.columns


def encode(schema: Schema, records: pd.DataFrame, units: Mapping[str, str] | None) -> Encoded:
    """A required column that no patient has is flagged, where another table would be refused."""
    readable = list({column.name: column for column in (*schema.columns, *schema.inputs)}.values())
    matched = match_headers(readable, list(map(str, records.columns)))
    absent = [column.name for column in absent_columns(schema.columns, matched)]
    encoded = schema.encode(records.assign(**dict.fromkeys(absent, np.nan)), units)
    remark = f"in no record, so treated as missing: {', '.join(absent)}" if absent else ""
    return Encoded(encoded.X, tuple("; ".join(filter(None, [f, remark])) for f in encoded.flags))


def exclusions(records: pd.DataFrame) -> np.ndarray:
    """For each row, why the record rules out a risk, whatever the model; "" if it does not."""
    return records[NO_RISK].astype(object).fillna("").to_numpy()
