"""In real Chromium: stepping through a draft, acting where one stands, selecting a passage, and a phone's screen."""

import re

from playwright.async_api import expect

from copydesk.models.claims import Judgement
from copydesk.record import claims
from tests.api.web.test_browser import HOSTILE
from tests.api.web.test_review_pages import DRAFT, SOURCE, submitted
from tests.support.browser import press, serious_barriers
from tests.support.mock_model import says

FILLER = "\n\n".join(f"Why {'not ' * count}ask?" for count in range(1, 25))
UNSOURCED = "Bamboo scaffolding collapsed beside the harbour warehouse during the winter storms."
LONG_DRAFT = DRAFT.replace("# Tea", f"# Tea\n\n{UNSOURCED}\n\n{FILLER}") + f"\n{FILLER.replace('ask', 'look')}\n"
SELECT = """([first, last]) => {
  const texts = [...document.querySelectorAll("#draft [data-at]")].map((piece) => piece.firstChild);
  const [from, to] = [first, last].map((words) => texts.find((text) => text.data?.includes(words)));
  getSelection().setBaseAndExtent(from, from.data.indexOf(first), to, to.data.indexOf(last) + last.length);
}"""


async def test_an_editor_steps_through_and_acts_without_losing_her_place_or_her_words(bench, li):
    bench.configure("[judge]\nenabled = true")
    run = await submitted(bench, LONG_DRAFT)
    page = await li.opens(f"/runs/{run['id']}")
    card, reason = page.locator("#chosen"), page.locator("#decision [name=reason]")
    await expect(page.locator("#claims-summary")).to_contain_text("The local judge has yet to read")
    await page.keyboard.press("Alt+a")
    await page.keyboard.type("Half a thought")
    await page.keyboard.press("Alt+j")
    await page.keyboard.press("Control+Enter")
    await expect(page.get_by_role("alert")).to_have_text("Choose what to do first.")
    await expect(card.locator("mark.differs")).to_have_text(["93%", "39%"])

    async with page.expect_navigation():
        await press(page, "Replace with “39%”")
    await expect(card.locator("h2")).to_have_text("Matches the source")
    await expect(page.locator("#draft .chosen").first).to_be_in_viewport()
    await page.keyboard.press("Alt+j")
    await card.get_by_label("Why it needs no change").fill("They have hired since")
    await page.get_by_label("Tick finding").last.check()
    await card.get_by_label("Why it needs no change").focus()

    unjudged = await bench.client.record.read(claims.next_for_the_judge, 100)
    verdicts = [Judgement(by="local", verdict=None)] * len(unjudged.claims)
    await bench.client.record.write(claims.add_local_judgements, unjudged, verdicts)
    await expect(page.locator("#claims-summary")).not_to_contain_text("The local judge has yet to read")
    await expect(page.get_by_label("Tick finding").last).to_be_checked()
    await expect(page.locator("#draft .chosen").first).to_be_in_viewport()

    async with page.expect_navigation():
        await page.keyboard.press("Control+Enter")
    await expect(card).to_contain_text(re.compile("Dismissed by.*They have hired since"))
    await page.keyboard.press("Alt+j")
    await expect(card.locator("h2")).to_have_text("No source found")
    await expect(reason).to_have_value("Half a thought")
    assert await bench.outcomes(run) == [("edit", "counted"), ("dismiss", "counted")]


async def test_only_the_selected_passage_is_revised(bench, model, li):
    draft = (
        "# Tea\r\n\r\n🍵🍵 Tea &amp; cake.\r\n\r\n🍵 It is **very hot** and [rather old](https://a.example) today.\r\n"
    )
    run = await submitted(bench, draft, sources=[])
    page = await li.opens(f"/runs/{run['id']}")
    await page.evaluate(SELECT, ["s ", "ve"])
    await press(page, "Revise this passage")
    passage = page.locator("#passage-to-revise .quoted")
    await expect(passage).to_have_text("is **very hot**")
    await page.evaluate(SELECT, ["hot", "rath"])
    await page.keyboard.press("Alt+r")
    selected = "**very hot** and [rather old](https://a.example)"
    await expect(passage).to_have_text(selected)
    await page.keyboard.type("Plainer")
    model.next("article", says("warm"))
    await page.keyboard.press("Control+Enter")
    assert (await bench.next_gate(run))["draft"] == draft.replace(selected, "warm")
    await expect(page.locator("#draft")).to_contain_text("It is warm today.")


async def test_a_phone_shows_a_checked_claim_with_its_evidence_and_submits_the_draft(bench, arrive):
    page = await (await arrive(locale="zh-CN", viewport={"width": 390, "height": 720})).opens("/new?own=1")
    await page.locator("[name=draft]").fill(LONG_DRAFT)
    source = SOURCE.replace("last year", f"last year {HOSTILE}").encode()
    await page.locator("[name=uploads]").set_input_files(
        {"name": "<img src=x>.txt", "mimeType": "x/y", "buffer": source}
    )
    await press(page, "只核对")
    await page.locator("#draft mark.differs", has_text="93%").click()
    await expect(page.locator("#chosen .evidence").first).to_contain_text("<img src=x")
    await page.locator("#checked button.primary").click()

    await expect(page.locator("#decision")).to_be_visible()
    await page.wait_for_load_state()
    await press(page, "待查看的下一处")
    claim, card = [await page.locator(each).last.bounding_box() for each in ("#draft .chosen", "#inspector")]
    assert 0 < claim["y"] < claim["y"] + claim["height"] < card["y"]
    await expect(page.locator("#chosen .evidence mark").first).to_be_in_viewport(ratio=1)
    assert await page.evaluate("[document.documentElement.scrollWidth, document.images.length]") == [390, 0]
    assert await serious_barriers(page) == []
