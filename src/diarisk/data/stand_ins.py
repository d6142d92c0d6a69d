"""Codes such as 9, 99 or -9 that questionnaires and registries write for "not known"."""

import re

import numpy as np

from diarisk.arrays import Floats

_CODE = re.compile(r"-?(7+|8+|9+)|-1|9+[78]|99+\.9+")
_ENDS = 3


def standing_apart(distinct: Floats) -> list[int]:
    """The positions, among rising values, of such codes that stand well clear of the rest."""
    ends = {*range(len(distinct))[:_ENDS], *range(len(distinct))[-_ENDS:]}
    coded = sorted(i for i in ends if _CODE.fullmatch(f"{distinct[i]:.10g}"))
    rest = np.delete(distinct, coded)
    if len(rest) < 2:
        return []
    is_scale = rest[0] in (0, 1) and (np.diff(rest) == 1).all()

    def apart(value: float) -> bool:
        if value < 0 <= rest[0]:
            return bool(value < -1 or len(rest) > 5)
        gap = max(rest[0] - value, value - rest[-1])
        # A single digit is a code only after a short run of answers, such as 1 to 5.
        return bool(is_scale and gap >= np.ptp(rest) if 0 < value < 10 else gap > np.ptp(rest))

    return [i for i in coded if apart(distinct[i])]


def stand_ins(values: Floats) -> Floats:
    """The codes that are beyond doubt. A lone 88 may be an outlier, and -1 may be real."""
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    apart = standing_apart(distinct)
    codes, counts = distinct[apart], counts[apart]
    two_answers = set(np.delete(distinct, apart)) in ({0, 1}, {1, 2})
    return codes[(codes != -1) & ((counts > 1) | (np.abs(codes) > 900) | two_answers)]
