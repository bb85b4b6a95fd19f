"""Adds this version's histories to `tests/histories/`. Run it by name: `./run test tests/record_histories.py`."""

import json
from importlib.metadata import version
from pathlib import Path

from tests.support.mock_model import Held, calls, fails, says
from tests.support.waiting import until

FOLDER = Path(__file__).parent / "histories" / version("copydesk")
# They name the machine that made the history, and play no part in a replay.
LOCAL_DETAILS = {"identity": "", "stackTrace": "", "taskQueue": {"name": "copydesk"}}


def without_local_details(fields):
    return {name: LOCAL_DETAILS.get(name, value) for name, value in fields.items()}


async def keep(bench, run, name, last_event="TIMER_STARTED"):
    async def has_settled():
        history = json.loads((await bench.handle(run).fetch_history()).to_json(), object_hook=without_local_details)
        kinds = [event["eventType"] for event in history["events"]]
        # The last workflow task is the one that paused it, and is not still under way.
        since = kinds[max(i for i, kind in enumerate(kinds) if "WORKFLOW_TASK" in kind) :]
        return history if f"EVENT_TYPE_{last_event}" in since else None

    history = await until(has_settled)
    FOLDER.mkdir(parents=True, exist_ok=True)
    with (FOLDER / f"{name}.json").open("x", encoding="utf-8") as file:  # A released history is never rewritten.
        file.write('{"events": [\n' + ",\n".join(map(json.dumps, history["events"])) + "\n]}\n")


async def test_record_a_history_at_each_pause(bench, model):
    model.next("title", says({"titles": ['1. "Leaf and water"', "LEAF AND WATER", "茶" * 21, "茶" * 20, "a" * 61]}))
    run = await bench.at_title()
    await keep(bench, run, "title-gate")

    model.next("outline", fails(401, "Incorrect API key"))
    run = await bench.answer(run, "pick", choice=1)
    await keep(bench, run, "resume-gate")

    model.next("article", held := Held())
    await bench.decide(run, "approve")
    await until(held.reached.is_set)
    await keep(bench, run, "model-call", "ACTIVITY_TASK_SCHEDULED")
    held.release.set()
    run = await bench.rested(run)
    await keep(bench, run, "write-gate")

    await bench.handle(run).signal("nonsense")
    run = await bench.answer(run, "edit", path="tea.md")
    bench.output.mkdir()
    (bench.output / "tea.md").touch()
    run = await bench.answer(run, "approve")
    await keep(bench, run, "write-gate-after-edit-and-failed-write")
    await keep(bench, await bench.answer(run, "approve"), "done", "WORKFLOW_EXECUTION_COMPLETED")

    run = await bench.answer(await bench.at_title(review_outline=True), "revise", reason="Shorter")
    run = await bench.answer(await bench.answer(run, "pick", choice=1), "revise", reason="Shorter")
    run = await bench.answer(run, "edit", content="## Leaf")
    await keep(bench, run, "outline-gate-after-revisions")
    run = await bench.answer(await bench.answer(run, "approve"), "revise", reason="Shorter", section=1)
    await keep(bench, run, "write-gate-after-revision")

    bench.configure(f'[search]\nsearxng_url = "{model.url}"')
    (bench.home / "sources").mkdir()
    (bench.home / "sources/tea.md").write_text("Tea")
    run = await bench.at_write(sources=["tea.md"], search=True, review=True, length=100, expires_in=0.2)
    await keep(bench, await bench.reaches(run, "expired"), "every-option", "WORKFLOW_EXECUTION_COMPLETED")
    await keep(bench, await bench.rested(await bench.start(only="titles")), "titles", "WORKFLOW_EXECUTION_COMPLETED")

    run = await bench.at_write(title=None, auto_title=True, expires_in=0.2)
    await keep(bench, await bench.reaches(run, "expired"), "expired", "WORKFLOW_EXECUTION_COMPLETED")
    run = await bench.rested((await bench.http.post(f"/v1/runs/{run['id']}/reopen", json={"expires_in": 99})).json())
    await keep(bench, run, "reopened")
    await bench.http.post(f"/v1/runs/{run['id']}/cancel")
    await keep(bench, run, "cancelled", "WORKFLOW_EXECUTION_CANCELED")


async def test_record_a_chat_at_each_pause(bench, model):
    write = ("write_file", {"path": "tea.md", "content": "Tea"})
    model.next("coordinator", calls(("title", {"request": "Tea"}), ("read_file", {"path": "output"}), write))
    chat = await bench.chat()
    await keep(bench, chat, "chat-write-gate")
    await bench.answer(await bench.answer(chat, "edit", content="More tea"), "approve")
    model.next("coordinator", fails(401, "Incorrect API key"), calls(("write_article", {"brief": "Tea"})))
    chat = await bench.answer(await bench.say(chat), "approve")
    await keep(bench, chat, "chat-with-a-child", "WORKFLOW_TASK_COMPLETED")
    await bench.answer(chat, "reject")
    await bench.http.post(f"/v1/runs/{chat['id']}/cancel")
    await keep(bench, chat, "chat-cancelled", "WORKFLOW_EXECUTION_CANCELED")

    bench.configure('[agents.scout]\ninstruction = "Find out."\n[profiles.deep]\nresearch = "scout"')
    await keep(bench, await bench.at_title(profile="deep"), "research")
