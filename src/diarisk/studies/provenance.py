"""What a study ran on: the data's hash and the libraries' versions."""

import hashlib
import platform
from pathlib import Path

import pandas as pd

from diarisk.data.findings import Finding, listing
from diarisk.parallel.versions import installed_versions
from diarisk.studies.plan import Provenance


def record(table: pd.DataFrame, source: str | None) -> Provenance:
    versions = installed_versions() | {"python": platform.python_version()}
    return Provenance(data_sha256=_hash(table, source), versions=versions)


def _hash(table: pd.DataFrame, source: str | None) -> str:
    """Of the file's bytes, as `sha256sum` gives it; without a file, of the table's cells."""
    if source and Path(source).is_file():
        with Path(source).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    # Objects are hashed as text, since a cell may hold a list or a dict.
    as_text = {name: str for name, kind in table.dtypes.items() if kind.kind == "O"}
    cells = pd.util.hash_pandas_object(table.astype(as_text), index=False).to_numpy()
    return hashlib.sha256(repr(list(table.columns)).encode() + cells.tobytes()).hexdigest()


def differences(before: Provenance | None, now: Provenance) -> list[Finding]:
    """Why a rerun of a saved plan might not give the saved figures."""
    if before is None:
        return []
    findings = []
    if before.data_sha256 != now.data_sha256:
        message = "The data are not those on which this plan was first run: their hash differs."
        findings.append(Finding("data_changed", (), message, "warning"))
    changed = [
        f"{name} {old} is now {now.versions[name]}"
        for name, old in before.versions.items()
        if now.versions.get(name, old) != old
    ]
    if changed:
        message = f"Since this plan was first run, {listing(changed)}. Figures may differ a little."
        findings.append(Finding("versions_changed", (), message, "note"))
    return findings
