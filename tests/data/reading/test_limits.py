import bz2
import gzip
import zipfile

import pandas as pd
import pytest

from diarisk.data.reading import iter_tables, limits, read_table
from diarisk.errors import InputError

TABLE = b"a,b\n" + b"1,2\n" * 100_000


def test_too_many_columns(tmp_path):
    (tmp_path / "t.csv").write_text(",".join(f"c{i}" for i in range(10_001)))
    with pytest.raises(InputError, match="10,001 columns, and the limit is 10,000"):
        read_table(tmp_path / "t.csv")


def test_too_many_cells(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CELLS", 1000)
    (tmp_path / "t.csv").write_bytes(TABLE)
    pd.DataFrame({"a": range(1001)}).to_parquet(tmp_path / "t.parquet")
    for name in ("t.csv", "t.parquet"):
        with pytest.raises(InputError, match="the limit is 1,000 cells"):
            read_table(tmp_path / name)


def test_the_size_limit_is_for_whole_reads_only(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 100_000)
    (tmp_path / "t.gz").write_bytes(gzip.compress(TABLE))
    with pytest.raises(InputError, match="once unpacked"):
        read_table(tmp_path / "t.gz")
    assert sum(map(len, iter_tables(tmp_path / "t.gz"))) == 100_000


def test_archives_that_swell(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "EXPANSION_APPLIES_FROM", 100_000)
    (tmp_path / "t.bz2").write_bytes(bz2.compress(TABLE))
    for name, member in (("t.zip", "t.csv"), ("t.xlsx", "[Content_Types].xml")):
        with zipfile.ZipFile(tmp_path / name, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(member, TABLE)
    for name in ("t.bz2", "t.zip", "t.xlsx"):
        for read in (read_table, lambda path: list(iter_tables(path))):
            with pytest.raises(InputError, match="more than 500 times its size"):
                read(tmp_path / name)


def test_a_line_without_end(tmp_path):
    (tmp_path / "t.csv").write_bytes(b"a" * (9 << 20))
    with pytest.raises(InputError, match="a line longer than"):
        read_table(tmp_path / "t.csv")
