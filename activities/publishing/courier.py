"""The only code that sends to a destination. It takes the post from the approved gate, and checks the audit itself."""

from contextlib import aclosing
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection

from copydesk.common.clock import now
from copydesk.common.text import sha256
from copydesk.desk import Desk
from copydesk.destinations import readings
from copydesk.destinations.destination import Destination, Errand, NotDelivered, Post, Sent
from copydesk.destinations.kinds import destination_named, place_of
from copydesk.errors import DeskError, Refused
from copydesk.gate.approvals import is_approved
from copydesk.gate.deliveries import parcel_for, record_sent
from copydesk.gate.schedule import is_being_cancelled
from copydesk.models.halts import DESTINATION_CHANGED, EDITED_THERE
from copydesk.models.payloads import DeliveryRef
from copydesk.models.views import AuditEntry, Parcel
from copydesk.record import blobs, deliveries, gates, runs, submissions
from copydesk.record.database import Record
from copydesk.record.deliveries import DeliveryRow


class NeedsAYes(DeskError):
    """What would happen is no longer what was approved."""


@dataclass(frozen=True)
class Approved:
    row: DeliveryRow
    parcel: Parcel
    yes: AuditEntry
    post: Post
    contents: dict[str, bytes]
    found: bytes | None
    retracts: bool
    reason: str | None


def approved_delivery(db: Connection, ref: DeliveryRef) -> Approved | None:
    """None if nothing is to be sent. A cancellation stops any delivery that has not begun."""
    run, row = runs.get(db, ref.run), deliveries.of(db, ref.run)[ref.destination]
    if not row.is_unfinished or (not row.notes and is_being_cancelled(db, ref.run)):
        return None
    gate = gates.by_number(db, ref.run, row.gate_number)
    yes = submissions.verdict(db, gate.submission) if gate else None
    if gate is None or yes is None or not is_approved(db, gate):
        raise _not_approved(ref)
    if gate.subject.publish_at and now() < gate.subject.publish_at:
        return None
    if (parcel := parcel_for(gate, ref.destination)) is None:
        problem = f"{ref.destination}: no post was made for it at the gate; mend the settings, go back, and approve."
        raise Refused("no_post", problem)
    stored = blobs.get(db, parcel.sha256)
    post, retracts = Post.model_validate_json(stored), run.purpose == "retraction"
    contents = {each.sha256: blobs.get(db, each.sha256) for each in post.attachments}
    if any(sha256(content) != digest for digest, content in {parcel.sha256: stored, **contents}.items()):
        raise _not_approved(ref)
    found = blobs.get(db, parcel.found) if parcel.found else None
    return Approved(row, parcel, yes, post, contents, found, retracts, run.reopen_reason)


def _not_approved(ref: DeliveryRef) -> Refused:
    return Refused("not_approved", f"{ref.destination}: the record holds no approval of this exact post; run `verify`.")


class Courier:
    def __init__(self, desk: Desk, record: Record, approved: Approved) -> None:
        self._desk, self._record, self._approved = desk, record, approved
        self._name = approved.row.destination

    async def carry(self) -> None:
        approved = self._approved
        async with aclosing(destination_named(self._desk, self._name)) as destination:
            self._check_settings(destination)
            if approved.retracts:
                sent = await self._retract(destination)
            else:
                await self._check_is_unedited(destination)
                sent = await destination.send(self._errand(approved.parcel.remote_id))
            found, differences = await self._read_back(destination, sent)
        await self._record.write_until_stored(record_sent, approved.row, sent, found, differences)

    def _check_settings(self, destination: Destination[Any]) -> None:
        approved, present = self._approved.parcel.settings, destination.settings.model_dump(mode="json")
        if approved["kind"] != present["kind"]:
            raise destination.refusal("kind", "it is now of another kind; go back, and approve the post for that")
        if changed := [name for name, value in approved.items() if present.get(name) != value]:
            said = "; ".join(f'{name} was "{approved[name]}", and is "{present.get(name)}"' for name in changed)
            raise NeedsAYes(DESTINATION_CHANGED, f"{self._name}: its settings changed after the approval: {said}.")

    async def _check_is_unedited(self, destination: Destination[Any]) -> None:
        """A post that is already the new one was changed by an earlier try."""
        approved = self._approved
        if not (approved.parcel.remote_id and destination.can_be_read):
            return
        there = await destination.read(approved.parcel.remote_id)
        is_as_shown = there is not None and not (approved.found and readings.edits_since(approved.found, there))
        if not is_as_shown and readings.differences(destination.expected(approved.post), there):
            raise NeedsAYes(EDITED_THERE, f"{self._name}: someone edited or removed the post after the gate read it.")

    async def _retract(self, destination: Destination[Any]) -> Sent:
        run = await self._record.read(runs.get, self._approved.row.run)
        post = (await self._record.read(deliveries.posts_of, run.its_piece))[self._name]
        if post.place != place_of(self._approved.parcel.settings):
            raise destination.refusal("address", "its settings lead elsewhere than the post went; put them back")
        await destination.retract(self._errand(post.remote_id))
        return Sent(post.remote_id, post.url)

    def _errand(self, remote_id: str | None) -> Errand:
        approved, row = self._approved, self._approved.row
        return Errand(
            key=row.key,
            run=row.run,
            digest=row.digest,
            approver=approved.yes.approver or "",
            reason=approved.reason,
            post=approved.post,
            contents=approved.contents,
            remote_id=remote_id,
            notes=row.notes,
            note=self._note,
            forget=self._forget,
        )

    async def _note(self, name: str, value: str) -> str:
        return await self._record.write_until_stored(deliveries.note, self._approved.row.run, self._name, name, value)

    async def _forget(self, name: str) -> None:
        await self._record.write_until_stored(deliveries.forget, self._approved.row.run, self._name, name)

    async def _read_back(self, destination: Destination[Any], sent: Sent) -> tuple[bytes | None, list[str]]:
        """What the post holds, and how that differs from what was sent."""
        if not destination.can_be_read:
            return None, []
        if self._approved.retracts and self._approved.parcel.remote_id is None:
            return None, ["The post was not where it had been put, so nothing was taken down. Look for it there."]
        expected = {} if self._approved.retracts else destination.expected(self._approved.post)
        try:
            there = await destination.read(sent.remote_id)
        except NotDelivered as failure:
            return readings.stored_form(expected), [f"It could not be read back. {failure.detail}"]
        return readings.stored_form(there), readings.differences(expected, there) if expected else []
