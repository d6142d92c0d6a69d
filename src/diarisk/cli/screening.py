"""`diarisk build-screening`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def build_screening(
    out: Annotated[Path, Option(metavar="FILE", help="The model file to write.")],
    folder: Annotated[
        Path | None,
        Argument(metavar="FOLDER", help="CDC's files (those of `fetch nhanes` unless given)."),
    ] = None,
    figures: Annotated[
        Path | None, Option(metavar="FILE", help="Also validate it, and write the figures as JSON.")
    ] = None,
) -> None:
    """Rebuild the bundled screening model from NHANES."""
    from diarisk.cli import display
    from diarisk.data.public.sources import cache_folder
    from diarisk.studies.screening.rebuild import rebuild

    with display.progress_bars() as progress:
        model = rebuild(folder or cache_folder("nhanes"), out, figures, progress)
    display.say(model.card.calibration_statement)
    display.say(f"Model: {out}" + (f"\nFigures: {figures}" if figures else ""))
