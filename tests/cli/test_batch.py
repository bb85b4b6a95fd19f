"""Many runs from a sheet, and answering them in turn."""

import openpyxl
import pytest

from cli.batch import _as_fields
from copydesk.common.text import fingerprint
from copydesk.models.requests import RunRequest
from tests.support.mock_model import MockModel
from tests.support.web import page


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


async def test_a_batch_says_what_it_will_cost_before_it_starts(bench, copydesk):
    (sheet := bench.home / "rows.csv").write_text("brief,title,length\nTea,One,1000\nCoffee,,2000\n")
    assert "A model has no price" in (await copydesk("batch", sheet, "--dry-run")).err
    bench.configure("[prices.mock]\ninput = 0\noutput = 1000")
    said = " ".join((await copydesk("batch", sheet, "--dry-run")).err.split())
    assert ("Estimate: 5 model calls" in said, "5,650 out. Cost 5.6500" in said, bench.model.requests) == (
        True,
        True,
        [],
    )


@pytest.mark.parametrize("cell", ["1200", "1200.0", "1,200", "1.200E+03", "1,2e3", "１２００字"])
def test_a_length_is_read_as_a_spreadsheet_saves_it(cell):
    assert _as_fields({"length": cell}) == {"length": 1200, "length_side": "about"}


async def test_a_length_is_taken_as_people_type_it_and_equal_rows_are_pointed_out(bench, copydesk):
    (sheet := bench.home / "rows.csv").write_text("brief\nTea\nMilk\nTea\n")
    dry = await copydesk("batch", sheet, "--dry-run", "--json", "--length", "８００字")
    assert ([row["length"] for row in dry.json["items"]], "each is a run too: 4." in dry.err) == ([800] * 3, True)
    refused = await copydesk("write", "Tea", "--length", "long")
    assert (refused.code, '"long" is not a length' in refused.err) == (2, True)


async def test_a_row_has_its_own_sources_and_named_columns_join_its_brief(bench, copydesk):
    for name in ("north", "south"):
        (bench.home / f"{name}.md").write_text(f"The {name}.")
    with MockModel() as site:
        site.pages["/all"] = page("<title>All</title><p>Tea.</p>")
        bench.configure(f'[search]\ntrusted_hosts = ["127.0.0.1:{site.server_port}"]')
        flags = ("--json", "--column", "region", "--source", f"http://127.0.0.1:{site.server_port}/all")
        (sheet := bench.home / "rows.csv").write_text("brief,Region,sources\nTea,North,north.md\nTea,South,suoth.md\n")
        said = (await copydesk("batch", sheet, *flags)).err
        assert ('Row 3: There is no "suoth.md"' in said, f"or in {bench.home.resolve()};" in said) == (True, True)
        sheet.write_text("brief,Region,sources\nTea,North,north.md\nTea,South,south.md\n")
        first = (await copydesk("batch", sheet, *flags)).json["items"]
        assert site.fetched == ["/all"] * 2  # Once for each command, and not for each row.
        assert [run["brief"] for run in first] == ["Tea\nRegion: North", "Tea\nRegion: South"]
        assert (await bench.client.snapshot(first[1]["id"])).sources == ["All", "south.md"]

        (bench.home / "south.md").unlink()
        sheet.write_text("brief,Region,sources\nTea,East,\nTea,South,south.md\nTea,North,north.md\n")
        again = (await copydesk("batch", sheet, *flags)).json["items"]
    assert (again[0]["brief"], [run["id"] for run in again[:0:-1]]) == (
        "Tea\nRegion: East",
        [run["id"] for run in first],
    )


async def test_rows_that_the_first_release_started_are_not_started_again_though_they_now_read_differently(
    bench, copydesk
):
    book = openpyxl.Workbook()
    for row in (["brief", "length", "Region"], ["Tea", "800字以内", "North"], ["Milk", None, "South"]):
        book.active.append(row)
    book.active.merge_cells("B2:B3")
    book.save(bench.home / "rows.xlsx")
    client = await bench.client.signed_in(None, "cli")
    for brief, length in (("Tea", 800), ("Milk", None)):
        key = f"batch-{fingerprint([brief, None, length, None, 'default', None])}-1"
        await client.start_once(RunRequest(brief=brief), key)
    for where in ({}, {"COPYDESK_URL": bench.url}):
        assert "Started 0 runs; 2 had been" in (await copydesk("batch", "rows.xlsx", "--column", "Region", **where)).out


async def test_a_dry_run_names_the_figures_that_it_passes_over(alone, tmp_path):
    (file := tmp_path / "rows.csv").write_text('brief\n"Tea, 500 words"\nLincoln (272 words)\n')
    assert 'in these rows: 3. "272 words" may not be' in (await alone("batch", file, "--dry-run")).err


async def test_a_missing_source_is_named_before_a_desk_is_started(alone):
    result = await alone("write", "Tea", "--source", "missing.docx")
    assert (result.code, 'There is no "missing.docx"' in result.complaint, alone.desk.has_record) == (2, True, False)
