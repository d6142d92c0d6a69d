"""What a paper reports, and which of its plans fits a table."""

import tomllib
from pathlib import Path
from typing import Literal

import pandas as pd
from pydantic import Field

from diarisk.clinical.spelling import compact
from diarisk.data.findings import listing
from diarisk.errors import InputError
from diarisk.files import atomic_file
from diarisk.studies.papers import PAPERS
from diarisk.studies.plan import Plan, Section
from diarisk.studies.plan_file import make_plan

FOLDER = Path(__file__).parent

Exhibit = Literal["classes", "isotonic", "lime", "loss_surface", "power", "sparsity"]


class Passage(Section):
    """`{run.model.metric}` in the text stands for a figure of the run."""

    lead: str
    text: str


class Power(Section):
    effect: float
    alpha: float
    power: float
    stated_rows: int


class Paper(Section):
    title: str
    citation: str
    tested_on: str
    """Where the paper's figures come from."""
    headline: tuple[str, ...]
    """The metrics of the main table. The first is the one that the paper leads with."""
    measures: tuple[str, ...]
    """Its other metrics."""
    figures: dict[str, dict[str, dict[str, float]]]
    """By run, model and metric, as the paper prints them."""
    passages: tuple[Passage, ...]
    borrowed: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    """By run, the figures of its own report that the paper also has."""
    borrowed_tables: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    """By run, the sections of its own report whose tables the paper also has."""
    exhibits: tuple[Exhibit, ...] = ()
    power: Power | None = None


def plan_files(paper: str) -> list[Path]:
    if paper not in PAPERS:
        raise InputError(f"There is no paper {paper!r}. Choose from {', '.join(PAPERS)}.")
    return [FOLDER / "plans" / f"{stem}.toml" for stem in PAPERS[paper]]


def plan_file_for(paper: str, table: pd.DataFrame | None) -> Path:
    """Of a paper's plans, the one whose outcome is a column of this table."""
    files = plan_files(paper)
    if len(files) == 1:
        return files[0]
    outcomes = {file: make_plan(file).outcome or "" for file in files}
    if table is None:
        raise InputError(f"{paper} has a plan for each of its tables. Name one with --data PATH.")
    headers = {compact(str(header)) for header in table.columns}
    for file, outcome in outcomes.items():
        if compact(outcome) in headers:
            return file
    raise InputError(
        f"{paper} knows its tables by their outcomes, {listing(map(repr, outcomes.values()))}, and "
        "this one has neither column. Rename your outcome's column, or pass an edited plan as "
        "--plan."
    )


def copy_plan(paper: str, path: Path, table: pd.DataFrame | None = None) -> None:
    """Write the plan with its comments, for a user to edit."""
    source = plan_file_for(paper, table)
    if path.exists():
        raise InputError(f"{path} exists, and may hold your edits. Give another name.")
    with atomic_file(path) as draft:
        draft.write_bytes(source.read_bytes())


def reported(file: Path) -> Paper:
    """The claims that go with one of the bundled plans."""
    text = (FOLDER / "reported" / file.name).read_text(encoding="utf-8")
    return Paper.model_validate(tomllib.loads(text))


def nearest_plan_file(paper: str, plan: Plan) -> Path:
    """The bundled plan of which a user's is a copy: that with the same outcome, or the first."""
    files = plan_files(paper)
    return next((file for file in files if make_plan(file).outcome == plan.outcome), files[0])
