"""The coordinator's loop, with a scripted model."""

import json
import threading

import pytest

from activities.model.attempt import Attempt
from copydesk.errors import Unavailable
from copydesk.operations import chat as turns
from tests.support.bench import refusal
from tests.support.mock_model import ARTICLE, BODY, TITLES, Held, calls, delta, fails, says, streams
from tests.support.waiting import until

WRITE = ("write_file", {"path": "tea.md", "content": "# Tea\n"})
SCOUT = '[agents.scout]\ninstruction = "You are the scout agent."\ntools = ["read_file", "write_file", "scout"]\n'


def last_told(model, agent="coordinator"):
    return model.asked(agent)[-1].results


async def test_a_chat_waits_between_turns_with_its_reply_and_remembers(bench, model):
    model.next("coordinator", says("<think>Hm.</think>Hello."), held := Held(rest="Tea, you said."))
    chat = await bench.chat("I like tea")
    assert (chat["status"], chat["reply"], chat["gate"], (await bench.client.inbox()).items) == (
        "waiting",
        "Hello.",
        None,
        [],
    )
    path, again = (
        f"/v1/chats/{chat['id']}/messages",
        {"json": {"message": "What?"}, "headers": {"Idempotency-Key": "k"}},
    )
    first, second = [await bench.http.post(path, **again) for _ in range(2)]
    assert (first.status_code, first.json()["reply"], second.status_code) == (201, None, 200)
    assert refusal(await bench.http.post(path, json={"message": "And?"})) == (409, "chat_busy")
    held.release.set()
    assert (await bench.rested(chat))["reply"] == "Tea, you said."
    assert [message["content"] for message in model.requests[-1].body["messages"][1:]] == [
        "I like tea",
        "Hello.",
        "What?",
    ]
    assert (await bench.http.post(f"/v1/runs/{chat['id']}/cancel")).json()["status"] == "cancelled"
    assert refusal(await bench.http.post(path, json={"message": "And?"})) == (409, "run_closed")


async def test_a_request_for_one_step_does_that_step_alone_and_code_checks_its_titles(bench, model):
    model.next("title", says({"titles": ["x" * 61, *TITLES[:3]]}))
    assert await bench.told(("title", {"request": "Oolong"})) == ["\n".join(TITLES[:3])]
    assert (model.calls, "Oolong" in model.requests[1].prompt) == (["coordinator", "title", "coordinator"], True)
    built_in = "title outline article write_article web_search read_file write_file run_select"
    assert (model.requests[0].tools, model.requests[1].tools) == (built_in.split(), [])


async def test_the_calls_of_one_step_run_side_by_side(bench, model):
    together = threading.Barrier(2, timeout=40)
    for agent in ("outline", "article"):
        model.next(agent, lambda exchange: (together.wait(), model.usual[exchange.agent](exchange)))
    told = await bench.told(("outline", {"request": "Tea"}), ("article", {"request": "Tea"}))
    assert told == ["## The leaf\n- Green or black\n", BODY]


async def test_a_desks_own_agent_is_a_tool_with_tools_and_gates_of_its_own(bench, model):
    bench.configure(SCOUT)
    model.next("coordinator", calls(("scout", {"request": "Note it down"})))
    model.next("scout", calls(WRITE, ("run_select", {"sql": "SELECT 1"})), says("Noted."))
    chat = await bench.answer(await bench.chat(), "approve")
    assert (model.asked("scout")[0].tools, bench.files()) == (["read_file", "write_file"], ["tea.md"])
    assert (last_told(model), 'no tool "run_select"' in last_told(model, "scout")[1]) == (["Noted."], True)
    (call,) = (await bench.http.get(f"/v1/chats/{chat['id']}/messages")).json()["items"][1]["calls"]
    assert [(inner["tool"], inner["outcome"]) for inner in call["calls"]] == [
        ("write_file", "done"),
        ("run_select", "error"),
    ]


async def test_a_sub_agent_that_fails_is_an_error_for_the_coordinator_and_no_halt(bench, model):
    model.next("article", fails(402, "Pay up"))
    assert "has no credit" in (await bench.told(("article", {"request": "Tea"})))[0]


