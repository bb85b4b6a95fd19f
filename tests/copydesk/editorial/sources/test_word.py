"""A docx gives what its reader sees, once, and nothing else."""

import io
from datetime import UTC, datetime

import docx
import pytest
from docx.enum.style import WD_STYLE_TYPE
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import parse_xml
from PIL import Image

from copydesk.common import limits
from copydesk.editorial.sources.readers.documents import read
from copydesk.editorial.sources.readers.result import Gap, Unreadable
from tests.support.documents import NAMESPACES, RAISED, rezipped, run, saved, with_notes, word_file

TRACKED = 'w:id="1" w:author="Li"'
BOX = f"<w:txbxContent><w:p>{run('Members: 86')}</w:p><w:p>{run('420')}</w:p></w:txbxContent>"
TEXT_BOX = (
    '<w:r><mc:AlternateContent><mc:Choice Requires="wps"><w:drawing><wp:anchor><a:graphic><a:graphicData><wps:wsp>'
    f"<wps:txbx>{BOX}</wps:txbx></wps:wsp></a:graphicData></a:graphic></wp:anchor></w:drawing></mc:Choice>"
    f"<mc:Fallback><w:pict><v:shape><v:textbox>{BOX}</v:textbox></v:shape></w:pict></mc:Fallback>"
    "</mc:AlternateContent></w:r>"
)
POWER = "<m:sSup><m:e><m:r><m:t>10</m:t></m:r></m:e><m:sup><m:r><m:t>6</m:t></m:r></m:sup></m:sSup>"
RUBY = f"<w:ruby><w:rubyPr/><w:rt>{run('chá')}</w:rt><w:rubyBase>{run('茶')}</w:rubyBase></w:ruby>"
SLOPES = '<w:listEntry w:val="North"/><w:listEntry w:val="South"/>'


def in_font(name):
    return f'<w:rFonts w:ascii="{name}" w:hAnsi="{name}"/>'


def field(code, form=""):
    start = f'<w:r><w:fldChar w:fldCharType="begin"><w:ffData>{form}</w:ffData></w:fldChar></w:r>'
    return f'{start}<w:r><w:instrText>{code}</w:instrText></w:r><w:r><w:fldChar w:fldCharType="end"/></w:r>'


def check_box(state):
    return field("FORMCHECKBOX", f"<w:checkBox>{state}</w:checkBox>")


def text_of(content):
    return read(content, "office").text


@pytest.mark.parametrize(
    ("paragraph", "text"),
    [
        (run("$480") + run("2", RAISED) + run(" a head"), "$480^2 a head"),
        (run("10") + run("1", RAISED) + run("2", RAISED) + run("5 more"), "10^12 5 more"),
        (run("10") + run("6", '<w:position w:val="8"/>'), "10^6"),
        (run("the 21") + run("st", RAISED) + run(" day"), "the 21st day"),
        (run("420") + run("[3]", RAISED), "420[3]"),
        (run("101") + run("2", '<w:vertAlign w:val="subscript"/>'), "101_2"),
        (run("CO") + run("2", '<w:vertAlign w:val="subscript"/>'), "CO2"),
        (run("12") + "<w:r><w:noBreakHyphen/></w:r>" + run("15"), "12-15"),
        (run("5") + '<w:r><w:sym w:font="Symbol" w:char="F0B1"/></w:r>' + run("3"), "5±3"),
        (run("7") + "<w:r><w:tab/></w:r>" + run("8") + "<w:r><w:br/></w:r>" + run("9"), "7 8\n9"),
        (run("50", "<w:strike/>") + run("40"), "~~50~~40"),
        (run("5", "<w:strike/>") + run("0", "<w:strike/><w:b/>") + run("40"), "~~50~~40"),
        (run("5 ") + run("m", in_font("Symbol")) + run("g"), "5 μg"),
        (run("\uf0b3 5 W", in_font("Symbol")) + run("\xfe", in_font("Wingdings")), "≥ 5 Ω☑"),
        (run("5 mg", in_font("Segoe UI Symbol")), "5 mg"),
        (f"<w:r><w:t>春</w:t>{RUBY}<w:t>叶</w:t></w:r>", "春茶叶"),
        (field(r"EQ \* jc2 \* hps10 \o\ad(\s\up 9(chá),茶)") + run("叶"), "茶叶"),
        (check_box('<w:default w:val="0"/><w:checked/>') + run("Organic"), "[x] Organic"),
        (check_box('<w:default w:val="1"/><w:checked w:val="0"/>') + run("Organic"), "[ ] Organic"),
        (field("FORMDROPDOWN", f'<w:ddList><w:result w:val="1"/>{SLOPES}</w:ddList>'), "South"),
        (run("4") + run("2", "<w:b/>") + run("0"), "420"),
        (f"<m:oMath>{POWER}</m:oMath>" + run(" spores"), "${10}^{6}$ spores"),
        (run("Key figures") + TEXT_BOX, "Key figures\n\nMembers: 86\n\n420"),
        (
            f"<w:moveFrom {TRACKED}>{run('Fell. ')}</w:moveFrom>{run('Rose. ')}"
            f"<w:moveTo {TRACKED}>{run('Fell.')}</w:moveTo>",
            "Rose. Fell.",
        ),
        (f"<w:del {TRACKED}><w:r><w:delText>5</w:delText></w:r></w:del><w:ins {TRACKED}>{run('6')}</w:ins>", "6"),
    ],
    ids=lambda value: "" if "<w:" in value else value,
)
def test_each_figure_stays_what_it_is(paragraph, text):
    assert text_of(word_file(paragraph)) == text


