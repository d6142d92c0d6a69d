"""Reading patients as a model does, and deciding to whom it applies."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from diarisk.arrays import Bools, Floats
from diarisk.data.reading import as_frame, holds_columns
from diarisk.data.schema import Encoded, Schema
from diarisk.errors import InputError
from diarisk.model import health_records
from diarisk.model.eligibility import Eligibility
from diarisk.model.frames import only_patient

Units = Mapping[str, str] | None

NOTHING_KNOWN = "every predictor is missing"


class Intake(NamedTuple):
    """Patients as the model sees them."""

    X: Floats
    flags: list[str]
    applies: Bools

    def row(self, position: int) -> "Intake":
        return Intake(self.X[[position]], [self.flags[position]], self.applies[[position]])

    def only(self) -> "Intake":
        if len(self.X) != 1:
            raise InputError(
                f"This is for one patient at a time, and the table has {len(self.X):,}."
            )
        return self


def take_in(patients: Any, units: Units, schema: Schema, eligibility: Eligibility | None) -> Intake:
    if isinstance(patients, Mapping) and holds_columns(patients):
        patients = as_frame(patients)
    if isinstance(patients, pd.DataFrame) and not health_records.are_records(patients):
        patients = as_frame(patients)
        patients = only_patient(patients) or patients
    encoded = encode(schema, patients, units)
    reasons = np.where(np.isnan(encoded.X).all(axis=1), NOTHING_KNOWN, "").astype(object)
    flags = list(encoded.flags)
    if eligibility is not None:
        asked = encode(eligibility.schema, patients, units)
        stated = np.array(eligibility.reasons(asked.X), object)
        reasons = np.where(reasons == "", stated, reasons)
        flags = [_joined(a, b) if b else a for a, b in zip(flags, asked.flags, strict=True)]
    if health_records.are_records(patients):
        recorded = health_records.exclusions(patients)
        reasons = np.where(recorded == "", reasons, recorded)
    applies = reasons == ""
    for row in np.flatnonzero(~applies):
        flags[row] = _joined(f"no risk given: {reasons[row]}", flags[row])
    return Intake(encoded.X, flags, applies)


def encode(schema: Schema, patients: Any, units: Units) -> Encoded:
    if isinstance(patients, Mapping):
        return schema.encode_record(patients, units)
    if health_records.are_records(patients):
        return health_records.encode(schema, patients, units)
    return schema.encode(as_frame(patients), units)


def _joined(*flags: str) -> str:
    """Each remark once: a column may be both a predictor and a condition of eligibility."""
    return "; ".join(dict.fromkeys(remark for text in flags if text for remark in text.split("; ")))
