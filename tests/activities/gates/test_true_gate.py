"""What a gate shows is true: its findings, its changes, its count, and what code put around the text."""

import re

import pytest

from tests.support.bench import refusal
from tests.support.browser import confirm
from tests.support.mock_model import ARTICLE, BODY, TITLES, calls, fails, says
from tests.support.visible import without_spans

NOTES = [{"name": "survey", "text": "Bees like tea."}, {"name": "report", "text": "Tea is green."}]
CITING = "## Leaf\n\nBees like tea [1].\n\n## Cup\n\nSmall."
DISCLOSED = '[profiles.default]\ndisclosure = "Written with AI."'


def changes(run):
    return [(change["removed"], change["added"]) for change in run["gate"]["changes"]]


def codes(findings):
    return [found["code"] or found["check"] for found in findings]


def marked(run, found):
    return [run["gate"]["content"][place["start"] : place["end"]] for place in found["places"]]


def reviewer_of_facts(*quotes):
    def review(exchange):
        found = [{"quote": quote, "problem": "Vague.", "suggestion": ""} for quote in quotes]
        says({"findings": found * ("check facts" in exchange.prompt)})(exchange)

    return review


async def reopened(bench, run):
    return await bench.rested((await bench.http.post(f"/v1/runs/{run['id']}/reopen")).json())


async def page_of(bench, run):
    return (await bench.http.get(f"/runs/{run['id']}")).text


@pytest.mark.parametrize(("encoding", "line_end"), [("utf-8", "\n"), ("gb18030", "\n"), ("utf-16", "\r\n")])
async def test_changes_show_all_that_a_replaced_file_loses_through_every_edit(bench, model, encoding, line_end):
    kept, lost = "春天的绿茶最香，我们每年都去山上采茶。\n", "这一行记录了去年的价格，不能丢掉。\n"
    bench.output.mkdir(exist_ok=True)
    (bench.output / "tea.md").write_bytes((kept + lost).replace("\n", line_end).encode(encoding))
    model.next("coordinator", calls(("write_file", {"path": "tea.md", "content": kept})))
    chat = await bench.chat()
    assert changes(chat) == [(lost, "")]
    chat = await bench.answer(chat, "edit", content=kept.replace("绿", "红"))
    assert (changes(chat)[0], lost.strip("。\n") in changes(chat)[1][0]) == (("绿", "红"), True)
    assert "Changes to the file (2)" in await page_of(bench, chat)


async def test_changes_are_of_this_round_and_a_new_path_is_named(bench):
    run = await bench.answer(await bench.at_write(), "edit", content=ARTICLE.replace("hot", "warm"))
    assert changes(run) == [("hot", "warm")]
    run = await bench.answer(run, "edit", path="mine.md")
    assert (changes(run), "The file name was changed to mine.md." in await page_of(bench, run)) == ([], True)


async def test_a_gate_that_expired_unread_keeps_its_changes(bench):
    run = await bench.at_write(expires_in=3, replans=50)
    while (await bench.decide(run, "edit", content=ARTICLE.replace("hot", "warm"))).status_code != 200:
        run = await bench.rested(run)
    assert changes(await bench.next_gate(await bench.rested(run))) == [("hot", "warm")]


async def test_a_chat_shows_a_note_only_with_the_file_that_it_was_about(bench, model):
    def writes(path, content):
        return calls(("write_file", {"path": path, "content": content}))

    model.next("coordinator", writes("a.md", "Green tea."), writes("b.md", "Milk."), writes("a.md", "Black tea."))
    chat = await bench.answer(await bench.chat(), "revise", reason="Make it darker")
    assert (chat["gate"]["path"], changes(chat)) == ("b.md", [])
    assert "Since the last round" not in await page_of(bench, chat)
    chat = await bench.answer(chat, "reject")
    assert changes(chat) == [("Green", "Black")]
    assert "Make it darker" in (await page_of(bench, chat)).partition("Since the last round")[2]


