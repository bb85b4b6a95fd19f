"""A draft that a person brings: checked alone, or taken to the write gate."""

import base64
import io

import docx
import pytest
from mcp import Client
from PIL import Image

from copydesk.editorial.brought_draft import read_draft
from copydesk.errors import Invalid
from tests.support.bench import refusal
from tests.support.documents import saved
from tests.support.harvest import DRAFT, SOURCES, TRUE, WRONG_FIGURE, found, submitted, verdicts
from tests.support.mock_model import says


def word_draft(*, picture=False):
    document = docx.Document()
    document.add_heading("A good year", 1)
    paragraph = document.add_paragraph("Exports to Japan rose ")
    paragraph.add_run("93%").bold = True
    paragraph.add_run(" over the year [1].")
    paragraph.add_run(" Ask the lawyer.").font.hidden = True
    document.add_paragraph("Green tea", style="List Bullet")
    if picture:
        Image.new("RGB", (4, 4)).save(png := io.BytesIO(), "PNG")
        document.add_picture(png)
    return saved(document)


def as_file(name, content):
    return {"name": name, "base64": base64.b64encode(content).decode()}


async def test_a_word_file_keeps_its_structure_emphasis_and_citations_and_says_what_it_lost():
    draft = await read_draft("year.docx", word_draft(picture=True))
    assert draft.text == "# A good year\n\nExports to Japan rose **93%** over the year [1].\n\n- Green tea\n"
    assert [each.code for each in draft.findings] == ["source.hidden_text", "draft.pictures"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
async def test_a_text_file_is_the_same_in_any_encoding(encoding):
    text = "# 今年的春茶\r\n\r\n合作社今年采茶一百二十吨，比去年多了两成，社员们都很高兴。\r\n"
    assert (await read_draft("春茶.MD", text.encode(encoding))).text == text


@pytest.mark.parametrize(
    ("name", "content", "why"),
    [
        ("a.pdf", b"%PDF-1.4", "not Markdown, text or docx"),
        ("a.md", b"", "no text"),
        ("a.md", b" \n", "no text"),
        ("a.docx", b"PK\x03\x04broken", "damaged"),
        ("a.md", b"tea " * 300_000, "over 1 MiB"),
    ],
    ids=["pdf", "empty", "blank", "broken", "long"],
)
async def test_a_file_that_is_no_draft_is_refused_with_the_reason(name, content, why):
    with pytest.raises(Invalid, match=why):
        await read_draft(name, content)


async def test_a_check_gives_what_the_gate_would_and_stores_nothing(bench, model):
    checked = (await bench.http.post("/v1/checks", json={"text": DRAFT, "sources": SOURCES})).json()
    assert (bench.sql("SELECT id FROM runs"), bench.sql("SELECT * FROM blobs")) == ([], [])
    gate = (await submitted(bench))["gate"]
    assert (checked["claims"], checked["findings"], model.calls) == (gate["claims"], gate["findings"], [])
    assert (found(checked, "number")["replacement"], found(checked, "citation")["replacement"]) == ("39%", "[2]")

    alone = (await bench.http.post("/v1/checks", json={"text": DRAFT})).json()
    assert (alone["claims"], alone["claim_counts"]) == ([], None)
    for wrong in ({}, {"text": "Tea", "file": as_file("a.md", b"Tea")}):
        assert refusal(await bench.http.post("/v1/checks", json=wrong)) == (422, "invalid_request")


async def test_a_brought_draft_is_written_as_it_is_and_a_revision_gives_it_no_title(bench, model):
    bench.configure('[profiles.default]\ndisclosure = "Written with AI."')
    text = f"{TRUE}\r\n\r\nNo line end after this"
    run = await submitted(bench, text)
    assert (run["gate"]["content"], run["brief"], found(run, "disclosure")["code"]) == (text, "", "disclosure")
    run = await bench.answer(run, "approve")
    assert ((bench.output / run["file"]["path"]).read_bytes(), model.calls) == (text.encode(), [])

    run = await bench.rested((await bench.http.post(f"/v1/runs/{run['id']}/reopen")).json())
    model.next("article", says(WRONG_FIGURE))
    assert (await bench.answer(run, "revise", reason="Shorter"))["gate"]["content"].startswith(WRONG_FIGURE)

    for wrong in ({}, {"brief": " "}, {"draft": "Tea", "only": "titles"}, {"draft": "Tea", "search": True}):
        assert refusal(await bench.http.post("/v1/runs", json=wrong)) == (422, "invalid_request")


async def test_an_mcp_client_checks_and_submits_but_gives_no_address(bench):
    file = as_file("year.docx", word_draft())
    async with Client(f"{bench.url}/mcp") as client:
        checked = (await client.call_tool("check_draft", {"file": file, "sources": SOURCES})).structured_content
        run = (await client.call_tool("submit_draft", {"file": file, "sources": SOURCES})).structured_content
        refused = await client.call_tool("check_draft", {"text": "Tea", "sources": [f"{bench.url}/healthz"]})
    run = await bench.rested(run)
    assert (run["gate"]["content"], verdicts(run)) == (checked["content"], verdicts(checked))
    assert (found(run, "number")["replacement"], found(run, "draft")["code"]) == ("39%", "source.hidden_text")
    assert ("address_refused" in refused.content[0].text, bench.files()) == (True, [])
