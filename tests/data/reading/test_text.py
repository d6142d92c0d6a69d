import bz2
import csv
import gzip
import io
import lzma
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from diarisk.data.cells import parse_numbers, row_name
from diarisk.data.origin import reading_notes
from diarisk.data.reading import iter_tables, read_table, text
from diarisk.errors import InputError

HEADER = "ID,Age,Sex,BMI,Pedigree,Outcome\n"
ROWS = "007,50,F,33.6,1.627,1\n008,31,M,,0.351,0\n009,32,F,23.3,0.672,1\n010,21,F,28.1,0.167,0\n"
CLEAN = HEADER + ROWS
EXPECTED = pd.DataFrame(
    {
        "ID": ["007", "008", "009", "010"],
        "Age": [50, 31, 32, 21],
        "Sex": ["F", "M", "F", "F"],
        "BMI": [33.6, np.nan, 23.3, 28.1],
        "Pedigree": [1.627, 0.351, 0.672, 0.167],
        "Outcome": [1, 0, 1, 0],
    }
)


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "cohort.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, **options)

    return read


def zipped(*names):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name in names:
            archive.writestr(name, CLEAN)
    return packed.getvalue()


SAME = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "decimal commas, title": "Cohort, 2024\nWard 3, east\n" + CLEAN.translate({44: ";", 46: ","}),
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",,", ",NA,").replace(",", " "),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "bare CR": CLEAN.replace("\n", "\r"),
    "CRLF, DOS end": CLEAN.replace("\n", "\r\n") + "\x1a",
    "CR CR LF": CLEAN.replace("\n", "\r\r\n"),
    "no last line end": CLEAN.rstrip(),
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "UTF-16, no BOM": CLEAN.encode("utf-16-le"),
    "gzip": gzip.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    "zip": zipped("data/cohort.csv", "__MACOSX/._cohort.csv", "README.txt"),
    "title": "Diabetes cohort\n\n" + CLEAN,
    "padded title": "Diabetes cohort,,,,,\n,,,,,\n" + CLEAN,
    "wide title": "Cohort,2024,,,,,,page one,,,\n\n" + CLEAN,
    "export details": "Exported,2024-01-31\nRows,4\n# by: the lab\n" + CLEAN,
    "groups above": "Person,,,Measures,,\n" + CLEAN,
    "header on two rows": "ID,Age,Sex,Measures,,Outcome\n,,,BMI,Pedigree,\n" + ROWS,
    "descriptions": HEADER + "Code,Age at visit,Sex at birth,Body mass,Family,Diabetes\n" + ROWS,
    "rule under header": HEADER + "--,---,---,---,--------,-------\n" + ROWS,
    "empty rows": CLEAN.replace("\n008", "\n\n  \n,,,,,\n008") + ",,,,,\n\n",
    "empty first column": "".join(f",{line}\n" for line in CLEAN.splitlines()),
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "trailing on rows": HEADER + ROWS.replace("\n", ",\n"),
    "trailing on header": HEADER.replace("\n", ",\n") + ROWS,
    "repeated header": CLEAN.replace("009", "\ufeff" + HEADER.upper() + "009"),
    "footer": CLEAN + "\nSource: the clinic, 2024\n* estimated,,,,,\n(4 rows affected)\n",
    "totals": CLEAN + "Total,134,,85,2.8,2\nMean,33.5,,28.3,0.7,0.5\n",
    "code fence": f"```csv\n{CLEAN}```\n",
    "header spaces": CLEAN.replace("Age,", '" Age\n",'),
    "missing codes": CLEAN.replace(",,", ",?,"),
    "space before quotes": CLEAN.replace(",F", ', "F"'),
}


@pytest.mark.parametrize("content", SAME.values(), ids=SAME)
def test_a_file_as_people_save_it(read, content, tmp_path):
    pd.testing.assert_frame_equal(read(content), EXPECTED)
    streamed = pd.concat(iter_tables(tmp_path / "cohort.csv", rows=3))
    for as_text in (read(content, as_text=True), streamed):
        assert as_text["ID"].tolist() == EXPECTED["ID"].tolist()
        np.testing.assert_array_equal(parse_numbers(as_text["BMI"]).values, EXPECTED["BMI"])


