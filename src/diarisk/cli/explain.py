"""`diarisk explain`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from diarisk.cli import options as o
from diarisk.errors import InputError

if TYPE_CHECKING:
    from diarisk.report.document import Page, Table

WIDTH = 100


def explain(
    model: o.Model,
    data: Annotated[str, Argument(metavar="DATA", help="The table that holds the patient.")],
    row: Annotated[
        int | None, Option(metavar="N", help="The patient's row, from 1, not counting the header.")
    ] = None,
    out: Annotated[Path | None, Option(metavar="FILE", help="An HTML page to write.")] = None,
    risk: Annotated[
        str | None, Option(metavar="COL", help="Which risk to explain, if the model gives several.")
    ] = None,
    threshold: Annotated[
        float | None, Option(metavar="P", help="The risk to get under (the model's unless given).")
    ] = None,
    unit: o.Unit = None,
    sheet: o.Sheet = None,
    names: o.Names = None,
    decimal: o.Decimal = None,
) -> None:
    """Give the reasons for one patient's risk."""
    from diarisk import api
    from diarisk.cli import display
    from diarisk.data.reading import read_table, table_path
    from diarisk.files import at_home, check_output_file
    from diarisk.model.case import Case
    from diarisk.report.patient import patient_page

    if out is not None:
        if out.suffix.lower() not in (".html", ".htm"):
            raise InputError(f"The page is HTML. Give --out a name such as {out.stem}.html.")
        out = at_home(out)
        check_output_file(out, [model], table_path(data))
    risk_model = api.load(model)
    table = read_table(
        data, sheet=sheet, names=o.column_names(names), decimal=decimal, as_text=True
    )
    row = _checked(row, len(table), data)
    # The whole table is read, as `predict` reads it, so that both give this patient the same risk.
    patient = risk_model.intake(table, o.stated_units(unit)).row(row - 1)
    case = Case.of(risk_model, patient, output=risk, threshold=threshold)
    page = patient_page(case, f"Row {row:,} of {Path(data).name}")
    _show(page)
    if out is not None:
        from diarisk.report.render import write_page  # Matplotlib is slow to import

        write_page(page, out)
        display.say(f"\nPage: {out}")


def _checked(row: int | None, rows: int, data: str) -> int:
    if row is None and rows == 1:
        return 1
    if row is None or not 1 <= row <= rows:
        raise InputError(
            f"Choose a patient with --row, from 1 to {rows:,}: that is how many rows {data} has, "
            "not counting the header."
        )
    return row


def _show(page: "Page") -> None:
    """The page's words and numbers, without its figure."""
    from rich.console import Console

    from diarisk.cli.display import plain
    from diarisk.report.document import KeyFigures, Notice, Paragraph, Table

    console = Console(width=min(Console().width, WIDTH))
    console.print(plain(page.subtitle, "dim"))
    for section in page.sections:
        console.print(plain(f"\n{section.title}", "bold"))
        for block in section.blocks:
            match block:
                case KeyFigures(cells):
                    for name, cell in cells.items():
                        aside = f" ({cell.aside})" if cell.aside else ""
                        console.print(plain(f"{name}: {cell.text}{aside}"))
                case Paragraph(text, lead):
                    console.print(plain(f"{lead} {text}".strip()))
                case Notice(title, items):
                    console.print(plain(f"{title}: {'; '.join(items)}", "yellow"))
                case Table():
                    console.print(_grid(block), plain(block.note, "dim"), sep="\n")


def _grid(table: "Table") -> object:
    from rich.table import Table as Grid

    from diarisk.cli.display import plain

    grid = Grid(box=None, pad_edge=False)
    for i, name in enumerate(table.columns):
        grid.add_column(plain(str(name)), justify="left" if i < table.text_columns else "right")
    for row in table.rows:
        grid.add_row(*(plain(str(cell)) for cell in row.cells))
    return grid
