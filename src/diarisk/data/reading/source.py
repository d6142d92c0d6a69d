"""A file's bytes, unpacked, and which format they are in."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import IO, Any

from diarisk.data.reading import limits
from diarisk.errors import InputError

_COMPRESSED: dict[bytes, Any] = {b"\x1f\x8b": gzip, b"\xfd7zXZ": lzma, b"BZh": bz2}
_ZIP = b"PK\x03\x04"
# Content outranks the name: many an export called .xls is text, and many a .csv a workbook.
_SIGNATURES = {
    "workbook": rb"PK\x03\x04|\xd0\xcf\x11\xe0",
    "parquet": rb"PAR1[\x00-\x1f]",
    "sav": rb"\$FL[23]",
    "dta": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01",
    "xport": rb"HEADER RECORD\*{7}LIB",
    "sas7bdat": rb"\x00{12}\xc2\xea\x81\x60",
    "arff": rb"(?i)(\xef\xbb\xbf)?(\s|%[^\r\n]*+)*+@relation\s",
    "other": rb"%PDF|\x89PNG|\xff\xd8\xff|SQLite format|ARROW1|RD[XA]\d\n|X\n\x00|\x28\xb5\x2f\xfd"
    rb"|7z\xbc|Rar!|\x80[\x02-\x05]|(\xef\xbb\xbf)?\s*(\{\s*\"|\[\s*\{|<(?i:\?xml|!doc|html|table))",
}
_CONTROL = re.compile(rb"[\x01-\x08\x0e-\x19]")
_DAMAGE = (OSError, EOFError, NotImplementedError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)
_FORMATS = "CSV, TSV, Excel, ODS, Parquet, SPSS, Stata, SAS, XPT or ARFF"


@dataclass(frozen=True)
class Source:
    """A file that can be opened any number of times."""

    path: Path
    content: bytes | None = None

    @property
    def name(self) -> str:
        return self.path.name

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The unpacked bytes. What goes wrong in reading them becomes an `InputError`."""
        try:
            with ExitStack() as stack:
                yield self._unpacked(stack) if self.content is None else io.BytesIO(self.content)
        except FileNotFoundError:
            raise InputError(
                f"There is no file {self.path}. Check the name and the folder."
            ) from None
        except (PermissionError, IsADirectoryError) as error:
            raise InputError(
                f"Cannot open {self.path}: {error.strerror}. "
                "Name a file that you may read, and close it in other programs."
            ) from error
        except _DAMAGE as error:
            raise damaged(self.name, error) from error

    def blocks(self) -> Iterator[bytes]:
        """The unpacked bytes, a megabyte at a time."""
        with self.open() as stream:
            packed, size = self.path.stat().st_size, 0
            while block := stream.read(1 << 20):
                size += len(block)
                limits.check_expansion(self.name, packed, size)
                yield block

    def loaded(self) -> "Source":
        """The same file, unpacked once and held in memory."""
        if self.content is not None:
            return self
        if self.path.is_file():
            limits.check_size(self.name, self.path.stat().st_size)
        content = io.BytesIO()
        for block in self.blocks():
            content.write(block)
            limits.check_size(self.name, content.tell())
        return replace(self, content=content.getvalue())

    def format(self) -> str:
        """A key of `_SIGNATURES`, or "text"."""
        with self.open() as stream:
            start = stream.read(1 << 16)
        if not start:
            raise InputError(f"{self.name} is empty. Export it again.")
        found = next((name for name, sign in _SIGNATURES.items() if re.match(sign, start)), "text")
        binary = found == "text" and len(_CONTROL.findall(start)) > len(start) / 20
        if found == "other" or (binary and not start.startswith((b"\xff\xfe", b"\xfe\xff"))):
            raise InputError(f"{self.name} is not a table that can be read. Save it as {_FORMATS}.")
        return found

    def _unpacked(self, stack: ExitStack) -> IO[bytes]:
        file = stack.enter_context(self.path.open("rb"))
        start = file.peek(8)
        for signature, module in _COMPRESSED.items():
            if start.startswith(signature):
                return stack.enter_context(module.open(file))
        if start.startswith(_ZIP):
            archive = stack.enter_context(zipfile.ZipFile(file))
            if not {"[Content_Types].xml", "content.xml"} & set(archive.namelist()):
                return stack.enter_context(self._only_member(archive))
            file.seek(0)
        return file

    def _only_member(self, archive: zipfile.ZipFile) -> IO[bytes]:
        members = [
            member
            for member in archive.infolist()
            if not member.is_dir() and not is_incidental(PurePosixPath(member.filename).name)
        ]
        if len(members) != 1:
            listed = ", ".join(member.filename for member in members[:10]) or "none"
            raise InputError(
                f"{self.name} must hold one table, but its files are: {listed}. "
                "Unpack it, and name the file that you mean."
            )
        limits.check_expansion(self.name, members[0].compress_size, members[0].file_size)
        try:
            return archive.open(members[0])
        except RuntimeError as error:
            raise InputError(
                f"{self.name} has a password or an unusual compression. Unpack it first."
            ) from error


def is_incidental(name: str) -> bool:
    """Whether a file beside a table is a system's litter or a note, such as `_SUCCESS`."""
    return name.lower().startswith((".", "_", "~$", "readme", "licen", "thumbs.db", "desktop.ini"))


def damaged(name: str, error: Exception | str) -> InputError:
    """The refusal for a file that its library cannot parse."""
    return InputError(
        f"{name} is damaged or cut short ({error}). Copy or export it again, as {_FORMATS}."
    )
