"""`diarisk predict`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from diarisk.cli import options as o


def predict(
    model: o.Model,
    data: Annotated[str, Argument(metavar="DATA", help="The table of patients to score.")],
    out: Annotated[Path, Option(metavar="FILE", help="The table to write: CSV, Parquet or xlsx.")],
    unit: o.Unit = None,
    sheet: o.Sheet = None,
    names: o.Names = None,
    decimal: o.Decimal = None,
) -> None:
    """Add each patient's risk to a table."""
    from diarisk import api
    from diarisk.cli import display
    from diarisk.data.reading import read_table
    from diarisk.data.writing import write_table
    from diarisk.files import check_output_file

    check_output_file(out, [model, data])
    risk_model = api.load(model)
    table = read_table(
        data, sheet=sheet, names=o.column_names(names), decimal=decimal, as_text=True
    )
    scored = risk_model.predict(table, o.stated_units(unit))
    write_table(scored, out)
    display.show_predictions(risk_model, scored, out)
