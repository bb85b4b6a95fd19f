"""After the yes and the write: waiting for the time, and delivering to each destination.

The record says what is due and what is sent, so this carries nothing over, and can begin again at any point.
"""

import asyncio

from temporalio import workflow

from activities.publishing.activities import PublishingActivities
from copydesk.models.payloads import DeliveryRef, DeliveryResult, RunRef
from copydesk.models.views import Finding, Halt, Status
from workflows.calls import cancel_requested, run_local
from workflows.gated_run import GatedRun, RevisionGivenUp, RunEnded
from workflows.policies import DELIVERY, TRANSACTION


class BackToTheGate(Exception):
    """The yes no longer holds: a person moved the piece or went back to change it, or its time is long past."""

    def __init__(self, why: Finding | None = None) -> None:
        self.why = why


class Publishing:
    def __init__(self, run: GatedRun) -> None:
        self._run = run

    async def carry_out(self) -> None:
        run = self._run
        while True:
            try:
                await run.resume_if_halted()
                await run.ask_if_in_doubt()
            except RevisionGivenUp:
                raise BackToTheGate from None
            due = await run_local(PublishingActivities.what_is_due, RunRef(run=run.id), TRANSACTION, "See what is due")
            if due.ask_again:
                raise BackToTheGate(due.why)
            if not (due.publish_at or due.destinations or due.withdrawn):
                return
            if due.withdrawn or cancel_requested():
                raise RunEnded(Status.CANCELLED)
            if due.publish_at:
                await run.sleep_until(due.publish_at)
            else:
                self._note_problems(await self._deliver(due.destinations))

    async def _deliver(self, destinations: list[str]) -> list[DeliveryResult]:
        """Side by side, so that one that is down holds up no other."""
        tries = [
            workflow.start_activity_method(
                PublishingActivities.deliver,
                DeliveryRef(run=self._run.id, destination=name),
                summary=f"Deliver to {name}",
                start_to_close_timeout=DELIVERY.timeout,
                heartbeat_timeout=DELIVERY.heartbeat,
                retry_policy=DELIVERY.retry,
            )
            for name in destinations
        ]
        await self._run.see_through(asyncio.gather(*tries), "Delivering.")
        return [each.result() for each in tries]

    def _note_problems(self, results: list[DeliveryResult]) -> None:
        """One doubt is asked about at a time. The others come up again, and send nothing meanwhile."""
        doubts = [result.problem for result in results if result.problem and result.needs_a_yes]
        refusals: list[Halt] = [result.problem for result in results if result.problem and not result.needs_a_yes]
        if cancel_requested():
            return
        if doubts:
            self._run.note_doubt(doubts[0])
        elif refusals:
            self._run.note_halt(refusals[0].model_copy(update={"message": " ".join(each.message for each in refusals)}))
