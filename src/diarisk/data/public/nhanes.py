"""A folder of CDC's NHANES files, read as one table of examined adults."""

import io
import lzma
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from diarisk.data.origin import set_origin
from diarisk.data.public.nhanes_table import CYCLE_2017_2018, CYCLES, ITEMS, Cycle
from diarisk.errors import InputError

ADULT = 20  # the age from which NHANES asks its adult questions
MAX_FILE_BYTES = 256 * 1024**2

_FILE_NAME = re.compile(r"(\w+)\.(XPT|CSV)(\.XZ)?")
_VARIABLES = sorted({name for item in ITEMS.values() for name in item.variables})
_FASTING_TESTS = ["fasting_glucose", "fasting_insulin", "triglycerides"]


def is_nhanes(folder: Path) -> bool:
    """Whether this is a folder that holds the demographic transport file of some cycle."""
    if not folder.is_dir():
        return False
    found = find_files(folder)
    return any(".XPT" in found[cycle.files[0]].name.upper() for cycle in _find_cycles(found))


def read_nhanes(
    folder: str | Path, cycles: Sequence[str] = (), whole: bool = False
) -> pd.DataFrame:
    """Adults of 20 and over who were examined, from the `cycles` named or else all in the folder.

    The weights are pooled over the cycles that are read. An absent file leaves its values missing,
    or with `whole` is an error. The columns are in docs/public-data.md.
    """
    folder = Path(folder)
    found = find_files(folder) if folder.is_dir() else {}
    chosen = [cycle for cycle in _find_cycles(found) if not cycles or cycle.name in cycles]
    absent = [name for name in cycles if name not in [cycle.name for cycle in chosen]]
    if absent or not chosen:
        raise InputError(
            f"{folder} has no NHANES demographic file (such as DEMO_I.xpt) for "
            f"{', '.join(absent) or 'any cycle'}. `diarisk fetch nhanes` downloads the files."
        )
    lacking = ", ".join(name for cycle in chosen for name in cycle.files if name not in found)
    if whole and lacking:
        raise InputError(f"{folder} lacks {lacking}. `diarisk fetch nhanes` downloads the files.")
    parts = [_pool(_adults(read_items(found, cycle)), cycle, chosen) for cycle in chosen]
    table = pd.concat(parts, ignore_index=True)
    table = table.loc[:, ~table.columns.str.startswith("_")]
    notes = [f"NHANES {', '.join(c.name for c in chosen)}: examined adults of {ADULT} and over."]
    if lacking:
        notes.append(f"These files are absent, so their values are missing: {lacking}.")
    return set_origin(table, folder.resolve().name, notes=notes)


def read_items(found: Mapping[str, Path], cycle: Cycle) -> pd.DataFrame:
    """Each item of nhanes.toml for everyone in one cycle, before any skipped question is filled."""
    raw, *others = (_read_file(found[name]) for name in cycle.files if name in found)
    for other in others:
        raw = raw.join(other[other.columns.difference(raw.columns)])
    raw = raw.reset_index()
    return pd.DataFrame({name: item.read(raw) for name, item in ITEMS.items()})


def find_files(folder: Path) -> dict[str, Path]:
    """The data files in a folder, by CDC's name for them."""
    # In order of name, so that a transport file wins over a CSV copy of it.
    paths = sorted(folder.iterdir(), key=lambda path: path.name.upper())
    return {found[1]: path for path in paths if (found := _FILE_NAME.fullmatch(path.name.upper()))}


def _find_cycles(found: Mapping[str, Path]) -> list[Cycle]:
    last = CYCLES[-1] if CYCLES[-1].files[0] in found else CYCLE_2017_2018
    return [cycle for cycle in (*CYCLES[:-1], last) if cycle.files[0] in found]