def test_what_a_style_raises_or_hides_counts_too_and_hidden_text_is_named():
    document = docx.Document()
    document.styles.add_style("Mark", WD_STYLE_TYPE.CHARACTER).font.superscript = True
    document.styles.add_style("Private", WD_STYLE_TYPE.PARAGRAPH).font.hidden = True
    document.styles.add_style("Aside", WD_STYLE_TYPE.PARAGRAPH).base_style = document.styles["Private"]
    document.add_paragraph("Our floor is 510.", style="Aside")
    marked = run("640") + run("2", '<w:rStyle w:val="Mark"/>') + run(" Not 500.", "<w:vanish/>")
    reading = read(word_file(marked + run(" Shown.", '<w:vanish w:val="0"/>'), document=document), "office")
    assert (reading.text, reading.gaps) == ("640^2 Shown.", [Gap("hidden_text")])


@pytest.mark.parametrize(
    ("form", "start", "text"),
    [
        ("decimal", 12, "第12条 Dues.\n  12.1 Late.\n\nBetween.\n\n第13条 Leaving."),
        ("chineseCounting", 19, "第十九条 Dues.\n  19.1 Late.\n\nBetween.\n\n第二十条 Leaving."),
        ("chineseCountingThousand", 109, "第一百零九条 Dues.\n  109.1 Late.\n\nBetween.\n\n第一百一十条 Leaving."),
    ],
)
def test_clauses_have_the_numbers_that_word_gives_them(form, start, text):
    def level(depth, form, start, pattern, more=""):
        settings = f'<w:start w:val="{start}"/><w:numFmt w:val="{form}"/>{more}<w:lvlText w:val="{pattern}"/>'
        return f'<w:lvl w:ilvl="{depth}">{settings}</w:lvl>'

    def clause(depth, words):
        return f'<w:pPr><w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="90"/></w:numPr></w:pPr>{run(words)}'

    document = docx.Document()
    levels = level(0, form, start, "第%1条") + level(1, "decimal", 1, "%1.%2", "<w:isLgl/>")
    numbering = document.part.numbering_part.element
    numbering.insert(0, parse_xml(f'<w:abstractNum {NAMESPACES} w:abstractNumId="90">{levels}</w:abstractNum>'))
    numbering.append(parse_xml(f'<w:num {NAMESPACES} w:numId="90"><w:abstractNumId w:val="90"/></w:num>'))
    paragraphs = (clause(0, "Dues."), clause(1, "Late."), run("Between."), clause(0, "Leaving."))
    assert text_of(word_file(*paragraphs, document=document)) == text


@pytest.mark.parametrize("kind", ["footnote", "endnote"])
def test_notes_headers_and_footers_are_in_the_text(kind):
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Embargoed until\t30 May"
    document.sections[0].footer.paragraphs[0].text = "Draft 3"
    content = word_file(run("Output: 420") + f'<w:r><w:{kind}Reference w:id="2"/></w:r>', document=document)
    assert text_of(with_notes(content, kind, "150 were bought in.")) == (
        "Embargoed until 30 May\n\nOutput: 420[^1]\n\n[^1]: 150 were bought in.\n\nDraft 3"
    )


