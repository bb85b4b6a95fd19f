"""Adds this version's surface, and a desk that it made, to `tests/releases/`.

Run it by name: `./run test tests/record_release.py`. Temporal's database holds the paths of the clone and the desk.
"""

import json
import sqlite3
import tarfile
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

import docx
import httpx2

from copydesk.common import limits
from tests.support.mock_model import calls, fails
from tests.support.stored_desk import SHELF_VARIABLES, OverHttp
from tests.support.surface import surface

FOLDER = Path(__file__).parent / "releases" / version("copydesk")
SETTINGS = """\
drain_seconds = 0

[prices.mock]
input = 1.0
output = 2.0

[style]
banned = ["delve"]

[mcp.shelf]
command = "env"
args = ["${SHELF_PYTHON}", "${SHELF_SERVER}"]
"""
SHEET = "brief,length,title\nMilk,,Milk\n春茶,8字以内,春茶\n"
# An expired gate is opened again, so the runs are still waiting however old the stored desk is.
PATIENT = {"expires_in": limits.EXPIRES_IN_SECONDS, "replans": limits.REPLANS}


async def test_record_the_surface(bench):
    FOLDER.mkdir(parents=True, exist_ok=True)
    with (FOLDER / "surface.json").open("x", encoding="utf-8") as file:  # What is released is never rewritten.
        parts = await surface(bench.client)
        lines = (
            f"{json.dumps(part)}: {{\n" + ",\n".join(json.dumps({k: v})[1:-1] for k, v in named.items()) + "\n}"
            for part, named in parts.items()
        )
        file.write("{" + ",\n".join(lines) + "}\n")


async def test_record_a_desk(alone, model):
    home = alone.home
    for folder in ("sources", "output", "shelf"):
        (home / folder).mkdir()
    (home / "copydesk.toml").write_text(SETTINGS, encoding="utf-8")
    (home / "rows.csv").write_text(SHEET, encoding="utf-8")
    (home / "output/old.md").write_text("The old text.\n")
    (home / "sources/notes.md").write_text("春茶 rose 12%.\n", encoding="utf-8")
    report = docx.Document()
    report.add_heading("Report")
    report.add_paragraph("Output rose to 420 tonnes.")
    report.save(home / "sources/report.docx")

    process, desk = await alone.serve("up", **SHELF_VARIABLES)
    async with httpx2.AsyncClient(base_url=desk.address, timeout=60, trust_env=False) as http:
        runs = await runs_at_each_pause(OverHttp(http, model))
        patience = ("--expires-in", limits.EXPIRES_IN_SECONDS, "--replans", limits.REPLANS)
        for number, run in enumerate((await alone("batch", "rows.csv", "--json", *patience)).json["items"], 1):
            runs[f"row {number}"] = await OverHttp(http, model).rested(run)
    process.terminate()
    await process.wait()
    store(home, runs)


async def runs_at_each_pause(desk):
    async def chat_that_calls(*call):
        desk.model.next("coordinator", calls(call))
        return await desk.chat(**PATIENT)

    runs = {
        "done": await desk.answer(await desk.at_write(title="Done"), "approve", reason="读过了"),
        "rejected": await desk.answer(await desk.at_write(title="Rejected"), "reject"),
        "title": await desk.at_title(**PATIENT),
        "outline": await desk.rested(await desk.start(title="Outlined", review_outline=True, **PATIENT)),
        "sourced": await desk.at_write(title="Sourced", sources=["notes.md", "report.docx"], review=True, **PATIENT),
        "docx": await desk.at_write(title="春茶", format="docx", **PATIENT),
        "replacing": await desk.answer(await desk.at_write(title="Replacing", **PATIENT), "edit", path="old.md"),
        "chat at rest": await desk.chat(**PATIENT),
        "chat write": await chat_that_calls("write_file", {"path": "chat.md", "content": "Tea\n"}),
        "chat tool": await chat_that_calls("shelf__add", {"name": "note"}),
        "chat child": await chat_that_calls("write_article", {"brief": "Coffee"}),
    }
    desk.model.next("article", fails(401, "Incorrect API key"))
    return runs | {"resume": await desk.halted(title="Halted", **PATIENT)}


def store(home, runs):
    def without_owner(member):
        return member.replace(uid=0, gid=0, uname="", gname="", deep=False)

    (home / "runs.json").write_text(json.dumps(runs))
    databases = [".copydesk/copydesk.db", ".copydesk/temporal.db"]
    for name in databases:
        with closing(sqlite3.connect(home / name)) as database:
            database.executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")
    FOLDER.mkdir(parents=True, exist_ok=True)
    with tarfile.open(FOLDER / "desk.tar.xz", "x:xz") as archive:
        for name in ("copydesk.toml", "rows.csv", "runs.json", "sources", "output", "shelf", *databases):
            archive.add(home / name, name, filter=without_owner)
