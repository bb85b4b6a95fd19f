"""An erased run's texts are in none of the desk's bytes, and its chain and receipts still verify."""

from contextlib import aclosing

import httpx2
import psycopg
import pytest

from copydesk.errors import NotFound
from copydesk.models.requests import Erasure
from copydesk.operations import verify
from copydesk.remote import RemoteCopydesk
from tests.support.bench import refusal
from tests.support.mock_model import Held, calls, fails, says
from tests.support.stored_desk import OverHttp
from tests.support.waiting import until

SECRET = "zebraquartz"
# A run's id is made of its brief's first words, and stays.
BRIEF = f"Tea and the many ways in which people have brewed it over the centuries, with {SECRET}"
SOURCE = {"name": f"{SECRET}.md", "text": f"The merger is called {SECRET}. " * 400}
DRAFT = f'## The leaf\n\nShe said "{SECRET} is worth 4,512 million", and left.'


def files_with_the_secret(folder):
    files = (file for file in folder.rglob("*") if file.is_file() and "output" not in file.parts)
    return sorted(file.name for file in files if SECRET.encode() in file.read_bytes())


def holds_the_secret(bench):
    if not bench.desk.database_url:
        return bool(files_with_the_secret(bench.home))
    with psycopg.connect(bench.desk.database_url) as db:
        tables = db.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'").fetchall()
        return any(SECRET in str(db.execute(f'SELECT * FROM "{table}"').fetchall()) for (table,) in tables)


async def erase(bench, run, headers=None, **fields):
    return await bench.http.post(f"/v1/runs/{run['id']}/erase", json={"approver": "li"} | fields, headers=headers)


@pytest.mark.timeout(240)
async def test_no_byte_of_a_running_desk_holds_the_secret_afterwards(alone, model):
    (alone.home / "copydesk.toml").write_text("log_model_calls = true\n")
    _, serving = await alone.serve("up")
    async with httpx2.AsyncClient(base_url=serving.address, timeout=60, trust_env=False) as http:
        desk = OverHttp(http, model)
        bystander = await desk.at_write(brief="Coffee", title="Beans")
        model.next("outline", fails(400, f"Cannot take {SECRET}"), says({"sections": [{"heading": SECRET}]}))
        model.next("article", says(DRAFT))
        run = await desk.rested(await desk.start(BRIEF, title="Tea", sources=[SOURCE], review=True, format="html"))
        run = await desk.answer(run, "approve")
        run = await desk.answer(run, "edit", content=f"{run['gate']['content']}\nMore on {SECRET}.\n")
        first = await desk.answer(run, "reject", reason="Not yet")
        run = await desk.rested((await http.post(f"/v1/runs/{first['id']}/reopen")).json())
        assert SECRET in str(run["gate"]["findings"])
        run = await desk.answer(run, "approve")
        receipt = (await http.get(f"/v1/runs/{run['id']}/receipt")).json()
        holders = " ".join(files_with_the_secret(alone.home))
        assert all(name in holders for name in ("copydesk.db", "temporal", "model-calls"))

        assert (await alone("erase", run["id"][-6:], typed="\n")).code == 4
        erased = await alone("erase", first["id"], "--reason", "Confidential")
        assert (erased.code, run["id"] in erased.out, "Backups, output/, sources/" in erased.out) == (0, True, True)
        assert files_with_the_secret(alone.home) == []

        from_the_text = {"open_findings": [], "claim_counts": None, "meta": None}
        assert (await http.get(f"/v1/runs/{run['id']}/receipt")).json() == receipt | from_the_text
        assert (await desk.answer(bystander, "approve"))["status"] == "done"
        assert "Coffee" in (alone.home / ".copydesk/logs/model-calls.jsonl").read_text()
    assert (await alone("verify", run["file"]["path"])).code == 0
    assert (await alone("down")).code == 0
    assert files_with_the_secret(alone.home) == []


