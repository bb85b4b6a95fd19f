"""The activities after the write: what is due, and one try at one delivery."""

import logging
from datetime import timedelta

from temporalio import activity
from temporalio.exceptions import ApplicationError, ApplicationErrorCategory

from activities.model.calls import heartbeating
from activities.publishing.courier import Courier, NeedsAYes, approved_delivery
from copydesk.desk import Desk
from copydesk.destinations.destination import CannotKnow, TryAgain
from copydesk.errors import DeskError
from copydesk.gate import schedule
from copydesk.gate.deliveries import record_failed
from copydesk.models.halts import MAY_HAVE_ARRIVED
from copydesk.models.payloads import DeliveryRef, DeliveryResult, RunRef, Schedule
from copydesk.models.views import Halt, Stage
from copydesk.record import deliveries, runs, waits
from copydesk.record.database import Record

# With pauses of 1, 2, 4… seconds, these take 15 seconds and 17 minutes. Nobody watches a scheduled piece go out.
TRIES, TRIES_IF_SCHEDULED = 5, 11
FIRST_PAUSE = timedelta(seconds=1)

log = logging.getLogger(__name__)


class PublishingActivities:
    def __init__(self, desk: Desk, record: Record) -> None:
        self._desk = desk
        self._record = record

    @activity.defn
    async def what_is_due(self, ref: RunRef) -> Schedule:
        return await self._record.write(schedule.what_is_next, ref.run)

    @activity.defn
    async def deliver(self, ref: DeliveryRef) -> DeliveryResult:
        async with heartbeating():
            try:
                if approved := await self._record.read(approved_delivery, ref):
                    await Courier(self._desk, self._record, approved).carry()
                    log.info("The delivery to %s is done.", ref.destination)
                return DeliveryResult()
            except DeskError as error:
                # This says nothing about the destination, so Temporal tries again.
                if error.code == "record_unavailable":
                    raise
                if isinstance(error, TryAgain) or error.code == "bad_settings":
                    await self._try_again_if_tries_are_left(ref, error)
                return await self._failed(ref, error)
            except Exception as error:  # Its message may quote a secret, and another try would fail in the same way.
                kind = type(error).__name__
                detail = (
                    f"{ref.destination}: its answer was not understood ({kind}); check its address and its plugins."
                )
                return await self._failed(ref, DeskError("not_delivered", detail, why="refused"))

    async def _try_again_if_tries_are_left(self, ref: DeliveryRef, error: DeskError) -> None:
        run, attempt = await self._record.read(runs.get, ref.run), activity.info().attempt
        tries = TRIES_IF_SCHEDULED if run.publish_at else TRIES
        if attempt < tries and not await self._record.read(schedule.is_being_cancelled, ref.run):
            await self._record.write(waits.begin_with_no_step, ref.run, "destination_down", error.detail)
            pause = FIRST_PAUSE * 2 ** (attempt - 1)
            raise ApplicationError(
                error.detail, type=error.code, next_retry_delay=pause, category=ApplicationErrorCategory.BENIGN
            ) from None

    async def _failed(self, ref: DeliveryRef, error: DeskError) -> DeliveryResult:
        needs_a_yes = isinstance(error, NeedsAYes | CannotKnow)
        code = MAY_HAVE_ARRIVED if isinstance(error, CannotKnow) else error.code if needs_a_yes else "not_delivered"
        params = {"why": error.params.get("why", error.code), "destination": ref.destination}
        problem = Halt(stage=Stage.PUBLISH, code=code, message=error.detail, params=params)
        row = (await self._record.read(deliveries.of, ref.run))[ref.destination]
        await self._record.write(record_failed, row, problem)
        log.warning("A delivery failed: %s", error.detail)
        return DeliveryResult(problem=problem, needs_a_yes=needs_a_yes)
