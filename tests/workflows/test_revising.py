"""Asking for changes, at each gate."""

import pytest

from tests.support.bench import refusal
from tests.support.mock_model import ARTICLE, BODY, TITLES, fails, says

SECTIONS = "# Tea\r\n\r\nLead.  \r\n\r\n## Leaf\n\nGreen.\n\n\n## Water\n\n```\n## Not a heading\n```\n\n## Cup\nSmall."


def changes(run):
    return [(change["removed"], change["added"]) for change in run["gate"]["changes"]]


async def test_each_round_of_titles_has_a_new_gate_and_an_old_choice_is_refused(bench, model):
    first = await bench.at_title()
    second = await bench.answer(first, "revise", reason="More playful")
    model.next("title", says({"titles": ["Ab", "Bc", "Cd", "De", "Ef"]}))
    third = await bench.answer(second, "revise", reason="Shorter")

    assert len({run["gate"]["id"] for run in (first, second, third)}) == 3
    assert all(said in model.requests[-1].prompt for said in ("More playful", "Shorter", TITLES[0]))
    assert refusal(await bench.decide(first, "pick", choice=2)) == (409, "already_decided")
    assert (await bench.answer(third, "pick", choice=2))["title"] == "Bc"
    assert model.calls == ["title"] * 3 + ["outline", "article"]
    assert "Shorter" not in model.requests[-1].prompt


async def test_notes_add_up_and_the_prompt_holds_the_last_draft(bench, model):
    model.next("article", says("绿茶每斤三百元，味道很好。"), says("绿茶很清香，味道很好。"), says("绿茶很清香。"))
    run = await bench.answer(await bench.at_write(title="茶"), "revise", reason="不要提价格")
    assert changes(run) == [("每斤三百元", "很清香")]
    run = await bench.answer(run, "revise", reason="再短一点")

    prompt = model.requests[-1].prompt
    assert ["不要提价格" in prompt, "再短一点" in prompt, "绿茶很清香，味道很好。" in prompt] == [True] * 3
    assert (run["draft"], changes(run), bench.shown_text(run)) == (
        "# 茶\n\n绿茶很清香。\n",
        [("，味道很好", "")],
        "绿茶很清香。",
    )
    assert len(bench.sql("SELECT 1 FROM gates JOIN blobs ON blobs.sha256 = subject ->> 'sha256'")) == 3
    assert model.calls == ["outline"] + ["article"] * 3


@pytest.mark.parametrize(
    ("section", "reply"),
    [("Leaf", "Black."), (1, "## Leaf\n\nBlack."), ("## leaf", "# Tea\n\nOops.\n\n## Leaf\nBlack.\n\n## Cup\n\nOops.")],
)
async def test_revising_one_section_leaves_the_others_byte_for_byte(bench, model, section, reply):
    run = await bench.answer(await bench.at_write(), "edit", content=SECTIONS, path="mine.md")
    model.next("article", says(reply))
    run = await bench.answer(run, "revise", section=section, reason="Darker")
    assert (run["gate"]["content"], run["gate"]["path"]) == (SECTIONS.replace("Green", "Black"), "mine.md")
    assert (changes(run), (await bench.audit(run))[-1]["detail"]) == ([("Green", "Black")], {"section": "Leaf"})


async def test_a_revision_needs_a_note_and_a_section_that_exists(bench):
    run = await bench.answer(await bench.at_write(), "edit", content=SECTIONS)
    assert refusal(await bench.decide(run, "revise")) == (422, "reason_required")
    for section in ("Not a heading", 4, 0):
        response = await bench.decide(run, "revise", reason="Darker", section=section)
        assert '1 "Leaf", 2 "Water", 3 "Cup"' in response.json()["detail"]


