"""A zip of one JSON document and the arrays that it refers to. Nothing in it is ever run."""

import io
import json
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields
from importlib import import_module
from pathlib import Path
from pkgutil import walk_packages
from typing import Any

import numpy as np

from diarisk import __version__, predictors
from diarisk.errors import InputError
from diarisk.files import atomic_file
from diarisk.predictors.step import KINDS, Step

FORMAT_VERSION = 1
DOCUMENT = "model.json"
MAX_BYTES = 2 * 1024**3
MAX_DEPTH = 64

# What a cut-short, altered or hand-edited file can raise while it is unpacked and tried out.
DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    OSError,
    LookupError,
    TypeError,
    ValueError,
    AttributeError,
    RuntimeError,
    MemoryError,
)


def write(path: Path, content: Mapping[str, Any]) -> None:
    """Write JSON values, arrays and steps. The same content always gives the same bytes."""
    with atomic_file(path) as draft, zipfile.ZipFile(draft, "w") as archive:

        def add(name: str, data: bytes) -> str:
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED, compresslevel=3)
            return name

        def add_array(array: np.ndarray) -> str:
            buffer = io.BytesIO()
            np.save(buffer, array, allow_pickle=False)
            return add(f"arrays/{len(archive.filelist)}.npy", buffer.getvalue())

        header = {"format": "diarisk", "format_version": FORMAT_VERSION, "written_by": __version__}
        add(DOCUMENT, json.dumps(header | _pack(content, add_array)).encode())


@contextmanager
def reading(path: Path) -> Iterator[dict[str, Any]]:
    """Yield a file's content. Whatever then fails in making sense of it is blamed on the file."""
    if not path.is_file():
        raise InputError(f"There is no model file at {path}. `diarisk fit` writes one.")
    try:
        with zipfile.ZipFile(path) as archive:
            content = _read(archive, path)
        yield content
    except InputError:
        raise
    except DAMAGE as error:
        raise InputError(
            f"{path} is damaged, or is not a diarisk model ({error}). "
            "Copy the model again from its source, or fit it again."
        ) from error


def _read(archive: zipfile.ZipFile, path: Path) -> dict[str, Any]:
    if sum(member.file_size for member in archive.filelist) > MAX_BYTES:
        raise ValueError(f"it unpacks to more than the limit of {MAX_BYTES // 1024**3} GB")
    document = json.loads(archive.read(DOCUMENT))
    if document["format_version"] > FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {document['format_version']}, and diarisk {__version__} "
            f"reads up to version {FORMAT_VERSION}. Upgrade diarisk to open it."
        )
    unread = set(archive.namelist())

    def read_array(name: str) -> np.ndarray:
        unread.remove(name)  # once each, or a small file could ask for one large array without end
        return np.load(io.BytesIO(archive.read(name)), allow_pickle=False)

    for module in walk_packages(predictors.__path__, "diarisk.predictors."):
        if not module.name.rpartition(".")[2].startswith("_"):
            import_module(module.name)  # which enters its steps in KINDS
    return _unpack(document, read_array, MAX_DEPTH)


def _pack(value: Any, add_array: Callable[[np.ndarray], str]) -> Any:
    if isinstance(value, Step):
        parts = {field.name: getattr(value, field.name) for field in fields(value)}
        return {"$step": value.kind, **_pack(parts, add_array)}
    if isinstance(value, np.ndarray):
        return {"$array": add_array(value)}
    if isinstance(value, Mapping):
        # Keys may be column names, which must never be mistaken for the two markers.
        escaped = {"$" * key.startswith("$") + key: part for key, part in value.items()}
        return {key: _pack(part, add_array) for key, part in escaped.items()}
    if isinstance(value, tuple | list):
        return [_pack(part, add_array) for part in value]
    return value.item() if isinstance(value, np.generic) else value


def _unpack(value: Any, read_array: Callable[[str], np.ndarray], depth: int) -> Any:
    if depth == 0:
        raise ValueError(f"it is nested more than {MAX_DEPTH} deep")
    if isinstance(value, list):
        return tuple(_unpack(part, read_array, depth - 1) for part in value)
    if not isinstance(value, dict):
        return value
    if "$array" in value:
        return read_array(value["$array"])
    kind = value.pop("$step", None)
    parts = {k.removeprefix("$"): _unpack(v, read_array, depth - 1) for k, v in value.items()}
    return parts if kind is None else KINDS[kind](**parts)
