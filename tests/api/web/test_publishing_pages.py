"""An editor's way from a draft to its readers, in a real browser."""

import json
import re
from datetime import UTC, datetime, timedelta

from playwright.async_api import expect

from tests.support.browser import choose, confirm, press, serious_barriers
from tests.support.publishing import brought, bytes_of, picture, published, states


def as_upload(upload):
    return {"name": upload["name"], "mimeType": "image/png", "buffer": bytes_of(upload)}


async def test_a_package_is_edited_scheduled_in_the_editors_zone_moved_and_sent(bench, flow, arrive):
    run = await brought(bench)
    page = await (await arrive(timezone_id="Asia/Shanghai")).opens(f"/runs/{run['id']}")
    await page.wait_for_function("() => document.querySelector('#draft img').naturalWidth === 64")
    day = (datetime.now(UTC) + timedelta(days=3)).date()
    await choose(page, "Edit")
    await page.get_by_label("Tags").fill("tea，绿茶")
    await page.get_by_label("Publish at").fill(f"{day}T07:00")
    await page.get_by_role("checkbox", name="flow").check()
    await page.reload()
    await confirm(page, "Approve")
    await expect(page.get_by_role("alert").filter(has_text="Save that as an edit first")).to_be_visible()
    assert await serious_barriers(page) == []
    await page.locator("#confirm").click()

    gate = (await bench.next_gate(run))["gate"]
    in_utc = f"{day - timedelta(days=1)}T23:00:00Z"
    assert (gate["meta"]["tags"], gate["destinations"], gate["publish_at"]) == (["tea", "绿茶"], ["flow"], in_utc)
    await expect(page.locator(".panel")).to_contain_text("One signed message.")
    await expect(page.locator("#edited")).to_be_hidden()
    await confirm(page, "Approve")
    await expect(page.get_by_role("heading", name="Scheduled for")).to_contain_text("07:00")

    await page.get_by_role("link", name="Calendar").click()
    await expect(page.locator(".entry")).to_contain_text("07:00")
    await expect(page.locator(".day")).to_contain_text(f"{day:%A}")
    await page.get_by_role("link", name="Tea").click()
    await page.get_by_text("Move it, or change it").click()
    await page.get_by_label("Publish at").fill("")
    await press(page, "Take it back to its approval")
    await expect(page.locator("#confirm")).to_be_visible()
    assert flow.requests == []
    await confirm(page, "Approve")
    await expect(page.get_by_role("heading", name="Approved, written and sent")).to_be_visible()
    assert json.loads(flow.requests[0].body)["data"]["meta"]["tags"] == ["tea", "绿茶"]


async def test_a_picture_is_uploaded_previewed_at_a_phones_width_and_copied_with_the_text(bench, li):
    run = await brought(bench, body="Tea.\n\n## How long\n\nNot long.\n", profile="wechat")
    page = await li.opens(f"/runs/{run['id']}")
    await press(page, "Add a picture")
    await page.get_by_label("Its file").set_input_files(as_upload(picture("two cups.png")))
    await page.get_by_label("Where it goes").select_option(label="Under “How long”")
    await page.get_by_label("What it shows").fill("Two cups")
    await press(page, "Add the picture")
    assert "## How long\n\n![Two cups](two%20cups.png)\n\nNot long." in (await bench.next_gate(run))["draft"]

    await expect(page.locator("#draft img")).to_be_visible()
    await choose(page, "As published")
    frame = page.frame_locator("iframe")
    await expect(frame.locator("#article").get_by_alt_text("Two cups")).to_be_visible()
    assert (await page.locator("iframe").bounding_box())["width"] == 375
    await confirm(page, "Approve")
    await expect(page.get_by_role("button", name="Copy for WeChat")).to_have_attribute("data-copy", re.compile("<img"))


async def test_a_doubt_a_correction_and_a_retraction_are_each_decided_on_their_page(bench, flow, li):
    flow.reply = lambda _: (None, None)
    run = await published(bench, "flow")
    flow.reply = lambda _: (200, "")
    page = await li.opens(f"/runs/{run['id']}")
    await confirm(page, "It arrived")
    await page.get_by_text("Correct it", exact=True).click()
    await page.get_by_label("What is wrong").first.fill("The time")
    await page.get_by_label("A note for readers").fill("It was too long.")
    await press(page, "Open it for correction")
    await expect(page.locator(".panel")).to_contain_text("It replaces the post that is there.")
    await confirm(page, "Approve")

    await page.locator("summary", has_text="Retract it").click()
    await page.get_by_label("What is wrong").last.fill("All of it")
    await press(page, "Ask for its retraction")
    await expect(page.locator(".run-head")).to_contain_text("All of it")
    await confirm(page, "Approve")
    await expect(page.get_by_role("heading", name="Retracted")).to_be_visible()
    assert [json.loads(each.body)["type"] for each in flow.requests[1:]] == ["article.corrected", "article.retracted"]
    assert states(await bench.read(run)) == {"flow": "withdrawn"}
    await page.get_by_role("link", name="History").click()
    await expect(page.locator(".timeline")).to_contain_text("It was taken down at flow.")


async def test_a_new_article_takes_a_cover_and_a_destination_and_plain_text_is_copied(bench, flow, li):
    page = await li.opens("/new?own=1")
    await page.get_by_label("Your draft").fill("# 绿茶\n\n用**八十度**的水。")
    await page.get_by_text("Pictures, destinations and time").click()
    await page.get_by_label("Cover", exact=True).set_input_files(as_upload(picture()))
    await page.get_by_role("checkbox", name="flow").check()
    await page.get_by_text("Brief, platform and more").click()
    await page.locator("[name=profile]").select_option("xiaohongshu")
    await press(page, "Submit for approval")
    await expect(page.locator(".package img")).to_be_visible()
    await confirm(page, "Approve")
    await press(page, "Copy the text")
    assert (await page.evaluate("navigator.clipboard.readText()"), len(flow.requests)) == ("用八十度的水。", 1)
