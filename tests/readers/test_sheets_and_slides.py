"""A workbook gives its cells as they are shown, and a presentation its slides with their numbers."""

from datetime import date

import openpyxl
import pptx
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.comments import Comment
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from copydesk.sources.readers.documents import read
from copydesk.sources.readers.reading import Gap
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