REFUSED = {
    "empty": ("", "cohort.csv is empty"),
    "blank": ("\n \n,,\n", "cohort.csv is empty"),
    "header only": (HEADER, "has a header but no rows"),
    "no header": (ROWS, "no header: row 1 holds values.*6 names.*--names"),
    "no header, words": ("yes,no\nno,no\nyes,yes\nno,no\nyes,no\n", "no header"),
    "short row": (CLEAN.replace("M,,", "M,"), "Row 3 of cohort.csv has 5 cells.*6 columns"),
    "long row": (CLEAN.replace("23.3", "23,3"), "Row 4 of cohort.csv has 7 cells.*quotes"),
    "all rows long": (HEADER + ROWS.replace(".", ","), "Row 2 of cohort.csv has 8 cells"),
    "cut short": (CLEAN + "011,4", "Row 6 of cohort.csv has 2 cells.*cut short"),
    "open quote": (CLEAN.replace(",M", ',"M'), "Row 3 of cohort.csv opens a quotation mark"),
    "stray quotes": (CLEAN.replace(",1\n", ',"1\n'), "Row 2 of cohort.csv opens a quotation"),
    "same name": (CLEAN.replace("Pedigree", "BMI"), "Columns 4 and 5 .* both called 'BMI'"),
    "cut gzip": (gzip.compress(CLEAN.encode())[:-9], "damaged or cut short"),
    "two in a zip": (zipped("a.csv", "b.csv"), "one table, but its files are: a.csv, b.csv"),
    "quoted rows": ('"a,b,c"\n"1,2,3"\n', "each row in a single cell"),
    "web page": ("<!DOCTYPE html><p>Sign in", "not a table"),
    "JSON": ('[{"age": 50}]', "not a table"),
    "noise": (np.random.default_rng(0).bytes(5000), "not a table"),
    "doubt": ("a;b\n1;987\n2;1.234\n", "'b', row 3 of cohort.csv: '1.234' could mean"),
}


@pytest.mark.parametrize(("content", "message"), REFUSED.values(), ids=REFUSED)
def test_a_refusal_names_the_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("utf-8", "Baë Nälé-Saçmédö"),
        ("utf-8", "Suse ✅"),
        ("cp1252", "Creatinine (µmol/L) kg/m²"),
        ("cp1252", "não São Paulo"),
        ("cp1252", "Tromsø Århus"),
        ("cp1252", "Glycémie à jeun"),
        ("cp1250", "Płeć mężczyzna"),
        ("cp1251", "Возраст мужской"),
        ("gb18030", "年龄 性别 糖尿病"),
        ("cp932", "年齢 性別 たばこ"),
        ("cp949", "나이 성별 당뇨병 남자 여자 혈당 체중 흡연"),
        ("cp1256", "العمر الجنس ذكر أنثى السكر الوزن نعم"),
    ],
)
def test_encodings_even_far_down_the_file(read, encoding, words):
    content = "age,town\n" + "50,Leeds\n" * 10_000 + f"31,{words}\n"
    assert read(content.encode(encoding))["town"].iloc[-1] == words


def test_every_row_is_a_patient_or_is_named(read):
    frame = read("Cohort\n" + CLEAN.replace("009", "\n009") + "Total,134,,,,\n")
    assert [row_name(frame, i) for i in (1, 2)] == ["row 4 of cohort.csv", "row 6 of cohort.csv"]
    assert reading_notes(frame) == (
        "Read as titles, headings or units: row 1.",
        "Left out as empty rows or notes: row 5.",
        "Left out as totals or notes under the table: row 8.",
    )


@pytest.mark.parametrize(
    "content",
    [
        "name,age,bmi,y\nAnn Lee,,,\nBo Chan,3,4,1\nCy Dunn,5,6,0\nMax,,,\n",
        "health,age,y\ngood,1,0\npoor,2,1\ngood,3,1\nAverage,4,0\n",
        "id,age,bmi\n#1,,\n#2,3,4\n#3,5,6\n#4,,\n",
        "id,age,bmi,y\n1,refused,refused,no\n2,3,4,no\n3,5,6,yes\n4,5,6,no\n",
        "id,age,bmi,y\nA,NA,NA,no\nB,3,4,no\nC,5,6,yes\nD,5,6,no\n",
        "name,age,town\nAnn,unknown,Hull\nBo,3,York\nCy,5,Bath\nDi,5,Ely\n",
        "name,age,bmi,y\nAnn,refused,not done,no\nBo,3,4,no\nCy,5,6,yes\nDi,5,6,no\n",
        "name,age,bmi,y\nAnn,old,high,no\nBo,3,4,no\nCy,5,6,yes\nDi,5,6,no\n",
        "id,age,smoker\nA,-,y\nB,3,n\nC,5,y\nD,5,n\n",
        "id,0,60,120\n1,5,9,7\n2,5,8,6\n3,6,9,9\n4,4,7,5\n",
        "sex,smoker\nF,yes\nM,no\nF,no\nM,no\n",
        "id,drugs\n1,a;b\n2,c;d\n3,e;f\n4,g;h\n",
        "age\n50\n31\n32\n21\n",
    ],
)
def test_odd_patients_are_not_taken_for_headings_or_notes(read, content):
    frame = read(content, as_text=True)
    lines = [list(frame.columns), *frame.to_numpy().tolist()]
    assert lines == [line.split(",") for line in content.splitlines()]


