"""The pages in real Chromium. No test may leave an error in the console, a dialog, or a request to another host."""

import re

from playwright.async_api import expect

from copydesk.record import users
from tests.support.browser import choose, confirm, press, serious_barriers
from tests.support.mock_model import BODY, Held, calls, fails, says
from tests.support.waiting import until

TWO_SECTIONS = "## The leaf\n\nTea is a leaf.\n\n## The water\n\nIt should be hot."
HOSTILE = "\"'><img src=x onerror=alert(1)></textarea><script>alert(2)</script>{{7*7}}{name}"


async def test_from_a_brief_to_a_file(bench, model, li):
    page = await li.opens()
    barriers = await serious_barriers(page)
    await page.get_by_role("link", name="Write the first article").click()
    await page.get_by_label("Brief").first.fill("Tea")
    await page.get_by_label("Your name").fill("小李")
    await page.get_by_text("Title, length, platform and more").click()
    barriers += await serious_barriers(page)

    upload = page.locator("[name=uploads]")
    await upload.set_input_files({"name": "a.pdf", "mimeType": "application/pdf", "buffer": b"broken"})
    await press(page, "Start writing")
    await expect(page.get_by_role("alert")).to_contain_text('"a.pdf" cannot be read')
    await upload.set_input_files({"name": "报告.txt", "mimeType": "text/plain", "buffer": b"Sales rose 12%."})
    await press(page, "Start writing")

    await expect(page.locator(".card").first).to_contain_text(re.compile(r"Leaf and water\s+14 / 60"))
    barriers += await serious_barriers(page)
    await page.get_by_role("textbox", name="Your own title").fill("茶与水")
    await expect(page.locator(".card").last).to_contain_text("3 / 20")
    await press(page, "Use this title")

    await expect(page.locator(".target")).to_contain_text("output/茶与水.md")
    await expect(page.get_by_text(re.compile("Download|Copy for WeChat"))).to_have_count(0)
    assert ("Sales rose 12%" in model.requests[-1].prompt, (bench.home / "sources").exists()) == (True, False)
    barriers += await serious_barriers(page)
    await page.keyboard.press("Alt+a")
    await page.keyboard.type("Read it twice")
    assert bench.files() == []
    await page.keyboard.press("Control+Enter")

    await expect(page.locator(".receipt")).to_contain_text(re.compile("小李.*web.*Read it twice", re.DOTALL))
    async with page.expect_download() as download:
        await page.get_by_role("link", name="Download").click()
    saved = await download.value
    assert saved.suggested_filename == "茶与水.md"
    assert (await saved.path()).read_bytes() == (bench.output / "茶与水.md").read_bytes()
    await press(page, "Copy for WeChat")
    copied = await page.evaluate("navigator.clipboard.read().then(([i]) => i.getType('text/html')).then(b => b.text())")
    assert re.search('<p style="[^"]+">Tea is a leaf', copied)
    barriers += await serious_barriers(page)

    await page.get_by_role("link", name="History").click()
    await page.locator(".call summary").last.click()
    await expect(page.locator(".call").last).to_contain_text("hot water wakes it")
    barriers += await serious_barriers(page)
    for name, shown in (("Audit", "Read it twice"), ("Usage", "300"), ("All runs", "茶与水")):
        await page.get_by_role("link", name=name, exact=True).click()
        await expect(page.locator("main")).to_contain_text(shown)
        barriers += await serious_barriers(page)
    assert barriers == []


