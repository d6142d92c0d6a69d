"""Parquet, whole or a batch at a time."""

from collections.abc import Iterator

import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from diarisk.data.origin import set_origin
from diarisk.data.reading import limits
from diarisk.data.reading.columns import from_arrow
from diarisk.data.reading.source import Source, damaged


def declared_rows(source: Source) -> int:
    try:
        with source.open() as stream:
            return pyarrow.parquet.read_metadata(stream).num_rows
    except pa.ArrowException as error:
        raise damaged(source.name, error) from error


def read_parquet(source: Source, size: int | None = None) -> Iterator[pd.DataFrame]:
    """The rows, `size` at a time or all at once."""
    # Reading ahead, as Arrow does unless told, would keep the whole file in memory.
    done, lazily = 0, {"pre_buffer": False, "buffer_size": 1 << 16}
    try:
        with source.open() as stream, pyarrow.parquet.ParquetFile(stream, **lazily) as file:
            # pandas saves an index that has no name under this one; it is no variable.
            names = [n for n in file.schema_arrow.names if not n.startswith("__index_level_")]
            about, size = file.metadata, limits.frame_rows(size, len(names))
            limits.check_shape(source.name, min(size or about.num_rows, about.num_rows), len(names))
            groups = [about.row_group(i).total_byte_size for i in range(about.num_row_groups)]
            limits.check_size(source.name, max(groups, default=0) if size else sum(groups))
            if size and about.num_rows:
                parts = file.iter_batches(size, columns=names, use_threads=False)
            else:
                parts = [file.read(names, use_threads=False)]
            for part in parts:
                frame = from_arrow(pa.table(part))
                frame.index += done
                done += len(frame)
                yield set_origin(frame, source.name)
    except pa.ArrowException as error:
        raise damaged(source.name, error) from error
