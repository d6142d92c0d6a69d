import errno
import os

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


def test_a_private_file_or_folder_stays_private_when_replaced(tmp_path):
    file, folder = tmp_path / "scored.csv", tmp_path / "study"
    file.touch(0o600)
    folder.mkdir(0o700)
    with atomic_file(file) as draft, atomic_folder(folder):
        draft.write_text("new")
    assert (file.stat().st_mode & 0o777, folder.stat().st_mode & 0o777) == (0o600, 0o700)


def test_a_pipe_is_not_replaced_by_a_file(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(InputError, match="pipe or a device"), atomic_file(tmp_path / "pipe"):
        pass
    assert (tmp_path / "pipe").is_fifo()


@pytest.mark.parametrize(
    ("out", "message"),
    [
        ("parts/scored.csv", "part of the table"),
        ("parts/new/scored.csv", "part of the table"),
        ("linked.csv", "also an input"),
    ],
)
def test_a_folder_that_is_read_is_left_as_it_is(tmp_path, out, message):
    (tmp_path / "parts").mkdir()
    (tmp_path / "linked.csv").write_text("x")
    (tmp_path / "parts" / "1.csv").symlink_to(tmp_path / "linked.csv")
    with pytest.raises(InputError, match=message):
        check_output_file(tmp_path / out, [], tmp_path / "parts")
