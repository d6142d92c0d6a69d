import pytest

from diarisk.data.reading import read_table
from diarisk.errors import InputError

ARFF = """% A comment
@RELATION cohort
@attribute id string
@attribute 'body mass' numeric
@attribute class{no,'yes, treated'}

@data
007, 33.6, 'yes, treated'
% Another
008,?,no
"""


def test_arff(tmp_path):
    (tmp_path / "t.arff").write_text(ARFF)
    assert read_table(tmp_path / "t.arff").fillna(-1).to_dict("list") == {
        "id": ["007", "008"],
        "body mass": [33.6, -1],
        "class": ["yes, treated", "no"],
    }


@pytest.mark.parametrize(("row", "message"), [("9,1", "Row 11 .* 2 values"), ("{1 3}", "sparse")])
def test_bad_rows(tmp_path, row, message):
    (tmp_path / "t.arff").write_text(ARFF + row)
    with pytest.raises(InputError, match=message):
        read_table(tmp_path / "t.arff")
