"""A length is met by measuring, and never by padding or by cutting a sentence."""

import re

from copydesk.common.language import length_of
from tests.support.mock_model import Held, fails, says
from tests.support.prose import prose
from tests.support.waiting import until

THREE_SECTIONS = says({"sections": [{"heading": heading, "points": ["One"]} for heading in ("Leaf", "Water", "Cup")]})
# A desk's own prompt, which knows only the variables of the first release.
BY_SECTION = """
[agents.article]
one_call_length = 800
prompt = "{{ before }} Write {{ part.heading }} in about {{ part_length }} words. {{ 'It ends the piece' if is_last }}"
"""


def asked_for(request):
    return int(re.findall(r"about (\d+) (?:words|characters)", request.prompt)[-1])


def writes(share, **options):
    return lambda exchange: says(prose(asked_for(exchange) * share, **options))(exchange)


def body(run):
    return run["draft"].partition("\n")[2].strip()


def checks(run):
    return [finding["check"] for finding in run["gate"]["findings"]]


async def test_a_short_piece_of_the_right_length_takes_one_call(bench, model):
    model.usual["article"] = writes(1, chinese=True)
    run = await bench.at_write(brief="写一篇关于茶的文章，600字左右", title="茶")
    assert (run["length"], length_of(body(run)), checks(run), model.calls) == (600, 600, [], ["outline", "article"])


async def test_a_few_thousand_words_take_one_call_and_a_whole_piece_that_is_short_keeps_its_ending(bench, model):
    model.usual["article"] = writes(1)
    assert (length_of(body(await bench.at_write(length=3000))), len(model.asked("article"))) == (3000, 1)
    model.next("article", says(prose(400)), says(again := prose(500)))
    assert body(await bench.at_write(length=500)) == again
    assert "Reply with the whole piece" in model.asked("article")[-1].prompt


async def test_the_thinnest_sections_of_a_long_piece_that_fell_short_grow_and_its_ending_stays_last(bench, model):
    model.next("outline", THREE_SECTIONS)
    ending = f"## Cup\n\n{prose(700)}"
    model.next("article", says(f"{prose(100)}\n\n## Leaf\n\n{prose(900)}\n\n## Water\n\n{prose(500)}\n\n{ending}"))
    model.usual["article"] = writes(1)
    run = await bench.at_write(length=3000)
    assert (len(model.asked("article")), checks(run), body(run).endswith(ending)) == (3, [], True)


async def test_a_model_that_stops_early_is_asked_for_the_sections_that_it_left_out(bench, model):
    model.next("outline", THREE_SECTIONS)
    model.usual["article"] = lambda exchange: says(prose(min(asked_for(exchange), 500)))(exchange)
    run = await bench.at_write(length=3000)
    assert (re.findall("^## (.*)", run["draft"], re.MULTILINE), checks(run)) == (["Water", "Cup"], [])


async def test_a_piece_that_is_written_by_section_opens_with_a_paragraph(bench, model):
    model.next("outline", THREE_SECTIONS)
    model.usual["article"] = writes(1)
    run = await bench.at_write(length=4500)
    assert (body(run).startswith("Sentence"), len(model.asked("article")), checks(run)) == (True, 4, [])


async def test_a_long_piece_is_written_in_order_and_a_shortfall_is_carried_forward(bench, model):
    bench.configure(BY_SECTION)
    model.next("outline", THREE_SECTIONS)
    model.next("article", says("## Leaf\n\n" + (first := prose(400)) + "\n\n## Water\n\nIt ran on."))
    model.usual["article"] = writes(1)
    run = await bench.at_write(length=1500)

    leaf, water, cup = model.asked("article")
    assert [asked_for(request) for request in (leaf, water, cup)] == [499, 549, 547]
    assert (first in water.prompt, "It ends the piece" in cup.prompt) == (True, True)
    assert re.findall("^## (.*)", run["draft"], re.MULTILINE) == ["Leaf", "Water", "Cup"]
    assert (length_of(body(run)), checks(run), bench.shown_text(run)) == (1503, [], body(run))


async def test_a_short_reply_is_continued_and_a_long_one_tightened(bench, model):
    model.next("article", says(prose(200)), says(prose(600)), says(tight := prose(510)))
    run = await bench.at_write(length=500)
    _, more, less = model.asked("article")
    assert ("too short" in more.prompt, asked_for(more), "too long" in less.prompt) == (True, 300, True)
    assert (body(run), checks(run), bench.shown_text(run)) == (tight, [], tight)


async def test_a_model_that_only_repeats_itself_is_continued_four_times_and_pads_nothing(bench, model):
    model.usual["article"] = says(once := prose(100))
    run = await bench.at_write(length=500)
    assert (body(run), checks(run), len(model.asked("article"))) == (once, ["repetition", "length"], 5)


async def test_a_model_that_will_not_shorten_is_cut_at_a_paragraph_with_a_finding(bench, model):
    model.usual["article"] = says(long := prose(900))
    run = await bench.at_write(length=500)
    assert (long.startswith(body(run) + "\n\n"), length_of(body(run)), checks(run)) == (True, 500, ["cut"])


async def test_a_reply_cut_by_the_token_cap_goes_on_from_its_last_whole_sentence(bench, model):
    model.next("article", says((first := prose(300)) + " And then the", finish="length"), says(second := prose(200)))
    run = await bench.at_write(length=500)
    assert (body(run), checks(run)) == (f"{first}\n\n{second}", [])


async def test_a_halt_or_a_stop_between_sections_keeps_those_that_are_written(bench, model):
    bench.configure(BY_SECTION)
    model.next("outline", THREE_SECTIONS)
    model.next("article", says(first := prose(500)), fails(402, "Insufficient Balance"), Held("Half of the"))
    model.usual["article"] = writes(1)
    run = await bench.halted(title="Tea", length=1500)
    assert first in run["draft"]

    await bench.decide(run, "approve")
    await until(lambda: "Half of the" in bench.shown_text(run))
    await bench.stop_worker()
    await bench.start_worker()
    run = await bench.rested(run)
    assert (run["draft"].count(first), len(model.asked("article")), bench.shown_text(run)) == (1, 5, body(run))


async def test_a_repeated_sentence_in_any_draft_is_quoted(bench, model):
    model.next("article", says("Tea is a leaf that hot water wakes. Truly.\n\nTea is a leaf, that hot water wakes!"))
    (finding,) = (await bench.at_write())["gate"]["findings"]
    assert (finding["check"], finding["quote"]) == ("repetition", "Tea is a leaf, that hot water wakes!")


async def test_a_figure_that_may_be_the_length_is_not_enforced_and_a_finding_says_so(bench, model):
    run = await bench.at_write(brief="Tea. The slot takes 900 words.")
    assert (run["length"], model.calls) == (None, ["outline", "article"])
    assert [(found["code"], found["params"]) for found in run["gate"]["findings"]] == [
        ("length.unclear", {"figure": "900 words"})
    ]