@pytest.mark.both_databases
async def test_the_same_bytes_have_the_same_findings_when_rejected_reopened_or_edited_back(bench, model):
    model.usual["reviewer"] = reviewer_of_facts("hot water")
    model.next("article", says(BODY, finish="length"))
    run = await bench.at_write(review=True)
    findings = run["gate"]["findings"]
    assert codes(findings) == ["reviewer-facts", "truncated"]
    for _ in range(2):
        run = await bench.answer(run, "edit", content=f"{ARTICLE}More.\n")
        assert codes(run["gate"]["findings"]) == ["reviewer-facts"]
        run = await bench.answer(run, "edit", content=ARTICLE)
        assert run["gate"]["findings"] == findings
        rejected = await bench.answer(run, "reject")
        assert (rejected["findings"], "Vague." in await page_of(bench, rejected)) == (findings, True)
        run = await reopened(bench, rejected)
        assert run["gate"]["findings"] == findings
    assert len(model.asked("reviewer")) == 3
    model.usual["reviewer"] = reviewer_of_facts()
    model.next("article", says(f"{BODY} Then drink."))
    assert (await bench.answer(run, "revise", reason="Finish it"))["gate"]["findings"] == []


async def test_a_rewrite_is_reviewed_if_that_is_asked_and_keeps_its_findings_when_reopened(bench, model):
    model.usual["reviewer"] = reviewer_of_facts("hot water")
    run = await bench.reaches(await bench.start("Shorter", only="rewrite", text="Old words.", review=True), "done")
    assert (codes(run["findings"]), len(model.asked("reviewer"))) == (["reviewer-facts"], 3)
    assert (await reopened(bench, run))["gate"]["findings"] == run["findings"]


async def test_a_loose_quote_is_placed_and_any_other_is_shown_as_unplaced(bench, model):
    model.next("article", says("She said “it is **very** good”, and left. 他说，绿茶产量在去年增长了三成。"))
    model.usual["reviewer"] = reviewer_of_facts('said "it is very good"', "绿茶产量……三成", "cold milk")
    run = await bench.at_write(review=True)
    found = [each for each in run["gate"]["findings"] if each["check"] == "reviewer-facts"]
    assert [marked(run, each) for each in found] == [["said “it is **very** good"], ["绿茶产量在去年增长了三成"], []]
    assert found[2]["message"] == 'Vague. (It quotes "cold milk", which is not in the draft.)'


async def test_an_invented_figure_or_link_is_marked_in_each_place(bench):
    lines = ["🍵 It is 4,800 kg, see https://a.example/x.", "So 4800 [kg](https://a.example/x/).", "Not 14800."]
    run = await bench.answer(await bench.at_write(sources=NOTES), "edit", content="\r\n\r\n".join(lines))
    link, number, other = run["gate"]["findings"]
    assert marked(run, link) == ["https://a.example/x", "https://a.example/x/"]
    assert (marked(run, number), marked(run, other)) == (["4,800 kg", "4800"], ["14800"])
    page = await page_of(bench, run)
    assert sorted(re.findall(r'data-n="(\d)"', page)) == ["1", "1", "2", "2", "3"]
    assert {"4,800 kg", "4800", "14800"} <= set(re.findall("<mark[^>]*>(.*?)</mark>", page))


async def test_revising_the_last_section_keeps_the_disclosure(bench, model):
    bench.configure(DISCLOSED)
    model.next("article", says(CITING), says("Large."))
    run = await bench.at_write()
    revised = await bench.answer(run, "revise", section="Cup", reason="Larger")
    assert revised["draft"] == run["draft"].replace("Small", "Large")
    assert (revised["draft"].endswith("Written with AI.\n"), "Written with" in model.requests[-1].prompt) == (
        True,
        False,
    )


@pytest.mark.parametrize("section", ["Cup", None])
async def test_the_list_of_sources_follows_the_citations_and_keeps_a_persons_wording(bench, model, section):
    bench.configure(DISCLOSED)
    model.next("article", says(CITING), says("Green [2]." if section else CITING.replace("Small", "Green [2]")))
    run = await bench.at_write(sources=NOTES)
    reworded = (
        run["draft"].replace("## Sources", "## Further reading").replace("Internal material", "Our survey of 2026")
    )
    run = await bench.answer(run, "edit", content=reworded)
    for named in ("Further reading", 3):
        assert refusal(await bench.decide(run, "revise", reason="No", section=named)) == (422, "unknown_section")
    assert "Further reading</option>" not in await page_of(bench, run)
    run = await bench.answer(run, "revise", section=section, reason="Say its colour")
    assert run["draft"] == reworded.replace("Small", "Green [2]").replace(
        "2026\n", "2026\n- \\[2\\] Internal material\n"
    )


