"""The examples in CONTRIBUTING.md, run as they stand."""

import re
import sys
from datetime import UTC, datetime
from pathlib import Path
from types import ModuleType
from typing import Literal

from temporalio import activity, workflow
from temporalio.worker import UnsandboxedWorkflowRunner, Worker

from copydesk.checks import draft
from copydesk.checks.copy import Copy
from copydesk.config.house_style import HouseStyle
from copydesk.desk import Desk
from copydesk.destinations import destination, kinds
from copydesk.editorial.formats import render
from copydesk.editorial.formats.document import Document
from copydesk.editorial.formats.plain import plain_body
from copydesk.editorial.formats.problems import Output
from copydesk.editorial.markdown.tree import plain_text
from copydesk.models.fields import Strict
from copydesk.models.payloads import Draft
from copydesk.models.requests import RunRequest
from copydesk.models.settings import Profile, Style
from copydesk.record import blobs
from copydesk.record.database import Record
from tests.support.mock_model import says
from tests.support.publishing import edited, followed, published
from workflows.calls import run_local
from workflows.policies import TRANSACTION
from workflows.steps import Steps

CONTRIBUTING = (Path(__file__).parents[1] / "CONTRIBUTING.md").read_text(encoding="utf-8")
CHECK, STEP, FORMAT, DESTINATION = re.findall(r"```python\n(.*?)```", CONTRIBUTING, re.DOTALL)


def test_the_example_of_a_new_check_works(monkeypatch):
    monkeypatch.setattr(draft, "CHECKS", [])
    exec(CHECK, dict(vars(draft)))
    copy = Copy("# Tea\n\nIt costs TODO yuan.\n", RunRequest(brief="Tea"), HouseStyle(Profile(), Style()))
    assert [(finding.check, finding.quote) for finding in draft.check_draft(copy)] == [("todo", "It costs TODO yuan.")]


async def test_the_example_of_a_new_step_works_and_spares_a_waiting_run(bench, model, monkeypatch):
    model.usual["article"] = says("It's tea.")
    waiting = await bench.at_write()
    await bench.stop_worker()

    example = {"activity": activity, "workflow": workflow, "blobs": blobs, "run_local": run_local}
    example |= {"Draft": Draft, "Record": Record, "TRANSACTION": TRANSACTION}
    exec(STEP, example)
    step, draft_article = example["QuoteActivities"](bench.client.record).curl_quotes, Steps.draft_article

    async def write_and_curl(steps):
        return await example["curl_quotes"](steps, await draft_article(steps))

    def worker_with_the_step(client, activities, workflow_runner, **options):
        return Worker(client, activities=[*activities, step], workflow_runner=UnsandboxedWorkflowRunner(), **options)

    monkeypatch.setattr(Steps, "draft_article", write_and_curl)
    monkeypatch.setattr("worker.wiring.Worker", worker_with_the_step)
    await bench.start_worker()

    for run, text in ((waiting, "It's tea."), (await bench.at_write(), "It’s tea.")):
        assert text in (bench.output / (await bench.answer(run, "approve"))["file"]["path"]).read_text("utf-8")


def test_the_example_of_a_new_format_works(monkeypatch):
    module = ModuleType("copydesk.editorial.formats.text")
    vars(module).update(Document=Document, Output=Output, datetime=datetime, plain_text=plain_text)
    exec(FORMAT, vars(module))
    monkeypatch.setitem(sys.modules, module.__name__, module)
    monkeypatch.setitem(render.FORMATS, "txt", render.FileFormat("text", ".txt"))

    rendered = render.render("# Tea\n\nIt is *hot*.\n\nDrink it.\n", "txt", "", datetime(2027, 1, 2, tzinfo=UTC))
    assert rendered.content == b"Tea\n\nIt is hot.\n\nDrink it.\n"


async def test_the_example_of_a_new_destination_works(bench, monkeypatch, tmp_path_factory):
    module, folder = ModuleType("copydesk.destinations.folder"), tmp_path_factory.mktemp("folder")
    vars(module).update(vars(destination), Strict=Strict, Literal=Literal, Path=Path, plain_body=plain_body)
    exec(DESTINATION, vars(module))
    monkeypatch.setitem(sys.modules, "copydesk.destinations.folder", module)
    monkeypatch.setitem(kinds.KINDS, "folder", "folder.Folder")
    shelf = {"shelf": module.FolderSettings(kind="folder", path=str(folder))}
    settings = bench.desk.settings().model_copy(update={"destinations": shelf})
    monkeypatch.setattr(Desk, "settings", lambda _: settings)

    first = await published(bench, "shelf", body="It is hot.")
    await bench.answer(await edited(bench, await followed(bench, first, "correct"), "hot", "warm"), "approve")
    assert [file.read_text() for file in folder.iterdir()] == ["It is warm."]
