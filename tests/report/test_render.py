import hashlib
import re
from base64 import b64decode, b64encode
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from xml.etree import ElementTree

import matplotlib
import pytest

from diarisk.report.document import (
    Cell,
    Figure,
    KeyFigures,
    Notice,
    Page,
    Paragraph,
    Row,
    Section,
    Table,
)
from diarisk.report.figures import canvas
from diarisk.report.render import write_page

MARKUP = '"><script>alert(1)</script>'


def drawing_with(label):
    def draw():
        drawing, (ax,) = canvas.panels(1, 1, 1.0)
        canvas.legend(drawing, [(ax.plot([0, 1])[0], label)])
        return drawing

    return draw


def page_of(text):
    blocks = [
        Paragraph(text, text),
        Notice(text, [text]),
        KeyFigures({text: Cell(text, text)}),
        Table(text, [text, Cell(text, text)], [Row([text, Cell(text, text)])], text),
        Figure("line", text, text, text, drawing_with(text)),
    ]
    return Page(text, text, [Section(name, text, blocks if name == "a" else []) for name in "abc"])


def html_of(page, folder):
    write_page(page, folder / "page.html")
    return (folder / "page.html").read_text(encoding="utf-8")


def test_text_stays_text(tmp_path):
    html = html_of(replace(page_of(MARKUP), mark=MARKUP), tmp_path)
    assert "<script" not in html
    assert "&#34;&gt;&lt;script&gt;" in html
    assert b"<script" not in b64decode(re.search('base64,([^"]+)', html)[1])


def test_the_page_loads_nothing_and_its_policy_admits_its_own_style(tmp_path):
    html = html_of(page_of("text"), tmp_path)
    style = re.search("<style>(.*)</style>", html, re.DOTALL)[1]
    digest = b64encode(hashlib.sha256(style.encode()).digest()).decode()
    assert f"default-src 'none'; img-src data:; style-src 'sha256-{digest}'" in html
    assert {link[:1] for link in re.findall('href="(?!data:)([^"]*)', html)} == {"#"}
    assert not re.search(r'src="(?!data:)|url\(|@import| style=', html)
    assert [path.name for path in tmp_path.iterdir()] == ["page.html"]


def test_a_mark_is_on_the_page_and_on_each_table_and_figure(tmp_path):
    assert html_of(replace(page_of("text"), mark="Leaky"), tmp_path).count("Leaky") == 3


def test_one_table_can_be_marked_alone(tmp_path):
    table = Table("Title", ["A"], [Row(["a"])])
    page = Page("", "", [Section("a", "", [table, replace(table, mark="Leaky")])])
    assert html_of(page, tmp_path).count("Leaky") == 1


def test_a_short_row_spans_the_table(tmp_path):
    table = Table("Title", list("ABCD"), [Row(["model", "Failed"])])
    assert 'colspan="3" class="text">Failed' in html_of(
        Page("", "", [Section("a", "", [table])]), tmp_path
    )


def test_figures_may_not_share_a_name(tmp_path):
    page = page_of("text")
    with pytest.raises(ValueError, match="same name"):
        write_page(replace(page, sections=page.sections * 2), tmp_path / "page.html")


@pytest.mark.parametrize(
    "label", ["_first", r"$\oops{ in $", "空腹血糖", "سكر الدم", "शर्करा", "a<&b"]
)
def test_any_label_is_drawn_as_typed(label):
    drawn = canvas.picture(drawing_with(label))
    assert label in ElementTree.fromstring(drawn.svg).itertext()
    assert drawn.png.startswith(b"\x89PNG")


def test_control_codes_do_not_spoil_a_figure():
    assert "a b" in ElementTree.fromstring(canvas.picture(drawing_with("a\x0b\nb")).svg).itertext()


def test_a_long_name_keeps_both_ends():
    short = canvas.fitted(f"Portions of {'fruit and ' * 8}vegetables, week 2", 1.5)
    assert re.fullmatch("Portions.*….*week 2", short)
    assert canvas.widest([short]) < 1.6


def test_figures_neither_heed_nor_change_the_callers_settings_from_any_thread():
    usual = canvas.picture(drawing_with("label"))
    with matplotlib.rc_context({"text.usetex": True, "axes.facecolor": "black"}):
        before = matplotlib.rcParams.copy()
        with ThreadPoolExecutor(3) as threads:
            assert set(threads.map(canvas.picture, [drawing_with("label")] * 3)) == {usual}
        assert matplotlib.rcParams.copy() == before
