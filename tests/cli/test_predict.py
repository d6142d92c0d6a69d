import os
import threading

import pandas as pd

PATIENTS = "age,sex,bmi\n54,female,31\n\n61,male,27\n"


def test_a_folder_is_scored_and_rows_left_out_are_named(run, tmp_path):
    (tmp_path / "members").mkdir()
    for name in ("a.csv", "b.csv"):
        (tmp_path / "members" / name).write_text(PATIENTS)
    outcome = run("predict", "screening", "members", "--out", "scored.parquet", "--workers", 1)
    assert "b.csv: Left out as empty rows or notes: row 3.\nWrote 4 rows" in outcome.out
    risk = pd.read_parquet("scored.parquet")["risk"]
    assert risk.notna().all() and risk[:2].tolist() == risk[2:].tolist()

    outcome = run("predict", "screening", "members", "--out", "members/scored.csv")
    assert outcome.status == 2 and "would become part of the table members" in outcome.err


def test_a_pipe_is_read_once(run, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_text, args=[PATIENTS], daemon=True).start()
    assert "Wrote 2 rows" in run("predict", "screening", pipe, "--out", "scored.csv").out
