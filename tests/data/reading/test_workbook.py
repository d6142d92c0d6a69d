import datetime
import zipfile

import openpyxl
import pytest

from diarisk.data.cells import looks_like_dates, row_name
from diarisk.data.origin import reading_notes
from diarisk.data.reading import read_table
from diarisk.errors import InputError


def cohort(start=0, count=20):
    return [["id", "age", "bmi"], *([i, 30 + i, 20.5 + i] for i in range(start, start + count))]


NOTES = [["Column", "Meaning"], ["age", "Age in years"], ["bmi", "Body mass index"]]


@pytest.fixture
def save(tmp_path):
    def save(edit=None, **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        if edit:
            edit(book)
        book.save(tmp_path / "cohort.xlsx")
        return tmp_path / "cohort.xlsx"

    return save


def test_a_sheet_as_people_lay_it_out(save):
    day = datetime.date(2024, 1, 31)
    rows = [
        [None, "Clinic audit"],
        [],
        [None, "id", "site", "ratio", "hba1c", "seen"],
        [None, "007", "North", 1.234, "5,6", day],
        [None, "008", None, 0.5, 6.1, day],
        [],
        [None, "009", "South", "n/a", "7,25", day],
        [None, "Total", None, 1.734, None, None],
    ]
    frame = read_table(save(lambda book: book["a"].merge_cells("C4:C5"), a=rows))
    assert frame["id"].tolist() == ["007", "008", "009"]
    assert frame["site"].tolist() == ["North", "North", "South"]
    assert frame["ratio"].tolist()[:2] == [1.234, 0.5]
    assert frame["hba1c"].tolist() == [5.6, 6.1, 7.25]
    assert looks_like_dates(frame["seen"])
    assert row_name(frame, 2) == "row 7 of cohort.xlsx"


@pytest.mark.parametrize(
    "sheets",
    [
        {"notes": NOTES, "data": cohort(), "empty": []},
        {"data": cohort(), "excerpt": cohort(count=3), "about": [["Made in 2024"]]},
    ],
)
def test_notes_and_working_are_passed_over(save, sheets):
    frame = read_table(save(**sheets))
    assert frame["id"].tolist() == list(range(20))
    assert "Read sheet 'data'" in reading_notes(frame)[-1]


@pytest.mark.parametrize("other", [cohort(20), cohort(20, count=2)])
def test_further_patients_on_another_sheet_are_not_passed_over(save, other):
    path = save(controls=cohort(), cases=other)
    with pytest.raises(InputError, match=r"'controls' \(21 rows\), 'cases'.*--sheet"):
        read_table(path)
    assert read_table(path, sheet="Cases")["id"][0] == 20
    with pytest.raises(InputError, match=r"no sheet 'all'.*'controls', 'cases'"):
        read_table(path, sheet="all")


def test_hidden_sheets_are_passed_over(save):
    path = save(
        lambda book: setattr(book["old"], "sheet_state", "hidden"), a=cohort(), old=cohort(9)
    )
    assert read_table(path)["id"][0] == 0


def test_one_far_cell_is_refused_before_room_is_made_for_it(save):
    path = save(lambda book: book["a"].cell(1_000_000, 9_000, "x"), a=cohort())
    with pytest.raises(InputError, match="1,000,000 rows by 9,000 columns"):
        read_table(path)


def test_a_damaged_or_empty_workbook(save):
    with pytest.raises(InputError, match="is empty"):
        read_table(save(a=[]))
    path = save(a=cohort())
    path.write_bytes(path.read_bytes()[:-200])
    with pytest.raises(InputError, match="damaged"):
        read_table(path)


def test_opendocument(tmp_path):
    cell = '<table:table-cell office:value-type="{}" office:value="{}"><text:p>{}</text:p>'
    header = cell.replace(' office:value="{}"', "").format("string", "age")
    rows = "".join(
        f"<table:table-row>{content}</table:table-cell></table:table-row>"
        for content in (header, cell.format("float", 50, 50))
    )
    with zipfile.ZipFile(tmp_path / "t.ods", "w") as archive:
        archive.writestr("content.xml", f'<table:table table:name="a">{rows}</table:table>')
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
    assert read_table(tmp_path / "t.ods").to_dict("list") == {"age": [50]}
