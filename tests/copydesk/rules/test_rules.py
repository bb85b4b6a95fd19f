"""From repeated edits to a rule, and from an editor's yes to the prompts and the checks."""

import pytest
from playwright.async_api import expect

from copydesk.models.rules import RuleDecision
from copydesk.rules import proposals
from tests.support.bench import refusal
from tests.support.browser import choose, press, serious_barriers
from tests.support.mock_model import says
from tests.support.publishing import codes, edited, followed
from tests.support.waiting import until

BODY = "We utilize a clay pot. It is run by Smith, and has 14 cups."


@pytest.fixture(autouse=True)
def _a_model_with_a_habit(model):
    model.usual["article"] = says(BODY)


async def listed(bench):
    return (await bench.http.get("/v1/rules")).json()["items"]


async def decided(bench, rule, how, headers=None):
    return await bench.http.post(f"/v1/rules/{rule['id']}/{how}", json={"approver": "li"}, headers=headers)


async def proposed(bench, **fields):
    return (await bench.http.post("/v1/rules", json=fields)).raise_for_status().json()


async def corrected(bench, action="approve", **fields):
    run = await bench.at_write(**fields)
    content = run["draft"].replace("utilize", "use").replace("Smith", "Jones").replace("14", "41")
    return await bench.answer(await bench.answer(run, "edit", content=content), action)


@pytest.mark.both_databases
async def test_a_change_in_three_approved_articles_is_proposed_and_used_only_once_it_is_accepted(bench, model):
    runs = [await corrected(bench), await corrected(bench)]
    await corrected(bench, "reject")
    await bench.answer(await followed(bench, runs[0], "correct"), "approve")
    assert await listed(bench) == []
    runs.append(await corrected(bench))
    (rule,) = await listed(bench)
    assert [rule[key] for key in ("state", "kind", "profile", "wrong", "right")] == [
        "proposed",
        "replace",
        None,
        "utilize",
        "use",
    ]
    assert {run["id"] for run in runs} <= set(rule["seen_in"])
    assert "We use a clay pot." in rule["places"][0]["quote"]

    waiting = await bench.at_write()
    assert (codes(waiting), "utilize" in model.asked("article")[-1].prompt) == ([], False)
    assert (await decided(bench, rule, "accept")).json()["decided_by"] == "li"
    now = await bench.read(waiting)
    (found,) = now["gate"]["findings"]
    assert (now["gate"]["id"], found["replacement"]) == (waiting["gate"]["id"], "use")
    assert "We use a" in (await bench.answer(now, "edit", apply=[found["id"]]))["draft"]
    later = await bench.at_write()
    assert '"use", never "utilize"' in model.asked("article")[-1].prompt
    assert (await bench.http.post("/v1/checks", json={"text": BODY})).json()["findings"][0]["check"] == "rule"

    await decided(bench, rule, "decline")
    assert codes(await bench.read(later)) == []
    await corrected(bench)
    assert [each["state"] for each in await listed(bench)] == ["declined"]
    entries = (await bench.http.get("/v1/audit", params={"approver": "li"})).json()["items"]
    assert [each["action"] for each in entries if not each["run"]] == ["accept_rule", "decline_rule"]


async def test_what_is_learnt_in_one_profile_stays_there(bench):
    bench.configure("[style]\nrepeats_for_a_rule = 1")
    await corrected(bench, profile="blog")
    (rule,) = await listed(bench)
    await decided(bench, rule, "accept")
    assert (rule["profile"], codes(await bench.at_write(profile="Blog")), codes(await bench.at_write())) == (
        "blog",
        ["rule.replace"],
        [],
    )


async def test_a_repeated_note_is_proposed_and_a_ticked_one_at_once(bench, model):
    for note in ("Make it shorter", "Shorter, please", "shorter"):
        await bench.answer(await bench.answer(await bench.at_write(), "revise", reason=note), "approve")
    await bench.answer(await bench.at_write(), "revise", reason="不要用感叹号", remember=True)
    ticked, repeated = await listed(bench)
    assert [(rule["kind"], rule["text"]) for rule in (ticked, repeated)] == [
        ("note", "不要用感叹号"),
        ("note", "shorter"),
    ]
    await decided(bench, ticked, "accept")
    await bench.at_write()
    assert ("不要用感叹号" in model.asked("article")[-1].prompt, "shorter" in model.asked("article")[-1].prompt) == (
        True,
        False,
    )