def test_one_patient_with_few_values(read):
    frame = read("Report\nage,sex,bmi,waist,hdl,pulse\n50,,,,,\n", as_text=True)
    assert frame.to_numpy().tolist() == [["50", "", "", "", "", ""]]


def test_units_under_the_header_join_the_names(read):
    frame = read("id,Age,Glucose,Sex\n,years,[mmol/L],M/F\n1,50,5.6,F\n")
    assert list(frame.columns) == ["id", "Age (years)", "Glucose (mmol/L)", "Sex"]
    assert len(frame) == 1


def test_groups_tell_repeated_names_apart(read):
    frame = read("id,Glucose,,Insulin,\n,fasting,late,fasting,late\n1,5,7,10,40\n2,6,8,11,50\n")
    assert list(frame.columns)[:3] == ["id", "Glucose fasting", "Glucose late"]


@pytest.mark.parametrize("header", [",a,b", '"a","b"'])
def test_row_names_from_pandas_and_r(read, header):
    frame = read(f'{header}\n"1",5,6\n"2",7,8\n')
    assert frame.to_dict("list") == {"column 1": [1, 2], "a": [5, 7], "b": [6, 8]}


def test_a_column_given_twice_is_kept_once(read):
    assert read("id,age,id\n1,50,1\n2,31,2\n").to_dict("list") == {"id": [1, 2], "age": [50, 31]}


def test_names_for_a_file_without_a_header(read):
    names = list(EXPECTED.columns)
    pd.testing.assert_frame_equal(read(ROWS, names=names), EXPECTED)
    pd.testing.assert_frame_equal(read(CLEAN, names=names[::-1]), EXPECTED)
    with pytest.raises(InputError, match="6 columns, but --names lists 5"):
        read(ROWS, names=names[:5])
    with pytest.raises(InputError, match="already has a header, in row 1"):
        read(CLEAN, names=list("uvwxyz"))


@pytest.mark.parametrize(
    ("content", "decimal", "value"),
    [
        ("a;b\n5,6;1.234\n", None, 1234),
        ("a;b\n5,6;1,234\n", None, 1.234),
        ("a;b\n5.6;1.234\n", None, 1.234),
        ('a,b\n5,"1,234"\n', None, 1234),
        ('a,b\n"5,6","1,234"\n', None, 1.234),
        ("a;b\n5;1.234\n", ",", 1234),
        ("a;b\n5;1.234\n", ".", 1.234),
    ],
)
def test_the_file_settles_the_decimal_mark_in_both_forms(read, content, decimal, value):
    assert read(content, decimal=decimal)["b"][0] == value
    assert parse_numbers(read(content, decimal=decimal, as_text=True)["b"]).values[0] == value


def test_odd_cells_stay_among_the_numbers(read):
    column = read("id;crp\n1;1,5\n2;<0,5\n3;clotted\n4;2\n5;3\n6;NA\n")["crp"]
    assert column.tolist()[:5] == [1.5, "<0,5", "clotted", 2, 3]
    numbers = parse_numbers(column)
    np.testing.assert_array_equal(numbers.values, [1.5, 0.5, np.nan, 2, 3, np.nan])
    assert (numbers.censored.sum(), numbers.unreadable.sum()) == (1, 1)


def test_long_identifiers_and_none_are_kept(read):
    frame = read("id,alcohol\n12345678901234567891,None\n12345678901234567892,NA\n")
    assert frame["id"].tolist() == ["12345678901234567891", "12345678901234567892"]
    assert frame["alcohol"].isna().tolist() == [False, True]


@given(
    notes=st.lists(st.text('ab ,;"\né', max_size=4).map("x{}".format), min_size=3, max_size=40),
    separator=st.sampled_from(",;\t"),
    rows=st.integers(1, 9),
)
def test_blocks_may_end_anywhere(tmp_path_factory, notes, separator, rows):
    path = tmp_path_factory.mktemp("blocks") / "t.csv"
    table = [[str(i), note, "1", "2", "3", "4", "5", "6"] for i, note in enumerate(notes)]
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=separator).writerows([list("abcdefgh"), *table])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(text, "_BLOCK", 64)
        parts = list(iter_tables(path, rows=rows))
    assert max(map(len, parts)) <= rows
    assert pd.concat(parts).to_numpy().tolist() == table
    assert row_name(parts[-1], -1) == f"row {len(table) + 1} of t.csv"
