"""How large a table may be. Each limit is checked before the memory is spent."""

from diarisk.errors import InputError

MAX_COLUMNS = 10_000
MAX_CELLS = 250_000_000
MAX_BYTES = 2 << 30
MAX_WORKBOOK_BYTES = 1 << 30
MAX_WORKBOOK_CELLS = 50_000_000
# Real tables shrink 5 to 50 times. Small files are let off, since they can do no harm.
MAX_EXPANSION = 500
EXPANSION_APPLIES_FROM = 128 << 20
# A streamed frame has at most this many cells, unless that is too few rows to show their style.
FRAME_CELLS, FEWEST_FRAME_ROWS = 2_000_000, 6_000


def frame_rows(wanted: int | None, columns: int) -> int | None:
    """How many rows to read at a time. None is all of them."""
    return wanted and min(wanted, max(FRAME_CELLS // max(columns, 1), FEWEST_FRAME_ROWS))


def check_shape(source: str, rows: int, columns: int, *, workbook: bool = False) -> None:
    """Refuse a table with too many columns or cells."""
    if columns > MAX_COLUMNS:
        raise InputError(
            f"{source} has {columns:,} columns, and the limit is {MAX_COLUMNS:,}. "
            "Keep only the columns that you need, with one row for each patient."
        )
    limit = MAX_WORKBOOK_CELLS if workbook else MAX_CELLS
    if rows * columns > limit:
        raise InputError(
            f"{source} spans at least {rows:,} rows by {columns:,} columns, and the limit is "
            f"{limit:,} cells. Delete the rows and columns that you do not need, or split it."
        )


def check_size(source: str, size: int, *, workbook: bool = False) -> None:
    """Refuse more bytes than can be read at once."""
    limit = MAX_WORKBOOK_BYTES if workbook else MAX_BYTES
    if size > limit:
        raise InputError(
            f"{source} holds more than the limit of {limit >> 20:,} MB once unpacked. "
            "Keep only the columns that you need, or split it."
        )


def check_expansion(source: str, packed: int, unpacked: int) -> None:
    """Refuse a small archive that unpacks to a huge one."""
    if unpacked > max(EXPANSION_APPLIES_FROM, MAX_EXPANSION * packed):
        raise InputError(
            f"{source} unpacks to more than {MAX_EXPANSION} times its size, which is the limit. "
            "If you trust the file, unpack it yourself or save it as plain CSV."
        )
