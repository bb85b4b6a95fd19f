"""The pipeline as Temporal's tutorials would have it: an activity for each step, and updates for the answers."""

from datetime import timedelta

from temporalio import workflow


@workflow.defn
class Textbook:
    def __init__(self):
        self.titles = self.title = self.text = self.approved = None

    @workflow.run
    async def run(self, brief: str) -> str:
        self.titles = await step("titles", brief)
        await workflow.wait_condition(lambda: self.title, timeout=timedelta(days=3))
        self.text = await step("article", brief, await step("outline", brief))
        await workflow.wait_condition(lambda: self.approved, timeout=timedelta(days=3))
        return await step("write", self.title, self.text)

    @workflow.update
    async def offered(self) -> list[str]:
        await workflow.wait_condition(lambda: self.titles)
        return self.titles

    @workflow.update
    async def pick(self, title: str) -> str:
        self.title = title
        await workflow.wait_condition(lambda: self.text)
        return self.text

    @workflow.signal
    def approve(self):
        self.approved = True


async def step(name, *arguments):
    return await workflow.execute_activity(name, args=arguments, start_to_close_timeout=timedelta(minutes=5))
