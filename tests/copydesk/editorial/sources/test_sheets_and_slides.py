"""A workbook gives its cells as they are shown, and a presentation its slides with their numbers."""

import io
from datetime import date

import openpyxl
import pptx
import pytest
import xlsxwriter
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.comments import Comment
from pptx.chart.data import CategoryChartData, XyChartData
from pptx.enum.chart import XL_CHART_TYPE

from copydesk.editorial.sources.readers.documents import read
from copydesk.editorial.sources.readers.result import Gap
from tests.support.documents import saved


def test_cells_are_read_as_they_are_shown_with_their_notes_and_links():
    book = openpyxl.Workbook()
    sheet, power = book.active, CellRichText("10", TextBlock(InlineFont(vertAlign="superscript"), "6"))
    sheet.title = "春茶"
    sheet.append([0.153, date(2026, 3, 15), 1234.5, 0.1 + 0.2, "#REF!", power])
    sheet["A1"].number_format, sheet["C1"].number_format = "0.0%", '"$"#,##0.00'
    sheet["A1"].comment, sheet["C1"].hyperlink = Comment("An estimate", "Li"), "https://example.org/prices"
    reading = read(saved(book), "office")
    assert reading.text.split("\n\n") == [
        "## 春茶",
        "| 15.3% | 2026-03-15 | $1,234.50 | 0.3 | #REF! | 10^6 |",
        "春茶!C1: <https://example.org/prices>",
        "春茶!A1: An estimate",
    ]
    assert reading.gaps == []


def test_what_is_hidden_or_was_never_worked_out_is_left_out_and_named():
    book = openpyxl.Workbook()
    for row in (["North", 420, "secret"], ["secret", 1], ["Total", "=B1+B2"]):
        book.active.append(row)
    book.active["A2"].comment = Comment("secret", "Li")
    book.active.row_dimensions[2].hidden = book.active.column_dimensions["C"].hidden = True
    old = book.create_sheet("Old")
    old["A1"], old.sheet_state = "secret", "hidden"
    reading = read(saved(book), "office")
    assert ("| North | 420 |" in reading.text, "secret" in reading.text) == (True, False)
    assert reading.gaps == [Gap("hidden_cells", "Old; Sheet!2; Sheet!C:C"), Gap("formulas", "Sheet!B3")]


def test_slides_keep_their_numbers_notes_and_charts():
    deck = pptx.Presentation()
    first, hidden, _, last = (deck.slides.add_slide(deck.slide_layouts[layout]) for layout in (1, 5, 6, 6))
    first.shapes.title.text, hidden.shapes.title.text = "Harvest", "secret"
    hidden.notes_slide.notes_text_frame.text = "secret"
    hidden.element.set("show", "0")
    line = first.placeholders[1].text_frame.paragraphs[0]
    line.add_run().text = "$480"
    mark = line.add_run()
    mark.text = "2"
    mark.font._element.set("baseline", "30000")
    first.notes_slide.notes_text_frame.text = "Say it is an estimate."
    figures = CategoryChartData()
    figures.categories = ["North"]
    figures.add_series("Tonnes", [420])
    last.shapes.add_chart(XL_CHART_TYPE.COLUMN_CLUSTERED, 0, 0, 9, 9, figures)

    reading = read(saved(deck), "office")
    assert reading.text[: reading.pages[1]].strip() == "## Harvest\n\n- $480^2\n\n> Say it is an estimate."
    assert reading.text[reading.pages[3] :] == "|  | Tonnes |\n| North | 420 |"
    assert ("secret" in reading.text, reading.gaps) == (False, [Gap("hidden_slides", "2")])


def workbook(fill):
    with xlsxwriter.Workbook(content := io.BytesIO()) as book:
        fill(book, book.add_worksheet("Tea"))
    return read(content.getvalue(), "office")


@pytest.mark.parametrize(
    ("value", "form", "text"),
    [
        (45651, 31, "2024年12月25日"),
        (45651, 57, "2024年12月"),
        (45651, 58, "12月25日"),
        (0.6, 32, "14时24分"),
        (45651, 14, "2024-12-25"),
        (45651.5, "d/m/yy h:mm AM/PM", "2024-12-25 12:00 PM"),
        (45992, 17, "Dec-25"),
        (45651, 'yyyy"年"m"月"d"日" aaaa', "2024年12月25日 星期三"),
        (45651, '"Sold in "mmmm;@', "Sold in December"),
        (65.3 / 86_400, "mm:ss.0", "01:05.3"),
        (1234, 5, "$1,234"),
        (1234.5, 7, "$1,234.50"),
        (-1234.5, 44, "($1,234.50)"),
        (123456, '0!.0,"万"', "12.3万"),
        (12, "0.0元", "12.0元"),
        (12, "0.00 EUR", "12.00 EUR"),
        (12, 'G/通用格式"元"', "12元"),
        (12, "@", "12"),
        (12345, "0.00E+00", "1.23E+04"),
        (-1200, "#,##0;[Red]#,##0", "-1,200"),
        (-0.05, "[Green]0%;[Red]0%", "-5%"),
        (-1200, "#,##0;[Red]-#,##0", "-1,200"),
        (-3, '"up "0;"down "0', "down 3"),
    ],
)
def test_a_number_is_what_its_format_shows(value, form, text):
    reading = workbook(lambda book, sheet: sheet.write("A1", value, book.add_format({"num_format": form})))
    assert reading.text.removeprefix("## Tea\n\n").strip("| ") == text


