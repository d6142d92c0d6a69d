"""`diarisk predict`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from diarisk.cli import options as o


def predict(
    model: o.Model,
    data: Annotated[str, Argument(metavar="DATA", help="The table of patients to score.")],
    out: Annotated[Path, Option(metavar="FILE", help="The table to write: CSV, Parquet or xlsx.")],
    explain: Annotated[
        bool, Option("--explain", help="Add what each predictor contributes to the risk.")
    ] = False,
    interval: Annotated[bool, Option("--interval", help="Add each risk's 95 % limits.")] = False,
    unit: o.Unit = None,
    sheet: o.Sheet = None,
    names: o.Names = None,
    decimal: o.Decimal = None,
) -> None:
    """Add each patient's risk to a table."""
    from threadpoolctl import threadpool_limits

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
    units = o.stated_units(unit)
    if explain:
        # Each core has a block of patients, and BLAS's own threads would only compete with them.
        with threadpool_limits(1), display.progress_bars() as progress:
            scored = risk_model.explain(table, units, interval=interval, progress=progress)
    else:
        scored = risk_model.predict(table, units, interval=interval)
    write_table(scored, out)
    display.show_predictions(risk_model, scored, out)
