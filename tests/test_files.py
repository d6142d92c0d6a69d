import errno

import pytest

from diarisk import InputError
from diarisk.files import atomic_file, atomic_folder, check_output_file


def test_an_interrupted_file_leaves_the_old_one_and_no_draft(tmp_path):
    path = tmp_path / "out.csv"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic_file(path) as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_a_full_disk_leaves_the_old_folder_and_names_the_cause(tmp_path):
    with atomic_folder(tmp_path / "study") as draft:
        (draft / "a").write_text("old")
    with (
        pytest.raises(InputError, match="No space left"),
        atomic_folder(tmp_path / "study") as draft,
    ):
        (draft / "a").write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert [path.name for path in tmp_path.iterdir()] == ["study"]
    assert (tmp_path / "study" / "a").read_text() == "old"


def test_an_output_may_not_be_an_input_under_another_name(tmp_path):
    (tmp_path / "data.csv").write_text("x")
    (tmp_path / "link.csv").symlink_to("data.csv")
    with pytest.raises(InputError, match="also an input"):
        check_output_file(tmp_path / "link.csv", [None, tmp_path / "data.csv"])


def test_an_output_under_a_file_is_refused_early(tmp_path):
    (tmp_path / "file").write_text("x")
    with pytest.raises(InputError, match="not a folder"):
        check_output_file(tmp_path / "file" / "deep" / "out.csv", [])
