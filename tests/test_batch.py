"""Many runs from a sheet, and answering them in turn."""

import openpyxl
import pytest

from cli.batching import _as_fields
from cli.sheets import read_sheet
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


async def test_every_bad_row_is_named_and_nothing_is_started(bench, copydesk):
    rows = "brief,length,platform\nGood,1-2千字,知乎\n,500,\nTea,1.200,\nTea,,wechta\nTea, green,5,blog\n"
    (bench.home / "rows.csv").write_text(rows, encoding="utf-8")
    result = await copydesk("batch", "rows.csv")
    named = [line.partition(":")[0] for line in result.err.splitlines() if line.startswith("Row")]
    assert (result.code, named, (await bench.client.runs()).items) == (2, [f"Row {n}" for n in (3, 4, 5, 6)], [])


async def test_a_batch_starts_each_row_once_and_review_walks_through_them(bench, copydesk):
    (sheet := bench.home / "rows.csv").write_text("brief,title,format\nTea,One,\nCoffee,Two,HTML\n")
    dry = await copydesk("batch", sheet, "--dry-run")
    assert ("Coffee" in dry.out, (await bench.client.runs()).items) == (True, [])

    first = (await copydesk("batch", sheet, "--json", "--auto-title", "--format", "hugo")).json["items"]
    assert [(run["brief"], run["format"]) for run in first] == [("Tea", "hugo"), ("Coffee", "html")]
    for run in first:
        await bench.rested(run)
    sheet.write_text("brief,title,format\nMilk,,\nCoffee,Two,HTML\nTea,One,\n")
    again = (await copydesk("batch", sheet, "--json", "--auto-title", "--format", "hugo")).json["items"]
    assert [run["id"] for run in again[1:]] == [run["id"] for run in reversed(first)]
    await bench.rested(again[0])

    reviewed = await copydesk("inbox", "--review", typed="y\ny\n")
    assert (reviewed.code, bench.files(), "Still waiting: 1." in reviewed.out) == (3, ["One.md", "Two.html"], True)


@pytest.mark.parametrize("cell", ["1200", "1200.0", "1,200", "1.200E+03", "1,2e3", "１２００字"])
def test_a_length_is_read_as_a_spreadsheet_saves_it(cell):
    assert _as_fields({"length": cell}) == {"length": 1200, "length_side": "about"}


async def test_a_length_is_taken_as_people_type_it_and_equal_rows_are_pointed_out(bench, copydesk):
    (sheet := bench.home / "rows.csv").write_text("brief\nTea\nMilk\nTea\n")
    dry = await copydesk("batch", sheet, "--dry-run", "--json", "--length", "８００字")
    assert ([row["length"] for row in dry.json["items"]], "each is a run too: 4." in dry.err) == ([800] * 3, True)
    refused = await copydesk("write", "Tea", "--length", "long")
    assert (refused.code, '"long" is not a length' in refused.err) == (2, True)
