"""About how many rows a table has, for a progress bar."""

from diarisk.data.reading.source import Source


def expected_rows(file: Source) -> int:
    """Lines of text, or the rows that Parquet declares. 0 for formats that are read whole."""
    kind = file.format()
    if kind == "parquet":
        from diarisk.data.reading.parquet import declared_rows

        return declared_rows(file)
    if kind != "text":
        return 0
    return sum(block.count(b"\n") or block.count(b"\r") for block in file.blocks())
