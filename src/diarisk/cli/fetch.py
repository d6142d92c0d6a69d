"""`diarisk fetch`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

_STEPS = 1000


def fetch(
    name: Annotated[str, Argument(metavar="NAME", help="nhanes, brfss or sylhet.")],
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Where to keep it (your cache unless given).")
    ] = None,
) -> None:
    """Download a public data set from its publisher."""
    from diarisk.cli import display
    from diarisk.data.public import sources

    name = name.lower()
    with display.progress_bars() as progress:
        path = sources.fetch(
            name, out, lambda share: progress("Downloading", int(share * _STEPS), _STEPS)
        )
    display.say(sources.DATA_SETS[name].credit)
    display.say(f"Give this as DATA: {path}")
