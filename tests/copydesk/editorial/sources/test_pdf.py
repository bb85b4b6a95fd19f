"""A PDF gives what its pages show, and each page that cannot be read is named."""

import pytest
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.pdfdoc import HighlightAnnotation, PDFDictionary, rect_to_quad

from copydesk.editorial.sources.readers.documents import read
from copydesk.editorial.sources.readers.result import Gap, Unreadable
from tests.support.documents import pdf_file, pdf_with_characters, pdf_with_glyph_numbers, scan, write_pieces


def text_of(*pages):
    return read(pdf_file(*pages), "pdf").text


def refusal_of(content):
    with pytest.raises(Unreadable) as refusal:
        read(content, "pdf")
    return refusal.value.why


@pytest.mark.parametrize("turn", [0, 90])
@pytest.mark.parametrize(
    ("pieces", "text"),
    [
        (["Revenue was $480", ["2"], " a head."], "Revenue was $480^2 a head."),
        (["It holds 10", ["12"], "."], "It holds 10^12."),
        ([["1"], "150 tonnes were bought in."], "1 150 tonnes were bought in."),
        (["On the 21", ["st"], " day"], "On the 21st day"),
    ],
)
def test_a_superscript_never_joins_a_number(pieces, text, turn):
    def page(canvas):
        canvas.translate(turn * 9, 0)
        canvas.rotate(turn)
        write_pieces(canvas, pieces)

    assert text_of(page) == text


def test_headings_cells_links_pages_and_the_documents_own_details_are_kept():
    def first(canvas):
        canvas.setTitle("Harvest")
        canvas.setAuthor("Li Mei")
        canvas.setFontSize(20)
        canvas.drawString(50, 750, "Figures")
        canvas.setFontSize(11)
        for x, cell in ((50, "North"), (150, "120"), (200, "340")):
            canvas.drawString(x, 700, cell)
        canvas.drawString(50, 686, "See the report")
        canvas.linkURL("https://example.org/report", (70, 682, 170, 696))

    reading = read(pdf_file(first, "", "The end", invariant=True), "pdf")
    assert reading.text == "## Figures\n\nNorth | 120 | 340\nSee the report <https://example.org/report>\n\nThe end"
    assert (len(reading.pages), reading.text[reading.pages[2] :], reading.gaps) == (3, "The end", [])
    assert (reading.title, reading.author, reading.date) == ("Harvest", "Li Mei", "2000-01-01")


def test_answers_on_a_form_stand_beside_their_questions():
    def form(canvas):
        fields = canvas.acroForm
        canvas.drawString(50, 700, "Tonnes picked:")
        canvas.drawString(50, 650, "Slope:")
        canvas.drawString(75, 600, "Organic")
        canvas.drawString(50, 550, "Remarks")
        fields.textfield(name="remarks", value="Late frost", x=50, y=520, height=18)
        fields.textfield(name="tonnes", value="420", x=150, y=695, height=18)
        fields.choice(name="slope", value="n", options=[("North", "n"), ("South", "s")], x=150, y=645, height=18)
        fields.checkbox(name="organic", checked=True, x=50, y=596, size=16)

    assert text_of(form).split("\n\n") == ["Tonnes picked: 420", "Slope: North", "[x] Organic", "Remarks Late frost"]


def test_chinese_is_read_with_or_without_a_table_of_its_letters():
    def page(canvas):
        pdfmetrics.registerFont(UnicodeCIDFont("STSong-Light"))
        canvas.setFont("STSong-Light", 12)
        canvas.drawString(50, 700, "今年春茶产量420吨。")

    assert text_of(page) == "今年春茶产量420吨。"
    assert read(pdf_with_glyph_numbers("GB1", [2242, 2893]), "pdf").text == "今年"


@pytest.mark.parametrize(
    "glyphs",
    [[ord(letter) - 29 for letter in "The report says that output rose"], range(1100, 4000, 97)],
    ids=["shifted letters", "many scripts"],
)
def test_glyph_numbers_are_not_passed_on_as_text(glyphs):
    assert refusal_of(pdf_with_glyph_numbers("Identity", glyphs)) == "garbled"


