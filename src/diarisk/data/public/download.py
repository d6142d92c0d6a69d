"""One file from a publisher, with retries and resumption. It appears whole or not at all."""

import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from http import HTTPStatus
from http.client import HTTPException, HTTPResponse
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from diarisk import __version__
from diarisk.errors import InputError

MAX_BYTES = 512 * 1024**2
PAUSES = (1.0, 2.0, 4.0, 8.0)
"""The seconds to wait before each further attempt."""
TIMEOUT = 30
_CHUNK = 64 * 1024
_WORTH_RETRYING = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)

OnBytes = Callable[[int, int | None], None]
"""Told the bytes so far, and the file's size if that is known."""


@dataclass(frozen=True)
class Remote:
    url: str
    name: str
    """What the file is called on disk."""
    is_genuine: Callable[[Path], bool]
    """Servers answer for a missing file with a web page and status 200, so the body is checked."""


def download(remote: Remote, folder: Path, on_bytes: OnBytes) -> None:
    """Fetch the file unless a sound copy is there. A part left by an earlier run is continued."""
    target = folder / remote.name
    if target.is_file() and remote.is_genuine(target):
        return
    part = _Part(folder / f".{remote.name}.part")
    for pause in (*PAUSES, None):
        if (problem := _attempt(remote, part, on_bytes)) is None:
            part.path.replace(target)
            part.discard()
            return
        if pause is not None:
            time.sleep(pause)
    raise InputError(
        f"Cannot download {remote.url}: {problem}. Check the connection and run the command "
        f"again, which continues where it stopped, or save the file yourself as {target}."
    )


@dataclass(frozen=True)
class _Part:
    """An unfinished download, and beside it the server's mark of which version it is part of."""

    path: Path

    @property
    def _mark(self) -> Path:
        return self.path.with_suffix(".version")

    @property
    def size(self) -> int:
        return self.path.stat().st_size if self.path.exists() else 0

    def range_headers(self) -> dict[str, str]:
        """Asks for the rest if the file is unchanged, and else for it all (RFC 9110, 13.1.5)."""
        if not (self.size and self._mark.exists()):
            return {}
        return {"Range": f"bytes={self.size}-", "If-Range": self._mark.read_text("latin-1")}

    def begin(self, response: HTTPResponse) -> None:
        self.discard()
        tag = response.headers.get("ETag", "W/")
        if version := response.headers.get("Last-Modified") if tag.startswith("W/") else tag:
            self._mark.write_text(version, "latin-1")

    def discard(self) -> None:
        self.path.unlink(missing_ok=True)
        self._mark.unlink(missing_ok=True)


def _attempt(remote: Remote, part: _Part, on_bytes: OnBytes) -> str | None:
    """What went wrong, if it may go right next time."""
    headers = {"User-Agent": f"diarisk/{__version__}", **part.range_headers()}
    try:
        with urlopen(Request(remote.url, headers=headers), timeout=TIMEOUT) as response:
            _receive(remote, response, part, on_bytes)
    except HTTPError as error:
        error.close()
        problem = f"the server answers {error.code}"
        if error.code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
            part.discard()
        elif error.code < 500 and error.code not in _WORTH_RETRYING:
            raise InputError(
                f"Cannot download {remote.url}: {problem}. The file may have moved; find it on the "
                f"publisher's site and save it as {part.path.with_name(remote.name)}."
            ) from error
        return problem
    except (OSError, HTTPException) as error:
        return str(getattr(error, "reason", error))
    if remote.is_genuine(part.path):
        return None
    part.discard()
    return "the server sent something other than the data file"


def _receive(remote: Remote, response: HTTPResponse, part: _Part, on_bytes: OnBytes) -> None:
    if response.status != HTTPStatus.PARTIAL_CONTENT:
        part.begin(response)
    elif not re.match(rf"bytes {part.size}-", response.headers.get("Content-Range", "")):
        part.discard()
        raise HTTPException("the server sent the wrong part of the file")
    done = part.size
    size = None if response.length is None else done + response.length
    with part.path.open("ab") as file:
        while max(done, size or 0) <= MAX_BYTES and (chunk := response.read1(_CHUNK)):
            done += file.write(chunk)
            on_bytes(done, size)
    if max(done, size or 0) > MAX_BYTES:
        part.discard()
        raise InputError(
            f"{remote.url} is over the limit of {MAX_BYTES // 1024**2} MB, so it is not the "
            "data file. Download that yourself from the publisher's site."
        )
    if size is not None and done < size:
        raise HTTPException("the connection was lost")
