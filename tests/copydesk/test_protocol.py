"""Both clients do what `DeskClient` says, and raise the same errors."""

import inspect
from contextlib import AsyncExitStack, aclosing, contextmanager
from datetime import date

import pytest

from copydesk import client as client_module
from copydesk.client import Copydesk
from copydesk.common.text import sha256
from copydesk.errors import Forbidden, Invalid, NotFound, Refused, Unauthenticated, Unavailable
from copydesk.models.requests import (
    Cancellation,
    ChatMessage,
    ChatRequest,
    CheckRequest,
    Decision,
    Dismissal,
    Erasure,
    Resumption,
    RunRequest,
)
from copydesk.models.views import Pending
from copydesk.protocol import DeskClient
from copydesk.remote import RemoteCopydesk
from tests.support.harvest import DRAFT, SOURCES
from tests.support.mock_model import calls, fails

METHODS = [name for name in vars(DeskClient) if not name.startswith("_")]
TEA = RunRequest(brief="Tea", title="Leaf and water", requester="wu")


@pytest.fixture(params=["local", "remote"])
async def connect(request, bench):
    async def connect(token=None):
        if request.param == "remote":
            return await stack.enter_async_context(aclosing(RemoteCopydesk(bench.url, token)))
        local = await stack.enter_async_context(aclosing(Copydesk(bench.desk)))
        return await local.signed_in(token)

    async with AsyncExitStack() as stack:
        yield connect


@pytest.fixture
async def client(connect):
    return await connect()


@contextmanager
def raises(kind, code):
    with pytest.raises(kind) as raised:
        yield
    assert raised.value.code == code


async def after_work(client, run):
    return await client.get(run.id, wait=50)


def decision(run, action="approve", **fields):
    return Decision(**{"gate": run.gate.id, "action": action, "approver": "li"} | fields)


def ids(page):
    return [run.id for run in page.items]


@pytest.mark.parametrize("implementation", [Copydesk, RemoteCopydesk])
def test_each_method_is_implemented_with_the_same_parameters_and_defaults(implementation):
    for name in METHODS:
        declared, implemented = getattr(DeskClient, name), getattr(implementation, name)
        parameters = list(inspect.signature(declared).parameters.values())
        assert implemented is not declared, name
        assert list(inspect.signature(implemented).parameters.values())[: len(parameters)] == parameters, name


async def test_an_article_is_started_approved_and_read_back(client, bench):
    run = await after_work(client, await client.start(TEA))
    with raises(NotFound, "no_receipt"):
        await client.file(run.id)
    with raises(Invalid, "invalid_action"):
        await client.decide(run.id, decision(run, "pick", choice=1))
    entry = await client.decide(run.id, decision(run))
    assert (entry.outcome, (await after_work(client, run)).status) == ("counted", "done")
    with raises(Refused, "already_decided"):
        await client.decide(run.id, decision(run, "reject", approver="bo"))
    with raises(Refused, "run_closed"):
        await client.cancel(run.id, Cancellation(approver="li"))

    file, content = await client.file(run.id)
    receipt = await client.receipt(run.id)
    assert (content, file.sha256) == ((bench.output / file.path).read_bytes(), run.gate.sha256)
    assert (receipt.seq, receipt.file) == (entry.seq, file)
    assert (await client.audit(run.id, outcome="counted")).items == [entry]
    assert [each.approver for each in (await client.audit(action="reject", newest_first=True)).items] == ["bo"]

    history = await client.history(run.id)
    assert (await client.exchange(run.id, history.calls[-1].id)).reply
    assert (await client.usage(requester="wu")).total.calls == len(history.calls)
    assert (await client.usage(since=date.max)).items == []
    events = [event async for event in client.events(run.id)]
    assert "end" in [event.type for event in events]
    assert [event async for event in client.events(run.id, after=events[-2].id)] == events[-1:]


async def test_a_draft_is_checked_and_submitted_and_a_finding_dismissed(client):
    checked = await client.check(CheckRequest(text=DRAFT, sources=SOURCES))
    run = await after_work(client, await client.start(RunRequest(draft=DRAFT, sources=SOURCES)))
    assert (run.gate.claims, run.gate.findings) == (checked.claims, checked.findings)
    entry = await client.dismiss(run.id, Dismissal(finding=checked.findings[0].id, reason="Known", approver="li"))
    with raises(Invalid, "unknown_finding"):
        await client.dismiss(run.id, Dismissal(finding="nothing", reason="Known", approver="li"))
    assert (entry.action, [each.content for each in (await client.versions(run.id)).items]) == ("dismiss", [DRAFT])