@pytest.mark.both_databases
async def test_a_file_is_written_only_as_approved_and_the_model_gets_its_path_and_bytes(bench, model):
    bench.output.mkdir()
    (bench.output / "tea.md").write_text("# Old tea\n")
    model.next("coordinator", calls(WRITE))
    gate = (chat := await bench.chat())["gate"]
    assert (gate["kind"], gate["content"], gate["replaces"]["bytes"]) == ("write", "# Tea\n", 10)
    assert ([change["added"] for change in gate["changes"]], gate["findings"]) == (["Tea"], [])
    chat = await bench.answer(chat, "edit", content="# 茶\n")
    (bench.output / "tea.md").write_text("# Newer tea\n")
    chat = await bench.answer(chat, "approve")
    assert ([f["check"] for f in chat["gate"]["findings"]], len(model.requests)) == (["not_written"], 1)
    chat = await bench.answer(chat, "approve")
    told = json.loads(last_told(model)[0])
    assert (told["path"], told["bytes"], told["edited_by_the_approver"], chat["reply"]) == ("tea.md", 6, True, "Done.")
    assert (bench.output / "tea.md").read_text("utf-8") == "# 茶\n"
    assert (await bench.client.receipt(chat["id"])).sha256 == told["sha256"]


async def test_after_a_no_the_model_is_told_and_nobody_is_asked_the_same_again_in_that_turn(bench, model):
    same = ("write_file", WRITE[1] | {"path": "output/tea.md"})
    model.next("coordinator", calls(WRITE, same), calls(same), says("So be it."), calls(WRITE))
    chat = await bench.answer(await bench.chat(), "reject", reason="Too thin")
    first, second = model.requests[1].results, model.requests[2].results
    assert ("Too thin" in first[0], "already rejected" in first[1], "already rejected" in second[0]) == (True,) * 3
    assert (chat["reply"], chat["draft"], bench.files(), len(await bench.audit(chat))) == (
        "So be it.",
        "# Tea\n",
        [],
        1,
    )
    chat = await bench.answer(await bench.say(chat), "revise", reason="Longer")
    assert ("Longer" in last_told(model)[0], bench.files()) == (True, [])


async def test_after_expiry_the_model_plans_again_and_not_for_ever(bench, model):
    model.next("coordinator", *[calls(WRITE)] * 3)
    chat = await bench.chat(expires_in=0.3, replans=1)
    await until(lambda: len(model.requests) == 4)
    assert [request.results[0][:18] for request in model.requests[1:]] == ["Nobody answered be"] * 2 + [
        "Error: Nobody is a"
    ]
    assert (await bench.outcomes(chat), bench.files()) == ([("expire", "counted")] * 2, [])


@pytest.mark.both_databases
async def test_an_article_is_a_child_whose_gates_are_in_the_inbox_and_in_the_chat(bench, model):
    model.next("coordinator", calls(("write_article", {"brief": "Tea", "budget": {"steps": 999}})))
    chat = await bench.chat(requester="wang", expires_in=5000)
    (child,) = (await bench.http.get("/v1/inbox")).json()["items"]
    assert (chat["gate"], child["parent"], child["requester"], child["budget"]["steps"]) == (
        child["gate"],
        chat["id"],
        "wang",
        None,
    )
    assert (await bench.handle(child).describe()).parent_id == chat["id"]
    chat = await bench.answer(chat, "pick", choice=1)
    chat = await bench.answer(await bench.read(child), "approve") and await bench.rested(chat)
    assert (chat["reply"], (bench.output / "Leaf-and-water.md").read_text()) == ("Done.", ARTICLE)
    assert json.loads(last_told(model)[0])["file"]["path"] == "Leaf-and-water.md"


async def test_articles_run_side_by_side_and_end_with_their_chat(bench, model):
    model.next("coordinator", calls(*[("write_article", {"brief": "Tea", "title": title}) for title in "ABC"]))
    chat = await bench.chat()
    await until(lambda: bench.sql("SELECT count(*) FROM gates") == [(3,)])
    rejected, terminated, left = (await bench.http.get("/v1/inbox")).json()["items"]
    await bench.answer(rejected, "reject")
    await bench.handle(terminated).terminate()
    await bench.reaches(terminated, "cancelled")
    assert (await bench.read(chat))["gate"] == left["gate"]
    await bench.http.post(f"/v1/runs/{chat['id']}/cancel")
    await bench.reaches(left, "cancelled")
    assert bench.files() == []


