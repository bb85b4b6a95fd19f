"""A chat's page, in real Chromium: it says what happened, and what can be done next."""

import re

from playwright.async_api import expect

from tests.support.browser import confirm, press, serious_barriers
from tests.support.mock_model import TITLES, Held, calls, fails, says
from tests.support.waiting import until

WRITE = ("write_file", {"path": "tea.md", "content": "# Tea\n\nA rejected line.\n"})
STATES = "details.tool > summary > span:last-child"


async def signed_in(arrive, headers, path, **options):
    page = await (await arrive(**options)).opens(path)
    await page.locator("[name=token]").fill(headers["Authorization"].removeprefix("Bearer "))
    async with page.expect_navigation():
        await page.keyboard.press("Enter")
    return page


async def test_two_articles_in_a_turn_are_named_keep_their_gates_and_end_as_they_did(bench, model, li):
    model.next("outline", slow := Held(rest="## A"))
    ordered = [{"brief": "Slow", "title": "Slow tea"}, {"brief": "Quick tea", "profile": "xiaohongshu"}]
    model.next("coordinator", calls(*[("write_article", order) for order in ordered]))
    chat = await bench.chat()
    quick = {"id": chat["gate"]["run"]}
    page = await li.opens(f"/runs/{chat['id']}")
    await expect(page.locator("#asking")).to_contain_text("Quick tea")
    await page.get_by_role("textbox", name="Your own title").fill(TITLES[0])
    await expect(page.locator(".card .count").last).to_contain_text("20")

    async with page.expect_response(lambda answer: "/live" in answer.url and answer.status == 200):
        slow.release.set()
    await until(lambda: bench.sql("SELECT count(*) FROM gates") == [(2,)])
    assert (await bench.read(chat))["gate"] == chat["gate"]
    await expect(page.get_by_text("can no longer be decided")).to_have_count(0)
    await confirm(page, "Reject")
    await expect(page.locator("#asking")).to_contain_text("Slow tea")
    await bench.reaches(quick, "rejected")
    await bench.http.post(f"/v1/runs/{(await bench.read(chat))['gate']['run']}/cancel")
    await bench.rested(chat)
    await page.reload()
    await expect(page.locator(STATES)).to_have_text(["Cancelled", "Rejected"])


async def test_a_writer_retries_and_stops_her_turn_and_a_rejected_file_is_not_shown_as_kept(bench, model, arrive):
    wang, li = await bench.user("wang", "writer"), await bench.user("li", "editor")
    model.next("coordinator", calls(WRITE), fails(402, "Pay up"), Held("On and on"), says("Here."))
    chat = await bench.answer(await bench.chat(headers=wang), "reject", li)
    page = await signed_in(arrive, wang, f"/runs/{chat['id']}")
    await expect(page.locator("#decision")).to_contain_text("has no credit")
    await expect(page.locator("#decision")).not_to_contain_text("A rejected line")
    await confirm(page, "Approve")
    await expect(page.get_by_text("On and on")).to_be_visible()
    await press(page, "Stop this turn")
    await expect(page.get_by_text("wang stopped this turn.")).to_be_visible()
    await page.get_by_label("Message").fill("Shorter")
    await press(page, "Send")
    await expect(page.get_by_text("Here.")).to_be_visible()

    await bench.http.post(f"/v1/runs/{chat['id']}/cancel", json={"reason": "Out of budget"}, headers=li)
    await page.reload()
    await expect(page.locator("#ending")).to_contain_text(re.compile("li cancelled.*Out of budget", re.DOTALL))
    assert await serious_barriers(page) == []
    await page.get_by_role("link", name="Start a new chat").click()
    await expect(page.get_by_label("Message")).to_be_focused()


async def test_a_long_chat_opens_at_its_box_offers_each_file_and_says_what_is_cut(bench, model, li):
    (bench.home / "sources").mkdir()
    (bench.home / "sources/long.txt").write_text("x" * 25_000)
    writes = [("write_file", {"path": f"{name}.md", "content": f"# {name}\n"}) for name in ("one", "two")]
    long = says("\n\n".join(["A paragraph."] * 60))
    model.next("coordinator", calls(("read_file", {"path": "long.txt"}), *writes), long, long)
    chat = await bench.answer(await bench.answer(await bench.chat(), "approve"), "approve")
    await bench.say(chat, "The last question")
    page = await li.opens(f"/runs/{chat['id']}")
    await expect(page.get_by_text("The last question")).to_be_in_viewport()
    await expect(page.get_by_label("Message")).to_be_in_viewport()
    await expect(page.get_by_label("Message")).to_be_focused()

    for name in ("one", "two"):
        async with page.expect_download() as download:
            await page.get_by_role("link", name=f"Download output/{name}.md").click()
        assert (await (await download.value).path()).read_text() == f"# {name}\n"
    await page.locator("details.tool > summary").first.click()
    await expect(page.get_by_text("Only the first 20,000 of 25,000 characters are shown.")).to_be_visible()
    await page.get_by_role("link", name="History").click()
    await expect(page.locator(".timeline .tool code")).to_have_text(["read_file", "write_file", "write_file"])
    await expect(page.locator(".timeline .decision code")).to_have_text(["output/one.md", "output/two.md"])


async def test_no_page_offers_a_link_that_its_reader_may_not_follow(bench, model, arrive):
    who = {name: await bench.user(name, role) for name, role in {"w": "writer", "z": "writer", "e": "editor"}.items()}
    model.next("coordinator", calls(("write_article", {"brief": "Tea", "title": "A"})), calls(WRITE), calls(WRITE))
    await bench.chat(headers=who["w"])
    await bench.chat(headers=who["w"])
    ended = await bench.chat(headers=who["w"])
    await bench.http.post(f"/v1/runs/{ended['id']}/cancel", headers=who["w"])
    await bench.http.post(f"/v1/runs/{ended['id']}/reopen", headers=who["w"])
    for name in "ze":
        page = await signed_in(arrive, who[name], "/")
        seen, to_visit = set(), {page.url: "the start"}
        while to_visit:
            address, found_on = to_visit.popitem()
            seen.add(address)
            assert (await page.goto(address)).status == 200, (name, address, found_on)
            links = await page.eval_on_selector_all("a[href]:not([download])", "all => all.map(link => link.href)")
            to_visit |= dict.fromkeys({link for link in links if not re.search("[?#]|csv", link)} - seen, address)


async def test_a_writer_sees_in_her_inbox_how_her_drafts_ended(bench, arrive):
    wang, li = await bench.user("wang", "writer"), await bench.user("li", "editor")
    thin, good, own = [await bench.at_write(title=title, headers=wang) for title in ("Thin", "Good", "Own")]
    await bench.answer(await bench.at_write(title="Another's", headers=li), "reject", li)
    page = await signed_in(arrive, wang, "/")
    await bench.http.post(f"/v1/runs/{own['id']}/cancel", headers=wang)
    await bench.answer(thin, "reject", li, reason="No figures")
    await bench.answer(good, "approve", li)
    await expect(page.locator("#ended .row")).to_have_text(
        [
            re.compile("Done.*Good.*li approved", re.DOTALL),
            re.compile("Rejected.*Thin.*li rejected.*No figures", re.DOTALL),
        ]
    )
    assert await serious_barriers(page) == []
