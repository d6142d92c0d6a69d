"""Headers and units reduced to what they say, whatever their case and punctuation."""

import re
import unicodedata

_SIGNS = str.maketrans({"%": " pct ", "#": " no ", "μ": "u", "×": "x"})
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_ACCENT = re.compile("(?<=[A-Za-z])[\u0300-\u036f]+")
_WORD = re.compile(r"[^\W_]+")


def words(text: str) -> tuple[str, ...]:
    """The lower-case words of a header.

    >>> words("SkinThickness_mm")
    ('skin', 'thickness', 'mm')
    """
    plain = _ACCENT.sub("", unicodedata.normalize("NFKD", text))
    spaced = _CAMEL_HUMP.sub(" ", unicodedata.normalize("NFKC", plain))
    return tuple(_WORD.findall(spaced.casefold().translate(_SIGNS)))


def compact(text: str) -> str:
    """The form in which two spellings of one name are equal.

    >>> compact("Blood pressure") == compact("BLOOD_PRESSURE") == compact("BloodPressure")
    True
    """
    return "".join(words(text))
