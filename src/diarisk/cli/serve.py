"""`diarisk serve`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo


def serve(
    model: Annotated[
        str, Argument(metavar="MODEL", help="A model file, or screening, the bundled model.")
    ] = "screening",
    port: Annotated[
        int | None, Option(metavar="N", help="The port (8000 unless given; 0 takes a free one).")
    ] = None,
    host: Annotated[
        str | None,
        Option(metavar="ADDRESS", help="127.0.0.1 unless given. Any other needs authentication."),
    ] = None,
    workers: Annotated[
        int | None, Option(metavar="N", help="How many processes to run (1 unless given).")
    ] = None,
    config: Annotated[
        Path | None, Option(metavar="FILE", help="Settings, in TOML. Options win over it.")
    ] = None,
) -> None:
    """Serve a model: a dashboard, REST, FHIR and CDS Hooks."""
    from diarisk.service import server

    def announce(url: str) -> None:
        echo(f"Serving {model} at {url}\nThe API is described at {url}/docs. Ctrl-C stops it.")

    server.serve(model, config, announce, host=host, port=port, workers=workers)
