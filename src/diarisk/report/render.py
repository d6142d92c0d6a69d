"""From a `Page` to one HTML file that needs nothing else."""

import hashlib
from base64 import b64encode
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from diarisk import __version__
from diarisk.files import atomic_file
from diarisk.report.document import Page
from diarisk.report.figures.canvas import Picture, picture


def write_page(page: Page, path: Path, figures: Path | None = None) -> None:
    """Write the page and, given a folder for them, each of its figures as SVG and PNG."""
    png = figures is not None
    pictures = {f.name: picture(f.draw, png, stamp=f.mark or page.mark) for f in page.figures}
    if len(pictures) < len(page.figures):
        raise ValueError("Two figures of one page have the same name.")
    if figures is not None:
        for name, drawn in pictures.items():
            _write(figures / f"{name}.svg", drawn.svg)
            _write(figures / f"{name}.png", drawn.png)
    _write(path, _html(page, pictures).encode(errors="replace"))


def _html(page: Page, pictures: Mapping[str, Picture]) -> str:
    environment = Environment(
        loader=PackageLoader("diarisk.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"base64": _base64, "kind": lambda block: type(block).__name__}
    style = files("diarisk.report").joinpath("templates/style.css").read_text(encoding="utf-8")
    return environment.get_template("page.html").render(
        page=page,
        pictures=pictures,
        style=style,
        style_hash=hashlib.sha256(style.encode()).digest(),
        version=__version__,
    )


def _base64(content: bytes) -> str:
    return b64encode(content).decode()


def _write(path: Path, content: bytes) -> None:
    with atomic_file(path) as draft:
        draft.write_bytes(content)
