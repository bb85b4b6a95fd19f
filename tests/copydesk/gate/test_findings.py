"""A write gate's claims, and what a person can do about a finding."""

import pytest

from copydesk.errors import Unavailable
from copydesk.gate.submit import submit
from copydesk.models.claims import Judgement
from copydesk.models.finding_ids import identified
from copydesk.models.findings import finding
from copydesk.models.requests import Caller, Decision
from copydesk.models.views import Finding
from copydesk.operations import verify
from copydesk.record import claims
from tests.support.bench import refusal
from tests.support.harvest import (
    DRAFT,
    INVENTED,
    REPORT,
    TRUE,
    WRONG_CITATION,
    WRONG_FIGURE,
    dismiss,
    found,
    submitted,
    verdicts,
)
from tests.support.mock_model import says

LI = Caller(channel="api", name="li")


def selection_of(passage, content):
    return {"start": content.index(passage), "end": content.index(passage) + len(passage)}


def test_an_id_depends_on_what_a_finding_is_about_and_never_changes():
    about = [
        finding("glossary", word="e-mail", right="email", quote="send an e-mail to", places=1),
        finding("glossary", word="e-mail", right="email", quote="an e-mail from", places=3),
        finding("claim.unsupported", quote="Tea cures colds."),
        Finding(check="reviewer-style", message="Vague.", quote="hot water"),
    ]
    assert [each.id for each in identified(about)] == ["4699e0ffae", "4699e0ffae-2", "e69ed392c2", "89bd453cd6"]


@pytest.mark.both_databases
async def test_a_dismissal_is_audited_lasts_while_its_passage_stands_and_is_on_the_receipt(bench, model):
    run = await submitted(bench)
    assert verdicts(run) == {
        TRUE: ("supported", "code"),
        WRONG_FIGURE: ("contradicted", "code"),
        WRONG_CITATION: ("supported", "code"),
        INVENTED: ("unsupported", "code"),
    }
    passage = next(claim for claim in run["gate"]["claims"] if claim["text"] == WRONG_FIGURE)["evidence"][0]
    assert REPORT[passage["start"] : passage["end"]] == passage["quote"] == "Exports to Japan rose 39% over the year."

    figure, cause = found(run, "number"), found(run, "claim")
    first, again = [(await dismiss(bench, run, cause)).json() for _ in range(2)]
    assert (first == again, first["action"], first["detail"]) == (
        True,
        "dismiss",
        {"finding": cause["id"], "check": "claim"},
    )
    assert (await bench.read(run))["gate"]["id"] == run["gate"]["id"]

    run = await bench.answer(run, "edit", content=DRAFT.replace("A good year", "The year in tea, and what came of it"))
    run = await bench.answer(run, "reject")
    run = await bench.rested((await bench.http.post(f"/v1/runs/{run['id']}/reopen")).json())
    assert (found(run, "number")["id"], found(run, "number")["dismissed"]) == (figure["id"], None)
    assert found(run, "claim")["dismissed"] == {"by": "li", "reason": "Confirmed by phone", "at": first["at"]}

    await bench.answer(run, "approve")
    receipt = (await bench.http.get(f"/v1/runs/{run['id']}/receipt")).json()
    assert sorted(each["check"] for each in receipt["open_findings"]) == ["citation", "number"]
    assert [each["id"] for each in receipt["dismissed_findings"]] == [cause["id"]]
    assert (len(receipt["detail"]["review"]), receipt["claim_counts"]["contradicted"], model.calls) == (64, 1, [])
    assert refusal(await dismiss(bench, run, figure)) == (409, "no_open_gate")

    assert len(await bench.client.record.read(verify.approvals_of, receipt["sha256"])) == 1
    bench.sql("UPDATE claims SET findings = '[]'")
    with pytest.raises(Unavailable, match="no longer those that the approver saw"):
        await bench.client.record.read(verify.approvals_of, receipt["sha256"])


