"""Three reviewers, and the steps that run alone."""

import threading

import pytest

from tests.support.mock_model import BODY, TITLES, fails, says


async def test_reviewers_run_side_by_side_and_a_finding_goes_with_its_passage(bench, model):
    all_three = threading.Barrier(3, timeout=30)
    found = [{"quote": quote, "problem": "Vague.", "suggestion": "Say 80 °C."} for quote in ("hot water", "cold milk")]

    def review(exchange):
        all_three.wait()
        is_facts, is_style = ("check facts" in exchange.prompt), ("copy editor" in exchange.prompt)
        (says({"findings": found * is_facts}) if is_facts or is_style else fails(402, "No credit"))(exchange)

    model.usual["reviewer"] = review
    run = await bench.at_write(review=True)
    shown = [(finding["check"], finding["quote"]) for finding in run["gate"]["findings"]]
    assert shown == [("reviewer-facts", "hot water"), ("reviewer-facts", None), ("reviewer-rules", None)]
    assert run["gate"]["findings"][0]["message"] == "Vague. → Say 80 °C."

    run = await bench.answer(run, "edit", content="# Tea\n\nUse water at 80 °C.\n")
    assert ([finding["quote"] for finding in run["gate"]["findings"]], len(model.calls)) == ([None, None], 5)
    run = await bench.answer(run, "revise", reason="As before")
    assert (len(run["gate"]["findings"]), len(model.asked("reviewer"))) == (3, 6)


@pytest.mark.parametrize(
    ("command", "agent", "printed"),
    [
        (("titles", "Tea"), "title", "".join(f"{title}\n" for title in TITLES)),
        (("outline", "Tea"), "outline", "## The leaf\n- Green or black\n"),
        (("rewrite", "old.md", "Shorter"), "article", f"# Old\n\n{BODY}\n"),
    ],
    ids=["titles", "outline", "rewrite"],
)
async def test_a_single_step_prints_its_result_and_writes_nothing(bench, copydesk, model, command, agent, printed):
    (old := bench.home / "old.md").write_text("# Old\n\nMany old words.\n")
    result = await copydesk(*command)
    assert (result.code, result.out, model.calls) == (0, printed, [agent])
    assert (bench.files(), bench.sql("SELECT * FROM gates"), "old words" in old.read_text()) == ([], [], True)
    assert ("Many old words" in model.requests[0].prompt) == (agent == "article")


async def test_a_rewrite_can_be_reopened_and_so_approved(bench):
    run = await bench.rested(await bench.start("Shorter", only="rewrite", text="Many old words."))
    reopened = await bench.rested((await bench.http.post(f"/v1/runs/{run['id']}/reopen")).json())
    assert (run["reply"], reopened["gate"]["content"]) == (f"{BODY}\n",) * 2


async def test_a_rewrite_that_was_cut_off_says_so(bench, model):
    model.next("article", says("Tea is a", finish="length"))
    run = await bench.rested(await bench.start("Shorter", only="rewrite", text="Many old words."))
    assert [finding["check"] for finding in run["findings"]] == ["truncated"]
