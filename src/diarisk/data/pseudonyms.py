"""Keyed SHA-256 pseudonyms. Unkeyed hashes of record numbers could be undone by trying them all."""

import hmac
import os
import secrets
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from platformdirs import user_config_path

from diarisk.errors import InputError

KEY_VARIABLE = "DIARISK_PSEUDONYM_KEY"
_SHORTEST_KEY = 16


def pseudonyms(identifiers: Iterable[str]) -> list[str]:
    """HMAC-SHA-256 (RFC 2104) of each identifier. The same key gives the same pseudonyms."""
    key = _key()
    return [hmac.digest(key, text.encode(), "sha256").hex() for text in identifiers]


def _key() -> bytes:
    key, origin = os.environ.get(KEY_VARIABLE), KEY_VARIABLE
    if not key:
        path = user_config_path("diarisk") / "pseudonym.key"
        key, origin = _stored_key(path), str(path)
    if len(key) < _SHORTEST_KEY:
        raise InputError(
            f"The key in {origin} is too short to protect identifiers. "
            f"Use at least {_SHORTEST_KEY} random characters."
        )
    return key.encode()


def _stored_key(path: Path) -> str:
    try:
        if not path.exists():
            _create(path)
        return path.read_text("utf-8").strip()
    except OSError as error:
        raise InputError(
            f"Cannot keep the key for pseudonyms in {path}: {error.strerror}. "
            f"Set {KEY_VARIABLE} to a secret of your own instead."
        ) from error


def _create(path: Path) -> None:
    """Private from the start, and never in place of a key that another run has just made."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
        draft.write(secrets.token_hex(32))
        draft.flush()
        with suppress(FileExistsError):
            path.hardlink_to(draft.name)