async def test_a_dismissal_needs_a_reason_a_known_finding_and_the_right_and_ends_with_its_passage(bench):
    li, wu = await bench.user("li", "editor"), await bench.user("wu", "writer")
    run = await submitted(bench, headers=li)
    cause = found(run, "claim")
    assert refusal(await dismiss(bench, run, cause, li, reason=" ")) == (422, "reason_required")
    assert refusal(await dismiss(bench, run, {"id": "nothing"}, li)) == (422, "unknown_finding")
    assert refusal(await dismiss(bench, run, cause, wu)) == (403, "forbidden")
    assert (await dismiss(bench, run, cause, li, approver="bo")).json()["approver"] == "li"
    run = await bench.answer(run, "edit", li, content=DRAFT.replace("orchards", "vineyards"))
    assert found(run, "claim")["dismissed"] is None


async def test_replacements_are_taken_and_an_earlier_version_comes_back(bench, model):
    bench.configure('[style.glossary]\nlorry = "truck"')
    run = await submitted(bench)
    assert refusal(await bench.decide(run, "edit", apply=[found(run, "claim")["id"]])) == (422, "no_replacement")
    assert refusal(await bench.decide(run, "edit", apply=["nothing"])) == (422, "unknown_finding")
    assert refusal(await bench.decide(run, "edit", version=2)) == (422, "unknown_version")
    assert refusal(await bench.decide(run, "edit", version=1, content="Tea")) == (422, "invalid_decision")

    ids = [found(run, check)["id"] for check in ("citation", "number", "glossary")]
    run = await bench.answer(run, "edit", apply=ids)
    mended = DRAFT.replace("93%", "39%").replace("route [1]", "route [2]").replace("lorry", "truck")
    assert (run["gate"]["content"], [each["check"] for each in run["gate"]["findings"]]) == (mended, ["claim"])

    run = await bench.answer(run, "edit", path="tea.md")
    run = await bench.answer(run, "edit", version=1, reason="As it came")
    listed = (await bench.http.get(f"/v1/runs/{run['id']}/versions")).json()["items"]
    assert [(each["version"], each["origin"], each["content"], each["reason"]) for each in listed] == [
        (1, "submitted", DRAFT, None),
        (2, "edited", mended, None),
        (3, "restored", DRAFT, "As it came"),
    ]
    assert (run["gate"]["content"], run["gate"]["path"], model.calls) == (DRAFT, "tea.md", [])


async def test_the_list_of_sources_follows_a_citation_that_is_replaced(bench):
    run = await submitted(bench, f"# Tea\n\n{WRONG_CITATION}\n\n## Sources\n\n- \\[1\\] report\n")
    run = await bench.answer(run, "edit", apply=[found(run, "citation")["id"]])
    assert run["gate"]["content"].endswith("route [2].\n\n## Sources\n\n- \\[2\\] Internal material\n")


async def test_the_model_mends_the_chosen_findings_and_is_shown_their_evidence_once(bench, model):
    run = await submitted(bench)
    model.next("article", says(f"{TRUE} {INVENTED}"))
    run = await bench.answer(run, "revise", findings=[found(run, "number")["id"]])
    notes = model.asked("article")[0].prompt.partition("The editor's notes")[2]
    assert ("Exports to Japan rose 39% over the year." in notes, "fertiliser" in notes) == (True, False)

    await bench.answer(run, "revise", reason="Shorter")
    assert "Mend this" not in model.asked("article")[1].prompt


async def test_revising_a_passage_leaves_the_rest_byte_for_byte(bench, model):
    draft = DRAFT.replace("\n", "\r\n")
    run = await submitted(bench, draft)
    for selection in ({"start": 5, "end": 5}, {"start": 5, "end": len(draft) + 1}):
        assert refusal(await bench.decide(run, "revise", reason="No", selection=selection)) == (422, "bad_selection")
    model.next("article", says("Exports rose 39% [1]."))
    run = await bench.answer(run, "revise", reason="Shorter", selection=selection_of(f" {WRONG_FIGURE}\r\n", draft))
    assert run["gate"]["content"] == draft.replace(WRONG_FIGURE, "Exports rose 39% [1].")
    assert f"<passage>{WRONG_FIGURE}</passage>" in model.asked("article")[0].prompt


async def test_a_dismissed_figure_is_open_again_in_a_sentence_that_nobody_has_read(bench):
    planted, burnt = "The board will plant 900 hectares of coffee.", "A fire destroyed 900 hectares of forest."
    run = await submitted(bench, planted)
    await dismiss(bench, run, found(run, "number"))
    for content, is_dismissed in ((burnt, False), (f"{planted} {burnt}", False), (f"{TRUE} {planted}", True)):
        run = await bench.answer(run, "edit", content=content)
        assert bool(found(run, "number")["dismissed"]) == is_dismissed


