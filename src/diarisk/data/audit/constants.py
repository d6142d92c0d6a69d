"""Columns with nothing to learn from."""

import numpy as np

from diarisk.data.audit.objection import Objection
from diarisk.data.typed import Typed


def is_constant(typed: Typed) -> Objection | None:
    known = typed.values[~np.isnan(typed.values)]
    if not len(known):
        return Objection("constant", "it is empty")
    if known.min() < known.max():
        return None
    if len(known) < len(typed.values):
        return Objection("constant", 'it has only one value; if a blank means "no", fill that in')
    return Objection("constant", "it is the same for everyone")
