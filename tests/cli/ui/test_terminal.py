"""On a terminal, only what is typed after a gate is shown can answer it."""

from tests.support.mock_model import TITLES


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