def test_headings_tables_links_and_the_documents_own_details_are_kept():
    document = docx.Document()
    about = document.core_properties
    about.title, about.author, about.created = "Harvest", "李梅", datetime(2026, 5, 4, tzinfo=UTC)
    document.add_heading("Figures", 2)
    table = document.add_table(3, 3)
    table.cell(0, 1).merge(table.cell(0, 2)).text = "420"
    table.cell(1, 0).merge(table.cell(2, 0)).text = "North"
    table.cell(1, 1).text, table.cell(2, 2).text = "1", "2"
    table.cell(1, 1).add_paragraph("5")
    relation = document.part.relate_to("https://example.org/report", RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
    link = f'<w:hyperlink r:id="{relation}">{run("the report")}</w:hyperlink>'
    reading = read(word_file(link, document=document), "office")
    assert reading.text == (
        "## Figures\n\n|  | 420 | ← |\n| North | 1; 5 |  |\n| ↑ |  | 2 |\n\nthe report <https://example.org/report>"
    )
    assert (reading.title, reading.author, reading.date, reading.gaps) == ("Harvest", "李梅", "2026-05-04", [])


def test_a_strict_file_is_read_like_any_other():
    def to_strict(_, text):
        for kind in ("wordprocessingml/2006/main", "officeDocument/2006/relationships"):
            strict = kind.replace("/2006", "")
            text = text.replace(f"schemas.openxmlformats.org/{kind}", f"purl.oclc.org/ooxml/{strict}")
        return text

    assert text_of(rezipped(word_file(run("$480") + run("2", RAISED)), to_strict)) == "$480^2"


def test_comments_and_pictures_are_named_and_a_file_of_pictures_alone_is_refused():
    document = docx.Document()
    Image.new("L", (9, 9)).save(picture := io.BytesIO(), "png")
    document.add_picture(picture)
    with pytest.raises(Unreadable, match="probably a scan"):
        text_of(saved(document))
    document.add_comment(document.add_paragraph("Minutes").runs, text="Is 77 right?")
    reading = read(saved(document), "office")
    assert (reading.text, reading.gaps) == ("Minutes", [Gap("comments"), Gap("pictures")])


@pytest.mark.parametrize(("inside", "why"), [("EncryptedPackage", "password"), ("WordDocument", "kind")])
def test_a_locked_file_is_told_from_one_of_the_old_format(inside, why):
    with pytest.raises(Unreadable) as refusal:
        text_of(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + inside.encode("utf-16-le"))
    assert refusal.value.why == why


def test_reading_stops_at_the_text_limit(monkeypatch):
    monkeypatch.setattr(limits, "SOURCE_TEXT_BYTES", 1000)
    # What lies far past the limit is never parsed, so it need not even be XML.
    endless = f"<w:p>{run('12345')}</w:p>" * 20_000 + "<<<"
    reading = read(rezipped(word_file(), lambda _, text: text.replace("<w:body>", f"<w:body>{endless}")), "office")
    assert (reading.cut, set(reading.text.split()), 900 < len(reading.text) <= 1000) == (True, {"12345"}, True)


def test_a_column_that_is_merged_far_down_is_read_once():
    def row(number):
        merged = '<w:vMerge w:val="restart"/>' if number == 0 else "<w:vMerge/>"
        first = f"<w:tc><w:tcPr>{merged}</w:tcPr><w:p>{run('North') if number == 0 else ''}</w:p></w:tc>"
        return f"<w:tr>{first}<w:tc><w:p>{run(number)}</w:p></w:tc></w:tr>"

    table = f"<w:tbl>{''.join(map(row, range(400)))}</w:tbl>"
    text = text_of(rezipped(word_file(), lambda _, text: text.replace("<w:body>", f"<w:body>{table}")))
    assert (text.count("North"), text.splitlines()[-1]) == (1, "| ↑ | 399 |")


@pytest.mark.parametrize("unknown", [run("1", in_font("Wingdings")), run("\ue123")], ids=["a picture", "private"])
def test_a_character_that_only_its_font_knows_is_named(unknown):
    reading = read(word_file(run("The crop was 42") + unknown), "office")
    assert ("421" in reading.text, reading.gaps) == (False, [Gap("characters", "The crop was 42\ufffd")])


def test_a_deleted_paragraph_takes_no_number():
    def clause(inside, mark=""):
        return f'<w:pPr><w:pStyle w:val="ListNumber"/><w:rPr>{mark}</w:rPr></w:pPr>{inside}'

    gone, words = f"<w:del {TRACKED}/>", f"<w:del {TRACKED}><w:r><w:delText>Fines.</w:delText></w:r></w:del>"
    clauses = (clause(run("Dues.")), clause(words, gone), clause(run("Leaving "), gone), clause(run("early.")))
    assert text_of(word_file(*clauses, clause(words, gone))) == "1. Dues.\n2. Leaving early."
