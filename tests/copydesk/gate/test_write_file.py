"""What happens to `output/`, which may change while a gate waits."""

import asyncio
import hashlib

import pytest

from copydesk.gate.write_file import write_approved
from copydesk.models.payloads import GateRef
from tests.support.bench import refusal
from tests.support.mock_model import ARTICLE, says


def put(bench, name, text):
    bench.output.mkdir(exist_ok=True)
    (bench.output / name).write_text(text)
    return bench.output / name


async def test_runs_with_one_title_get_names_of_their_own(bench):
    put(bench, "leaf-AND-water.md", "There before")
    runs = await asyncio.gather(*(bench.at_write() for _ in range(3)))
    await asyncio.gather(*(bench.answer(run, "approve") for run in runs))
    assert bench.files() == [*(f"Leaf-and-water-{n}.md" for n in (2, 3, 4)), "leaf-AND-water.md"]


async def test_replacing_a_file_is_asked_for_and_shown_and_the_record_keeps_the_old_bytes(bench):
    old, sha256 = put(bench, "tea.md", "Old"), hashlib.sha256(b"Old").hexdigest()
    old.chmod(0o600)
    run = await bench.answer(await bench.at_write(), "edit", path="tea.md")
    assert run["gate"]["replaces"] == {"path": "tea.md", "bytes": 3, "sha256": sha256}
    await bench.answer(run, "approve")
    assert (old.read_text(), old.stat().st_mode & 0o777) == (ARTICLE, 0o600)
    assert bench.sql("SELECT content FROM blobs WHERE sha256 = ?", sha256) == [(b"Old",)]


async def test_a_file_that_appears_during_the_wait_opens_a_new_gate(bench):
    run = await bench.at_write()
    theirs = put(bench, "Leaf-and-water.md", "Theirs")
    again = await bench.answer(run, "approve")
    assert (again["gate"]["path"], again["gate"]["findings"][0]["check"]) == ("Leaf-and-water-2.md", "not_written")
    assert await bench.outcomes(run) == [("approve", "counted"), ("not_written", "not_written")]
    assert (bench.files(), theirs.read_text()) == (["Leaf-and-water.md"], "Theirs")
    assert (await bench.answer(again, "approve"))["file"]["path"] == "Leaf-and-water-2.md"


async def test_a_file_that_changes_during_the_wait_is_shown_again(bench):
    put(bench, "tea.md", "Old")
    run = await bench.answer(await bench.at_write(), "edit", path="tea.md")
    changed = put(bench, "tea.md", "Newer")
    again = await bench.answer(run, "approve")
    assert (again["gate"]["replaces"]["bytes"], changed.read_text()) == (5, "Newer")


async def test_a_file_that_already_holds_the_approved_bytes_counts_as_written(bench):
    run = await bench.at_write()
    put(bench, "Leaf-and-water.md", ARTICLE)
    assert (await bench.answer(run, "approve"))["status"] == "done"


async def test_a_link_out_of_the_fence_is_refused_before_and_during_the_wait(bench):
    other = bench.home / "other"
    other.mkdir()
    bench.output.mkdir()
    (bench.output / "link").symlink_to(other)
    run = await bench.at_write()
    response = await bench.decide(run, "edit", path="link/new.md")
    assert (refusal(response), str(bench.output) in response.json()["detail"]) == ((422, "path_refused"), True)

    run = await bench.answer(run, "edit", path="later/new.md")
    (bench.output / "later").symlink_to(other)
    again = await bench.answer(run, "approve")
    assert (await bench.outcomes(run))[-1] == ("not_written", "not_written")
    assert (again["gate"]["path"], list(other.iterdir())) == ("Leaf-and-water.md", [])


async def test_a_write_that_the_disk_refuses_keeps_the_draft_at_a_new_gate(bench):
    run = await bench.at_write()
    bench.output.write_text("A file where the folder should be")
    again = await bench.answer(run, "approve")
    assert again["gate"]["findings"][0]["params"]["cause"] == "write_failed"
    bench.output.unlink()
    assert (await bench.answer(again, "approve"))["status"] == "done"


async def test_the_writer_itself_refuses_a_gate_that_nobody_approved(bench):
    run = await bench.at_write()
    result = await write_approved(bench.client.record, bench.desk.output, GateRef(run=run["id"], number=1))
    assert (result.not_written.params["cause"], bench.files()) == ("not_approved", [])


async def test_bytes_swapped_in_the_record_during_the_wait_are_not_written(bench):
    run = await bench.at_write()
    bench.sql("UPDATE blobs SET content = ? WHERE sha256 = ?", b"Swapped", run["gate"]["sha256"])
    await bench.answer(run, "approve")
    assert (bench.files(), (await bench.outcomes(run))[-1]) == ([], ("not_written", "not_written"))


@pytest.mark.parametrize(("form", "name"), [("hugo", "md"), ("html", "html"), ("wechat", "html"), ("docx", "docx")])
async def test_a_rendered_file_is_the_very_bytes_that_its_gate_covered(bench, copydesk, form, name):
    run = await bench.answer(await bench.at_write(format=form), "edit", content=ARTICLE.replace("hot", "warm"))
    gate = run["gate"]
    assert (gate["path"], gate["content"]) == (f"Leaf-and-water.{name}", ARTICLE.replace("hot", "warm"))
    assert [change["added"] for change in gate["changes"]] == ["warm"]
    await bench.answer(run, "approve")
    written = (bench.output / gate["path"]).read_bytes()
    assert (hashlib.sha256(written).hexdigest(), written == gate["content"].encode()) == (gate["sha256"], False)
    assert (await copydesk("verify", gate["path"])).code == 0


async def test_a_models_chinese_emphasis_is_mended_before_the_gate(bench, model):
    model.next("article", says("**注意：**这里"))
    assert (await bench.at_write())["gate"]["content"].endswith("**注意**：这里\n")
