"""A built wheel has everything that the package reads."""

import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_wheel_holds_every_file_of_the_package(tmp_path):
    command = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(command, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        packed = {name for name in wheel.namelist() if name.startswith("diarisk/")}
    files = (path for path in (ROOT / "src" / "diarisk").rglob("*") if path.is_file())
    source = {p.relative_to(ROOT / "src").as_posix() for p in files if "__pycache__" not in p.parts}
    assert packed == source
