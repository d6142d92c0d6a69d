"""The comparison page, and the folder that holds it with each run's results."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from diarisk.data.findings import counted
from diarisk.report.document import Block, Figure, Links, Page, Paragraph, Section, Table
from diarisk.report.folder import results_folder, write_contents, write_results
from diarisk.report.page import report_page
from diarisk.report.papers import comparison, exhibits, splits, verdict
from diarisk.report.render import write_page
from diarisk.report.sections import selection, stability
from diarisk.studies.leaks import leak_mark
from diarisk.studies.papers.reproduction import ARMS, Reproduction
from diarisk.studies.results import Study


def write_reproduction(reproduction: Reproduction, folder: Path, overwrite: bool = False) -> None:
    """Each arm gets a whole study's folder, and each other variant its plan and results."""
    with results_folder(folder, overwrite) as draft:
        for run, study in reproduction.studies.items():
            place = Path(run) if run in ARMS else Path("variants", run)
            (draft / place).mkdir(parents=True)
            write = write_contents if run in ARMS else write_results
            write(study, draft / place, folder / place)
        write_page(comparison_page(reproduction), draft / "report.html", draft / "figures")


def comparison_page(reproduction: Reproduction) -> Page:
    paper = reproduction.paper
    own = [block for name in paper.exhibits for block in exhibits.EXHIBITS[name](reproduction)]
    parts: list[tuple[str, str, list[Block]]] = [
        ("verdict", "Does it reproduce?", [*verdict.paragraphs(reproduction)]),
        ("columns", "The paper beside us", [*comparison.three_columns(reproduction)]),
        ("splits", "From split to split", [*splits.blocks(reproduction)]),
        ("variants", "Variants", [*comparison.variants(reproduction)]),
        (
            "measures",
            "The paper’s other measures",
            [*comparison.other_measures(reproduction), *exhibits.confusions(reproduction)],
        ),
        ("preparation", "Selection and preparation", [*_preparation(reproduction)]),
        ("figures", "The paper’s other exhibits", [*_borrowed(reproduction), *own]),
        ("arms", "Each arm in full", [*_links(reproduction)]),
    ]
    sections = [Section(*part) for part in parts if part[2]]
    return Page(paper.title, f"{paper.citation} {_source(reproduction.leak_free)}", sections)


def _source(study: Study) -> str:
    name = Path(study.plan.data).name if study.plan.data else "a table"
    return f"Run here on {counted(study.n, 'row')} of {name}."


def _preparation(reproduction: Reproduction) -> Iterator[Block]:
    """Variants that select as an earlier run did would only repeat its tables."""
    shown: list[tuple[object, ...]] = []
    for run, study in reproduction.studies.items():
        blocks: list[Block] = [*stability.grid(study)]
        if run in ARMS or study.selections not in shown:
            blocks += selection.blocks(study) if study.selections not in shown else ()
            shown.append(study.selections)
            if "prepare_before_split" not in study.plan.leaks:
                blocks += stability.selection_shares(study)
        yield from (_from_run(block, run, study) for block in blocks)


def _borrowed(reproduction: Reproduction) -> Iterator[Block]:
    for run, names in reproduction.paper.borrowed.items():
        if study := reproduction.studies.get(run):
            figures = report_page(study).figures
            yield from (_from_run(f, run, study) for f in figures if f.name in names)
    for run, names in reproduction.paper.borrowed_tables.items():
        if study := reproduction.studies.get(run):
            blocks = (b for s in report_page(study).sections if s.name in names for b in s.blocks)
            yield from (_from_run(b, run, study) for b in blocks if isinstance(b, Table))


def _from_run(block: Block, run: str, study: Study) -> Block:
    if not isinstance(block, Table | Figure):
        return block
    source = run.replace("_", " ").replace("leak free", "without leaks")
    block = replace(block, title=f"{block.title} ({source})", mark=leak_mark(study.plan))
    return replace(block, name=f"{run}_{block.name}") if isinstance(block, Figure) else block


def _links(reproduction: Reproduction) -> Iterator[Block]:
    yield Paragraph(
        "Each arm is an ordinary study. Its report has the participant flow, baseline table, "
        "curves, gap between training and testing, analysis of variance, explanations and methods."
    )
    for run, title in zip(ARMS, ("As published", "Without leaks"), strict=True):
        sections = report_page(reproduction.studies[run]).sections
        yield Links(f"{title}:", {s.title: f"{run}/report.html#{s.name}" for s in sections})
