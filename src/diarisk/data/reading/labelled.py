"""SPSS, Stata and SAS files, parsed by ReadStat, with their value labels and missing codes."""

import re
from collections.abc import Mapping
from typing import Any

import pandas as pd
import pyreadstat

from diarisk.data.cells import label
from diarisk.data.origin import set_origin
from diarisk.data.reading import limits
from diarisk.data.reading.source import Source, damaged

# Codes that are labelled as no answer, though the file does not declare them missing.
_NO_ANSWER = re.compile(
    r"(-?\d+\W+)?(missing( (data|values?))?|refused?|refusal|declined( to answer)?|unknown|dk"
    r"|(don'?t|do not|does not) know\b.*|not sure|no (answer|response|data)"
    r"|not (known|measured|done|recorded|asked|answered|stated|ascertained))"
)
_ERRORS = (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError, OverflowError)


def read_labelled(source: Source, kind: str) -> pd.DataFrame:
    """Read a file of the `kind` sav, dta, sas7bdat or xport."""
    read = getattr(pyreadstat, f"read_{kind}")
    if kind == "xport" and len(source.loaded().content or b"") % 80:
        raise damaged(source.name, "it ends part of the way through a record")
    # A transport file does not state its encoding, and SAS on Windows writes this one.
    options = {"encoding": "WINDOWS-1252"} if kind == "xport" else {}
    try:
        with source.open() as stream:
            _, about = read(stream, metadataonly=True, **options)
        limits.check_shape(source.name, about.number_rows or 0, about.number_columns)
        with source.open() as stream:
            frame, about = read(stream, **options)
        value_labels = about.variable_value_labels | _catalogue_labels(source, kind, about)
    except _ERRORS as error:
        raise damaged(source.name, error) from error
    notes = []
    for name, meanings in value_labels.items():
        codes = [code for code, text in meanings.items() if _means_missing(text)]
        unanswered = frame[name].isin(codes)
        if unanswered.any():
            notes.append(f"{name}: {unanswered.sum():,} values labelled as no answer are missing.")
        answers = {code: text for code, text in meanings.items() if code not in codes}
        frame[name] = _with_labels(frame[name].mask(unanswered), answers)
    return set_origin(frame, source.name, notes=notes)


def _catalogue_labels(source: Source, kind: str, about: Any) -> dict[str, dict[Any, str]]:
    """SAS keeps its value labels in a catalogue beside the data."""
    beside = (source.path.with_suffix(".sas7bcat"), source.path.with_name("formats.sas7bcat"))
    catalogue = next((path for path in beside if path.is_file()), None)
    if kind != "sas7bdat" or catalogue is None:
        return {}
    formats = pyreadstat.read_sas7bcat(catalogue)[1].value_labels
    return {name: formats[key] for name, key in about.variable_to_label.items() if key in formats}


def _means_missing(text: str) -> bool:
    spelt = label(text)
    return bool(text.strip(" -")) if spelt is None else bool(_NO_ANSWER.fullmatch(spelt))


def _with_labels(column: pd.Series, meanings: Mapping[Any, str]) -> pd.Series:
    """Categories if the labels cover the column. A scale with labelled ends stays numeric."""
    seen = column.dropna()
    covered = seen.isin(list(meanings))
    strays = seen[~covered].unique()
    if len(strays) >= len(meanings) or covered.sum() < 0.9 * len(seen):
        return column
    spelling = {**meanings, **{code: label(code) for code in strays}}
    categories = list(dict.fromkeys(text for text in spelling.values() if text is not None))
    return column.map(spelling).astype(pd.CategoricalDtype(categories))