async def test_a_revision_and_an_edit_show_what_changed(bench, model, li):
    bench.configure('[style]\nbanned = ["hot"]')
    model.next("article", says(TWO_SECTIONS), says("It should be soft."))
    page = await li.opens(f"/runs/{(await bench.at_write())['id']}")
    await expect(page.locator("mark:not([id])")).to_have_text("hot")
    await choose(page, "Revise")
    await press(page, "Ask for a revision")
    await expect(page.get_by_role("alert")).to_contain_text("say what should change")
    await page.get_by_label("Which part").select_option(label="The water")
    await page.locator("#decision [name=reason]").fill("Not hot")
    await press(page, "Ask for a revision")

    await choose(page, "Changes (1)")
    await expect(page.locator("del, ins")).to_have_text(["hot", "soft"])
    assert await serious_barriers(page) == []
    await expect(page.locator("aside")).to_contain_text("Not hot")
    await page.keyboard.press("Alt+e")
    await page.keyboard.press("Control+End")
    await page.keyboard.type("Enjoy.")
    await page.reload()
    await choose(page, "Approve")
    await press(page, "Approve and write the file")
    await expect(page.get_by_role("alert")).to_contain_text("Save that as an edit first")
    await press(page, "Save the edit")
    await choose(page, "Changes (1)")
    await expect(page.locator("ins")).to_have_text("Enjoy.")
    await confirm(page, "Approve")
    await expect(page.locator(".receipt")).to_be_visible()
    written = f"# Leaf and water\n\n{TWO_SECTIONS.replace('hot', 'soft')}\nEnjoy."
    assert (bench.output / "Leaf-and-water.md").read_bytes() == written.encode()


async def test_of_two_tabs_that_race_the_loser_is_told_who_won_and_keeps_what_was_typed(bench, arrive):
    run = await bench.at_write()
    ann, bob = [await (await arrive()).opens(f"/runs/{run['id']}") for _ in range(2)]
    for page, name, text in ((ann, "Ann", "# Tea\n\nBy Ann."), (bob, "Bob", "# Tea\n\nBy Bob.")):
        await choose(page, "Edit")
        await page.get_by_label("Your name").fill(name)
        await page.locator("[name=content]").fill(text)
        await page.locator("#decision [name=reason]").fill(f"{name} knows best")
    await press(ann, "Save the edit")
    await expect(bob.get_by_role("alert")).to_contain_text("Ann edited it.")
    await expect(bob.locator("[name=gate]")).to_have_value(run["gate"]["id"])
    await bench.next_gate(run)

    await press(bob, "Save the edit")
    await expect(bob.get_by_role("alert")).to_contain_text(re.compile("did not count.*Ann knows best", re.DOTALL))
    await expect(bob.locator("ins").last).to_contain_text("Ann")
    await expect(bob.locator(".kept [name=content]")).to_have_value("# Tea\n\nBy Bob.")
    await expect(bob.locator("#decision [name=reason]")).to_have_value("Bob knows best")
    assert await serious_barriers(bob) == []
    assert (await bench.outcomes(run), bench.files()) == ([("edit", "counted"), ("edit", "already_decided")], [])


async def test_an_expired_gate_takes_no_approval_and_its_draft_can_be_reopened(bench, li):
    page = await li.opens()
    await page.route("**/live?*", lambda route: route.fulfill(status=204))  # As on a laptop that slept.
    run = await bench.at_write(expires_in=6, replans=0)
    await page.goto(f"{bench.url}/runs/{run['id']}")
    await page.locator("#decision [name=reason]").fill("Just in time")
    await bench.reaches(run, "expired")
    await confirm(page, "Approve")
    await expect(page.get_by_role("alert")).to_contain_text("The gate had expired")
    await expect(page.locator(".kept textarea")).to_have_value("Just in time")
    await page.unroute("**/live?*")
    await press(page, "Reopen this draft")
    await expect(page.get_by_role("heading", name="Write this file?")).to_be_visible()
    assert bench.files() == []


async def test_a_reload_or_a_lost_connection_during_writing_loses_and_doubles_nothing(bench, model, li):
    model.next("article", held := Held("First words.\n\n", "Last words."))
    page = await li.opens(f"/runs/{(await bench.start(title='Tea'))['id']}")
    await expect(page.locator("article")).to_have_text("First words.")
    await page.reload()
    await expect(page.locator("article")).to_have_text("First words.")
    assert (await serious_barriers(page), li.faults) == ([], [])

    await page.route("**/live?*", lambda route: route.abort())
    await page.reload()
    await expect(page.locator("#offline")).to_be_visible()
    held.release.set()
    await page.unroute("**/live?*")
    await expect(page.locator("article p")).to_have_text(["First words.", "Last words."])
    await expect(page.get_by_role("heading", name="Write this file?")).to_be_visible()
    li.faults[:] = [fault for fault in li.faults if not re.search("ERR_FAILED|htmx:(sendError|afterRequest)", fault)]


