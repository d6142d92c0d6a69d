"""Risks, contributions and rules in a clinician's words."""

import math
from collections.abc import Sequence

from diarisk.data.column import Column, figure


def percent(risk: float) -> str:
    """No model is sure enough for 0% or 100%.

    >>> percent(0.623), percent(0.0412), percent(0.0002), percent(0.998)
    ('62%', '4.1%', '<0.1%', '>99%')
    """
    if not 0.001 <= risk <= 0.99:
        return "<0.1%" if risk < 0.5 else ">99%"
    return f"{risk:.0%}" if risk >= 0.0995 else f"{risk:.1%}"


def points(change: float) -> str:
    """A change in risk, in percentage points.

    >>> points(0.1834), points(-0.004), points(-0.0001)
    ('+18.3', '−0.4', '0.0')
    """
    rounded = round(100 * change, 1)
    return f"{rounded:+.1f}".replace("-", "−") if rounded else "0.0"


def subject(output: str) -> str:
    """What a risk column is the risk of.

    >>> subject("risk"), subject("risk_prediabetes_or_worse"), subject("risk_2")
    ('risk', 'risk of prediabetes or worse', 'risk of class 2')
    """
    name = output.removeprefix("risk").replace("_", " ").strip()
    if not name:
        return "risk"
    return f"risk of {name}" if len(name) > 2 and name[0].isalpha() else f"risk of class {name}"


def in_sentence(column: Column) -> str:
    """A label without the capital that it has only for standing first."""
    first = column.label.split(" ")[0]
    ordinary = column.entry is not None and first[1:].islower()
    return column.label[0].lower() + column.label[1:] if ordinary else column.label


def rounded(value: float) -> float:
    """A computed value, to no more figures than it deserves."""
    return float(f"{value:.3g}") if abs(value) < 100 else float(f"{value:.0f}")


def rule(column: Column, low: float, high: float) -> str:
    """The rule `low < value <= high`. Equal bounds name one value, and NaN a missing one.

    >>> bmi = Column("BMI", variable="bmi", unit="kg/m²")
    >>> rule(bmi, 27.4, 32.2), rule(bmi, 36.6, math.inf), rule(bmi, math.nan, math.nan)
    ('over 27.4, up to 32.2 kg/m²', 'over 36.6 kg/m²', 'missing')
    """
    if math.isnan(low) or low == high:
        return column.show(low)
    if math.isinf(high):
        return "known" if math.isinf(low) else f"over {column.show(low)}"
    upper = f"up to {column.show(high)}"
    return upper if math.isinf(low) else f"over {figure(low)}, {upper}"


def joined(parts: Sequence[str]) -> str:
    """
    >>> joined(["a"]), joined(["a", "b", "c"])
    ('a', 'a, b and c')
    """
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))
