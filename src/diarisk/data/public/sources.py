"""The public data sets that `diarisk fetch` knows, and where they are kept."""

import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from platformdirs import user_cache_path

from diarisk.data.public.download import Remote, download
from diarisk.data.public.nhanes_table import CYCLES
from diarisk.errors import InputError
from diarisk.files import check_writable

_CDC = "https://wwwn.cdc.gov/Nchs/Data/Nhanes/Public"
_UCI = "https://archive.ics.uci.edu/static/public"
_BRFSS_ROWS = 253_680


@dataclass(frozen=True)
class DataSet:
    credit: str
    files: tuple[Remote, ...]


def _is_transport_file(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(13) == b"HEADER RECORD" and path.stat().st_size % 80 == 0


def _is_brfss(path: Path) -> bool:
    with path.open("rb") as file:
        return b"HighBP" in file.readline(4096) and sum(1 for _ in file) >= _BRFSS_ROWS


def _is_sylhet(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            tables = (name for name in archive.namelist() if name.endswith(".csv"))
            return any(b"Polyuria" in archive.open(name).readline(4096) for name in tables)
    except (zipfile.BadZipFile, zlib.error):
        return False


DATA_SETS = {
    "nhanes": DataSet(
        "National Health and Nutrition Examination Survey, 1999 to March 2020. CDC, National "
        "Center for Health Statistics. Public domain.",
        tuple(
            Remote(f"{_CDC}/{cycle.start}/DataFiles/{name}.xpt", f"{name}.xpt", _is_transport_file)
            for cycle in CYCLES
            for name in cycle.files
        ),
    ),
    "brfss": DataSet(
        "CDC Diabetes Health Indicators: BRFSS 2015, cleaned by A. Teboul. UCI data set 891.",
        (Remote(f"{_UCI}/891/data.csv", "brfss.csv", _is_brfss),),
    ),
    "sylhet": DataSet(
        "Early Stage Diabetes Risk Prediction: Islam et al. 2020. UCI data set 529. CC BY 4.0.",
        (
            Remote(
                f"{_UCI}/529/early+stage+diabetes+risk+prediction+dataset.zip",
                "sylhet.zip",
                _is_sylhet,
            ),
        ),
    ),
}


def cache_folder(name: str) -> Path:
    return user_cache_path("diarisk") / "data" / name


def fetch(
    name: str, folder: Path | None = None, progress: Callable[[float], None] = lambda share: None
) -> Path:
    """Download what is not yet there, and return the path to give as DATA."""
    if name not in DATA_SETS:
        raise InputError(f"There is no data set {name!r}. Choose from {', '.join(DATA_SETS)}.")
    files, folder = DATA_SETS[name].files, folder or cache_folder(name)
    check_writable(folder / files[0].name)
    folder.mkdir(parents=True, exist_ok=True)

    def report(finished: int, done: int, size: int | None) -> None:
        progress((finished + (done / size if size else 0)) / len(files))

    for finished, remote in enumerate(files):
        download(remote, folder, partial(report, finished))
        progress((finished + 1) / len(files))
    return folder if len(files) > 1 else folder / files[0].name
