"""In real Chromium: no prose, repeated key, double click, restored form or earlier user makes a decision."""

import json
import random
import sys

from playwright.async_api import expect

from copydesk.record import users
from tests.support.browser import choose, press
from tests.support.mock_model import calls, fails
from tests.support.shelf import SERVER

PROSE = "actually, a x e r p t i n h s j k / 1 2 3 yes Approve example pick it don't write 1984 No! café"
PINYIN = {"a": "啊", "ai": "爱", "xian": "先", "pizhun": "批准", "e": "额", "ranhou": "然后", "nihao": "你好"}
KEYS = ("Enter", "Space", "ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight", "Escape", "Backspace", "Control+Enter")


async def hold(page, chord, times):
    """As a key that is held down: each press but the first is a repeat."""
    *modifiers, key = chord.split("+")
    for pressed in (*modifiers, *[key] * times):
        await page.keyboard.down(pressed)
    for pressed in (key, *modifiers):
        await page.keyboard.up(pressed)


async def compose(devtools, spelling):
    """What an input method sends: keys with no letter, the spelling so far, a digit to choose, and the word."""
    for typed, letter in enumerate(spelling + "1", 1):
        code = f"Digit{letter}" if letter.isdigit() else f"Key{letter.upper()}"
        key = {"type": "rawKeyDown", "key": "Process", "code": code, "windowsVirtualKeyCode": 229}
        await devtools.send("Input.dispatchKeyEvent", key)
        await devtools.send(
            "Input.imeSetComposition", {"text": spelling[:typed], "selectionStart": 0, "selectionEnd": 0}
        )
    await devtools.send("Input.insertText", {"text": PINYIN[spelling]})


async def ramble(page, chance):
    devtools = await page.context.new_cdp_session(page)
    for _ in range(8):
        await page.evaluate("document.activeElement.blur()")
        for _ in range(chance.randint(1, 4)):
            roll = chance.random()
            if roll < 0.45:
                await page.keyboard.type(chance.choice(PROSE.split()))
            elif roll < 0.6:
                await compose(devtools, chance.choice(list(PINYIN)))
            else:
                await hold(page, chance.choice(KEYS), chance.randint(1, 3))
        await page.keyboard.press("Control+Enter")


async def test_random_prose_and_repeated_keys_decide_nothing_at_any_kind_of_gate(bench, model, li):
    (bench.home / "shelf").mkdir()
    bench.configure(f"[mcp.shelf]\ncommand = {json.dumps(sys.executable)}\nargs = [{json.dumps(SERVER)}]")
    model.next("outline", fails(402, "Pay up"))
    runs = [await bench.halted(), await bench.halted(budget={"steps": 0}), await bench.at_title()]
    runs += [await bench.rested(await bench.start(title="Tea", review_outline=True)), await bench.at_write()]
    for call in (("write_file", {"path": "tea.md", "content": "# Tea"}), ("shelf__add", {"name": "x"})):
        model.next("coordinator", calls(call))
        runs.append(await bench.chat())
    assert {run["gate"]["kind"] for run in runs} == {"title", "outline", "write", "tool", "resume"}

    page, left = await li.opens(), []
    page.on("request", lambda sent: left.append(sent.url) if sent.is_navigation_request() else None)
    addresses = [f"{bench.url}/runs/{run['id']}" for run in runs] + [f"{bench.url}/runs"]
    for seed, address in enumerate(addresses):
        await page.goto(address)
        await ramble(page, random.Random(seed))
        await expect(page.locator("[name=action]:checked:not([value=pick]), [name=choice]:checked")).to_have_count(0)
    assert (left, (await bench.client.audit()).items, bench.files()) == (addresses, [], [])


async def test_a_choice_is_undone_by_stray_typing_and_is_never_restored(bench, li):
    first, second = await bench.at_write(title="First"), await bench.at_write(title="Second")
    page = await li.opens(f"/runs/{first['id']}")
    chosen, reason = page.locator("[name=action]:checked"), page.locator("#decision [name=reason]")
    await choose(page, "Approve")
    await page.locator("article").click()
    await page.keyboard.type("actually, do not write it")
    await page.keyboard.press("Control+Enter")
    await expect(page.get_by_role("alert")).to_have_text("Choose what to do first.")

    for come_back in (page.go_back, lambda: page.goto(f"{bench.url}/runs/{first['id']}")):
        await choose(page, "Approve")
        await page.get_by_role("link", name="Audit").click()
        await expect(page.locator("h1")).to_have_text("Audit")
        await come_back()
        await expect(reason).to_have_value("actually, do not write it")
        await expect(chosen).to_have_count(0)

    await page.goto(f"{bench.url}/runs/{second['id']}")
    await choose(page, "Approve")
    await page.goto(f"{bench.url}/runs/{first['id']}")
    await page.keyboard.press("Alt+x")
    await hold(page, "Control+Enter", 3)
    await expect(page.locator("h1")).to_have_text("Second")
    await page.wait_for_load_state()
    await page.keyboard.press("Control+Enter")
    await expect(page.get_by_role("alert")).to_have_text("Choose what to do first.")

    # The second half of a double click whose first half was on the page before.
    await choose(page, "Approve")
    await page.locator("#confirm").hover()
    await page.mouse.down(click_count=2)
    await page.mouse.up(click_count=2)
    await page.reload()
    assert (await bench.outcomes(first), await bench.audit(second)) == ([("reject", "counted")], [])

    await page.locator("[name=view]:checked").focus()
    for key in ("Tab", "Tab", "Tab", "Space", "Tab", "Tab", "Enter"):
        await page.keyboard.press(key)
    await expect(page.locator(".receipt")).to_contain_text("Second.md")


async def test_nothing_carries_over_to_whoever_signs_in_next(bench, li):
    ann, bob = [await bench.client.record.write(users.add, name, "editor") for name in ("Ann", "Bob")]
    run = await bench.at_write(headers={"Authorization": f"Bearer {ann}"})
    page = await li.opens("/new")

    async def sign_in(token):
        await page.get_by_label("Your token").fill(token)
        await press(page, "Sign in")
        await expect(page.locator(".account")).to_be_visible()

    async def typed():
        await page.goto(f"{bench.url}/new")
        brief = await page.locator("[name=brief]").input_value()
        await page.goto(f"{bench.url}/runs/{run['id']}")
        return brief, await page.locator("#decision [name=reason]").input_value()

    async def type_secrets():
        await page.goto(f"{bench.url}/new")
        await page.locator("[name=brief]").fill("A secret brief")
        await page.goto(f"{bench.url}/runs/{run['id']}")
        await page.keyboard.press("Alt+a")
        await page.keyboard.type("Mine")

    async def end_session():
        await page.goto(f"{bench.url}/audit")  # A run's page would leave for the sign-in by itself.
        await li.context.clear_cookies()
        await page.goto(f"{bench.url}/audit")

    await sign_in(ann)
    await type_secrets()
    await end_session()
    await sign_in(ann)
    assert await typed() == ("A secret brief", "Mine")
    await end_session()
    await sign_in(bob)
    assert await typed() == ("", "")

    await type_secrets()
    await press(page, "Sign out")
    await sign_in(ann)
    for _ in range(3):
        await page.go_back()
        assert set(await page.locator("textarea:not(.editor)").evaluate_all("all => all.map(f => f.value)")) <= {""}
    assert await typed() == ("", "")
    await expect(page.locator("[name=action]:checked")).to_have_count(0)
