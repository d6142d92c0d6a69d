"""The `diarisk` command. Commands import what they need when they run, so that help is quick."""

import gc
import io
import os
import sys
from typing import Annotated

import typer

from diarisk import __version__
from diarisk.cli.check import check
from diarisk.cli.explain import explain
from diarisk.cli.fetch import fetch
from diarisk.cli.predict import predict
from diarisk.cli.reproduce import reproduce
from diarisk.cli.screening import build_screening
from diarisk.cli.serve import serve
from diarisk.cli.study import fit, study
from diarisk.cli.validate import validate
from diarisk.errors import InputError

BAD_INPUT, INTERRUPTED = 2, 130

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # they can show local variables, and so patients
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for command in (
    study,
    fit,
    check,
    validate,
    predict,
    explain,
    reproduce,
    serve,
    fetch,
    build_screening,
):
    app.command()(command)


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"diarisk {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Build, validate, explain and serve type 2 diabetes risk models.

    diarisk supports decisions and does not diagnose. Try: diarisk study pima --out pima-study
    """


def main() -> None:
    gc.set_threshold(50_000)  # at the usual 700, collecting takes a sixth of the time of imports
    if isinstance(sys.stdout, io.TextIOWrapper):  # a redirected one may have no "²" or "≥"
        sys.stdout.reconfigure(errors="replace")
    try:
        app(prog_name="diarisk")
    except InputError as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(BAD_INPUT)
    except MemoryError:
        typer.echo("Error: Memory ran out. Use fewer --workers, rows or columns.", err=True)
        sys.exit(BAD_INPUT)
    except SystemExit as stop:
        if stop.code != INTERRUPTED:
            raise
        typer.echo("Stopped. Nothing was left half written.", err=True)
        os._exit(INTERRUPTED)  # drafts are gone by now; a normal exit would wait for running fits
