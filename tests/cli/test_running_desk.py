"""Commands that ask a desk which is running, and do without it when they cannot."""

import os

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
