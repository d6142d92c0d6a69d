"""What a header suggests: a catalogue entry and a unit. Only the values can confirm it."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache

from diarisk.clinical.spelling import compact, words
from diarisk.clinical.variables import CATALOGUE, Variable
from diarisk.errors import InputError

_FILLER = frozenset(
    {"level", "levels", "value", "result", "serum", "plasma", "venous", "lab", "baseline", "bl"}
    | {"mean", "avg", "average", "measured", "patient", "pt", "in", "of", "yn"}
)
_BRACKETED = re.compile(r"\(([^()]*)\)")
_LONGEST_HEADER = 20  # words; anything longer is a question, not a name


@dataclass(frozen=True)
class Hint:
    variable: Variable
    unit: str | None = None
    """The unit that the header states."""


@lru_cache(maxsize=4096)
def hints(header: str) -> tuple[Hint, ...]:
    """The variables that a header may name, the likeliest first.

    >>> [(hint.variable.key, hint.unit) for hint in hints("Fasting glucose, mmol/L")]
    [('fasting_glucose', 'mmol/L')]
    """
    if len(words(header)) > _LONGEST_HEADER:
        return ()
    return _read(header) or _read_without_gloss(header)


def header_unit(header: str, variable: Variable) -> str | None:
    """The unit of `variable` that a header ends with, whatever comes before it."""
    parts = words(header)
    endings = ("".join(parts[split:]) for split in range(1, min(len(parts), _LONGEST_HEADER)))
    hinted = (hint.unit for hint in hints(header) if hint.variable is variable)
    return next(hinted, None) or next(filter(None, map(variable.find_unit, endings)), None)


def stated_unit(header: str, variable: Variable, text: str) -> str:
    """The symbol of the unit that a user gives for a column."""
    if unit := variable.find_unit(text):
        return unit
    choices = f"Use {' or '.join(variable.symbols)}" if variable.units else "It has no unit"
    raise InputError(f"--unit: {text!r} is not a unit of {header!r} ({variable.label}). {choices}.")


def _read(header: str) -> tuple[Hint, ...]:
    parts = words(header)
    # The unit comes first: the "in" of "Height (in)" is not a filler.
    for split in range(1, len(parts)):
        named, ending = _named(parts[:split]), "".join(parts[split:])
        found = tuple(Hint(each, unit) for each in named if (unit := each.find_unit(ending)))
        if found:
            return found
    return tuple(Hint(variable) for variable in _named(parts))


def _read_without_gloss(header: str) -> tuple[Hint, ...]:
    """Read "Body mass index (BMI)" or "Smoker (yes/no)", but not "Glucose (year 5)"."""
    for gloss in _BRACKETED.finditer(header):
        found = _read(header[: gloss.start()] + " " + header[gloss.end() :])
        if compact(gloss[1]) not in {"yesno", "yn", "mf", "fm", "malefemale"}:
            found = tuple(hint for hint in found if hint.variable in _named(words(gloss[1])))
        if found:
            return found
    return ()


def _named(parts: tuple[str, ...]) -> tuple[Variable, ...]:
    index = _index()
    return next((index[key] for key in _keys(parts) if key in index), ())


def _keys(parts: tuple[str, ...]) -> tuple[str, ...]:
    bare = [part for part in parts if part not in _FILLER]
    return "".join(parts), "".join(bare), " ".join(sorted(bare))


@cache
def _index() -> dict[str, tuple[Variable, ...]]:
    """Each spelling's variables. One whose own key it is comes before one that borrows it."""
    names = [(variable.key, variable) for variable in CATALOGUE.values()]
    names += [(name, each) for each in CATALOGUE.values() for name in (each.label, *each.aliases)]
    index: dict[str, tuple[Variable, ...]] = {}
    for name, variable in names:
        for key in filter(None, _keys(words(name))):
            if variable not in index.setdefault(key, ()):
                index[key] += (variable,)
    return index
