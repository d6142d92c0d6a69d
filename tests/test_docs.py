"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest

from diarisk.service import Settings
from diarisk.studies.plan import Plan
from tests.synthetic import clinic_table

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.M)


def pages_with(language):
    pages = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pytest.fixture
def readers_folder(tmp_path, monkeypatch):
    """The files that the manual takes its reader to have."""
    monkeypatch.chdir(tmp_path)
    for seed, name in enumerate(["clinic.csv", "other-clinic.csv"]):
        sex = np.random.default_rng(seed).choice(["F", "M"], 300)
        table = clinic_table(seed=seed).assign(Sex=sex, MRN=[f"{n:06d}" for n in range(300)])
        table.to_csv(name, index=False)


@pages_with("python")
def test_python_examples_run(page, readers_folder, request):
    code = "\n".join(blocks(page, "python"))
    if '"nhanes"' in code:
        Path("nhanes").symlink_to(request.getfixturevalue("public_data") / "nhanes")
    exec(compile(code, page.name, "exec"), {})


@pages_with("toml")
def test_plans_and_settings_are_valid(page):
    kind = Settings if page.name == "deploy.md" else Plan
    for text in blocks(page, "toml"):
        assert kind.model_validate(tomllib.loads(text)).model_fields_set


def test_the_tutorial_runs_from_top_to_bottom(readers_folder):
    for line in "".join(blocks(ROOT / "docs" / "tutorial.md", "sh")).splitlines():
        done = subprocess.run([sys.executable, "-m", *shlex.split(line)], capture_output=True)
        assert done.returncode == 0, done.stderr.decode()
    for name in ("my-study/report.html", "elsewhere/model.diarisk", "patient.html", "screened.csv"):
        assert Path(name).stat().st_size > 1000


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(
        r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text("utf-8")
    ):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert [page.name for page in PAGES[2:] if f"docs/{page.name}" not in readme] == []
