"""In real Chromium: each state of a page says what happened, who did it, and what can be done next."""

import re

from playwright.async_api import expect

from copydesk.models.requests import Erasure
from copydesk.record import users
from tests.support.browser import choose, confirm, press
from tests.support.mock_model import Held, calls, fails

NO_ANSWER = "ERR_FAILED|ERR_INTERNET_DISCONNECTED|htmx:(sendError|afterRequest)"


async def token_of(bench, name, role):
    return await bench.client.record.write(users.add, name, role)


def bearing(token):
    return {"Authorization": f"Bearer {token}"}


async def sign_in(page, token):
    await page.locator("[name=token]").fill(token)
    await page.keyboard.press("Enter")
    await expect(page.locator(".account")).to_be_visible()


async def shows(page, title):
    await expect(page.locator("h1")).to_have_text(title)
    await page.wait_for_load_state()


def forgive(person, pattern):
    person.faults[:] = [fault for fault in person.faults if not re.search(pattern, fault)]


async def test_the_next_run_is_the_one_after_this_that_is_mine_to_decide(bench, li):
    ann, wu = await token_of(bench, "Ann", "editor"), bearing(await token_of(bench, "wu", "writer"))
    aside = await bench.at_write(headers=wu, title="Set aside", expires_in=1000)
    await bench.at_write(headers=wu, title="Second", expires_in=2000)
    for _ in range(26):  # More than one page of the inbox.
        last = await bench.start(headers=wu, expires_in=3000)
    await bench.rested(last)
    await bench.at_write(headers=wu, title="Third", expires_in=4000)
    page = await li.opens(f"/runs/{aside['id']}")
    await sign_in(page, ann)
    await shows(page, "Set aside")
    await page.keyboard.press("Alt+s")
    await shows(page, "Second")
    await confirm(page, "Approve")
    await shows(page, "Third")
    await confirm(page, "Reject")
    await expect(page.get_by_role("link", name="Back to the inbox")).to_be_visible()
    assert (bench.files(), await bench.audit(aside)) == (["Second.md"], [])


async def test_picking_a_title_stays_with_ones_own_article(bench, li):
    ann = await token_of(bench, "Ann", "editor")
    own = await bench.at_title(headers=bearing(ann), expires_in=1000)
    await bench.at_write(headers=bearing(ann), title="Another", expires_in=2000)
    page = await li.opens(f"/runs/{own['id']}")
    await sign_in(page, ann)
    await page.locator(".card").first.click()
    await press(page, "Use this title")
    await expect(page.locator(".target")).to_contain_text("output/Leaf-and-water.md")


async def test_a_stray_character_can_be_discarded_and_no_other_action_drops_an_edit(bench, li):
    run = await bench.at_write()
    page = await li.opens(f"/runs/{run['id']}")
    await page.get_by_label("Your name").fill("li")
    await page.keyboard.press("Alt+e")
    await page.keyboard.type("§")
    for action in ("Reject", "Approve"):
        async with page.expect_navigation():
            await confirm(page, action)
        await expect(page.get_by_role("alert")).to_contain_text("Save that as an edit first, or discard it.")
        await expect(page.locator("[name=content]")).to_have_value(re.compile("§"))
    async with page.expect_navigation():
        await press(page, "Discard the edit")
    await expect(page.locator("#edited")).to_be_hidden()
    await page.get_by_label("Your name").fill("li")
    await confirm(page, "Approve")
    await expect(page.locator(".receipt")).to_be_visible()
    assert (bench.output / bench.files()[0]).read_text("utf-8") == run["draft"]