def test_what_a_cells_font_strikes_out_or_draws_otherwise_is_kept():
    def fill(book, sheet):
        struck = book.add_format({"font_strikeout": True, "num_format": "0%"})
        sheet.write_row("A1", [0.4, "North"], struck)
        sheet.write("C1", "North")
        sheet.write_rich_string("D1", struck, "40", "55")
        sheet.write_rich_string("E1", "5 ", book.add_format({"font_name": "Symbol"}), "m", "g")

    assert workbook(fill).text == "## Tea\n\n| ~~40%~~ | ~~North~~ | North | ~~40~~55 | 5 μg |"


def test_a_built_in_currency_is_yuan_in_a_chinese_workbook():
    book = openpyxl.Workbook()
    book._fonts[0].name = "宋体"
    book.active.append(["茶", 12])
    book.active["B1"].number_format = '"$"#,##0_);("$"#,##0)'  # It is saved as the number 5 alone.
    assert "| ¥12 |" in read(saved(book), "office").text


def test_a_formula_that_was_never_worked_out_is_not_zero_and_a_pages_header_is_kept():
    def fill(_, sheet):
        sheet.write_row("A1", [420, "=A1*2", 0])
        sheet.write_formula("D1", "=A1*2", value=840)
        sheet.set_header('&L&"Arial,Bold"&12In tonnes&RR&&D')
        sheet.set_footer("&CUnaudited &P")

    reading = workbook(fill)
    assert reading.text == "## Tea\n\nIn tonnes R&D\n\n| 420 |  | 0 | 840 |\n\nUnaudited"
    assert reading.gaps == [Gap("formulas", "Tea!B1")]


def slide_text(fill, layout=6):
    deck = pptx.Presentation()
    fill(deck.slides.add_slide(deck.slide_layouts[layout]).shapes)
    return read(saved(deck), "office").text


def chart_text(kind, figures):
    return slide_text(lambda shapes: shapes.add_chart(kind, 0, 0, 9, 9, figures)).splitlines()


def test_a_charts_figures_keep_their_formats_and_their_places():
    figures = CategoryChartData(number_format="0%")
    figures.categories = [date(2025, month, 1) for month in (1, 2, 3)]
    figures.add_series("Share", [0.62, None, 0.5])
    rows = ["|  | Share |", "| 2025-01-01 | 62% |", "| 2025-02-01 |  |", "| 2025-03-01 | 50% |"]
    assert chart_text(XL_CHART_TYPE.LINE, figures) == rows


def test_a_chart_whose_axis_or_labels_alone_are_in_percent_gives_percents():
    figures = CategoryChartData()
    year = figures.add_category("2025")
    year.add_sub_category("Q1"), year.add_sub_category("Q2")
    figures.add_series("Share", [0.625, 0.5])

    def with_an_axis(shapes):
        chart = shapes.add_chart(XL_CHART_TYPE.COLUMN_CLUSTERED, 0, 0, 9, 9, figures).chart
        chart.value_axis.tick_labels.number_format = "0%"
        return chart

    def with_labels(shapes):
        with_an_axis(shapes).series[0].data_labels.number_format = "0.00%"

    assert slide_text(with_an_axis).endswith("| 2025 Q1 | 62.5% |\n| 2025 Q2 | 50% |")
    assert slide_text(with_labels).endswith("| 2025 Q1 | 62.50% |\n| 2025 Q2 | 50.00% |")


def test_a_scatter_chart_gives_each_point():
    figures = XyChartData()
    figures.add_series("North").add_data_point(1.5, 420)
    figures.add_series("South").add_data_point(3, 86)
    rows = ["|  | x | y |", "| North | 1.5 | 420 |", "| South | 3 | 86 |"]
    assert chart_text(XL_CHART_TYPE.XY_SCATTER, figures) == rows


@pytest.mark.parametrize(
    ("made", "read_as"),
    [("DCBA", "ABCD"), ("BADC", "ABCD"), ("ACBD", "ACBD")],
    ids=["backwards", "right to left", "column by column"],
)
def test_text_boxes_are_read_by_where_they_stand(made, read_as):
    def fill(shapes):
        for name in made:
            row, column = divmod("ABCD".index(name), 2)
            shapes.add_textbox(column * 1000, row * 1000 - column * 20, 900, 500).text = name
        shapes.title.text, shapes.placeholders[1].text = "Title", "Body"
        if made == read_as:
            shapes.element.append(shapes.placeholders[1].element)

    assert slide_text(fill, layout=1).split() == ["##", "Title", *read_as, "-", "Body"]
