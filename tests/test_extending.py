import re
from pathlib import Path
from types import MethodType, SimpleNamespace

from temporalio import activity, workflow
from temporalio.worker import UnsandboxedWorkflowRunner, Worker

from copydesk.models.payloads import Activity, Draft
from copydesk.record import blobs
from tests.support.mock_model import says
from workflows.article import Article
from workflows.calls import in_record
from workflows.steps import Steps

CONTRIBUTING = (Path(__file__).parents[1] / "CONTRIBUTING.md").read_text(encoding="utf-8")


async def test_the_example_of_a_new_step_works_and_spares_a_waiting_run(bench, model, monkeypatch):
    model.usual["article"] = says("It's tea.")
    waiting = await bench.at_write()
    await bench.stop_worker()

    example = {each.__name__.rpartition(".")[2]: each for each in (activity, workflow, blobs, in_record, Activity)}
    example |= {"Draft": Draft, "Steps": Steps}
    exec(re.findall(r"```python\n(.*?)```", CONTRIBUTING, re.DOTALL)[1], example)
    step = MethodType(example["curl_quotes"], SimpleNamespace(_record=bench.client.record))

    def worker_with_the_step(client, activities, workflow_runner, **options):
        return Worker(client, activities=[*activities, step], workflow_runner=UnsandboxedWorkflowRunner(), **options)

    monkeypatch.setattr(Article, "_write_article", example["_write_article"])
    monkeypatch.setattr("worker.wiring.Worker", worker_with_the_step)
    await bench.start_worker()

    for run, text in ((waiting, "It's tea."), (await bench.at_write(), "It’s tea.")):
        assert text in (bench.output / (await bench.answer(run, "approve"))["file"]["path"]).read_text("utf-8")