async def test_an_outline_can_be_revised_edited_and_approved_and_is_no_draft(bench, copydesk, model):
    run = await bench.rested(await bench.start(title="Leaf and water", review_outline=True))
    assert (run["gate"]["kind"], run["gate"]["content"]) == ("outline", "## The leaf\n- Green or black\n")
    model.next("outline", says({"sections": [{"heading": "The leaf", "points": ["Green or white"]}]}))
    run = await bench.answer(run, "revise", reason="Lighter teas")
    assert (changes(run), "Green or black" in model.requests[-1].prompt) == ([("black", "white")], True)
    assert refusal(await bench.decide(run, "edit", path="x.md")) == (422, "invalid_decision")
    run = await bench.answer(run, "edit", content="Only say why it must be hot.")
    assert (run["gate"]["kind"], run["draft"], model.calls) == ("outline", None, ["outline"] * 2)

    run = await bench.answer(run, "approve")
    assert (run["draft"], "why it must be hot" in model.requests[-1].prompt, bench.files()) == (ARTICLE, True, [])
    (bench.home / "outline.md").write_text("Only say why it must be hot.")
    assert (await copydesk("verify", "outline.md")).code == 1


async def test_rounds_are_bounded_by_the_budget_and_a_halted_one_keeps_draft_and_note(bench, model):
    run = await bench.answer(await bench.at_write(budget={"steps": 2}), "revise", reason="Warmer")
    assert (run["error"]["code"], run["draft"], run["gate"]["content"]) == ("budget", ARTICLE, None)
    model.next("article", fails(401, "no"), says(BODY.replace("hot", "warm")))
    run = await bench.answer(await bench.answer(run, "approve", budget={"steps": 9}), "approve")
    assert (changes(run), "Warmer" in model.requests[-1].prompt) == ([("hot", "warm")], True)


async def test_a_reopened_run_remembers_its_notes_and_a_writer_may_revise_their_own(bench, model):
    wu = await bench.user("wu", "writer")
    run = await bench.answer(await bench.at_write(headers=wu), "revise", wu, reason="No prices")
    await bench.http.post(f"/v1/runs/{run['id']}/cancel", headers=wu)
    run = await bench.rested((await bench.http.post(f"/v1/runs/{run['id']}/reopen", headers=wu)).json())
    await bench.answer(run, "revise", wu, reason="Shorter")
    assert "- No prices\n- Shorter" in model.requests[-1].prompt


async def test_neither_notes_nor_drafts_grow_the_history(bench, model):
    model.usual["article"] = says("Many words. " * 20_000)
    run = await bench.at_write()
    for _ in range(3):
        run = await bench.answer(run, "revise", reason="A long note. " * 1000)
    assert sum(event.ByteSize() for event in (await bench.handle(run).fetch_history()).events) < 30_000


async def test_the_commands_revise_and_show_what_changed(bench, copydesk, model):
    run = (await copydesk("write", "Tea", "--review-outline", "--json", typed="1\ny\n")).json
    model.next("article", says(BODY.replace("hot water", "boiling milk")))
    assert (await copydesk("revise", "tea", "Use milk", "--section", "1", typed="y\n")).code == 0
    await bench.next_gate(run)
    assert "a leaf, and [-hot water-]{+boiling milk+} wakes it." in (await copydesk("show", "tea")).out
    assert (await bench.audit(run))[-1]["reason"] == "Use milk"


@pytest.mark.parametrize("kind", ["outline", "write"])
async def test_a_revision_that_changes_nothing_is_said_and_shows_no_old_changes(bench, model, kind):
    run = await bench.rested(await bench.start(title="Tea", review_outline=kind == "outline"))
    same = run["gate"]["content"]
    run = await bench.answer(run, "edit", content=f"{same}More.\n")
    run = await bench.answer(await bench.answer(run, "edit", content=same), "revise", reason="Better")
    assert (run["gate"]["content"], run["gate"]["changes"]) == (same, [])
    assert [finding["check"] for finding in run["gate"]["findings"]] == ["unchanged"]


async def test_a_rewrite_is_checked_like_any_draft(bench, model):
    bench.configure('[style]\nbanned = ["leaf"]')
    run = await bench.reaches(await bench.start("Shorter", only="rewrite", text="# Tea\n\nOld words.\n"), "done")
    assert [finding["check"] for finding in run["findings"]] == ["banned"]


async def test_an_edited_first_line_retitles_the_run_and_a_misleading_extension_is_a_finding(bench):
    run = await bench.answer(await bench.at_write(), "edit", content="# New title\n\nText.\n", path="a.docx")
    assert (run["title"], [finding["code"] for finding in run["gate"]["findings"]]) == ("New title", ["path.extension"])
