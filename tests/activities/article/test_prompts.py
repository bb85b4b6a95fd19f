"""What the agents are told, and how little of it has to be paid for twice."""

from datetime import UTC, datetime

from copydesk.common.language import length_of
from tests.support import tokens
from tests.support.mock_model import USAGE, fails, says
from tests.support.prose import prose
from tests.support.publishing import codes, followed

LONG = [{"name": "report", "text": tokens.SOURCE[:20_000]}]


async def test_a_long_source_is_paid_for_once_and_a_small_revision_is_reviewed_alone(bench, model):
    tokens.script(model)
    model.next("reviewer", *[says({"findings": [{"quote": tokens.ARTICLE[:40], "problem": "Flat"}]})] * 3)
    run = await bench.rested(await bench.start(**tokens.REQUEST))
    first = list(model.requests)
    assert len(model.asked("article")) == 1
    assert tokens.uncached(first) < 2 * len(tokens.SOURCE)
    assert sum(size for (size,) in bench.sql("SELECT length(content) FROM blobs")) < len(tokens.SOURCE)
    call = next(each for each in (await bench.client.history(run["id"])).calls if each.stage == "article")
    exchange = await bench.client.exchange(run["id"], call.id)
    assert (exchange.messages, exchange.reply) == (model.asked("article")[0].body["messages"], tokens.ARTICLE)

    model.next("article", says("<passage>The farm had a good year.</passage>"))
    run = await bench.answer(run, "revise", reason="Plainer", selection=tokens.a_sentence_of(run["draft"]))
    of_style = [each for each in model.requests[len(first) :] if "copy editor" in each.prompt]
    assert [len(each.prompt) < 3000 and "a good year" in each.prompt for each in of_style] == [True]
    assert {"reviewer-style", "reviewer-rules"} <= {found["check"] for found in run["gate"]["findings"]}


async def test_the_shared_start_is_marked_for_a_model_that_needs_it_unless_its_provider_refuses(bench, model):
    bench.variables["COPYDESK_MODEL"] = "anthropic/claude-sonnet"
    model.next("article", fails(400, "Unknown field: cache_control"))
    await bench.at_write(sources=LONG)
    outline, refused, article = (each.body["messages"][-1]["content"] for each in model.requests)
    assert outline[0] == refused[0]
    assert (outline[0]["cache_control"], outline[0]["text"].endswith("</source>\n\n")) == ({"type": "ephemeral"}, True)
    assert article == "".join(part["text"] for part in refused)


async def test_a_model_with_no_room_for_the_sources_is_shown_fewer_passages(bench, model):
    model.next("article", fails(400, "This model's maximum context length is 8192 tokens"))
    await bench.at_write(sources=tokens.REQUEST["sources"])
    refused, taken = model.asked("article")
    assert len(taken.prompt) < len(refused.prompt) / 2


async def test_what_the_cache_saved_is_shown(bench, model):
    bench.configure("[prices.mock]\ninput = 10_000\ncached_input = 1000\noutput = 0")
    model.next("article", says("Tea.", usage=USAGE | {"prompt_tokens_details": {"cached_tokens": 80}}))
    usage = (await bench.at_write())["usage"]
    assert (usage["cached_tokens"], round(usage["saved"], 2), round(usage["cost"], 2)) == (80, 0.72, 1.28)
    assert (await bench.client.usage()).total.cached_tokens == 80


async def test_examples_go_only_to_the_writer_and_in_its_language_and_are_no_source(bench, model):
    (bench.home / "sources").mkdir()
    (bench.home / "sources/en.md").write_text("Our kettle sang at 73% of dawns.")
    (bench.home / "sources/zh.md").write_text("我们的水壶在清晨唱歌。", encoding="utf-8")
    bench.configure('[profiles.blog]\nexamples = ["en.md", "zh.md"]\nbanned = ["brew"]\nguide = "Be wry."')
    model.next("article", says("We brew on 73% of days."))
    run = await bench.at_write(profile="blog", review=True)
    assert [each.agent for each in model.requests if "Our kettle" in each.prompt] == ["article"]
    assert not any("水壶" in each.prompt for each in model.requests)
    assert (codes(run), "Be wry." in model.asked("article")[0].prompt) == (["banned", "unsourced.figure"], True)
    await bench.at_write()
    assert not any(words in model.asked("article")[-1].prompt for words in ("Our kettle", "Be wry."))

    (bench.home / "sources/en.md").unlink()
    refused = await bench.http.post("/v1/runs", json={"brief": "Tea", "profile": "blog"})
    assert (refused.status_code, 'There is no "en.md"' in refused.json()["detail"]) == (422, True)


async def test_the_writer_is_told_the_date_the_readers_and_what_they_cannot_see(bench, model):
    sources = [{"name": "memo", "text": "Tea is hot.", "internal": True}]
    await bench.at_write(audience="Retired sailors", angle="Thrift", sources=sources, profile="xiaohongshu")
    prompt = model.asked("article")[0].prompt
    told = (f"{datetime.now(UTC):%Y-%m-%d}", "Retired sailors", "Thrift", "cannot see source 1", "Write plain text")
    assert [each for each in told if each not in prompt] == []
    assert "## " not in prompt.replace("## The leaf", "")


async def test_a_note_no_longer_holds_once_its_revision_is_approved(bench, model):
    run = await bench.answer(await bench.answer(await bench.at_write(), "revise", reason="Add a joke"), "approve")
    await bench.answer(await followed(bench, run, "correct"), "revise", reason="Mend the date")
    assert "Add a joke" not in model.asked("article")[-1].prompt


async def test_a_piece_that_its_sources_cannot_fill_comes_in_short_with_a_finding(bench, model):
    model.next("article", says(prose(300)))
    run = await bench.at_write(length=2000, sources=[{"name": "note", "text": "Tea is a leaf."}])
    assert (len(model.asked("article")), "length.sources" in codes(run)) == (1, True)
    model.next("article", says(prose(300)), says("<enough/>"))
    run = await bench.at_write(length=700, sources=LONG)
    assert (length_of(run["draft"]) < 310, "length.sources" in codes(run), "enough" in run["draft"]) == (
        True,
        True,
        False,
    )


async def test_a_long_text_is_whole_when_it_is_both_a_source_and_a_draft(bench):
    text = tokens.SOURCE[:40_000]
    run = await bench.at_write(brief="", title=None, draft=text, sources=[{"name": "same", "text": text}])
    assert run["draft"] == (await bench.client.source(run["id"], 1)).text == text
