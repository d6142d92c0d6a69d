"""A study's folder, which appears whole or not at all."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from diarisk.data.writing import write_table
from diarisk.errors import InputError
from diarisk.files import at_home, atomic_folder, check_writable
from diarisk.report.results_json import results_of, to_json
from diarisk.studies.plan import Plan
from diarisk.studies.plan_file import to_toml
from diarisk.studies.results import Evaluation, Study

MANIFEST = ".diarisk-files.json"
"""Lists what diarisk wrote into a folder, which is all that it may ever replace there."""
# File managers leave these in any folder that is opened.
_LITTER = {".DS_Store", "Thumbs.db", "desktop.ini"}


def check_destination(
    folder: Path, overwrite: bool, inputs: Iterable[str | Path | None] = ()
) -> None:
    """Refuse a folder whose contents would be lost. Called before the work and again after it."""
    check_writable(folder)
    if not folder.exists():
        return
    if not folder.is_dir():
        raise InputError(f"{folder} is a file. Give a folder for the results.")
    if folder.resolve() in (Path.cwd(), *Path.cwd().parents) or os.path.ismount(folder):
        raise InputError(f"The results need a folder of their own, such as {folder / 'study'}.")
    for path in map(at_home, filter(None, inputs)):
        if path.is_file() and folder.resolve() in path.resolve().parents:
            raise InputError(f"{folder} holds {path}, which is an input. Choose another folder.")
    ours = _manifest(folder)
    stranger = next((name for name in _files(folder) if name not in ours), None)
    if ours and not overwrite:
        raise InputError(
            f"{folder} holds an earlier study. Choose another folder, or pass --overwrite."
        )
    if stranger:
        raise InputError(
            f"{folder} holds {stranger}, which diarisk did not write and will not remove. "
            "Choose a new folder for the results, or move that file."
        )


def check_study(plan: Plan) -> None:
    """Refuse, before the work, a study that could not be written to the plan's `out`."""
    if plan.out:
        check_destination(Path(plan.out), plan.overwrite, [plan.data])
        to_toml(plan, Path(plan.out))


@contextmanager
def results_folder(folder: Path, overwrite: bool) -> Iterator[Path]:
    """Yield a draft folder that takes the place of `folder` when the block ends."""
    with atomic_folder(folder) as draft:
        yield draft
        (draft / MANIFEST).write_text(json.dumps(sorted(_files(draft))))
        check_destination(folder, overwrite)


def write_study(study: Evaluation, folder: Path, overwrite: bool = False) -> None:
    with results_folder(folder, overwrite) as draft:
        write_contents(study, draft, folder)


def write_contents(study: Evaluation, draft: Path, folder: Path) -> None:
    """Write a study's files into `draft`, which will become `folder`."""
    from diarisk.report.page import write_report  # Matplotlib is slow to import

    write_report(study, draft)
    write_results(study, draft, folder)
    write_table(study.heldout, draft / "heldout.csv")
    if study.saves_model:
        study.model.save(draft / "model.diarisk", save_rows=study.plan.save_rows)


def write_results(study: Evaluation, draft: Path, folder: Path) -> None:
    (draft / "results.json").write_text(to_json(results_of(study)), encoding="utf-8")
    if isinstance(study, Study):
        (draft / "plan.toml").write_text(to_toml(study.plan, folder), encoding="utf-8")


def _files(folder: Path) -> Iterator[str]:
    for path in folder.rglob("*"):
        if (path.is_symlink() or not path.is_dir()) and path.name not in {MANIFEST, *_LITTER}:
            yield path.relative_to(folder).as_posix()


def _manifest(folder: Path) -> set[str]:
    try:
        return set(json.loads((folder / MANIFEST).read_bytes()))
    except (OSError, ValueError, TypeError):
        return set()