async def test_the_inbox_keeps_up_and_each_decision_leads_to_the_next(bench, model, li):
    page = await li.opens()
    await bench.at_write(title="Later", expires_in=9000)
    await bench.at_write(title="Sooner", expires_in=5000)
    model.next("outline", fails(402, "Pay up"))
    await bench.halted(brief="Stuck", expires_in=20_000)
    await expect(page.locator(".row .name")).to_have_text(["Sooner", "Later", "Leaf and water"])
    await expect(page).to_have_title("(3) Inbox · copydesk")
    assert await serious_barriers(page) == []
    await page.keyboard.press("Alt+j")
    await page.keyboard.press("Enter")
    for title, key in (("Sooner", "Alt+a"), ("Later", "Alt+x")):
        await expect(page.locator("h1")).to_have_text(title)
        await page.wait_for_load_state()
        await page.keyboard.press(key)
        await page.keyboard.press("Control+Enter")
    await expect(page.locator(".halt")).to_contain_text("has no credit")
    assert (await serious_barriers(page), bench.files()) == ([], ["Sooner.md"])
    await confirm(page, "Approve")
    await expect(page.locator("article")).to_contain_text(BODY[-20:])


async def test_signing_in_gives_a_role_and_leads_back_to_the_link(bench, arrive):
    writer, editor = [
        await bench.client.record.write(users.add, *user) for user in (("小王", "writer"), ("老李", "editor"))
    ]
    run = await bench.at_write(headers={"Authorization": f"Bearer {writer}"})
    person = await arrive(locale="zh-CN", viewport={"width": 390, "height": 800})
    page = await person.opens(f"/runs/{run['id']}")
    assert await serious_barriers(page) == []
    for token in ("cd_wrong", f" {writer} "):
        await page.get_by_label("你的令牌").fill(token)
        await press(page, "登录")
    await expect(page.get_by_text("这一步等待编辑处理。")).to_be_visible()
    await expect(page.locator("[name=action]")).to_have_count(2)
    (cookie,) = await person.context.cookies()
    assert (cookie["httpOnly"], cookie["sameSite"], writer in cookie["value"]) == (True, "Lax", False)
    assert (await serious_barriers(page), await page.evaluate("document.documentElement.scrollWidth")) == ([], 390)

    await press(page, "退出")
    await page.get_by_label("你的令牌").fill(editor)
    await press(page, "登录")
    await page.get_by_role("link", name="Leaf and water").click()
    await confirm(page, "批准")
    await expect(page.locator(".receipt")).to_contain_text("已验证")
    assert [(entry["approver"], entry["channel"]) for entry in await bench.audit(run)] == [("老李", "web")]


