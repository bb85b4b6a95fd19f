from temporalio.contrib.pydantic import pydantic_data_converter
from temporalio.worker import Replayer

from worker.wiring import STRICT_SANDBOX, WORKFLOWS


async def replay(history):
    replayer = Replayer(workflows=WORKFLOWS, workflow_runner=STRICT_SANDBOX, data_converter=pydantic_data_converter)
    return await replayer.replay_workflow(history, raise_on_replay_failure=False)
