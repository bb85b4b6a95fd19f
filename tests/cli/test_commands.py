"""The commands, against a desk that is running."""

import hashlib
import signal

import pytest

from tests.support.mock_model import ARTICLE, TITLES, Held, fails, says
from tests.support.waiting import until


async def only_run(bench):
    (run,) = (await bench.client.runs()).items
    return run.model_dump(mode="json")


async def test_write_shows_the_titles_then_the_exact_path_and_text_and_asks(bench, copydesk):
    result = await copydesk("write", "Tea", typed="1\nＹＥＳ\n")
    assert result.code == 0
    assert all(shown in result.out for shown in (*TITLES, ARTICLE, str(bench.output / "Leaf-and-water.md")))
    assert (f"Desk: {bench.home}" in result.err, "\x1b" in result.out + result.err) == (True, False)
    entries = await bench.audit(await only_run(bench))
    assert [(entry["approver"], entry["channel"]) for entry in entries] == [("li", "cli")] * 2


@pytest.mark.parametrize(
    ("typed", "code", "status"),
    [("My own\n是\n", 0, "done"), ("1\nmaybe\n", 4, "rejected"), ("1\n", 3, "waiting"), ("9\ny\n", 3, "waiting")],
)
async def test_piped_answers(bench, copydesk, typed, code, status):
    result = await copydesk("write", "Tea", "--json", typed=typed)
    assert (result.code, result.json["status"]) == (code, status)
    assert result.json == await only_run(bench)
    assert bench.files() == (["My-own.md"] if status == "done" else [])
    assert (f"copydesk resume {result.json['id']}" in result.err) == (status == "waiting")


async def test_yes_is_recorded_as_such(bench, copydesk):
    run = (await copydesk("write", "Tea", "--yes", "--json")).json
    assert ["--yes" in entry["reason"] for entry in await bench.audit(run)] == [True, True]


async def test_yes_stops_when_the_write_fails(bench, copydesk):
    bench.output.write_text("A file where the folder should be")
    assert (await copydesk("write", "Tea", "--yes")).code == 3


async def test_a_halt_is_one_message_and_exit_1_and_resume_goes_on(bench, copydesk, model):
    model.next("outline", fails(401, "Incorrect API key"))
    result = await copydesk("write", "Tea", "--yes")
    assert (result.code, result.err.count("refused the key")) == (1, 1)
    assert (await copydesk("resume", "tea", typed="y\ny\n")).code == 0
    assert model.calls == ["title", "outline", "outline", "article"]


@pytest.mark.parametrize("moment", ["writing", "asking"])
async def test_ctrl_c_loses_nothing_and_says_how_to_go_on(bench, copydesk, model, moment):
    model.next("article", held := Held("## The leaf\n\nTea is", " a leaf, and hot water wakes it."))
    process = await copydesk.spawn("write", "Tea", "--title", "Leaf and water")
    await process.stderr.readuntil(b"Tea is")
    if moment == "asking":
        held.release.set()
        await process.stderr.readuntil(b"Write this file?")
    process.send_signal(signal.SIGINT)
    said = (await process.stderr.read()).decode()
    held.release.set()

    run = await only_run(bench)
    assert (await process.wait(), f"copydesk resume {run['id']}" in said, "Traceback" in said) == (3, True, False)
    assert (await copydesk("resume", run["id"], typed="y\n")).code == 0
    assert ((bench.output / "Leaf-and-water.md").read_text(), model.calls) == (ARTICLE, ["outline", "article"])


async def test_a_piped_yes_for_a_draft_that_was_replaced_approves_nothing(bench, copydesk):
    process = await copydesk.spawn("write", "Tea", "--title", "Tea")
    await process.stderr.readuntil(b"Write this file?")
    await bench.answer(await only_run(bench), "edit", content="Swapped")
    await process.communicate(b"y\ny\n")
    assert (process.returncode, bench.files()) == (3, [])


async def test_any_locale_gives_the_approved_bytes(bench, copydesk, model):
    model.next("article", says("β ² 中文 😀"))
    hostile = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "PYTHONIOENCODING": "gbk"}
    run = (await copydesk("write", "Tea", "--yes", "--json", **hostile)).json
    written = (bench.output / run["file"]["path"]).read_bytes()
    assert written == run["draft"].encode() == "# Leaf and water\n\nβ ² 中文 😀\n".encode()
    assert hashlib.sha256(written).hexdigest() == run["file"]["sha256"]


async def test_on_a_terminal_an_unclear_answer_is_asked_again_and_no_model_text_is_obeyed(bench, copydesk, model):
    model.next("title", says({"titles": ["[red]Tea\x1b]0;owned\x07", *TITLES]}))
    model.next("article", says("Tea\x1b[2J\x9b31m [link=x]is[/link] hot\x07."))
    async with copydesk.on_a_terminal("write", "Tea") as screen:
        for prompt, line in (("Pick a", "1"), ("Write this", "hm"), ("Write this", "y"), ("Why?", "好")):
            await screen.answer(prompt, line)
        assert await screen.process.wait() == 0
    shown = screen.shown
    assert (b"[red]Tea" in shown, b"[link=x]is[/link]" in shown) == (True, True)
    assert not any(sequence in shown for sequence in (b"owned", b"\x1b[2J", b"\x07", "\x9b".encode()))
    assert (await bench.audit(await only_run(bench)))[-1]["reason"] == "好"


