"""Verifying a draft, acting on its findings and bringing one's own, seen over plain HTTP."""

import html
import re

from tests.api.web.test_pages import token_of

SOURCE = "The shop opened in 1998. Sales of green tea rose 39% last year. The shop employs 14 people."
DRAFT = "# Tea\n\nThe shop opened in 1998. Sales of green tea rose **93%** last year. The shop employs 41 people.\n"


async def submitted(bench, draft=DRAFT, **fields):
    sources = [{"name": "<b>notes", "text": SOURCE}]
    return await bench.at_write(**{"brief": "", "title": None, "draft": draft, "sources": sources} | fields)


async def sent(bench, run, **fields):
    form = {"form_token": await token_of(bench), "gate": run["gate"]["id"], "approver": "li"} | fields
    return await bench.http.post(f"/runs/{run['id']}", data=form)


async def words_on(bench, path):
    return words_of(await bench.http.get(path))


def words_of(response):
    return " ".join(html.unescape(re.sub("<.*?>", "", response.text)).split())


async def test_from_a_conflict_to_a_receipt_that_says_what_was_dismissed(bench):
    run = await submitted(bench)
    address, (rose, employs) = f"/runs/{run['id']}", [found["id"] for found in run["gate"]["findings"]]
    page = await bench.http.get(address)
    assert "1 matches 2 conflict 0 have no source" in words_of(page)
    assert "2 conflicts with the sources" in await words_on(bench, "/")
    in_context = html.unescape(re.search('href="(runs/[^"]*differs=[^"#]*)', page.text)[1])
    assert 'rose <mark class="differs">39%</mark> last year.</span>' in (await bench.http.get(f"/{in_context}")).text

    assert "Say why the finding needs no change" in (await sent(bench, run, dismiss=employs)).text
    await sent(bench, run, dismiss="ticked", ticked=employs, **{"why-ticked": "They have hired since"})
    # The button of a finding decides nothing, whatever is chosen and typed beside it.
    await sent(bench, run, apply=rose, action="approve", reason="For later")
    run = await bench.next_gate(run)
    assert run["draft"] == DRAFT.replace("93%", "39%")
    assert [(entry["action"], entry["reason"]) for entry in await bench.audit(run)] == [
        ("dismiss", "They have hired since"),
        ("edit", None),
    ]
    assert "finding" not in await words_on(bench, "/")

    await sent(bench, run, action="approve")
    receipt = await words_on(bench, address)
    assert re.search("0 open and 1 dismissed at the approval.*Dismissed by li.*They have hired since", receipt)
    assert re.search("li dismissed a finding.*li took suggested", await words_on(bench, f"{address}/history"))
    assert re.search("EditReplacements.*DismissSources", await words_on(bench, "/audit"))


async def test_a_source_is_added_a_finding_mended_and_a_version_restored(bench, model):
    run = await submitted(bench, sources=[])
    address = f"/runs/{run['id']}"
    page = await bench.http.get(address)
    assert "No claim was checked, since this draft has no sources." in page.text
    adding = html.unescape(re.search('action="(runs/[^"]*/sources[^"]*)', page.text)[1])
    form = {"form_token": await token_of(bench), "approver": "li"}
    assert "Choose a file" in (await bench.http.post(f"/{adding}", data=form)).text
    await bench.http.post(f"/{adding}", data=form, files={"uploads": ("notes.txt", SOURCE.encode())})
    run = await bench.next_gate(run)
    assert run["gate"]["claim_counts"]["contradicted"] == 2

    ticked = [found["id"] for found in run["gate"]["findings"]]
    assert "Save that as an edit first" in (await sent(bench, run, mend="ticked", ticked=ticked, content="Mine")).text
    assert address in "/" + (await sent(bench, run, mend="ticked", ticked=ticked)).headers["location"]
    run = await bench.next_gate(run)
    assert ("39%" in model.requests[-1].prompt, run["draft"] != DRAFT) == (True, True)

    assert "<del>" in (await bench.http.get(f"{address}/versions")).text
    assert "Go back to version 1" in await words_on(bench, f"{address}/versions?version=1")
    assert (await bench.http.get(f"{address}/versions?version=9")).status_code == 404
    await sent(bench, run, version="1")
    assert (await bench.next_gate(run))["draft"] == DRAFT


async def test_ones_own_draft_is_checked_without_a_run_and_then_submitted(bench, model):
    form = {"form_token": await token_of(bench), "once": "a", "pasted": SOURCE}
    file = {"draft_file": ("tea.md", DRAFT.encode())}
    for fields, files, said in (
        ({}, None, "Paste your draft"),
        ({"draft": DRAFT}, file, "both a pasted draft and a file"),
        ({}, {"draft_file": ("tea.pdf", b"%PDF-")}, "cannot be used as a draft"),
        ({"only_check": "1"}, file, "1 matches 2 conflict"),
    ):
        assert said in words_of(await bench.http.post("/new?own=1", data=form | fields, files=files))
    assert (await bench.client.runs()).items == []

    started = await bench.http.post("/new?own=1", data=form | {"draft": DRAFT.replace("\n", "\r\n")})
    run = await bench.rested({"id": started.headers["location"].rpartition("/")[2]})
    assert (run["gate"]["content"], run["gate"]["claim_counts"]["contradicted"], model.requests) == (DRAFT, 2, [])
