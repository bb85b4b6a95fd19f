"""On a terminal, only what is typed after a gate is shown can answer it."""

from tests.support.mock_model import TITLES, says


async def test_lines_typed_with_one_answer_never_reach_the_gates_after_it(bench, copydesk):
    async with copydesk.on_a_terminal("write", "Tea") as screen:
        await screen.answer("Pick a", "2\ny\n\n\ny\n\n")
        await screen.answer("Write this", "later")
        assert await screen.process.wait() == 3
    (entry,) = (await bench.client.audit()).items
    assert (entry.detail["title"], b"answers nothing" in screen.shown, bench.files()) == (TITLES[1], True, [])


async def test_a_review_asks_for_each_run_whatever_was_typed_ahead(bench, copydesk):
    await bench.at_write(title="First")
    second = await bench.at_write(title="Second")
    async with copydesk.on_a_terminal("inbox", "--review") as screen:
        await screen.answer("Write this", "y\nGood\ny\n\n\n")
        await screen.answer("Write this", "later")
        assert await screen.process.wait() == 3
    async with copydesk.on_a_terminal("approve", second["id"]) as screen:
        await screen.answer("", "y\n")
        await screen.answer("Write this", "n")
        assert await screen.process.wait() == 3
    assert (bench.files(), await bench.audit(second)) == (["First.md"], [])


async def test_a_stray_key_or_a_reply_becomes_a_title_only_once_it_is_confirmed(bench, copydesk):
    async with copydesk.on_a_terminal("write", "Tea") as screen:
        for line in ("y", "jjjj", "?", "Yes, but shorter", "不，再短一点"):
            await screen.answer("Pick a", line)
            await screen.answer("as the title?", "")
        await screen.answer("Pick a", "No more plastic")
        await screen.answer("as the title?", "y")
        await screen.answer("Write this", "q")
        assert await screen.process.wait() == 3
    assert [entry.detail["title"] for entry in (await bench.client.audit()).items] == ["No more plastic"]


async def test_the_title_gate_and_a_revision_can_be_left_with_nothing_decided(bench, copydesk):
    run = await bench.at_title()
    for answers in ([("Pick a", "l")], [("Pick a", "r"), ("What should", "")], [("Pick a", "r"), ("What should", "q")]):
        async with copydesk.on_a_terminal("resume", run["id"]) as screen:
            for prompt, line in answers:
                await screen.answer(prompt, line)
            assert await screen.process.wait() == 3
    assert await bench.audit(run) == []


async def test_a_section_that_the_draft_lacks_is_asked_again_before_the_note(bench, copydesk, model):
    model.next("article", says("## Leaf\n\nIt is green.\n\n## Water\n\nIt is hot."))
    run = await bench.at_write(title="Tea")
    async with copydesk.on_a_terminal("resume", run["id"]) as screen:
        await screen.answer("Write this", "hm")
        await screen.answer("That decided nothing", "r")
        for line in ("Shorter", "3", "water"):
            await screen.answer("Which section", line)
        await screen.answer("What should", "Shorter")
        await screen.answer("Write this", "l")
        assert await screen.process.wait() == 3
    assert [entry["reason"] for entry in await bench.audit(run)] == ["Shorter"]
