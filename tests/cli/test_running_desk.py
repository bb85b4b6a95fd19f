"""Commands that ask a desk which is running, and do without it when they cannot."""

import os
import sqlite3
from contextlib import AsyncExitStack, closing
from datetime import timedelta

from cli.clients import Clients
from copydesk.common.clock import now
from copydesk.config import pid_files
from tests.support.mock_model import ARTICLE

SLOW_TO_IMPORT = {"sqlalchemy", "temporalio", "openai", "markdown_it"}


async def slow_imports(alone, *command, **options):
    result = await alone(*command, PYTHONPROFILEIMPORTTIME="1", **options)
    assert (result.code, "tea" in result.out.lower()) == (0, True), result.err
    return SLOW_TO_IMPORT & {line.rpartition("|")[2].strip() for line in result.err.splitlines()}


async def test_commands_ask_the_running_desk_unless_it_is_frozen_or_has_other_code(alone):
    run = (await alone("write", "Tea", "--auto-title", "--json")).json
    assert await slow_imports(alone, "inbox") == await slow_imports(alone, "show", "tea") == set()

    desk = pid_files.first(alone.desk, "desk")
    desk.process().suspend()
    try:
        assert "sqlalchemy" in await slow_imports(alone, "inbox")
    finally:
        desk.process().resume()

    details = desk.model_dump(exclude={"part", "pid", "born", "folder"})
    pid_files.announce(alone.desk, "desk", desk.pid, **details | {"code": None})  # As release 0.1.0 does.
    assert "sqlalchemy" in await slow_imports(alone, "inbox")
    pid_files.announce(alone.desk, "desk", desk.pid, **details)

    assert await slow_imports(alone, "approve", "tea", "--reason", "Fine", typed="y\n") == set()
    (entry,) = (await alone("audit", "--json")).json["items"]
    assert [entry[name] for name in ("approver", "channel", "reason")] == ["li", "cli", "Fine"]
    assert (alone.home / "output" / run["gate"]["path"]).read_text() == ARTICLE


async def test_a_yes_counts_though_the_api_that_showed_the_gate_has_died(alone):
    api, _ = await alone.serve("api", "--port", 0)
    await alone.serve("worker")
    run = (await alone("write", "Tea", "--auto-title", "--json")).json
    approving = await alone.spawn("approve", "tea")
    await approving.stderr.readuntil(b"Write this file?")
    api.kill()
    await api.wait()
    await approving.communicate(b"y\n")
    assert (approving.returncode, (alone.home / "output" / run["gate"]["path"]).read_text()) == (0, ARTICLE)


async def test_a_yes_starts_the_desk_again_if_it_stopped_during_the_prompt(alone):
    run = (await alone("write", "Tea", "--auto-title", "--json")).json
    approving = await alone.spawn("approve", "tea")
    await approving.stderr.readuntil(b"Write this file?")
    await alone("down")
    await approving.communicate(b"y\n")
    assert (approving.returncode, (alone.home / "output" / run["gate"]["path"]).read_text()) == (0, ARTICLE)


async def test_what_cannot_be_found_or_picked_is_answered_plainly(alone):
    await alone("write", "Tea")
    long_filters = await alone("runs", "--search", "a" * 600, "--asked-by", "b" * 300)
    assert (long_filters.code, "no such runs" in long_filters.out) == (0, True)
    in_gbk = os.fsdecode("春茶".encode("gbk"))
    assert "type it in UTF-8" in (await alone("runs", "--search", in_gbk)).err
    assert "No run on this desk matches" in (await alone("show", in_gbk)).err
    picked = await alone("pick", "tea", 9, typed="y\n")
    assert (picked.code, "pick 1 to 5" in picked.err, "Pick title 9?" in picked.err) == (2, True, False)


async def test_the_other_short_commands_ask_the_running_desk_too(alone):
    await alone("write", "Tea", "--auto-title")
    assert await slow_imports(alone, "rules", "propose", "Name the tea first") == set()
    (rule,) = (await alone("rules", "--json")).json["items"]
    for command in (["rules"], ["rules", "accept", rule["id"]], ["versions", "tea", 1], ["cancel", "tea"]):
        assert await slow_imports(alone, *command) == set(), command
    entries = (await alone("audit", "--json")).json["items"]
    assert [(entry["action"], entry["approver"], entry["channel"]) for entry in entries] == [
        ("accept_rule", "li", "cli"),
        ("cancel", "li", "cli"),
    ]


async def test_show_gives_temporals_command_only_with_an_address_to_send_it_to(alone):
    await alone("write", "Tea")
    assert f"--address {pid_files.first(alone.desk, 'temporal').address}" in (await alone("show", "tea")).out
    await alone("down")
    assert "workflow signal" not in (await alone("show", "tea")).out
    elsewhere = await alone("show", "tea", TEMPORAL_ADDRESS="127.0.0.1:9", TEMPORAL_NAMESPACE="desk")
    assert "--address 127.0.0.1:9 --namespace desk" in elsewhere.out


async def test_a_read_is_made_again_if_the_desk_dies_after_it_was_found(alone):
    api, _ = await alone.serve("api", "--port", 0)
    async with AsyncExitStack() as cleanup:
        clients, asked = Clients(alone.desk, None, "cli", cleanup), []

        async def rules_of_a_dying_desk(client):
            asked.append(type(client).__name__)
            if api.returncode is None:
                api.kill()
                await api.wait()
            return await client.rules()

        assert (await clients.read(rules_of_a_dying_desk)).items == []
    assert asked == ["RemoteCopydesk", "Reader"]


async def test_the_commands_speak_of_their_own_options_and_name_a_repeat(bench, copydesk):
    bench.configure("require_reason = true")
    rule = (await copydesk("rules", "--json", "propose", "Name the tea first")).json
    assert "--reason" in (await copydesk("rules", "accept", rule["id"])).complaint
    assert "no rule has such an id" in (await copydesk("rules", "accept", "a/b")).err
    assert "--wrong" in (await copydesk("rules", "propose")).err

    run = await bench.at_write()
    approval = ("approve", run["id"], "--gate", run["gate"]["id"], "--reason", "Fine")
    assert ["changed nothing" in (await copydesk(*approval)).out for _ in range(2)] == [False, True]


async def test_the_calendar_starts_a_desk_for_a_piece_that_is_overdue(alone):
    scheduled = await alone("write", "Tea", "--yes", "--publish-at", f"{now() + timedelta(days=3):%Y-%m-%d} 09:00")
    assert scheduled.code == 0, scheduled.err
    await alone("down")
    await alone("calendar")
    assert pid_files.first(alone.desk, "desk") is None
    with closing(sqlite3.connect(alone.desk.record_file)) as db, db:
        db.execute("UPDATE runs SET publish_at = '2020-01-01 09:00:00.000000'")
    await alone("calendar")
    assert pid_files.first(alone.desk, "desk") is not None