def _read_file(path: Path) -> pd.DataFrame:
    """The variables that some item uses, by participant."""
    import pyreadstat

    try:
        with (lzma.open if path.suffix.lower() == ".xz" else open)(path, "rb") as stream:
            content = stream.read(MAX_FILE_BYTES + 1)
        if len(content) > MAX_FILE_BYTES:
            raise ValueError(f"it is over the limit of {MAX_FILE_BYTES // 1024**2} MB")
        if ".CSV" in path.name.upper():
            raw = pd.read_csv(io.BytesIO(content), usecols=_VARIABLES.__contains__, dtype=float)
        elif len(content) % 80:  # a transport file is made of 80-byte records
            raise ValueError("it is cut short, or is not a transport file")
        else:  # pandas would read each zero as 5.4e-79
            raw, _ = pyreadstat.read_xport(
                io.BytesIO(content), usecols=_VARIABLES, encoding="WINDOWS-1252"
            )
        if "SEQN" not in raw or not raw["SEQN"].is_unique:
            raise ValueError("it does not have one row for each SEQN")
    except (OSError, EOFError, ValueError, lzma.LZMAError, pyreadstat.ReadstatError) as error:
        raise InputError(
            f"{path} cannot be read as an NHANES file ({error}). "
            "Delete it and download it again; `diarisk fetch nhanes` does so."
        ) from error
    return raw.set_index("SEQN")


def _adults(items: pd.DataFrame) -> pd.DataFrame:
    table = items[(items["age"] >= ADULT) & (items["exam_weight"] > 0)].copy()
    _fill_skipped(table)
    # A morning sample without a fasting weight is from someone who had not fasted.
    table["fasting_weight"] = table["fasting_weight"].fillna(0)
    table.loc[table["fasting_weight"] == 0, _FASTING_TESTS] = float("nan")
    nlr = (table["_neutrophils"] / table["_lymphocytes"]).round(3)
    table.insert(list(table).index("wbc") + 1, "nlr", nlr)
    return table.astype({"participant_id": int, "stratum": int, "cluster": int})


def _fill_skipped(table: pd.DataFrame) -> None:
    """Answer the questions that were not put because an earlier answer had settled them."""
    yes, no = table.eq("yes"), table.eq("no")
    male = table["sex"] == "male"
    # Where the question was not in the survey, filling in only the known "no"s would bias it.
    asked = table["gestational_diabetes"].notna().any()
    settled = {
        "pregnant": male | (table["age"] > 44),  # CDC tests women up to this age
        "antihypertensives": no["hypertension"] | no["_prescribed_antihypertensives"],
        "high_cholesterol": no["_cholesterol_checked"],
        "gestational_diabetes": male | (no["_ever_pregnant"] & asked),
        "smoker": no["ever_smoked"],
        "diabetes_medication": no["known_diabetes"],
    }
    for name, is_no in settled.items():
        table.loc[is_no & table[name].isna(), name] = "no"
    table.loc[yes["_twelve_drinks_in_a_year"], "ever_drank"] = "yes"
    table.loc[yes["born_in_us"], "years_in_us"] = "from_birth"
    table.loc[no["active"] & table["_vigorously_active"].isna(), "active"] = None
    table.loc[yes["_vigorously_active"], "active"] = "yes"


def _pool(table: pd.DataFrame, cycle: Cycle, chosen: Sequence[Cycle]) -> pd.DataFrame:
    """Scale weights by the cycle's share of the years (NHANES Analytic Guidelines, 2018).

    1999-2000 and 2001-2002 rest on different censuses, so together they have their own weights.
    """
    total = sum(each.years for each in chosen)
    four_years = cycle in CYCLES[:2] and set(CYCLES[:2]) <= set(chosen)
    for name in ("exam_weight", "fasting_weight"):
        if four_years:
            table[name] = table[f"_{name}_four_years"].fillna(0) * 4 / total
        else:
            table[name] *= cycle.years / total
    table.insert(1, "cycle", cycle.name)
    return table
