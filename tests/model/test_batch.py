import numpy as np
import pandas as pd
import pytest

import diarisk
from diarisk import InputError
from diarisk.data import parts
from diarisk.data.reading import count_rows, iter_tables, read_table
from diarisk.data.writing import TableWriter
from diarisk.model.batch import Request, score_to_file
from tests.synthetic import QUICK, clinic_table

SIZES = [7, 59, 1000]


@pytest.fixture(scope="module")
def model():
    table = clinic_table().assign(Marker=lambda t: (t["Diabetes"] == "yes") + t["Age"] % 5 / 2)
    return diarisk.fit(table, **QUICK, models="logistic")


def patients():
    return clinic_table(60, seed=1).drop(columns="Diabetes").assign(Marker=1).astype(object)


def streamed(model, source, rows, request=Request(), **options):  # noqa: B008 (it is frozen)
    out = source.with_name("scored.parquet")
    tally = score_to_file(model, lambda: iter_tables(source, rows=rows), out, request, **options)
    return pd.read_parquet(out), tally


def assert_as_whole(model, table, path, rows, **dialect):
    table.to_csv(path, index=False, **dialect)
    whole = model.predict(read_table(path, as_text=True))
    pd.testing.assert_frame_equal(streamed(model, path, rows)[0], whole, rtol=1e-12)


@pytest.mark.parametrize("rows", SIZES)
def test_explanations_and_limits_are_those_of_the_whole_table(model, tmp_path, rows):
    table = clinic_table(150, seed=2).assign(Marker=1.5)
    table.iloc[3] = np.nan
    table.to_parquet(tmp_path / "in.parquet")
    scored, tally = streamed(model, tmp_path / "in.parquet", rows, Request(None, True, True))
    pd.testing.assert_frame_equal(scored, model.explain(table, interval=True), atol=1e-12)
    assert (tally.rows, tally.unscored, tally.flagged) == (150, 1, (scored["flags"] != "").sum())


@pytest.mark.parametrize("rows", SIZES)
@pytest.mark.parametrize(
    ("column", "first", "last"),
    [
        ("Glucose", 100, 5.5),  # alone in a frame, it would be refused as another unit
        ("Marker", "1,234", "2,5"),  # only the last row shows that the first is no thousand
        ("Family history", "-", "+"),  # without the plus, a dash is missing
    ],
)
def test_what_a_column_shows_holds_in_every_frame(model, tmp_path, rows, column, first, last):
    table = patients()
    table.loc[[0, 59], column] = [first, last]
    assert_as_whole(model, table, tmp_path / "in.csv", rows)


@pytest.mark.parametrize("rows", SIZES)
def test_a_file_with_decimal_commas(model, tmp_path, rows):
    assert_as_whole(
        model, patients().infer_objects(), tmp_path / "in.csv", rows, sep=";", decimal=","
    )


@pytest.mark.parametrize("rows", SIZES)
def test_a_wrong_unit_is_refused_and_nothing_is_written(model, tmp_path, rows, monkeypatch):
    monkeypatch.setattr(parts, "UNIT_SAMPLE", 30)
    table = patients()
    table.loc[10:, "Glucose"] /= 18
    table.to_csv(tmp_path / "in.csv", index=False)
    with pytest.raises(InputError, match="'Glucose' look like mmol/L"):
        streamed(model, tmp_path / "in.csv", rows)
    assert [path.name for path in tmp_path.iterdir()] == ["in.csv"]


def test_a_folder_is_one_table_and_skipped_rows_are_named(model, tmp_path):
    folder, table = tmp_path / "parts", patients()
    folder.mkdir()
    (folder / "a.csv").write_text(table[:40].to_csv(index=False) + "Total,,,,,\n")
    (folder / "b.csv").write_text(table[40:].to_csv(index=False))
    told = []
    options = {"progress": lambda *step: told.append(step), "expected_rows": count_rows(folder)}
    scored, tally = streamed(model, folder, 25, **options)
    np.testing.assert_allclose(scored["risk"], model.predict(table)["risk"])
    assert len(tally.notes) == 1 and tally.notes[0].startswith("a.csv: Left out")
    assert "row 42" in tally.notes[0]
    assert [step[1:] for step in told] == [(25, 63), (40, 63), (60, 63), (60, 60)]


def test_reading_keeps_only_a_few_frames_ahead_of_writing(model, tmp_path, monkeypatch):
    written, leads, table = [], [], patients()
    write = TableWriter.write
    monkeypatch.setattr(TableWriter, "write", lambda *both: written.append(write(*both)))

    def frames():
        for read in range(1, 21):
            leads.append(read - len(written))
            yield table.copy()

    assert score_to_file(model, frames, tmp_path / "out.csv", Request(), workers=2).rows == 1200
    assert max(leads) == 3


def test_a_late_fault_leaves_an_earlier_output_alone(model, tmp_path):
    (tmp_path / "scored.parquet").write_text("earlier")
    (tmp_path / "in.csv").write_text(patients().to_csv(index=False) + "1,2,3,4,5,6,7,8\n")
    with pytest.raises(InputError, match=r"Row 62 of in\.csv"):
        streamed(model, tmp_path / "in.csv", 7)
    assert (tmp_path / "scored.parquet").read_text() == "earlier"


@pytest.mark.parametrize(
    "cell", [1.5, np.float32(1.1), "1,5", "1,234", "1.234", "<2", "high", None, pd.NA, np.inf, True]
)
@pytest.mark.parametrize("decimal", [".", ","])
def test_a_row_alone_is_read_as_among_others(model, cell, decimal):
    table = patients()[:1].assign(Marker=[cell]).iloc[[0, 0]].infer_objects()
    table.attrs["decimal"] = decimal
    try:
        together = model.predict(table)[:1]
    except InputError:
        with pytest.raises(InputError, match="could mean"):
            model.predict(table[:1])
    else:
        pd.testing.assert_frame_equal(model.predict(table[:1]), together, rtol=1e-12)


def test_a_large_batch_is_shared_among_cores_in_order(model):
    table = patients().infer_objects()
    many = model.predict(pd.concat([table] * 300))["risk"]
    np.testing.assert_allclose(many, np.tile(model.predict(table)["risk"], 300), rtol=1e-12)