async def test_deciding_shows_the_gate_and_asks_or_takes_its_id(bench, copydesk):
    run = await bench.at_title(brief="Green tea")
    assert run["id"] in (await copydesk("inbox")).out
    assert (await copydesk("approve", "gre")).code == 2
    assert (await copydesk("pick", run["id"][-6:], typed="2\n")).code == 0
    first = await bench.next_gate(run)

    declined = await copydesk("approve", "gre", typed="n\n")
    assert (declined.code, first["draft"] in declined.out, await bench.read(run)) == (3, True, first)
    (bench.home / "new.md").write_bytes("# 茶\n\n这是一篇关于绿茶的文章。\n".encode("gb18030"))
    assert (await copydesk("edit", "gre", "--file", "new.md", "--path", "cha.md", typed="y\n")).code == 0
    stale = await copydesk("approve", "gre", "--gate", first["gate"]["id"], "--json")
    assert (stale.code, "li already decided" in stale.complaint, stale.json["code"]) == (4, True, "already_decided")

    approved = await copydesk("approve", "gre", "--gate", (await bench.read(run))["gate"]["id"], "--json")
    assert (approved.code, approved.json) == (0, (await bench.audit(run))[-1])
    assert (bench.output / "cha.md").read_text(encoding="utf-8") == "# 茶\n\n这是一篇关于绿茶的文章。\n"


async def test_a_prefix_that_fits_two_runs_decides_neither(bench, copydesk):
    runs = [await bench.at_write(), await bench.at_write()]
    result = await copydesk("cancel", "tea")
    assert (result.code, [run["id"] in result.complaint for run in runs]) == (2, [True, True])


async def test_the_commands_work_against_a_remote_desk(bench, copydesk, tmp_path_factory):
    token = (await copydesk("user", "add", "ann", "--role", "editor")).out
    assert (token.count("\n"), "ann\teditor" in (await copydesk("user", "list")).out) == (1, True)
    assert "COPYDESK_TOKEN" in (await copydesk("inbox")).complaint

    elsewhere = tmp_path_factory.mktemp("elsewhere")
    remote = {"COPYDESK_HOME": str(elsewhere), "COPYDESK_URL": bench.url, "COPYDESK_TOKEN": token.strip()}
    run = (await copydesk("write", "Tea", "--json", typed="1\n", **remote)).json
    assert (await copydesk("cancel", "tea", **remote)).code == 0
    reopened = (await copydesk("reopen", "tea", "--json", **remote)).json
    assert (await copydesk("approve", reopened["id"], typed="y\n", **remote)).code == 0
    entries = (await copydesk("audit", "--json", **remote)).json["items"]
    assert {(entry["approver"], entry["identity"], entry["channel"]) for entry in entries} == {
        ("ann", "verified", "cli")
    }
    assert "ann\tmock\t3\t300\t150" in (await copydesk("usage", **remote)).out
    assert (await copydesk("show", run["id"], **remote | {"COPYDESK_TOKEN": "wrong"})).code == 1
    assert (bench.files(), list(elsewhere.iterdir())) == (["Leaf-and-water.md"], [])


async def test_keys_pressed_while_the_model_writes_approve_nothing(bench, copydesk, model):
    model.next("article", held := Held("Tea is"))
    async with copydesk.on_a_terminal("write", "Tea", "--title", "Tea") as screen:
        await screen.answer("Tea is", "y\nunseen")
        await until(lambda: b"unseen" in screen.shown)
        held.release.set()
        await screen.answer("Write this", "later")
        assert (await screen.process.wait(), bench.files()) == (3, [])


async def test_text_from_the_editor_is_kept_when_its_gate_has_gone(bench, copydesk):
    editor = 'sh -c \'echo "An hour of work" >> "$0"\''
    async with copydesk.on_a_terminal(
        "write", "Tea", "--title", "Tea", VISUAL=editor, TMPDIR=str(bench.home)
    ) as screen:
        await until(lambda: b"Write this" in screen.shown)
        await bench.answer(await only_run(bench), "reject", approver="bo")
        await screen.answer("Write this", "e")
        assert await screen.process.wait() == 4
    (kept,) = bench.home.glob("tea-*.md")
    assert (f"--file {kept}".encode() in screen.shown, kept.read_text().endswith("An hour of work\n")) == (True, True)


async def test_a_line_in_another_encoding_decides_nothing(bench, copydesk):
    result = await copydesk("write", "Tea", "--title", "Tea", typed="是\n", PYTHONIOENCODING="gbk")
    assert (result.code, "PYTHONIOENCODING" in result.err) == (3, True)


async def test_a_run_that_expired_at_the_prompt_is_reported_as_expired(bench, copydesk):
    process = await copydesk.spawn("write", "Tea", "--title", "Tea", "--expires-in", 3, "--replans", 0)
    await process.stderr.readuntil(b"Write this file?")
    await bench.reaches(await only_run(bench), "expired")
    process.stdin.close()
    assert (await process.wait(), b"copydesk reopen" in await process.stdout.read()) == (4, True)


async def test_a_command_that_only_reads_imports_neither_temporal_nor_a_models_sdk(bench, copydesk):
    run = await bench.at_write()
    for command in (["inbox"], ["show", run["id"]]):
        result = await copydesk(*command, PYTHONPROFILEIMPORTTIME="1")
        imported = {line.rpartition("|")[2].strip() for line in result.err.splitlines()}
        assert (run["id"] in result.out, imported & {"sqlalchemy", "temporalio", "openai"}) == (True, {"sqlalchemy"})