async def test_a_first_message_and_a_refused_one_are_kept(bench, model, li):
    page = await li.opens("/chats")
    message = page.locator("[name=message]")
    await message.fill("My first words")
    await page.reload()
    await expect(message).to_have_value("My first words")
    await page.get_by_label("Your name").fill("li")
    await press(page, "Send")
    await expect(page.get_by_text("Done.")).to_be_visible()
    await expect(message).to_have_value("")

    (chat,) = (await bench.client.runs()).items
    await page.route("**/live?*", lambda route: route.fulfill(status=204))
    await page.reload()
    await message.fill("My second words")
    model.next("coordinator", held := Held("One", " moment."))
    await bench.http.post(f"/v1/chats/{chat.id}/messages", json={"message": "From another tab"})
    await press(page, "Send")
    await expect(page.get_by_role("alert")).to_contain_text("The last message has no reply yet")
    await expect(page.locator("textarea:visible")).to_have_value("My second words")
    held.release.set()
    forgive(li, "409")


async def test_signing_in_from_two_tabs_leads_each_to_its_own_page_and_query(bench, li):
    ann = await token_of(bench, "Ann", "editor")
    run = await bench.at_write(headers=bearing(ann))
    paths = (f"/runs/{run['id']}", "/runs?q=leaf+%26+water&status=waiting")
    tabs = [await li.opens(path) for path in paths]
    for tab, path in zip(tabs, paths, strict=True):
        await sign_in(tab, ann)
        assert tab.url == bench.url + path
    await confirm(tabs[0], "Approve")
    await expect(tabs[0].locator(".receipt")).to_contain_text("Ann")


async def test_a_budget_is_in_sight_at_once_and_takes_no_lower_figure(bench, li):
    run = await bench.halted(budget={"steps": 1})
    page = await li.opens(f"/runs/{run['id']}")
    budget = page.get_by_label("New budget")
    await expect(budget).to_be_visible()
    await page.get_by_label("Your name").fill("li")
    await budget.fill("1")
    await confirm(page, "Approve")
    await expect(page.get_by_role("alert")).to_contain_text("Give a budget of more than 1,")
    await budget.fill("10")
    await confirm(page, "Approve")
    assert (await bench.next_gate(run))["gate"]["kind"] == "write"
    assert await bench.outcomes(run) == [("approve", "counted")]


async def test_a_form_that_was_not_sent_says_so_and_does_not_claim_to_try_again(bench, li):
    page = await li.opens("/new")
    await page.locator("[name=brief]").fill("Tea")
    await page.get_by_label("Your name").fill("li")
    await li.context.set_offline(True)
    await press(page, "Start writing")
    await expect(page.get_by_role("alert")).to_contain_text("What you typed is still here: send it again")
    await expect(page.get_by_text("keeps trying")).to_be_hidden()
    await li.context.set_offline(False)
    await press(page, "Start writing")
    await expect(page.get_by_role("heading", name="Which title?")).to_be_visible()
    assert len((await bench.client.runs()).items) == 1
    forgive(li, NO_ANSWER)


async def test_a_chinese_page_shows_no_code_and_no_english_sentence(bench, model, arrive):
    bench.configure("four_eyes = true")
    wang = await token_of(bench, "小王", "writer")
    headers = bearing(wang)
    fields = {"brief": "绿茶", "title": "绿茶", "headers": headers}
    model.next("outline", fails(402, "Pay up"), fails(401, "Bad key"))
    halted = [
        await bench.halted(**fields),
        await bench.halted(**fields),
        await bench.halted(budget={"steps": 0}, **fields),
    ]
    assert (await bench.decide(halted[0], "approve", headers)).status_code == 403
    page = await (await arrive(locale="zh-CN")).opens()
    await sign_in(page, wang)

    async def english():
        return re.findall(r"[A-Za-z]+[ _][a-z]+|forbidden", await page.locator("main").inner_text())

    for path in ("/", "/audit", f"/runs/{halted[0]['id']}/history", *(f"/runs/{run['id']}" for run in halted)):
        await page.goto(bench.url + path)
        assert await english() == [], path
    await page.goto(f"{bench.url}/new")
    await page.locator("[name=brief]").fill("绿茶")
    await page.locator("summary").last.click()
    await page.locator("[name=length]").fill("999999")
    await page.locator("button.primary").click()
    await expect(page.get_by_role("alert")).to_contain_text("100,000")
    assert re.findall("[A-Za-z]+", await page.get_by_role("alert").inner_text()) == []


