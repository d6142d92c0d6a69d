"""Units of measurement and their spellings. Factors belong to a variable: see catalogue.toml."""

from dataclasses import dataclass

from diarisk.clinical.spelling import compact

# The symbol that people see, then its UCUM code and its other spellings.
_SPELLINGS: dict[str, tuple[str, ...]] = {
    "mg/dL": ("mg/dL", "mg%", "mg/100 mL", "mg per dL"),
    "g/dL": ("g/dL",),
    "g/L": ("g/L",),
    "mmol/L": ("mmol/L", "mmol", "mmol per L", "mmol/litre", "mmol/liter"),
    "µmol/L": ("umol/L", "umol", "micromol/L"),
    "pmol/L": ("pmol/L", "pmol"),
    "mmol/mol": ("mmol/mol", "IFCC", "IFCC mmol/mol"),
    "%": ("%", "percent", "percentage", "NGSP", "DCCT", "NGSP %", "DCCT %"),
    "fraction": ("{fraction}",),
    "µU/mL": ("u[IU]/mL", "uU/mL", "mU/L", "mIU/L", "mu U/mL", "microU/mL"),
    "U/L": ("U/L", "IU/L"),
    "10⁹/L": ("10*9/L", "x10^9/L", "10E9/L", "10^3/uL", "x10^3/uL", "K/uL", "1000 cells/uL", "/nL"),
    "/µL": ("/uL", "cells/uL", "/mm3", "cells/mm3", "/cumm"),
    "mL/min/1.73 m²": ("mL/min/{1.73_m2}", "mL/min"),
    "kg/m²": ("kg/m2", "kg per m2"),
    "kg": ("kg", "kgs", "kilograms", "kilos"),
    "g": ("g", "grams"),
    "lb": ("[lb_av]", "lbs", "pounds"),
    "m": ("m", "metres", "meters"),
    "cm": ("cm", "cms", "centimetres", "centimeters"),
    "mm": ("mm",),
    "in": ("[in_i]", "inch", "inches"),
    "mmHg": ("mm[Hg]",),
    "kPa": ("kPa",),
    "/min": ("/min", "bpm", "beats/min", "beats per minute"),
    "years": ("a", "year", "y", "yr", "yrs"),
    "months": ("mo", "month", "mths"),
    "days": ("d", "day"),
    "hours": ("h", "hour", "hr", "hrs", "hours per night", "h/night", "h/day"),
    "minutes": ("min", "mins"),
}

UCUM = {symbol: spellings[0] for symbol, spellings in _SPELLINGS.items()}
"""The UCUM code of each unit's symbol."""


@dataclass(frozen=True)
class Unit:
    """One way to report a variable: canonical value = `scale` × value + `offset`."""

    symbol: str
    scale: float = 1.0
    offset: float = 0.0

    def is_spelt(self, text: str) -> bool:
        """Whether `text` names this unit, by its symbol, its UCUM code or a usual spelling."""
        return compact(text) in _COMPACT[self.symbol]


_COMPACT = {
    symbol: frozenset(map(compact, (symbol, *spellings)))
    for symbol, spellings in _SPELLINGS.items()
}
