"""Stories, filters, resuming and erasing, in real Chromium."""

from playwright.async_api import expect

from api.web.routes import chat
from tests.support.browser import press, serious_barriers
from tests.support.mock_model import fails


async def test_a_reopened_run_is_linked_both_ways_and_shows_the_whole_story(bench, li):
    run = await bench.answer(await bench.at_write(requester="wu"), "reject", approver="ann", reason="Too thin")
    page = await li.opens(f"/runs/{run['id']}")
    await press(page, "Reopen this draft")
    await expect(page.get_by_role("heading", name="Write this file?")).to_be_visible()
    await page.get_by_role("link", name="Reopened by").click()
    await expect(page.get_by_role("heading", name="Rejected")).to_be_visible()
    await expect(page.get_by_role("button", name="Reopen this draft")).to_have_count(0)
    await page.get_by_role("link", name="Open the run that reopened it").click()
    await page.get_by_role("link", name="History").click()
    for words in ("2 model calls", "wu asked for it.", "Too thin", "reopened the draft."):
        await expect(page.locator("main")).to_contain_text(words)
    await page.locator(".call summary").first.click()
    await expect(page.locator(".call .role").first).to_be_visible()


async def test_runs_the_audit_and_usage_are_filtered_by_person(bench, li):
    for name, decider in (("li", "Élodie"), ("Olivia", "li")):
        await bench.answer(await bench.at_write(title=f"By {name}", requester=name), "reject", approver=decider)
    page = await li.opens("/runs")
    for path, rows in (("/runs", ".row"), ("/audit", "tbody tr")):
        for label, name in (("Asked for by", "LI"), ("Decided by", "élodie")):
            await page.goto(bench.url + path)
            await page.get_by_label(label).fill(name)
            await press(page, "Filter")
            await expect(page.locator(rows)).to_have_count(1)
            await expect(page.locator(rows)).to_contain_text("By li")
    assert await serious_barriers(page) == []
    await page.get_by_label("Outcome").select_option("refused")
    await press(page, "Filter")
    await expect(page.get_by_text("No entry matches.")).to_be_visible()
    await page.goto(bench.url + "/usage")
    await expect(page.locator("tfoot td")).to_have_text(["Total", "", "", "4", "400", "–", "200", "–", "–"])


async def test_an_old_chat_is_found_by_paging_and_by_its_words(bench, arrive, monkeypatch):
    monkeypatch.setattr(chat, "_ROWS", 1)
    for message in ("Menus for the Café", "Something newer"):
        await bench.chat(message)
    page = await (await arrive(locale="zh-CN")).opens("/chats")
    await page.get_by_role("link", name="下一页").click()
    await expect(page.locator(".row")).to_contain_text("Café")
    await page.goto(bench.url + "/chats")
    await page.get_by_label("搜索我的对话").fill("CAFE")
    await press(page, "筛选")
    await expect(page.locator(".row")).to_contain_text("Café")


async def test_one_button_resumes_every_halted_run_and_approves_nothing_else(bench, li, model):
    bench.configure("require_reason = true")
    waiting, page = await bench.at_write(), await li.opens()
    model.next("title", fails(401, "No."), fails(401, "No."))
    runs = [await bench.halted() for _ in range(2)]
    await expect(page.get_by_text("2 runs are halted.")).to_be_visible()
    await page.get_by_label("Reason").fill("New key")
    await press(page, "Resume all")
    await expect(page.get_by_text("2 halted runs were resumed.")).to_be_visible()
    for run in runs:
        assert (await bench.rested(run))["gate"]["kind"] == "write"
    assert await bench.audit(waiting) == []


async def test_erasing_says_what_stays_and_needs_a_tick(bench, li):
    run = await bench.answer(await bench.at_write(), "approve")
    page = await li.opens(f"/runs/{run['id']}")
    await page.get_by_role("link", name="Erase").click()
    await expect(page.locator("main")).to_contain_text("Backups, output/")
    assert await serious_barriers(page) == []
    await page.get_by_label("Why.").fill("Confidential")
    await page.keyboard.press("Enter")
    assert (await bench.read(run))["erased_at"] is None
    await page.get_by_role("checkbox").check()
    await press(page, "Erase for good")
    await expect(page.get_by_role("heading", name="The texts are erased")).to_be_visible()
    await page.get_by_role("link", name="Back to the run").click()
    await expect(page.get_by_text("The texts of this run were erased.")).to_be_visible()
    await expect(page.get_by_role("link", name="Download")).to_have_count(0)
    await page.get_by_role("link", name="History").click()
    await expect(page.get_by_text("erased its texts.")).to_be_visible()
