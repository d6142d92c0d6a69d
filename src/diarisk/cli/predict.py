"""`diarisk predict`."""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from diarisk.cli import options as o


def predict(
    model: o.Model,
    data: Annotated[str, Argument(metavar="DATA", help="The table to score: a file or a folder.")],
    out: Annotated[Path, Option(metavar="FILE", help="The table to write: CSV, Parquet or xlsx.")],
    explain: Annotated[
        bool, Option("--explain", help="Add what each predictor contributes to the risk.")
    ] = False,
    interval: Annotated[bool, Option("--interval", help="Add each risk's 95 % limits.")] = False,
    unit: o.Unit = None,
    sheet: o.Sheet = None,
    names: o.Names = None,
    decimal: o.Decimal = None,
    workers: o.Workers = None,
    scheduler: o.Scheduler = None,
) -> None:
    """Add each patient's risk to a table."""
    from diarisk import api
    from diarisk.cli import display
    from diarisk.data.reading import count_rows, iter_tables, table_path
    from diarisk.files import at_home, check_output_file
    from diarisk.model.batch import ROWS_PER_FRAME, Request, score_to_file

    out, source = at_home(out), table_path(data)
    check_output_file(out, [model], source)
    risk_model, request = api.load(model), Request(o.stated_units(unit), explain, interval)
    columns = o.column_names(names)
    read = partial(
        iter_tables, data, rows=ROWS_PER_FRAME, sheet=sheet, names=columns, decimal=decimal
    )
    is_pipe = source.is_fifo() or source.is_char_device()  # which can be read only once
    with display.progress_bars() as progress:
        tally = score_to_file(
            risk_model,
            list(read()).copy if is_pipe else read,
            out,
            request,
            workers=workers,
            scheduler=scheduler,
            progress=progress,
            expected_rows=count_rows(data),
        )
    display.show_predictions(risk_model, tally, out)