@pytest.mark.parametrize("form", ["md", "hugo", "html"])
async def test_typed_front_matter_stays_on_top_and_once(bench, model, form):
    typed = "---\ntags: [tea]\ndate: 2026-05-04\n---\n\n"
    run = await bench.answer(await bench.at_write(format=form), "edit", content=typed + ARTICLE)
    model.next("article", says("Tea is good."))
    run = await bench.answer(run, "revise", reason="Shorter")
    assert run["draft"] == f"{typed}# Leaf and water\n\nTea is good.\n"
    assert codes(run["gate"]["findings"]) == ["format.front_matter"] * (form == "html")
    assert "<code>---\n" in without_spans(await page_of(bench, run))
    written = (bench.output / (await bench.answer(run, "approve"))["file"]["path"]).read_text("utf-8")
    hugo = (
        f'---\ntitle: "Leaf and water"\ndescription: "Tea is good."\nslug: "leaf-and-water"\n{typed[4:]}Tea is good.\n'
    )
    assert "tags" not in written if form == "html" else written == {"md": run["draft"], "hugo": hugo}[form]


async def test_the_command_the_page_and_the_check_give_one_count(bench, copydesk, model):
    bench.configure(DISCLOSED)
    model.next("article", says(CITING))
    run = await bench.at_write(sources=NOTES)
    assert (run["gate"]["length"], ">6 words<" in await page_of(bench, run)) == (6, True)
    assert "(6 words, " in (await copydesk("show", run["id"])).out
    assert ">1 word<" in await page_of(bench, await bench.answer(run, "edit", content="# Tea\n\nGood.\n"))


@pytest.mark.parametrize(("kind", "agent"), [("title", "title"), ("outline", "outline"), ("write", "article")])
async def test_a_revision_that_fails_can_be_given_up_and_its_note_with_it(bench, model, kind, agent):
    wu = await bench.user("wu", "writer")
    fields = {"title": {}, "outline": {"title": "Tea", "review_outline": True}, "write": {"title": "Tea"}}[kind]
    first = await bench.rested(await bench.start(headers=wu, **fields))
    model.next(agent, fails(401, "no"))
    halted = await bench.answer(first, "revise", wu, reason="A doomed note")
    assert (halted["gate"]["actions"], halted["gate"]["back_to"]) == (["approve", "back", "reject"], kind)
    await bench.stop_worker()
    await bench.start_worker()
    again = await bench.answer(halted, "back", wu)
    shown = ("kind", "titles", "content", "findings", "changes", "follows")
    assert [again["gate"][name] for name in shown] == [first["gate"][name] for name in shown]
    await bench.answer(again, "revise", wu, reason="Another note")
    assert ("Another note" in model.requests[-1].prompt, "doomed" in model.requests[-1].prompt) == (True, False)


async def test_a_halt_with_nothing_to_go_back_to_does_not_offer_it(bench, model):
    model.next("article", fails(401, "no"))
    run = await bench.halted()
    assert (run["gate"]["actions"], refusal(await bench.decide(run, "back"))) == (
        ["approve", "reject"],
        (422, "invalid_action"),
    )


async def test_the_page_and_the_command_go_back_too(bench, copydesk, model, li):
    run = await bench.at_write()
    model.next("article", fails(401, "no"), fails(401, "no"))
    halted = await bench.answer(run, "revise", reason="Warmer")
    assert (await copydesk("back", run["id"], "--gate", halted["gate"]["id"])).code == 0
    halted = await bench.answer(await bench.rested(run), "revise", reason="Warmer")
    page = await li.opens(f"/runs/{run['id']}")
    await page.get_by_label("Your name").fill("li")
    await confirm(page, "Go back")
    assert (await bench.next_gate(halted))["gate"]["content"] == ARTICLE


async def test_a_stray_asterisk_reaches_no_title_and_the_file_follows_an_edited_title(bench, model):
    model.next("title", says({"titles": [f"{TITLES[0]}*", f"**{TITLES[1]}***", "*Tea", "Learn A*", "A *good* cup"]}))
    run = await bench.at_title()
    assert run["gate"]["titles"] == [*TITLES[:2], "Tea", "Learn A*", "A *good* cup"]
    run = await bench.answer(await bench.answer(run, "pick", choice=3), "edit", content="# Milk\n\nWhite.\n")
    assert run["gate"]["path"] == "Milk.md"


async def test_a_replay_does_not_count_titles_again(bench, monkeypatch):
    run = await bench.at_title()
    await bench.stop_worker()
    monkeypatch.setattr("copydesk.models.titles.graphemes", lambda title: [*title] * 100)  # Another Unicode.
    await bench.start_worker()
    assert (await bench.answer(run, "pick", choice=1))["gate"]["kind"] == "write"