@pytest.mark.both_databases
async def test_only_an_admin_erases_and_only_what_is_closed_and_every_read_still_answers(bench, model):
    ann, root = await bench.user("ann", "editor"), await bench.user("root", "admin")
    model.next("article", says(DRAFT))
    run = await bench.at_write(brief=BRIEF, sources=[SOURCE], headers=ann)
    assert refusal(await erase(bench, run, root)) == (409, "erasing_open_run")
    done = await bench.answer(run, "approve", ann)
    assert refusal(await erase(bench, run, ann)) == (403, "forbidden")
    assert (await erase(bench, run, root, dry_run=True)).json()["runs"] == [run["id"]]
    assert holds_the_secret(bench)

    (entry,) = (await erase(bench, run, root, reason="Confidential")).json()["entries"]
    assert (entry["action"], entry["approver"], entry["reason"]) == ("erase", "root", "Confidential")
    assert not holds_the_secret(bench)
    assert (await erase(bench, run, root)).json()["entries"] == []
    assert (await bench.client.record.read(verify.chain)).entries == 2
    assert len(await bench.client.record.read(verify.approvals_of, done["file"]["sha256"])) == 1

    after, path = await bench.read(run), f"/v1/runs/{run['id']}"
    assert [after[name] for name in ("title", "file", "usage")] == [done[name] for name in ("title", "file", "usage")]
    assert (after["draft"], bool(after["erased_at"])) == (None, True)
    for part in ("/history", "/events", "/receipt"):
        assert (await bench.http.get(path + part, headers=ann)).status_code == 200
    for part in ("/file", "/calls/1"):
        assert refusal(await bench.http.get(path + part, headers=ann)) == (404, "erased")
    with pytest.raises(NotFound, match="erased"):
        await bench.client.source(run["id"], 1)
    assert (await bench.client.gate(run["id"], run["gate"]["id"])).content is None
    assert refusal(await bench.http.post(f"{path}/reopen", headers=ann)) == (409, "erased")
    assert refusal(await bench.decide(run, "reject", ann)) == (409, "already_decided")


@pytest.mark.both_databases
async def test_a_chat_goes_with_the_articles_that_it_started(bench, model):
    model.next("coordinator", calls(("write_file", {"path": "a.md", "content": SECRET})))
    chat = await bench.answer(await bench.chat(f"About {SECRET}"), "reject")
    model.next("coordinator", calls(("write_article", {"brief": BRIEF, "title": "Tea"})))
    chat = await bench.say(chat)
    article = {"id": chat["gate"]["run"]}
    await bench.answer(chat, "reject")
    await until(lambda: bench.sql("SELECT 1 FROM runs WHERE turns_answered = 2"))
    assert refusal(await erase(bench, article)) == (409, "erasing_open_run")
    await bench.http.post(f"/v1/runs/{chat['id']}/cancel")
    await bench.reaches(chat, "cancelled")
    async with aclosing(RemoteCopydesk(bench.url, None)) as remote:
        assert (await remote.erase(article["id"], Erasure(approver="li"))).runs == [chat["id"], article["id"]]
        assert (await remote.messages(chat["id"])).items == []
    assert not holds_the_secret(bench)
    assert (await bench.http.get(f"/runs/{chat['id']}")).status_code == 200


async def test_a_text_that_another_run_holds_stays_and_is_named_until_that_is_erased_too(bench, model):
    kept = await bench.at_write(sources=[SOURCE])
    model.next("article", Held())
    run = await bench.start(title="Another", sources=[SOURCE])
    await until(lambda: len(model.asked("article")) == 2)
    await bench.http.post(f"/v1/runs/{run['id']}/cancel")
    await bench.reaches(run, "cancelled")
    assert (await erase(bench, run)).json()["shared_with"] == [kept["id"]]
    assert SECRET in (await bench.client.source(kept["id"], 1)).text
    assert (await erase(bench, await bench.answer(kept, "approve"))).json()["shared_with"] == []
    assert not holds_the_secret(bench)