def test_scanned_pages_are_named_and_a_scan_with_only_a_stamp_is_refused():
    def stamped(canvas):
        scan(canvas)
        canvas.drawString(20, 20, "Scanned with a phone app")

    def grouped(canvas):
        canvas.beginForm("sheet")
        scan(canvas)
        canvas.endForm()
        canvas.doForm("sheet")
        canvas.drawString(20, 20, "Page 5")

    assert read(pdf_file("Annual report", scan, stamped, "", grouped), "pdf").gaps == [Gap("scan", "2–3, 5")]
    assert [refusal_of(pdf_file(page, page)) for page in (scan, stamped)] == ["scan", "scan"]


def test_a_locked_file_says_that_it_needs_a_password():
    assert refusal_of(pdf_file("Tea", encrypt="secret")) == "password"


def width_of(text):
    return pdfmetrics.stringWidth(text, "Helvetica", 12)


def struck_by_a_line(canvas, left, right):
    canvas.line(left, 703.5, right, 703.5)


def struck_in_a_group(canvas, left, right):
    canvas.beginForm("strike")
    canvas.rect(left, 603, right - left, 0.6, stroke=0, fill=1)
    canvas.endForm()
    canvas.translate(0, 100)
    canvas.doForm("strike")


def struck_by_a_reviewer(canvas, left, right):
    box = (left, 697, right, 711)
    annotation = HighlightAnnotation(box, "", rect_to_quad(box), [1, 0, 0])
    annotation.Dict = lambda: PDFDictionary(HighlightAnnotation.Dict(annotation).dict | {"Subtype": "/StrikeOut"})
    canvas._addAnnotation(annotation)


@pytest.mark.parametrize(
    ("draw", "text"),
    [
        (struck_by_a_line, "Dues are ~~40~~55 a year"),
        (struck_in_a_group, "Dues are ~~40~~55 a year"),
        (struck_by_a_reviewer, "Dues are ~~40~~55 a year"),
        (lambda canvas, left, right: canvas.line(left, 698.5, right, 698.5), "Dues are 4055 a year"),
        (lambda canvas, *_: canvas.line(10, 703.5, 500, 703.5), "Dues are 4055 a year"),
    ],
    ids=["line", "group", "annotation", "underline", "grid line"],
)
def test_a_struck_figure_never_joins_its_replacement(draw, text):
    def page(canvas):
        canvas.drawString(50, 700, "Dues are 4055 a year")
        draw(canvas, 50 + width_of("Dues are "), 50 + width_of("Dues are 40"))

    assert text_of(page) == text


def test_headings_that_fill_their_columns_are_still_cells():
    def page(canvas):
        headings = ("Growing region", "Tonnes 2024", "Tonnes 2025")
        for y, row in ((700, headings), (686, ("North", "410", "420"))):
            for column, cell in enumerate(row):
                canvas.drawString(50 + width_of("".join(headings[:column])) + 8 * column, y, cell)

    assert text_of(page) == "Growing region | Tonnes 2024 | Tonnes 2025\nNorth | 410 | 420"


@pytest.mark.parametrize(("font", "text", "gaps"), [("ABCDEF+SymbolMT", "5μ", 0), ("Other", "5\uf06d", 1)])
def test_a_private_character_is_what_its_font_draws_or_is_named(font, text, gaps):
    reading = read(pdf_with_characters(font, "Dose: 5\uf06d"), "pdf")
    assert (reading.text, [gap.kind for gap in reading.gaps]) == (f"Dose: {text}", ["characters"] * gaps)


def test_cells_of_several_lines_stay_in_their_row():
    def page(canvas):
        canvas.drawString(50, 714, "The harvest")
        for top, row in ((700, ("Growing region", "Tonnes 2024", "Tonnes 2025")), (672, ("North", "410", "420"))):
            for column, cell in enumerate(row):
                for line, word in enumerate(cell.split()):
                    canvas.drawString(50 + 90 * column, top - 14 * line, word)

    assert text_of(page) == "The harvest\nGrowing region | Tonnes 2024 | Tonnes 2025\nNorth | 410 | 420"
