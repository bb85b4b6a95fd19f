"""Generated documents, read by ours and by a reader that the product does not use: mammoth, and pdfminer."""

import io
import re
from collections import Counter

import docx
import mammoth
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pdfminer.high_level import extract_pages
from pdfminer.layout import LAParams, LTChar, LTTextLine

from copydesk.editorial.sources.readers.documents import read
from tests.support.documents import RAISED, add_paragraph, pdf_file, run, saved, with_notes, write_pieces

FIGURES = st.integers(10, 99_999).map(str)
WORDS = st.sampled_from(["tea", "rose to", "tonnes.", "$", "of"])
# A line is a list of pieces. A piece in a list of its own is a superscript, and touches what stands before it.
PHRASES = st.tuples(FIGURES | WORDS, st.none() | st.integers(1, 99).map(lambda mark: [str(mark)]))
LINES = st.lists(PHRASES, min_size=1, max_size=5).map(
    lambda phrases: [piece for text, mark in phrases for piece in (text, mark, " ") if piece]
)
TABLES = st.lists(st.tuples(FIGURES, FIGURES, FIGURES), min_size=1, max_size=3).map(tuple)
BLOCKS = st.lists(LINES | TABLES, min_size=1, max_size=6)


def tokens(text):
    return re.findall(r"\d+|[a-z]+", text)


def held_in(blocks):
    pieces = (piece for block in blocks for piece in block)
    return tokens(" ".join(piece if isinstance(piece, str) else " ".join(piece) for piece in pieces))


@pytest.mark.slow
@settings(max_examples=30)
@given(BLOCKS, FIGURES, st.integers(1, 4))
def test_a_docx_gives_the_figures_that_it_holds_and_no_others(blocks, noted, run_length):
    def runs_of(piece):
        """Word cuts text into runs wherever it was edited, inside a number too."""
        text, properties = (piece[0], RAISED) if isinstance(piece, list) else (piece, "")
        return "".join(run(text[at : at + run_length], properties) for at in range(0, len(text), run_length))

    document = docx.Document()
    for block in blocks:
        if isinstance(block, list):
            add_paragraph(document, "".join(map(runs_of, block)))
        else:
            for cells, row in zip(block, document.add_table(len(block), 3).rows, strict=True):
                for text, cell in zip(cells, row.cells, strict=True):
                    cell.text = text
    add_paragraph(document, run("7") + '<w:r><w:footnoteReference w:id="2"/></w:r>')
    content = with_notes(saved(document), "footnote", noted)

    ours = tokens(read(content, "office").text)
    theirs = tokens(re.sub(r"<[^>]*>", " ", mammoth.convert_to_html(io.BytesIO(content)).value))
    assert ours == [*held_in(blocks), "7", "1", "1", noted]
    assert ours[:-2] + ours[-1:] == theirs  # mammoth leaves the note's own number to the browser.


def lines_by_pdfminer(layout):
    if isinstance(layout, LTTextLine):
        size = None
        for each in layout:
            if isinstance(each, LTChar) and round(each.size) != size:
                size = round(each.size)
                yield " "
            yield each.get_text()
    elif hasattr(layout, "__iter__"):
        for part in layout:
            yield from lines_by_pdfminer(part)


@settings(max_examples=60)
@given(st.lists(BLOCKS, min_size=1, max_size=3), st.integers(34, 120))
def test_a_pdf_gives_the_figures_that_it_holds_and_no_others(pages, column_width):
    def drawing(blocks):
        def draw(canvas):
            rows = [row for block in blocks for row in (block if isinstance(block, tuple) else [block])]
            for y, row in zip(range(750, 0, -16), rows, strict=False):
                if isinstance(row, list):
                    write_pieces(canvas, row, y)
                else:
                    canvas.setFont("Helvetica", 11)
                    for column, cell in enumerate(row):
                        canvas.drawString(50 + column * column_width, y, cell)

        return draw

    content = pdf_file(*map(drawing, pages))
    reading = read(content, "pdf")
    spans = zip(reading.pages, [*reading.pages[1:], None], strict=True)
    assert [tokens(reading.text[start:end]) for start, end in spans] == list(map(held_in, pages))
    theirs = "".join(lines_by_pdfminer(extract_pages(io.BytesIO(content), laparams=LAParams())))
    assert Counter(tokens(reading.text)) == Counter(tokens(theirs))
