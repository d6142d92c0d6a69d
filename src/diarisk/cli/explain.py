"""`diarisk explain`."""

from typing import Annotated

from typer import Argument, Option, echo

from diarisk.cli import options as o


def explain(
    model: o.Model,
    data: Annotated[str, Argument(metavar="DATA", help="The table that holds the patient.")],
    row: Annotated[int, Option(metavar="N", help="The patient's row, counted from 1.")] = 1,
) -> None:
    """Give the reasons for one patient's risk."""
    from diarisk import api

    echo(api.load(model).predict(api.read(data).iloc[[row - 1]]).T)