async def test_a_writer_may_propose_and_only_an_editor_may_decide(bench):
    rule = await proposed(bench, wrong="delve")
    assert (await proposed(bench, kind="avoid", wrong="Delve"))["id"] == rule["id"]
    writer, editor = await bench.user("wu", "writer"), await bench.user("ed", "editor")
    assert (await bench.http.post("/v1/rules", json={"text": "Be brief"}, headers=writer)).status_code == 201
    assert refusal(await decided(bench, rule, "accept", writer)) == (403, "forbidden")
    assert (await decided(bench, rule, "accept", editor)).json()["decided_by"] == "ed"
    assert refusal(await decided(bench, {"id": "none"}, "accept", editor)) == (404, "rule_not_found")


async def test_the_sweeper_brings_a_rule_to_waiting_drafts_if_its_accepter_died(bench):
    run, rule = await bench.at_write(), await proposed(bench, wrong="utilize", right="use")
    arguments = (bench.desk.settings(), rule["id"], "accepted", RuleDecision(approver="li"), bench.client.caller)
    await bench.client.record.write(proposals.decide, *arguments)
    await bench.sweeper.sweep()
    assert codes(await bench.read(run)) == ["rule.replace"]


async def test_the_commands_decide_and_a_receipt_still_verifies_once_the_rule_is_undone(bench, copydesk):
    rule = (await copydesk("rules", "propose", "--wrong", "utilize", "--right", "use", "--json")).json
    await copydesk("rules", "accept", rule["id"])
    run = await bench.answer(await bench.at_write(), "approve")
    await decided(bench, rule, "decline")
    assert [found.code for found in (await bench.client.receipt(run["id"])).open_findings] == ["rule.replace"]
    assert (await copydesk("verify", run["file"]["path"])).code == 0
    assert 'Write "use"' in (await copydesk("rules")).out


async def test_erasing_a_run_takes_its_places_out_of_the_rules(bench):
    bench.configure("[style]\nrepeats_for_a_rule = 1")
    run = await bench.answer(await edited(bench, await bench.at_write(), "utilize", "use"), "approve")
    await bench.http.post(f"/v1/runs/{run['id']}/erase", json={"approver": "li"})
    assert [rule["places"] for rule in await listed(bench)] == [[]]


async def test_a_note_is_remembered_with_one_tick_and_accepted_on_the_page(bench, li):
    run = await bench.at_write()
    page = await li.opens(f"/runs/{run['id']}")
    await choose(page, "Revise")
    await page.locator("[name=reason]").last.fill("No <b>bold</b> type")
    await page.get_by_label("Remember this").check()
    await page.locator("#confirm").click()
    await until(lambda: listed(bench))
    await page.goto(bench.url)
    await page.get_by_role("link", name="1 rule is proposed").click()
    await expect(page.locator(".rule .name")).to_have_text("No <b>bold</b> type")
    assert await serious_barriers(page) == []
    await press(page, "Accept")
    await expect(page.get_by_role("heading", name="In use")).to_be_visible()
    await page.get_by_role("link", name="Audit").click()
    await expect(page.locator("tbody tr").first).to_contain_text("Accepting a rule")


async def test_a_rule_that_asks_for_what_another_forbids_is_not_accepted(bench):
    bench.configure('[style]\nbanned = ["delve"]\nglossary = { github = "GitHub" }')
    assert (await decided(bench, await proposed(bench, wrong="utilize", right="use"), "accept")).status_code == 200
    for wrong, right in (("dig", "delve"), ("GitHub", "Github"), ("use", "utilize")):
        rule = await proposed(bench, wrong=wrong, right=right)
        assert refusal(await decided(bench, rule, "accept")) == (422, "rule_conflict")
    assert (await decided(bench, await proposed(bench, wrong="git hub", right="GitHub"), "accept")).status_code == 200
