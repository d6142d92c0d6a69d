import datetime
import math
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from diarisk.data.cells import (
    is_missing,
    label,
    labels,
    looks_like_dates,
    number,
    parse_numbers,
    yes_no,
)
from diarisk.errors import InputError


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        (" 5.6 ", 5.6),
        ("5,6", 5.6),
        ("0,627", 0.627),
        (".5", 0.5),
        ("−3", -3),
        ("1.2E+02", 120),
        ("1,2E+02", 120),
        ("1,234.5", 1234.5),
        ("1.234,5", 1234.5),
        ("1\xa0234,5", 1234.5),
        ("1'234.5", 1234.5),
        ("2,50,000", 250000),
        ("1.234.567", 1234567),
        ("1.234", 1.234),
        ("6.5 %", 6.5),
        ("\uff11\uff12", 12),
        ('="007"', 7),
        (True, 1),
        (Decimal("2.5"), 2.5),
    ],
)
def test_numbers_as_people_write_them(cell, value):
    assert number(cell) == (value, False, False)


@pytest.mark.parametrize(
    "cell", ["high", "120/80", "30-39", "1.2.3", "31.01.2024", "1,23,4", "5 mg", "inf", "1e999"]
)
def test_other_text_is_unreadable(cell):
    read = number(cell)
    assert math.isnan(read.value) and read.unreadable


@pytest.mark.parametrize(("cell", "limit"), [("<0.5", 0.5), ("> 90", 90), ("≤0,1", 0.1)])
def test_a_censored_result_takes_its_limit(cell, limit):
    assert number(cell) == (limit, False, True)


@pytest.mark.parametrize(
    "cell", [None, np.nan, pd.NA, pd.NaT, "", " ", "NA", "n/a", "?", ".", "-", "#DIV/0!", "NULL"]
)
def test_spellings_of_missing(cell):
    assert label(cell) is None
    assert math.isnan(number(cell).value) and not number(cell).unreadable
    for dtype in (object, "str"):
        assert is_missing(pd.Series([cell, "7"], dtype=dtype)).tolist() == [True, False]


def test_none_is_an_answer_among_words_and_a_gap_among_numbers():
    assert labels(pd.Series(["None", "Weekly"])).tolist() == ["none", "weekly"]
    assert not parse_numbers(pd.Series(["None", "3"])).unreadable.any()


def test_a_dash_is_an_answer_only_beside_a_plus():
    assert labels(pd.Series(["+", "-"])).tolist() == ["+", "-"]
    assert is_missing(pd.Series(["yes", "-"])).tolist() == [False, True]
    assert label("-", levels=("-", "+")) == "-"


@pytest.mark.parametrize(
    "cells",
    [
        ["Female", " female ", "FEMALE", "Female.", "\uff26emale"],
        [1, 1.0, "1", "1.0", "1,0", np.float32(1)],
        [0.1, "0.10", "0,1", np.float32(0.1)],
        ["Köln", "Ko\u0308ln"],
    ],
)
def test_spellings_of_one_label_agree(cells):
    assert len(labels(pd.Series(cells, dtype=object)).categories) == 1


def test_identifiers_stay_apart():
    ids = ["007", "7", "12e3", "12000", "12345678901234567890", "12345678901234567891"]
    assert labels(pd.Series(ids)).tolist() == ids


def test_yes_and_no():
    assert all(yes_no(label(cell)) is True for cell in ["Yes", "yes ", "Y", "Positive", 1.0, True])
    assert all(yes_no(label(cell)) is False for cell in ["No", "n", "Negative", "0", False])
    assert all(yes_no(label(cell)) is None for cell in ["maybe", 2, ""])


def test_ordered_categories_keep_their_order():
    series = pd.Series(pd.Categorical(["High", "Low"], ["Low", "Mid", "High"], ordered=True))
    assert labels(series).categories.tolist() == ["low", "high"]


@pytest.mark.parametrize(
    "dtype", [float, "Float64", "Int64", "category", object, pd.ArrowDtype(pa.int64())]
)
def test_every_kind_of_column(dtype):
    series = pd.Series([2, None, 1], dtype=dtype)
    np.testing.assert_array_equal(parse_numbers(series).values, [2, np.nan, 1])
    assert is_missing(series).tolist() == [False, True, False]
    assert labels(series).codes.tolist() == [1, -1, 0]
    assert parse_numbers(series.iloc[:0]).values.shape == (0,)


@pytest.mark.parametrize(
    ("cells", "decimal", "first"),
    [
        (["1,234", "0,5"], None, 1.234),
        (["1,234", "0.5"], None, 1234),
        (["1.234", "0,5"], None, 1234),
        (["1,234", "987"], ".", 1234),
        (["1,234", "987"], ",", 1.234),
        (["1.234", "987"], ",", 1234),
        (["1.234", "0.627", "0.351", "0,5"], None, 1.234),
    ],
)
def test_the_column_or_the_stated_mark_settles_a_doubt(cells, decimal, first):
    assert parse_numbers(pd.Series(cells), decimal).values[0] == first


def test_an_unsettled_number_is_refused():
    with pytest.raises(
        InputError, match=r"'plt', row 2: '1,234' could mean 1.234 or 1234.*decimal"
    ):
        parse_numbers(pd.Series(["987", "1,234"], name="plt"))
    with pytest.raises(InputError, match="could mean"):
        parse_numbers(pd.Series(["1.234", "5,6"]), ".")
    assert parse_numbers(pd.Series(["a", "b", "1,234"])).unreadable.all()


CELLS = st.one_of(
    st.floats(-1e6, 1e6).map(repr),
    st.integers(-999, 10**6).map(str),
    st.sampled_from(["", "NA", "nan", "inf", "<0.5", "word", " 7 ", "+2", "1e3", "5.", "1_0"]),
)


@given(st.lists(CELLS, min_size=1, max_size=6))
def test_a_column_means_what_its_cells_mean(cells):
    series, each = pd.Series(cells, dtype="str"), [number(cell) for cell in cells]
    read = parse_numbers(series)
    np.testing.assert_array_equal(read.values, [cell.value for cell in each])
    assert read.unreadable.tolist() == [cell.unreadable for cell in each]
    assert read.censored.tolist() == [cell.censored for cell in each]
    assert is_missing(series).tolist() == [label(cell) is None for cell in cells]


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_a_float_survives_being_written_either_way(value):
    assert number(repr(value)).value == value
    assert number(repr(value).replace(".", ","), ",").value == value


def test_dates_that_lost_their_format_are_known_by_their_header():
    for name in ["Visit date", "visitDate", "DOB", "Geburtsdatum"]:
        assert looks_like_dates(pd.Series([45306, 20240131], name=name))
    assert not looks_like_dates(pd.Series([45306], name="candidate income"))
    assert not looks_like_dates(pd.Series([3], name="births to date"))


def test_dates():
    for cell in ["2024-01-31", "31/01/2024 10:30", "31.01.24", "31-Jan-24", datetime.date.min]:
        assert looks_like_dates(pd.Series([cell, "NA"]))
    assert looks_like_dates(pd.Series(pd.to_datetime(["2024-01-31"])))
    for cell in ["120/80", "30-39", "1.234.567", 20249931, None]:
        assert not looks_like_dates(pd.Series([cell]))