async def test_a_profile_can_name_an_agent_with_tools_as_its_research_step(bench, model):
    bench.configure(f'{SCOUT}[profiles.deep]\nresearch = "scout"')
    (bench.home / "sources").mkdir()
    (bench.home / "sources/notes.md").write_text("Sales rose 12%.")
    model.next("scout", calls(("read_file", {"path": "notes.md"})), fails(402, "Pay up"), says("It rose by 12%."))
    run = await bench.halted(profile="deep", title="Tea")
    assert "Done: read_file. Not done: research, title," in run["error"]["message"]
    run = await bench.answer(run, "approve")
    assert (model.calls, model.requests[0].tools) == (["scout"] * 3 + ["outline", "article"], ["read_file"])
    assert (run["gate"]["kind"], "It rose by 12%." in model.requests[-1].prompt) == ("write", True)


async def test_a_turn_halts_at_twenty_calls_and_says_what_is_done(bench, model):
    model.usual["coordinator"] = calls(("read_file", {"path": "output/"}))
    chat = await bench.chat()
    assert (chat["status"], chat["gate"]["kind"], len(model.requests)) == ("halted", "resume", 20)
    assert chat["error"]["message"].endswith("Done: read_file (20 times). Not done: the reply.")
    bench.configure("turn_calls = 2")
    chat = await bench.answer(await bench.answer(chat, "approve"), "reject")
    assert (chat["status"], "has no reply" in chat["reply"], len(model.requests)) == ("waiting", True, 22)
    model.next("coordinator", says("Here."))
    assert (await bench.say(chat))["reply"] == "Here."


@pytest.mark.parametrize(
    "said",
    [
        "registry.ollama.ai/library/tiny does not support tools",
        '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set',
        "Function calling is not supported by this model",
    ],
)
async def test_a_model_that_cannot_call_tools_is_named_with_the_setting(bench, model, said):
    model.next("coordinator", fails(400, said))
    error = (await bench.chat())["error"]
    assert (error["code"], "agents.coordinator.model" in error["message"]) == ("no_tools", True)


async def test_calls_are_read_as_providers_bend_them_and_a_cut_one_is_not_repaired(bench, model):
    whole = {"function": {"name": "read_file", "arguments": {"path": "output"}}, "extra_content": {"sign": "x"}}
    cut = {"index": 0, "id": "a", "function": {"name": "write_file", "arguments": '{"path": "a.md", "content": "Half'}}
    unnumbered = streams(delta(tool_calls=[whole, whole], reasoning_content="Hm"), delta(finish="stop"))
    model.next("coordinator", unnumbered, streams(delta(tool_calls=[cut]), delta(finish="length")))
    assert ((await bench.chat())["reply"], model.requests[1].results) == ("Done.", ["No files."] * 2)
    _, _, first, one, two, second, error = model.requests[2].body["messages"]
    assert (one["tool_call_id"] != two["tool_call_id"], "cut off" in error["content"]) == (True, True)
    assert (first["reasoning_content"], first["tool_calls"][0]["extra_content"]) == ("Hm", {"sign": "x"})
    assert second["tool_calls"][0]["function"]["arguments"] == "{}"


async def test_a_long_chat_continues_as_new_and_sends_a_bounded_context(bench, model):
    bench.configure("[agents.coordinator]\ncontext_tokens = 1000")
    chat = await bench.chat("The first words")
    first_execution = (await bench.handle(chat).describe()).run_id
    for turn in range(30):
        chat = await bench.say(chat, f"Turn {turn}. " + "More words. " * 40)
    assert (await bench.handle(chat).describe()).run_id != first_execution
    prompt = model.requests[-1].prompt
    assert (len(model.requests), len(prompt) < 5000, "Turn 27." in prompt, "first words" in prompt) == (
        31,
        True,
        True,
        False,
    )


async def test_a_worker_killed_in_the_middle_of_a_turn_with_a_gate_open_repeats_nothing(alone, model):
    model.next("coordinator", calls(("title", {"request": "Tea"}), WRITE), held := Held(rest="Written."))
    await alone.serve("api", "--port", 0)
    worker, _ = await alone.serve("worker")
    left = await alone("chat", "Go", "--json")
    assert (left.code, left.json["gate"]["kind"]) == (3, "write")
    worker.kill()
    worker, _ = await alone.serve("worker")
    held.release.set()
    done = await alone("chat", "--chat", left.json["id"], typed="y\n")
    assert (done.code, done.out.endswith("Written.\n"), (alone.home / "output/tea.md").read_text()) == (
        0,
        True,
        "# Tea\n",
    )
    assert (model.calls, model.requests[-1].results[0]) == (["coordinator", "title", "coordinator"], "\n".join(TITLES))


