"""Documents for the readers' tests, each made as its own program would store it."""

import io
import zipfile

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

NAMESPACES = (
    f'{nsdecls("w", "m", "r", "wp", "a")} xmlns:v="urn:schemas-microsoft-com:vml" '
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006" '
    'xmlns:wps="http://schemas.microsoft.com/office/word/2010/wordprocessingShape"'
)
RAISED = '<w:vertAlign w:val="superscript"/>'


def saved(document):
    document.save(content := io.BytesIO())
    return content.getvalue()


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def add_paragraph(document, inside):
    document.element.body.sectPr.addprevious(parse_xml(f"<w:p {NAMESPACES}>{inside}</w:p>"))


def word_file(*paragraphs, document=None):
    """Each paragraph is given as the XML inside it."""
    document = document or docx.Document()
    for inside in paragraphs:
        add_paragraph(document, inside)
    return saved(document)


def rezipped(content, change, **added):
    """`change` is given each part's name and text."""
    with (
        zipfile.ZipFile(io.BytesIO(content)) as old,
        zipfile.ZipFile(new := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as out,
    ):
        for name in old.namelist():
            is_text = name.endswith((".xml", ".rels"))
            out.writestr(name, change(name, old.read(name).decode()) if is_text else old.read(name))
        for name, text in added.items():
            out.writestr(name, text)
    return new.getvalue()


def with_notes(content, kind, *notes):
    """`kind` is footnote or endnote. Their ids begin at 2, as in Word."""

    def declare(name, text):
        media_type = f"application/vnd.openxmlformats-officedocument.wordprocessingml.{kind}s+xml"
        relation = f"http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}s"
        if name == "word/_rels/document.xml.rels":
            return text.replace("</Rel", f'<Relationship Id="{kind}" Type="{relation}" Target="{kind}s.xml"/></Rel')
        return text.replace("</Types>", f'<Override PartName="/word/{kind}s.xml" ContentType="{media_type}"/></Types>')

    listed = "".join(f'<w:{kind} w:id="{n}"><w:p>{run(note)}</w:p></w:{kind}>' for n, note in enumerate(notes, 2))
    return rezipped(content, declare, **{f"word/{kind}s.xml": f"<w:{kind}s {NAMESPACES}>{listed}</w:{kind}s>"})


def pdf_file(*pages, **options):
    """Each page is a line of text, or a function that draws on the canvas."""
    canvas = Canvas(content := io.BytesIO(), pagesize=(600, 800), **options)
    for page in pages:
        if isinstance(page, str):
            canvas.drawString(50, 700, page)
        else:
            page(canvas)
        canvas.showPage()
    canvas.save()
    return content.getvalue()


def scan(canvas):
    canvas.drawImage(ImageReader(Image.new("L", (20, 20), 200)), 0, 0, 600, 800)


def write_pieces(canvas, pieces, y=700):
    """A piece in a list is raised and small."""
    line = canvas.beginText(50, y)
    for piece in pieces:
        is_raised = isinstance(piece, list)
        line.setFont("Helvetica", 7 if is_raised else 11)
        line.setRise(4 if is_raised else 0)
        line.textOut(piece[0] if is_raised else piece)
    line.setRise(0)
    canvas.drawText(line)


def pdf_with_glyph_numbers(ordering, glyphs):
    """Its font is not embedded, and has no table from glyphs to characters."""
    system = f"/CIDSystemInfo << /Registry (Adobe) /Ordering ({ordering}) /Supplement 2 >>"
    return _pdf_of_one_line(
        "".join(f"{glyph:04x}" for glyph in glyphs),
        "<< /Type /Font /Subtype /Type0 /BaseFont /Song /Encoding /Identity-H /DescendantFonts [6 0 R] >>",
        f"<< /Type /Font /Subtype /CIDFontType0 /BaseFont /Song {system} /DW 1000 >>",
    )


def pdf_with_characters(font, text):
    """Its font's table gives these characters, whatever the glyphs are."""
    codes = {f"{code:02x}": ord(character) for code, character in enumerate(text, 65)}
    pairs = " ".join(f"<{code}> <{character:04x}>" for code, character in codes.items())
    return _pdf_of_one_line(
        "".join(codes),
        f"<< /Type /Font /Subtype /TrueType /BaseFont /{font} /ToUnicode 6 0 R >>",
        _stream(f"begincmap {len(codes)} beginbfchar {pairs} endbfchar endcmap"),
    )


def _stream(content):
    return f"<< /Length {len(content)} >>\nstream\n{content}\nendstream"


def _pdf_of_one_line(codes, font, part_of_the_font):
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 600 800] /Contents 4 0 R /Resources << /Font << /F 5 0 R >> >> >>",
        _stream(f"BT /F 12 Tf 50 700 Td <{codes}> Tj ET"),
        font,
        part_of_the_font,
    ]
    body = "".join(f"{number} 0 obj\n{each}\nendobj\n" for number, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<< /Root 1 0 R /Size 7 >>\n%%EOF\n".encode()
