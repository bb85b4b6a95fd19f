"""The facts reviewer's verdicts on claims."""

import re

from activities.article import claim_review
from tests.support.harvest import INVENTED, TRUE, WRONG_CITATION, WRONG_FIGURE, found, submitted, verdicts
from tests.support.mock_model import says


def claims_in(exchange):
    return {text: int(number) for number, text in re.findall(r"^Claim (\d+): (.*)", exchange.prompt, re.MULTILINE)}


def judging(by_text):
    def review(exchange):
        asked = claims_in(exchange)
        judged = [{"id": asked[text], **verdict} for text, verdict in by_text.items() if text in asked]
        says({"claims": judged, "findings": []})(exchange)

    return review


def asked_to_judge(model):
    return [list(asked) for asked in map(claims_in, model.asked("reviewer")) if asked]


async def test_a_verdict_counts_only_with_the_sources_own_words_and_only_changed_claims_are_judged_again(bench, model):
    model.usual["reviewer"] = judging(
        {
            TRUE: {"verdict": "Supported", "quote": "picked 120 tonnes … in spring"},
            WRONG_FIGURE: {"verdict": "supported", "quote": "Exports to Japan rose"},
            WRONG_CITATION: {"verdict": "contradicted", "quote": "Members voted to sell the lorry"},
            INVENTED: {"verdict": "unsupported", "reason": "No source gives a cause."},
        }
    )
    run = await submitted(bench, review=True)
    assert verdicts(run) == {
        TRUE: ("supported", "model"),
        WRONG_FIGURE: ("contradicted", "code"),
        WRONG_CITATION: ("supported", "code"),
        INVENTED: ("unsupported", "model"),
    }
    assert (found(run, "claim")["message"].endswith("No source gives a cause."), model.calls) == (
        True,
        ["reviewer"] * 3,
    )

    assert found(run, "review")["params"] == {"claims": 1}

    rebuilt = "The drying shed was rebuilt after the storm [1]."
    model.next("article", says(f"{TRUE} {rebuilt} {INVENTED}"))
    run = await bench.answer(run, "revise", reason="Add the shed")
    assert (asked_to_judge(model)[1:], verdicts(run)[TRUE], verdicts(run)[rebuilt]) == (
        [[rebuilt]],
        ("supported", "model"),
        ("supported", "code"),
    )

    model.next("article", says(f"{INVENTED} {TRUE}"))
    run = await bench.answer(run, "revise", reason="Leave out the shed")
    assert (len(asked_to_judge(model)), len(model.asked("reviewer"))) == (2, 8)

    run = await bench.answer(run, "edit", sources=[{"text": "The valley road was closed in May."}])
    assert verdicts(run) == {INVENTED: ("unsupported", "code"), TRUE: ("supported", "model")}


async def test_a_draft_in_another_language_is_unchecked_until_the_reviewer_quotes_its_source(bench, model):
    shed, lorry = "晾茶的棚子在暴风雨之后得到了重建。", "社员们投票决定卖掉那辆旧卡车。"
    draft = f"# 茶事\n\n{shed}{lorry}\n"
    run = await submitted(bench, draft)
    assert (run["gate"]["claim_counts"]["unchecked"], found(run, "claim")["code"]) == (2, "claim.unchecked")

    model.usual["reviewer"] = judging(
        {
            shed: {"verdict": "supported", "quote": "the drying shed was rebuilt"},
            lorry: {"verdict": "contradicted", "quote": "voted to buy a second lorry", "reason": "是买，不是卖。"},
        }
    )
    run = await submitted(bench, draft, review=True)
    assert verdicts(run) == {shed: ("supported", "model"), lorry: ("contradicted", "model")}
    passage = run["gate"]["claims"][-1]["evidence"][0]
    assert (passage["source"], "voted to buy a second lorry" in passage["quote"]) == (2, True)
    assert (run["gate"]["claim_counts"]["unchecked"], found(run, "claim")["quote"]) == (0, lorry)


async def test_a_long_drafts_claims_are_shared_among_calls_and_each_is_asked_once(bench, model, monkeypatch):
    monkeypatch.setattr(claim_review, "CLAIMS_IN_A_CALL", 1)
    every = [TRUE, WRONG_FIGURE, WRONG_CITATION, INVENTED]
    model.usual["reviewer"] = judging({text: {"verdict": "unsupported"} for text in every})
    run = await submitted(bench, review=True)
    assert sorted(asked_to_judge(model)) == sorted([text] for text in every)
    assert run["gate"]["claim_counts"]["judged"] == 3


async def test_a_reviewer_cannot_hide_a_fault_by_calling_it_no_claim(bench, model):
    reversed_, aside = "Exports to Japan fell 39% over the year.", "Mornings on the hillside smell of wet leaves."
    model.usual["reviewer"] = judging({text: {"verdict": "no_claim"} for text in (reversed_, INVENTED, aside)})
    run = await submitted(bench, f"{reversed_} {INVENTED} {aside}", review=True)
    assert verdicts(run) == {reversed_: ("contradicted", "code"), INVENTED: ("unsupported", "code")}


async def test_a_desks_own_prompt_and_a_reply_with_findings_alone_still_work(bench, model):
    bench.configure('[agents.reviewer-facts]\nprompt = "Read this: {{ previous }}"')
    model.usual["reviewer"] = says({"findings": [{"quote": "93%", "problem": "Too high.", "suggestion": "39%"}]})
    run = await submitted(bench, review=True)
    assert (found(run, "reviewer-facts")["quote"], run["gate"]["claim_counts"]["judged"]) == ("93%", 0)
    assert (asked_to_judge(model), len(model.calls)) == ([], 3)
