"""The route from a brief to a file."""

import hashlib
from datetime import datetime, timedelta

import pytest

from tests.support.mock_model import ARTICLE, BODY, TITLES, Held, fails, says
from tests.support.waiting import until


async def test_a_brief_becomes_a_file_in_three_calls(bench, model):
    run = await bench.at_title()
    assert (run["status"], run["gate"]["titles"], model.calls) == ("waiting", TITLES, ["title"])

    run = await bench.answer(run, "pick", choice=1)
    assert (run["gate"]["path"], run["gate"]["content"]) == ("Leaf-and-water.md", ARTICLE)
    assert not bench.output.exists()

    done = await bench.answer(run, "approve", reason="Reads well")
    sha256 = hashlib.sha256(ARTICLE.encode()).hexdigest()
    assert done["status"] == "done"
    assert done["file"] == {"path": "Leaf-and-water.md", "bytes": len(ARTICLE), "sha256": sha256}
    assert bench.files() == ["Leaf-and-water.md"]
    assert (bench.output / "Leaf-and-water.md").read_bytes() == ARTICLE.encode()
    assert model.calls == ["title", "outline", "article"]
    assert done["usage"] | {"seconds": 0} == {
        "calls": 3, "input_tokens": 300, "output_tokens": 150, "cost": None, "seconds": 0,
        "cached_tokens": None, "saved": None,
    }  # fmt: skip
    assert await bench.outcomes(run) == [("pick", "counted"), ("approve", "counted")]
    stages = [data["stage"] for _, data in bench.events(run, "stage")]
    assert stages == ["queued", "title", "outline", "article", "write"]


async def test_each_prompt_holds_what_came_before(bench, model):
    run = await bench.at_title(brief="Tea for {{ 7 * 7 }} people", length=300)
    await bench.answer(run, "pick", choice=3)
    title, outline, article = (request.prompt for request in model.requests[:3])
    assert all("Tea for {{ 7 * 7 }} people" in prompt for prompt in (title, outline, article))
    assert "The third way" in outline
    assert all(part in article for part in ("The third way", "Green or black", "300 words"))


async def test_a_chinese_brief_asks_every_agent_for_chinese(bench, model):
    await bench.at_write(brief="写一篇关于 Kubernetes 的文章", title=None, auto_title=True)
    assert ["in Chinese" in request.prompt for request in model.requests] == [True] * 3


async def test_a_given_title_skips_its_stage(bench, model):
    await bench.at_write(title="Leaf and water")
    assert model.calls == ["outline", "article"]


async def test_auto_title_takes_the_first_that_passes(bench, model):
    model.next("title", says({"titles": ["long " * 20, '1. "Short and sweet"']}))
    run = await bench.at_write(title=None, auto_title=True)
    assert (run["title"], model.calls) == ("Short and sweet", ["title", "outline", "article"])
    assert await bench.audit(run) == []


async def test_too_few_titles_are_asked_for_again_and_the_good_ones_kept(bench, model):
    too_long = "这个标题实在是太长了它远远超过了二十个字的上限"
    model.next("title", says({"titles": ["One", too_long]}), says({"titles": ["ONE!", "Two"]}), says({"titles": ["3"]}))
    run = await bench.at_title()
    assert (run["gate"]["titles"], model.calls) == (["One", "Two", "3"], ["title"] * 3)
    assert too_long in model.requests[1].prompt


async def test_if_no_title_passes_the_shortest_is_offered_with_a_finding(bench, model):
    model.usual["title"] = says({"titles": ["b" * 70, "a" * 61]})
    gate = (await bench.at_title())["gate"]
    assert (gate["titles"], [finding["check"] for finding in gate["findings"]]) == (["a" * 61], ["title"])


async def test_a_failed_second_round_of_titles_offers_the_first(bench, model):
    model.next("title", says({"titles": ["One"]}), fails(401, "no"))
    assert (await bench.at_title())["gate"]["titles"] == ["One"]


async def test_an_own_title_is_flagged_but_not_refused_for_its_length(bench):
    run = await bench.answer(await bench.at_title(), "pick", title="word " * 30)
    assert run["gate"]["content"].startswith("# word word")
    assert [finding["check"] for finding in run["gate"]["findings"]] == ["title"]


@pytest.mark.parametrize(
    ("title", "name"),
    [("What is CI/CD?", "What-is-CI-CD.md"), ("Go: a tour", "Go-a-tour.md"), ("CON", "CON_.md"), ("???", "article.md")],
)
async def test_any_title_gives_a_portable_name_and_keeps_its_heading(bench, title, name):
    await bench.answer(await bench.at_write(title=title), "approve")
    assert (bench.output / name).read_text(encoding="utf-8").startswith(f"# {title}\n")


async def test_text_is_published_while_it_is_written(bench, model):
    model.next("article", held := Held("## The leaf\n\nTea is", " a leaf, and hot water wakes it."))
    run = await bench.start(title="Tea")
    await until(lambda: bench.shown_text(run) == "## The leaf\n\nTea is")
    assert (await bench.read(run))["stage"] == "article"
    held.release.set()
    await bench.rested(run)
    assert (bench.shown_text(run), bench.events(run, "text_reset")) == (BODY, [])


@pytest.mark.sqlite_only
async def test_the_deadline_is_one_moment_in_the_workflow_the_record_and_the_api(bench):
    run = await bench.at_title(expires_in=3600)
    gate = (await bench.http.get(f"/v1/runs/{run['id']}")).json()["gate"]
    deadline = datetime.fromisoformat(gate["expires_at"])
    assert deadline.utcoffset() == timedelta(0)
    assert deadline - datetime.fromisoformat(gate["opened_at"]) == timedelta(hours=1)
    assert bench.sql("SELECT expires_at FROM gates") == [(f"{deadline:%Y-%m-%d %H:%M:%S.%f}",)]

    async def markers():
        events = (await bench.handle(run).fetch_history()).events
        results = [event.marker_recorded_event_attributes.details.get("result") for event in events]
        return b"".join(result.payloads[0].data for result in results if result).count(gate["expires_at"].encode())

    assert await until(markers) == 1


async def test_temporal_can_filter_runs_by_status_and_gate(bench):
    run = await bench.at_title(brief="Why *city* gardens")
    query = f"WorkflowId = '{run['id']}' AND CopydeskStatus = 'waiting' AND CopydeskGate = 'title'"

    async def is_listed():
        return (await bench.temporal.count_workflows(query)).count

    await until(is_listed)
    assert run["id"].startswith("why-city-gardens-")
    assert await (await bench.handle(run).describe()).static_summary() == r"Why \*city\* gardens"