async def test_a_refusal_names_what_was_asked_and_who_really_decided(bench, model, li):
    bench.configure("four_eyes = true")
    ann = await token_of(bench, "Ann", "editor")
    model.next("coordinator", calls(("write_file", {"path": "tea.md", "content": "# Tea"})))
    chat, run = await bench.chat(headers=bearing(ann)), await bench.at_write(headers=bearing(ann))
    page = await li.opens(f"/runs/{chat['id']}")
    await sign_in(page, ann)
    await expect(page.locator(".panel")).to_contain_text("You asked for this, so someone else must approve it.")

    await page.goto(f"{bench.url}/runs/{run['id']}")
    await choose(page, "Reject")
    await bench.answer(run, "revise", bearing(ann), reason="From my phone")
    await page.locator("#confirm").click()
    await expect(page.get_by_role("alert")).to_contain_text("You had already decided this")
    forgive(li, "409")


async def test_the_time_left_counts_down(bench, li):
    run = await bench.at_write(expires_in=4 * 3600)
    await li.context.clock.install()
    page = await li.opens(f"/runs/{run['id']}")
    left = page.locator("[data-seconds]")
    await expect(left).to_contain_text("4 hours")
    await li.context.clock.fast_forward("03:30:00")
    await expect(left).to_contain_text(re.compile("(29|30) minutes"))


async def test_an_inbox_with_no_rows_to_show_does_not_say_that_nothing_waits(bench, li, monkeypatch):
    monkeypatch.setattr("api.web.routes.inbox._ROWS", 1)
    await bench.at_write(title="First", requester="wang")
    second = await bench.at_write(title="Second", requester="wang")
    page = await li.opens()
    await page.get_by_role("link", name="Next page").click()
    await expect(page.locator(".row .name")).to_have_text(["Second"])
    await bench.answer(second, "reject")
    await expect(page.locator(".row .name")).to_have_text(["First"])
    await page.get_by_role("link", name="Mine").click()
    await expect(page.get_by_text("Nothing of yours waits for a decision.")).to_be_visible()
    await expect(page.get_by_role("link", name="1 waits in everyone’s inbox.")).to_be_visible()


async def test_a_run_that_ended_before_its_draft_leads_to_a_form_with_its_brief(bench, li):
    brief = "Tea </textarea> & water. " * 40 + "\n\n绿茶"
    run = await bench.answer(await bench.at_title(brief=brief), "reject")
    page = await li.opens(f"/runs/{run['id']}")
    await page.get_by_role("link", name="Start again from its brief").click()
    await expect(page.locator("[name=brief]")).to_have_value(brief)


async def test_a_typo_in_the_settings_is_named_while_drafts_stay_readable_and_undecidable(bench, model, li):
    run = await bench.at_write()
    model.next("title", fails(402, "Pay up"))
    await bench.halted()
    bench.configure("four_eye = true")
    page = await li.opens("/")
    await expect(page.get_by_role("alert")).to_contain_text("four_eye")
    await page.goto(f"{page.url}runs/{run['id']}")
    await expect(page.get_by_role("alert")).to_contain_text("four_eye")
    await expect(page.locator(".prose")).to_contain_text("Leaf and water")
    await expect(page.locator("#confirm")).to_have_count(0)


async def test_an_erased_run_still_says_who_rejected_it_and_why(bench, li):
    run = await bench.answer(await bench.at_write(), "reject", approver="eve", reason="Off topic")
    await bench.client.erase(run["id"], Erasure(approver="ada"))
    page = await li.opens(f"/runs/{run['id']}")
    await expect(page.locator(".panel")).to_contain_text(re.compile("eve.*Off topic", re.DOTALL))