async def test_hostile_text_in_every_field_stays_text(bench, model, li):
    links = "[a](javascript:alert(3)) [b](/sign-out) ![c](http://127.0.0.1:9/c.png) ![d](data:image/png;base64,AA)"
    draft = (
        f"## On {HOSTILE}\n\n{HOSTILE} {links}\n\n| a |\n|:-:|\n| b |\n\n<div hx-post=sign-out hx-trigger=load></div>"
    )
    model.usual |= {
        "title": says({"titles": [HOSTILE[:40]]}),
        "article": says(draft),
        "reviewer": says({"findings": [{"quote": HOSTILE, "problem": HOSTILE, "suggestion": HOSTILE}]}),
    }
    model.next("outline", fails(400, HOSTILE))
    page = await li.opens("/new")

    async def is_harmless(shown="<img src=x"):
        await expect(page.locator("main")).to_contain_text(shown)
        assert (
            await page.locator("main :is(img, script, [hx-post='sign-out'], [href^=java], [href='/sign-out'])").count()
            == 0
        )

    await page.get_by_text("Title, length, platform and more").click()
    for name in ("brief", "language", "approver"):
        await page.locator(f"[name={name}]").fill(HOSTILE[:60])
    await page.get_by_label("Have three models").check()
    await page.locator("[name=uploads]").set_input_files(
        {"name": "<img src=x>.md", "mimeType": "x/y", "buffer": HOSTILE.encode()}
    )
    await press(page, "Start writing")
    await page.get_by_role("textbox", name="Your own title").fill(HOSTILE)
    await is_harmless()
    for button, action in (("Use this title", "Pick"), ("Try again", "Approve"), ("Ask for a revision", "Revise")):
        await expect(page.locator("#confirm", has_text=button)).to_be_visible()
        await choose(page, action)
        await is_harmless()
        await page.locator("#decision [name=reason]").fill(HOSTILE)
        await press(page, button)
    await expect(page.get_by_text("The revision changed nothing")).to_be_visible()
    await choose(page, "Edit")
    await expect(page.locator("[name=content]")).to_have_value(re.compile(re.escape(draft)))
    await page.locator("[name=path]").fill(f"../{HOSTILE}")
    await press(page, "Save the edit")
    await is_harmless("That file name cannot be used")

    run = page.url.removeprefix(bench.url)
    for path in ("/", "/runs?q=<img+src%3Dx", "/audit", "/usage", f"{run}/calls/1", f"{run}/history", run):
        await page.goto(bench.url + path)
        await is_harmless()
    await press(page, "Discard the edit")
    await expect(page.locator("#edited")).to_be_hidden()
    await confirm(page, "Approve")
    await is_harmless("Approved and written")
    await until(bench.files)


async def test_no_reload_and_no_second_keystroke_approves_what_was_not_meant(bench, li):
    first, second = await bench.at_write(title="First"), await bench.at_write(title="Second")
    page = await li.opens(f"/runs/{first['id']}")
    await page.keyboard.press("Alt+a")
    await page.keyboard.type("Do not publish")
    await page.reload()
    await page.keyboard.press("Alt+x")
    await page.keyboard.press("Control+Enter")
    await expect(page.locator("h1")).to_have_text("Second")
    await page.wait_for_load_state()
    await page.keyboard.press("Control+Enter")
    await expect(page.get_by_role("alert")).to_have_text("Choose what to do first.")
    assert ([entry["reason"] for entry in await bench.audit(first)], bench.files()) == (["Do not publish"], [])

    await page.goto(f"{bench.url}/runs/{second['id']}")
    await choose(page, "Edit")
    await page.locator("[name=content]").fill("An hour of work")
    await bench.answer(second, "edit", content="# Someone else's")
    await page.reload()
    await expect(page.locator("#left-over textarea")).to_have_value("An hour of work")


async def test_a_chat_shows_its_calls_and_its_gates_as_cards(bench, model, li):
    write = ("write_file", {"path": "tea.md", "content": f"# Tea\n\n{HOSTILE}"})
    model.next(
        "coordinator", calls(("title", {"request": HOSTILE}), write), says("Saved."), held := Held("Half ", "whole.")
    )
    model.next("coordinator", calls(("write_article", {"brief": "Tea"})))
    page = await li.opens("/chats")
    await page.get_by_label("Message").fill(HOSTILE)
    await press(page, "Send")
    await expect(page.locator(".target")).to_contain_text("output/tea.md")
    await page.locator("details.tool summary").first.click()
    await expect(page.locator("details.tool").first).to_contain_text("A second title")
    barriers = await serious_barriers(page)
    await confirm(page, "Approve")
    await page.get_by_label("Message").fill("Thanks")
    await page.keyboard.press("Control+Enter")
    await expect(page.locator("article")).to_have_text(["Saved.", "Half"])
    held.release.set()
    await page.get_by_label("Message").fill("Now an article")
    await expect(page.locator("article")).to_have_text(["Saved.", "Half whole."])
    assert (barriers + await serious_barriers(page), bench.files()) == ([], ["tea.md"])
    await press(page, "Send")
    await choose(page, "A second title")
    await press(page, "Use this title")
    await expect(page.locator(".target")).to_contain_text("output/A-second-title.md")


async def test_the_api_is_described_without_another_host(li):
    page = await li.opens("/docs")
    await expect(page.get_by_text("/v1/runs/{id}/decisions")).to_be_visible()
