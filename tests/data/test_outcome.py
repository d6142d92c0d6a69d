import numpy as np
import pandas as pd
import pytest

from diarisk.errors import InputError
from tests.data.cohorts import build, clinic, codes

TABLE = clinic(120)


def with_outcome(cells, **settings):
    outcome = pd.Series(np.resize(np.array(cells, dtype=object), 120)).infer_objects()
    return build(TABLE.assign(Outcome=outcome), **settings)


@pytest.mark.parametrize(
    ("cells", "settings", "classes", "y"),
    [
        ([1.0, 0.0], {}, ("0", "1"), [1, 0]),
        ([True, False], {}, ("False", "True"), [1, 0]),
        (["Yes", "Yes", "y ", "1", "No"], {}, ("No", "Yes"), [1, 1, 1, 1, 0]),
        (["Diabetic", "Non-diabetic"], {}, ("Non-diabetic", "Diabetic"), [1, 0]),
        (["DM+", "DM-"], {}, ("DM-", "DM+"), [1, 0]),
        (["Diabetes", "Not diabetes"], {}, ("Not diabetes", "Diabetes"), [1, 0]),
        ([9, 1, 0], {}, ("0", "1"), [1, 0]),
        ([9, 1, 2], {"event": 1}, ("2", "1"), [1, 0]),
        ([9, 1, 2], {"event": 9}, ("not 9", "9"), [1, 0, 0]),
        (["Lost to follow-up", "yes", "no"], {"event": "yes"}, ("no", "yes"), [1, 0]),
        ([2, 0, 1], {}, ("0", "1", "2"), [2, 0, 1]),
        (["Y", "N", "P", "Y "], {}, ("N", "P", "Y"), [2, 0, 1, 2]),
        (
            ["diabetes", "normal", "Pre-diabetes"],
            {},
            ("normal", "Pre-diabetes", "diabetes"),
            [2, 0, 1],
        ),
        ([1, 2], {"event": 1}, ("2", "1"), [1, 0]),
        ([0, 1], {"event": "0"}, ("1", "0"), [1, 0]),
        (["No", "No", "n", "Yes"], {"event": "1"}, ("No", "Yes"), [0, 0, 0, 1]),
        ([0, 1, 2], {"event": "1"}, ("not 1", "1"), [0, 1, 0]),
        (["N", "P", "Y"], {"event": "y"}, ("not Y", "Y"), [0, 0, 1]),
        (["b", "c", "a"], {"classes": ["c", "b", "a"]}, ("c", "b", "a"), [1, 0, 2]),
    ],
)
def test_classes_come_in_order_of_severity(cells, settings, classes, y):
    cohort = with_outcome(cells, **settings)
    assert (cohort.classes, cohort.y[: len(y)].tolist()) == (classes, y)


@pytest.mark.parametrize(
    ("cells", "settings", "message"),
    [
        ([1, 2], {}, "values '1' and '2', and it is not obvious.*--event"),
        ([1, 2, 3], {}, "not obvious"),
        ([0, 1] * 40 + [2], {}, "is 2 in only . rows?, which may be a slip"),
        (["yes", "no", "maybe"], {}, "not obvious"),
        (["A", "B"], {"event": "C"}, "--event: the outcome 'Outcome' is never 'C'"),
        (["a", "b", "c"], {"classes": ["a", "b"]}, "cover each value once"),
        (["Yes", "Y"], {}, "only one class"),
        ([1], {"event": "1"}, "only one class"),
        (range(50), {}, "50 different values.*ada:diabetes"),
        ([0, 1], {"outcome": None}, "--outcome COL.*Likely columns: 'Outcome'"),
        ([0, 1], {"outcome": "Outcom"}, r"Did you mean 'Outcome'\?"),
        ([0, 1], {"outcome": "ada:type2"}, "derived outcomes are ada:diabetes"),
    ],
)
def test_it_stops_and_asks(cells, settings, message):
    with pytest.raises(InputError, match=message):
        with_outcome(list(cells), **settings)


def test_a_missing_outcome_leaves_through_the_flow():
    cohort = with_outcome(["yes", None, "no", "Unknown"])
    assert [(step.removed, step.remaining) for step in cohort.flow] == [(0, 120), (60, 60)]
    assert cohort.rows.tolist() == list(range(0, 120, 2))


def test_bands_cut_the_values_as_recorded():
    table = TABLE.drop(columns="Outcome").assign(FPG=np.resize([0, 69, 70, 99, 100, 126], 120))
    bands = {"cuts": [70, 100, 126], "labels": ["diabetes", "normal", "prediabetes", "diabetes"]}
    cohort = build(table, outcome="fpg", bands=bands)
    assert cohort.classes == ("normal", "prediabetes", "diabetes")
    assert cohort.y[:6].tolist() == [2, 2, 0, 0, 1, 2]
    assert codes(cohort, "FPG") == {"defines_outcome"}
    assert "FPG" in build(table, outcome="fpg", bands=bands, keep=["FPG"]).schema.names
