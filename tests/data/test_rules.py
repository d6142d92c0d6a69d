import numpy as np
import pandas as pd
import pytest

from diarisk.data.rules import meets
from diarisk.data.sheet import Sheet
from diarisk.data.spec import CohortSpec
from diarisk.errors import InputError

TABLE = pd.DataFrame(
    {
        "Age in years": [17, 18, 70, None],
        "BMI": [0, 17, 25, 31],
        "Sex": ["F", "male", "Female", None],
        "Site": [1, 2, 3, 3],
        "Pregnant": [0, 0, 0, 0],
    }
)
SHEET = Sheet.of(TABLE, CohortSpec())


@pytest.mark.parametrize(
    ("rule", "rows"),
    [
        ("age >= 18", [1, 2]),
        ("'Age in years'<18", [0]),
        ("bmi < 18.5", [1]),
        ("bmi is missing", [0]),
        ("sex is not missing", [0, 1, 2]),
        ("sex == female", [0, 2]),
        ('sex != "f"', [1]),
        ("site in (1, 3)", [0, 2, 3]),
        ("site not in [1]", [1, 2, 3]),
        ("pregnant = yes", []),
    ],
)
def test_rows_that_meet_a_rule(rule, rows):
    assert np.flatnonzero(meets(SHEET, rule)).tolist() == rows


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("adults only", "Cannot read the rule"),
        ("age > 18 and bmi > 25", "a rule of its own"),
        ("age > 17 + 1", "must end in a number"),
        ("sex == femal", "never has"),
        ("sex > 1", "holds text"),
        ("waist > 90", "no column 'waist'"),
    ],
)
def test_rules_that_cannot_be_applied(rule, message):
    with pytest.raises(InputError, match=message):
        meets(SHEET, rule)
