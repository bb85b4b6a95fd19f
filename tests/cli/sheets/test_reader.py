"""Reading a batch's rows from text files and workbooks."""

import zipfile

import openpyxl
import pytest
import xlsxwriter
import xlwt

from cli.batch import _as_fields
from cli.sheets.reader import read_sheet
from copydesk.errors import DeskError

ROWS = [{"brief": "绿茶, 怎么泡", "length": "800"}, {"brief": "Black tea; why\nit is red", "title": "Red"}]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ('brief,length,title\n"绿茶, 怎么泡",800,\n"Black tea; why\nit is red",,Red\n', "utf-8"),
        (
            "十二月选题表\r\n\r\n主题,字数,标题,备注\r\n"
            '"绿茶, 怎么泡",800,,急\r\n,,,\r\n"Black tea; why\nit is red",,Red,\r\n',
            "gb18030",
        ),
        ('sep=;\n Brief ;Word count;TITLE\n绿茶, 怎么泡;800\n"Black tea; why\nit is red";;Red\n合计;800', "utf-8-sig"),
        ('Topic\tLength (words)\tTitle\r\n绿茶, 怎么泡\t800\t\r\n"Black tea; why\nit is red"\t\tRed\r\n', "utf-16"),
    ],
    ids=lambda value: value[:9],
)
def test_a_text_sheet_is_read_as_people_save_it(tmp_path, text, encoding):
    (file := tmp_path / "rows.csv").write_bytes(text.encode(encoding))
    assert [row.fields for row in read_sheet(file).rows] == ROWS


def test_a_workbook_is_read_from_the_sheet_that_has_briefs(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["说明"])
    sheet = book.create_sheet()
    for row in ([], ["十二月"], ["选题", "字数", "标题"], [ROWS[0]["brief"], 800.0], [ROWS[1]["brief"], None, "Red"]):
        sheet.append(row)
    book.save(file := tmp_path / "rows.XLSX")
    assert [(row.number, row.fields) for row in read_sheet(file).rows] == list(enumerate(ROWS, 4))


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("a.csv", "name,size\nTea,1", "no column of briefs"),
        ("a.csv", "brief\n", "0 rows"),
        ("a.csv", "brief,length,字数\na,1,2", "mean the same"),
        ("a.csv", 'brief,length\n"Tea,800\nCoffee,500', "row 2 has a quotation mark"),
        ("a.csv", 'brief\nTea\n"Coffee', "row 3 has a quotation mark"),
        ("a.xlsx", "brief\nTea", "save it again"),
    ],
)
def test_a_sheet_that_cannot_be_read_says_why(tmp_path, name, content, said):
    (tmp_path / name).write_text(content)
    with pytest.raises(DeskError, match=said):
        read_sheet(tmp_path / name)


def write_xlsx(file):
    book = openpyxl.Workbook()
    for row in (["选题", "平台", "字数"], ["春茶", "公众号", 800], ["绿茶"], ["红茶"], ["白茶", None, "#REF!"]):
        book.active.append(row)
    for column in "BC":
        book.active.merge_cells(f"{column}2:{column}4")
    book.active.row_dimensions[3].hidden = True
    old = book.create_sheet()
    old["A1"], old["A2"], old.sheet_state = "brief", "Last year", "hidden"
    book.save(file)


def write_xls(file):
    book = xlwt.Workbook()
    sheet, old = book.add_sheet("Now"), book.add_sheet("Old")
    for row, cells in enumerate((["选题", "平台", "字数"], ["春茶"], ["绿茶"], ["红茶"], ["白茶"])):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell)
    sheet.write_merge(1, 3, 1, 1, "公众号")
    sheet.write_merge(1, 3, 2, 2, 800)
    sheet.row(4).set_cell_error(2, "#REF!")
    sheet.row(2).hidden = old.visibility = 1
    old.write(0, 0, "brief")
    old.write(1, 0, "Last year")
    book.save(file)


def write_ods(file):
    def row(*texts, cell="", more=""):
        first, *rest = (f'office:value-type="string"><text:p>{text}</text:p></table:table-cell>' for text in texts)
        cells = "".join([f"<table:table-cell {first}", *(f"<table:table-cell {cell} {each}" for each in rest)])
        return f"<table:table-row {more}>{cells}</table:table-row>"

    rows = [
        row("选题", "平台", "字数"),
        row("春茶", "公众号", 800, cell='table:number-rows-spanned="3"'),
        row("绿茶", more='table:visibility="filter"'),
        row("红茶"),
        row("白茶", "", "#REF!"),
    ]
    save_ods(file, rows)


def save_ods(file, rows):
    names = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text"))
    table = f'<office:spreadsheet><table:table table:name="Now">{"".join(rows)}</table:table></office:spreadsheet>'
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        body = f"<office:body>{table}</office:body>"
        archive.writestr("content.xml", f"<office:document-content {names}>{body}</office:document-content>")


@pytest.mark.parametrize(("suffix", "write"), [("xlsx", write_xlsx), ("xls", write_xls), ("ods", write_ods)])
def test_merged_hidden_and_broken_cells_are_read_as_they_are_seen(tmp_path, suffix, write):
    write(file := tmp_path / f"rows.{suffix}")
    sheet, merged = read_sheet(file), {"profile": "公众号", "length": "800"}
    assert [row.fields for row in sheet.rows[:2]] == [{"brief": "春茶"} | merged, {"brief": "红茶"} | merged]
    assert (sheet.hidden_rows, sheet.rows[2].problem) == ([3], "字数: #REF! is a formula's error; mend the formula.")


