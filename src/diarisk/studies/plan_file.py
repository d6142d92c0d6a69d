"""Plans as TOML files. Paths in a file are relative to the file."""

import os
import tomllib
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import numpy as np
import tomli_w
from pydantic import ValidationError

from diarisk.errors import InputError
from diarisk.files import at_home
from diarisk.studies.plan import HOW_TO_RUN, Plan

MAX_BYTES = 1024**2
EXAMPLES = {"pima": "Outcome"}
"""The bundled tables, each with its outcome."""


def make_plan(source: Plan | str | Path | None = None, /, **options: Any) -> Plan:
    """A plan or a plan file, with `options` laid over it. An option of None was not given."""
    if isinstance(source, Plan):
        settings = source.model_dump(exclude_unset=True)
    else:
        settings = {} if source is None else _read(at_home(source))
    settings = _merged(settings, options)
    if isinstance(data := settings.get("data"), str) and data in EXAMPLES:
        settings.setdefault("outcome", EXAMPLES[data])
    try:
        return Plan.model_validate(settings)
    except ValidationError as error:
        where = f"the plan {source}" if isinstance(source, str | Path) else "the settings"
        problems = "\n".join(f"  {_describe(problem)}" for problem in error.errors()[:5])
        raise InputError(f"Correct {where}:\n{problems}") from None


def to_toml(plan: Plan, folder: Path) -> str:
    """The plan that reruns a study saved in `folder`, with every default spelt out."""
    settings = plan.model_dump(exclude=set(HOW_TO_RUN), exclude_none=True)
    if plan.data and plan.data not in EXAMPLES:
        data, folder = Path(plan.data).resolve(), folder.resolve()
        relative = os.path.relpath(data, folder) if data.anchor == folder.anchor else data
        settings["data"] = Path(relative).as_posix()
    try:
        return tomli_w.dumps(settings)
    except TypeError as error:
        raise InputError(
            f"The plan cannot be saved with its study ({error}). In `settings` and `tune`, give "
            "numbers, text and lists in place of None or an object, or leave out `out`."
        ) from None


def _read(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is larger than a plan may be (1 MB). Is it the data file?")
        settings = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(
            f"Cannot open the plan {path}: {error.strerror}. Check the path."
        ) from None
    except (tomllib.TOMLDecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(
            f"{path} is not valid TOML: {error}. Put text in quotes, and save the file as UTF-8."
        ) from None
    for key in ("data", "out"):
        value = settings.get(key)
        if isinstance(value, str) and not (key == "data" and value in EXAMPLES):
            settings[key] = str(path.parent / at_home(value))
    return settings


def _merged(settings: Mapping[str, Any], options: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(settings)
    for key, value in options.items():
        if isinstance(value, Mapping) and isinstance(merged.get(key), Mapping):
            merged[key] = _merged(merged[key], value)
        elif value is not None:
            merged[key] = _plain(value)
    return merged


def _plain(value: Any) -> Any:
    """With paths and NumPy's values as a plan file would have them."""
    if isinstance(value, Mapping):
        return {key: _plain(part) for key, part in value.items()}
    if type(value) in (list, tuple):
        return type(value)(map(_plain, value))
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    return str(value) if isinstance(value, Path) else value


def _describe(problem: Mapping[str, Any]) -> str:
    key = ".".join(map(str, problem["loc"]))
    if problem["type"] != "extra_forbidden":
        return f"{key}: {problem['msg'].removeprefix('Value error, ')}"
    guess = get_close_matches(str(problem["loc"][-1]), _setting_names(), n=1)
    advice = f" Did you mean {guess[0]}, or put it in the wrong table?" if guess else ""
    return f"{key}: there is no such setting.{advice}"


def _setting_names() -> set[str]:
    schema = Plan.model_json_schema()
    return {
        name for part in [schema, *schema["$defs"].values()] for name in part.get("properties", ())
    }
