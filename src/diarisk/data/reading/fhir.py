"""FHIR files as a table: a Bundle, a folder of them, or a bulk export in NDJSON."""

import io
import json
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Any

import pandas as pd

from diarisk.data.reading import limits
from diarisk.data.reading.source import Source, is_incidental
from diarisk.errors import InputError

NO_RISK = "no_risk_because"
"""The column that marks a table of health records. No model scores a row that has text in it."""

_START = 1 << 16


def is_fhir(path: Path) -> bool:
    return any(map(_holds_resources, _files(path)))


def read_fhir(path: Path) -> pd.DataFrame:
    """One row for each patient. Files with no resources, such as a manifest, are passed over."""
    from diarisk.data.fhir import Records
    from diarisk.data.fhir.table import table_of

    records = Records(date.today())
    for file in _files(path):
        if _holds_resources(file):
            for where, resource in _resources(Source(file)):
                records.add(resource, where)
        elif ".ndjson" in file.name and file.stem != "log" and file.stat().st_size:
            raise InputError(f"{file} holds no FHIR resources in UTF-8. Export it again.")
    frame = table_of(records.patients())
    if frame.empty:
        raise InputError(
            f"{path} holds no Patient resource. Name the export's folder, with its Patient file."
        )
    # Without the Conditions beside it, a patient with diabetes would be scored.
    if path.name.startswith("Patient.") and any(path.parent.glob("Condition.*ndjson*")):
        raise InputError(f"{path} is one part of an export. Name its folder instead.")
    return frame


def _files(path: Path) -> list[Path]:
    """A pipe is left alone, since it can be read only once."""
    found = (
        sorted(p for p in path.iterdir() if not is_incidental(p.name)) if path.is_dir() else [path]
    )
    return [file for file in found if file.is_file()]


def _holds_resources(path: Path) -> bool:
    with Source(path).open() as stream:
        start = stream.read(_START).decode("utf-8-sig", errors="replace")
    return start.lstrip().startswith("{") and '"resourceType"' in start


def _resources(source: Source) -> Iterator[tuple[str, Any]]:
    """A resource on each line or, if the first line is not one, a single document."""
    lines = ((number, line) for number, line in enumerate(_lines(source), 1) if line.strip())
    number, line = next(lines)
    try:
        first = json.loads(line)
    except (ValueError, RecursionError):
        yield source.name, _parsed(source.loaded().content or b"", source.name)
        return
    yield f"{source.name}, line {number}", first
    for number, line in lines:
        where = f"{source.name}, line {number}"
        yield where, _parsed(line, where)


def _lines(source: Source) -> Iterator[bytes]:
    line = io.BytesIO()
    for block in source.blocks():
        for piece in block.splitlines(keepends=True):
            line.write(piece)
            if piece.endswith(b"\n"):
                yield line.getvalue()
                line = io.BytesIO()
        limits.check_size(source.name, line.tell())
    yield line.getvalue()


def _parsed(content: bytes, where: str) -> Any:
    try:
        return json.loads(content)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{where} is not JSON ({error}). Export it again.") from None