async def test_mending_reaches_the_title_and_leaves_a_brought_drafts_own_form(bench, model):
    body = f"{TRUE}\n\n## Sources\n\n- [1] Our report\n\n## About us\n\nWe grow tea.\n"
    draft = f"# Exports to Japan rose 93%\n\n{body}".replace("\n", "\r\n")
    run = await submitted(bench, draft)
    mend = {"findings": [found(run, "number")["id"]]}
    assert refusal(await bench.decide(run, "revise", section="About us", **mend)) == (422, "bad_selection")
    model.next("article", says(f"# Exports to Japan rose 39%\n\n{body}"))
    assert (await bench.answer(run, "revise", **mend))["gate"]["content"] == draft.replace("93%", "39%")


async def test_a_mend_that_loses_the_draft_says_so_and_going_back_takes_back_its_note(bench, model):
    run = await submitted(bench)
    model.next("article", says("EXPORTS ROSE."))
    run = await bench.answer(run, "revise", findings=[found(run, "number")["id"]], reason="In capitals")
    assert found(run, "shortened")
    await bench.answer(await bench.answer(run, "edit", version=1), "revise", reason="Shorter")
    assert ["In capitals" in asked.prompt for asked in model.asked("article")] == [True, False]


async def test_a_source_is_added_at_the_gate_only_by_a_decision_that_counts(bench):
    run = stale = await submitted(bench)
    survey = {"name": "survey", "text": INVENTED.replace(" [1]", "")}
    await bench.signal(run, "edit", sources=[survey])
    assert refusal(await bench.decide(run, "edit", sources=[{"text": REPORT}])) == (422, "known_source")
    run = await bench.answer(run, "edit", sources=[survey])
    assert (verdicts(run)[INVENTED], run["gate"]["content"]) == (("supported", "code"), DRAFT)
    assert refusal(await bench.decide(stale, "edit", sources=[{"text": "Late."}])) == (409, "already_decided")
    assert (await bench.client.snapshot(run["id"])).sources == ["report", "minutes", "survey"]
    assert (await bench.outcomes(run))[:2] == [("edit", "invalid_decision"), ("edit", "counted")]


async def test_late_verdicts_leave_the_gate_as_it_is_and_stop_once_a_decision_is_on_its_way(bench):
    run = await submitted(bench)
    await bench.stop_worker()
    record = bench.client.record
    bench.sql("UPDATE claims SET awaits_judge = true")
    unjudged = await record.read(claims.next_for_the_judge, 2)
    await record.write(claims.add_local_judgements, unjudged, [Judgement(by="local", verdict="contradicted")] * 2)
    now = await bench.read(run)
    assert (now["gate"]["digest"], now["gate"]["claim_counts"]["awaiting_judge"]) == (run["gate"]["digest"], 2)
    assert verdicts(now)[TRUE] == ("contradicted", "local")
    assert "claim.local.contradicted" in [each["code"] for each in now["gate"]["findings"]]

    rest = await record.read(claims.next_for_the_judge, 2)
    await record.write(submit, bench.desk, run["id"], Decision(gate=run["gate"]["id"], action="approve"), LI)
    await record.write(claims.add_local_judgements, rest, [Judgement(by="local", verdict="contradicted")] * 2)
    assert (await bench.read(run))["gate"]["claims"] == now["gate"]["claims"]


async def test_erasing_takes_the_claims_and_added_sources_too(bench):
    run = await submitted(bench)
    await dismiss(bench, run, found(run, "claim"))
    run = await bench.answer(run, "edit", sources=[{"text": "A zebrawood table."}])
    await bench.answer(run, "approve")
    assert (await bench.http.post(f"/v1/runs/{run['id']}/erase", json={"approver": "li"})).status_code == 200
    assert (bench.sql("SELECT * FROM claims"), bench.sql("SELECT * FROM blobs")) == ([], [])
    receipt = (await bench.http.get(f"/v1/runs/{run['id']}/receipt")).json()
    assert (receipt["open_findings"], receipt["dismissed_findings"]) == ([], [])