async def test_a_message_whose_sender_died_is_delivered_by_the_sweeper(bench):
    chat = await bench.chat()
    await bench.client.record.write(turns.add_message, chat["id"], "Lost?", bench.client.caller, None)

    async def is_answered():
        await bench.sweeper.sweep()
        return (await bench.read(chat))["reply"]

    assert await until(is_answered) == "Done."


async def test_the_command_takes_messages_and_answers_from_a_pipe(bench, copydesk, model):
    model.next("coordinator", says("One."), calls(WRITE), says("Two."))
    result = await copydesk("chat", typed="Hello\nWrite it\n是\n")
    assert (result.code, result.out.startswith("One.\n"), result.out.endswith("Two.\n")) == (0, True, True)
    assert (bench.files(), result.err.count("Calling write_file") <= 1) == (["tea.md"], True)


@pytest.mark.both_databases
async def test_a_chat_is_its_owners_and_an_editor_sees_only_its_gates(bench, model):
    roles = {"wang": "writer", "zhao": "writer", "li": "editor", "root": "admin"}
    who = {name: await bench.user(name, role) for name, role in roles.items()}
    chat = await bench.chat("A secret plan", who["wang"])
    own = f"/v1/runs/{chat['id']}"
    words = (f"{own}/history", f"{own}/calls/1", f"/v1/chats/{chat['id']}/messages")

    async def seen_by(name):
        answers = [await bench.http.get(path, headers=who[name]) for path in (own, *words, "/v1/runs", "/v1/inbox")]
        return answers[0].status_code, any("secret" in answer.text for answer in answers)

    assert [await seen_by(name) for name in roles] == [(200, True), (403, False), (403, False), (200, True)]
    assert (await bench.http.get(f"{own}/events", headers=who["li"])).status_code == 403
    assert (await bench.http.post(words[-1], json={"message": "Hi"}, headers=who["li"])).status_code == 403
    model.next("coordinator", calls(WRITE), says("The secret is written."))
    chat = await bench.say(chat, headers=who["wang"])
    assert [await seen_by(name) for name in ("zhao", "li")] == [(403, False), (200, False)]
    assert (await bench.decide(chat, "approve", who["wang"])).status_code == 403
    await bench.answer(chat, "approve", who["li"])
    assert (bench.files(), await seen_by("li")) == (["tea.md"], (200, False))


async def test_a_reply_that_was_stored_just_before_a_crash_is_used_and_not_paid_for_again(bench, model, monkeypatch):
    run = Attempt.run

    async def dies_afterwards(self):
        monkeypatch.setattr(Attempt, "run", run)
        await run(self)
        raise Unavailable("record_unavailable", "As if the worker died.")

    monkeypatch.setattr(Attempt, "run", dies_afterwards)
    assert (await bench.told(("read_file", {"path": "output"})), len(model.requests)) == (["No files."], 2)


async def test_a_cancel_outlives_continue_as_new(bench):
    chat = await bench.chat()
    await bench.stop_worker()
    for _ in range(400):
        await bench.handle(chat).signal("message")
    await bench.handle(chat).cancel()
    await bench.start_worker()
    assert await bench.reaches(chat, "cancelled")


async def test_an_article_that_is_cancelled_before_it_starts_does_not_hold_up_its_chat(bench, model):
    model.next("article", held := Held())
    model.next("coordinator", calls(("write_article", {"brief": "Tea"}), ("article", {"request": "Tea"})))
    chat = (await bench.http.post("/v1/chats", json={"message": "Go"})).json()
    ((child,),) = await until(lambda: bench.sql("SELECT id FROM runs WHERE parent IS NOT NULL"))
    await bench.http.post(f"/v1/runs/{child}/cancel")
    held.release.set()
    assert ((await bench.rested(chat))["reply"], json.loads(last_told(model)[0])["status"]) == ("Done.", "cancelled")