def test_a_tall_cell_is_one_row_a_banner_is_none_and_a_hidden_sheet_is_never_read(tmp_path):
    book = openpyxl.Workbook()
    for row in (["brief", "length"], ["March"], ["Tea", 800]):
        book.active.append(row)
    for cells in ("A2:B2", "A3:A4", "B3:B4"):
        book.active.merge_cells(cells)
    book.save(file := tmp_path / "rows.xlsx")
    assert ([row.number for row in read_sheet(file).rows], read_sheet(file).banner_rows) == ([3], [2])
    book.create_sheet()["A1"], book["Sheet"].sheet_state, book.active = "Subject", "hidden", 1
    book.save(file)
    with pytest.raises(DeskError, match="no column of briefs on a sheet that is shown"):
        read_sheet(file)


def test_a_sheet_in_big5_is_read_and_a_garbled_cell_is_named(tmp_path):
    (file := tmp_path / "rows.csv").write_bytes("選題,字數\n今年的春茶為什麼晚了,800字以內\n".encode("big5"))
    (row,) = read_sheet(file).rows
    assert _as_fields(row.fields) == {"brief": "今年的春茶為什麼晚了", "length": 800, "length_side": "at_most"}
    file.write_text("brief\nThe cafÃ©â€™s year\n", encoding="utf-8")
    assert "is garbled" in read_sheet(file).rows[0].problem


@pytest.mark.parametrize(
    ("cell", "sources"),
    [
        ("a b.pdf; c.docx", ["a b.pdf", "c.docx"]),
        ("报告，终稿.pdf、访谈.docx", ["报告，终稿.pdf", "访谈.docx"]),
        (
            "a.pdf,b.md\nhttps://example.org/a,b https://example.org/c",
            ["a.pdf", "b.md", "https://example.org/a,b", "https://example.org/c"],
        ),
        ("Seen on the radio", []),
    ],
)
def test_a_cell_names_several_sources_as_people_list_them(tmp_path, cell, sources):
    (file := tmp_path / "rows.csv").write_text(f'brief,来源\nTea,"{cell}"\n', encoding="utf-8")
    assert read_sheet(file).rows[0].sources == sources


FORMATTED = {"Rise": (0.15, "0%"), "Price": (12.5, '"¥"#,##0.00'), "Month": (45992, 'yyyy"年"m"月"')}


AS_LINES = "\nRise: 15%\nPrice: ¥12.50\nMonth: 2025年12月"


def test_a_joined_column_is_as_its_format_shows_it_and_a_source_may_be_a_link(tmp_path):
    with xlsxwriter.Workbook(file := tmp_path / "rows.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row("A1", ["brief", "sources", *FORMATTED, "Day"])
        sheet.write_column("A2", ["Tea", "Rice", "Bees", "Silk"])
        for column, (value, form) in enumerate([*FORMATTED.values(), (45992, 58)], 2):
            sheet.write(1, column, value, book.add_format({"num_format": form}))
        sheet.write_url("B2", "https://example.org/tea", string="The report")
        sheet.write_formula("B3", '=HYPERLINK("https://example.org/rice","Survey")', value="Survey")
        sheet.write_url("B4", "external:notes/bees 2025.docx", string="Notes")
        sheet.write_url("B5", "https://example.org/a", string="a.pdf; b.pdf")
    rows = read_sheet(file, [*FORMATTED, "Day"]).rows
    assert rows[0].joined == f"{AS_LINES}\nDay: 12月1日"
    sources = [["https://example.org/tea"], ["https://example.org/rice"], ["notes/bees 2025.docx"], ["a.pdf", "b.pdf"]]
    assert [row.sources for row in rows] == sources


def test_a_joined_column_of_an_old_workbook_keeps_its_format_too(tmp_path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Now")
    for column, (heading, (value, form)) in enumerate(({"brief": ("Tea", "@")} | FORMATTED).items()):
        sheet.write(0, column, heading)
        sheet.write(1, column, value, xlwt.easyxf(num_format_str=form))
    book.save(file := tmp_path / "rows.xls")
    assert read_sheet(file, list(FORMATTED)).rows[0].joined == AS_LINES


def test_an_ods_keeps_its_formats_and_links_too(tmp_path):
    def cell(text, kind='office:value-type="string"'):
        return f"<table:table-cell {kind}><text:p>{text}</text:p></table:table-cell>"

    link = '<text:a xmlns:xlink="http://www.w3.org/1999/xlink" xlink:href="https://example.org/tea">Report</text:a>'
    share = cell("15%", 'office:value-type="percentage" office:value="0.15"')
    rows = (cell("brief") + cell("sources") + cell("Rise"), cell("Tea") + cell(link) + share)
    save_ods(file := tmp_path / "rows.ods", [f"<table:table-row>{row}</table:table-row>" for row in rows])
    (row,) = read_sheet(file, ["Rise"]).rows
    assert (row.sources, row.joined) == (["https://example.org/tea"], "\nRise: 15%")
