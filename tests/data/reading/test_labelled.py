import numpy as np
import pandas as pd
import pyreadstat
import pytest

from diarisk.data.reading import read_table
from diarisk.errors import InputError

FRAME = pd.DataFrame(
    {
        "sex": [1.0, 2, 2, 9],
        "glucose": [90.0, 999, 140, 0],
        "pain": [0.0, 4, 7, 10],
        "id": ["007", "008", "009", "010"],
    }
)
LABELS = {
    "sex": {1: "Male", 2: "Female", 9: "Refused"},
    "glucose": {999: "Not measured"},
    "pain": {0: "None", 10: "Worst"},
}


@pytest.mark.parametrize("write", [pyreadstat.write_sav, pyreadstat.write_dta])
def test_value_labels(tmp_path, write):
    write(FRAME, tmp_path / "t", variable_value_labels=LABELS)
    frame = read_table(tmp_path / "t")
    assert frame["sex"].tolist()[:3] == ["Male", "Female", "Female"] and pd.isna(frame["sex"][3])
    np.testing.assert_array_equal(frame["glucose"], [90, np.nan, 140, 0])
    assert frame["pain"].tolist() == [0, 4, 7, 10]
    assert frame["id"][0] == "007"


def test_declared_missing_codes(tmp_path):
    pyreadstat.write_sav(FRAME, tmp_path / "t.sav", missing_ranges={"glucose": [999]})
    np.testing.assert_array_equal(read_table(tmp_path / "t.sav")["glucose"], [90, np.nan, 140, 0])


@pytest.mark.parametrize("version", [5, 8])
def test_zero_is_zero_in_a_transport_file(tmp_path, version):
    pyreadstat.write_xport(FRAME, tmp_path / "t.xpt", file_format_version=version)
    assert read_table(tmp_path / "t.xpt")["glucose"].tolist() == [90, 999, 140, 0]


@pytest.mark.parametrize(
    "write", [pyreadstat.write_sav, pyreadstat.write_dta, pyreadstat.write_xport]
)
def test_a_file_cut_short(tmp_path, write):
    path = tmp_path / "t"
    write(pd.concat([FRAME] * 50), path)
    path.write_bytes(path.read_bytes()[:-1003])
    with pytest.raises(InputError, match="damaged or cut short"):
        read_table(path)