async def test_a_key_starts_one_run_and_lists_are_filtered_and_paged(client):
    assert await client.started_with("key") is None
    first, is_new = await client.start_once(TEA, "key")
    again, is_new_again = await client.start_once(TEA, "key")
    assert (is_new, is_new_again, again.id, (await client.started_with("key")).id) == (True, False, first.id, first.id)
    coffee = RunRequest(brief="Coffee", requester="xi")
    with raises(Invalid, "key_reused"):
        await client.start_once(coffee, "key")
    await after_work(client, first)
    second = await after_work(client, await client.start(coffee))

    newest = await client.runs(limit=1)
    assert (ids(newest), ids(await client.runs(cursor=newest.next))) == ([second.id], [first.id])
    for only_second in ({"match": second.id[-6:]}, {"search": "coffee"}, {"requester": "xi"}):
        assert ids(await client.runs(**only_second)) == [second.id]
    for neither in ({"status": "done"}, {"kind": "chat"}, {"approver": "li"}):
        assert ids(await client.runs(**neither)) == []
    soonest = await client.inbox(limit=1)
    assert (ids(soonest), ids(await client.inbox(soonest.next))) == ([first.id], [second.id])
    assert ids(await client.inbox(requester="xi")) == [second.id]


async def test_a_run_is_cancelled_reopened_and_erased(client):
    run, by_li = await after_work(client, await client.start(TEA)), Cancellation(approver="li")
    with raises(Refused, "erasing_open_run"):
        await client.erase(run.id, Erasure(approver="li"))
    assert (await client.cancel(run.id, by_li)).status == "cancelled"
    reopened = await after_work(client, await client.reopen(run.id))
    same, is_new = await client.reopen_once(run.id)
    assert (reopened.draft, same.id, is_new) == (run.draft, reopened.id, False)
    await client.cancel(reopened.id, by_li)
    assert len((await client.audit(run.id, story=True)).items) > len((await client.audit(run.id)).items)
    assert (await client.erase(run.id, Erasure(approver="li"))).runs == [run.id, reopened.id]
    assert (await client.get(run.id)).erased_at


async def test_halted_runs_are_resumed(client, model):
    model.next("article", fails(401, "Bad key"))
    run = await after_work(client, await client.start(TEA))
    assert (await client.resume_all(Resumption(code="budget", approver="li"))).items == []
    assert [entry.run for entry in (await client.resume_all(Resumption(approver="li"))).items] == [run.id]
    assert (await after_work(client, run)).gate.kind == "write"


async def test_a_chat_gives_the_file_of_each_call_and_its_turn_can_be_stopped(client, model):
    paths = ["茶/一.md", "two.md", "never.md"]
    model.next("coordinator", *(calls(("write_file", {"path": path, "content": path})) for path in paths))
    chat, is_new = await client.start_chat(ChatRequest(message="Write"), "a")
    assert (is_new, (await client.start_chat(ChatRequest(message="Write"), "a"))[1]) == (True, False)
    for _ in range(2):
        await client.decide(chat.id, decision(await after_work(client, chat)))
    await after_work(client, chat)
    with raises(Refused, "chat_busy"):
        await client.say(chat.id, ChatMessage(message="More"))
    assert (await client.stop(chat.id, Cancellation(approver="li"))).gate is None

    first, last, stopped = [call for message in (await client.messages(chat.id)).items for call in message.calls]
    file, content = await client.file(chat.id, first.id)
    assert (file, file.path, file.sha256) == (first.file, paths[0], sha256(content))
    assert (await client.file(chat.id))[0] == last.file
    with raises(NotFound, "no_receipt"):
        await client.file(chat.id, stopped.id)

    await after_work(client, chat)
    assert [(await client.say(chat.id, ChatMessage(message="More"), "b"))[1] for _ in range(2)] == [True, False]
    assert (await after_work(client, chat)).reply == "Done."


async def test_with_no_worker_a_decision_is_pending_and_broken_settings_fail_the_health(client, bench, monkeypatch):
    monkeypatch.setattr(client_module, "VERDICT_SECONDS", 0)
    run = await after_work(client, await client.start(TEA))
    await bench.stop_worker()
    assert isinstance(await client.decide(run.id, decision(run)), Pending)
    assert isinstance(await client.cancel(run.id, Cancellation(approver="li")), Pending)
    assert (await client.health()).status == "no_worker"
    bench.configure("no_such_setting = 1")
    with raises(Unavailable, "bad_settings"):
        await client.health()


async def test_a_run_that_does_not_exist_is_not_found(client):
    for name in ("get", "messages", "history", "file", "receipt", "reopen"):
        with raises(NotFound, "run_not_found"):
            await getattr(client, name)("no-such-run")
    with raises(NotFound, "run_not_found"):
        await anext(client.events("no-such-run"))


async def test_a_desk_with_users_needs_a_token_and_holds_a_writer_to_her_role(connect, bench):
    writer = await connect((await bench.user("wu", "writer"))["Authorization"].removeprefix("Bearer "))
    with raises(Unauthenticated, "unauthenticated"):
        await (await connect()).runs()
    run = await after_work(writer, await writer.start(TEA))
    with raises(Forbidden, "forbidden"):
        await writer.decide(run.id, decision(run, approver=None))
