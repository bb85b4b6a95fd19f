"""A delivery's life in the record: planned by a yes, and then sent, failed or withdrawn."""

from datetime import datetime
from secrets import token_hex

from sqlalchemy import Connection

from copydesk.common.clock import now
from copydesk.destinations.destination import SENDING, Sent
from copydesk.destinations.kinds import place_of
from copydesk.models.halts import MAY_HAVE_ARRIVED
from copydesk.models.requests import Action
from copydesk.models.views import GateKind, Halt, Parcel
from copydesk.record import audit, blobs, deliveries, events, gates, packages, runs, stories
from copydesk.record.audit import DELIVER, NOBODY, UNPUBLISH, Act
from copydesk.record.deliveries import DeliveryRow, PostRow
from copydesk.record.gates import GateRow

_BY_A_PERSON = "A person said that it arrived, and it was not read back."


def plan(db: Connection, gate: GateRow) -> None:
    """For a write gate whose files are written, or a retraction that is approved."""
    subject, earlier = gate.subject, deliveries.of(db, gate.run)
    withdraw_unfinished(db, gate.run)
    for name in subject.destinations:
        parcel, before = parcel_for(gate, name), earlier.get(name)
        if not (before and parcel and _has_sent(before, parcel)):
            deliveries.put(db, _waiting(gate, name, before, subject.publish_at or now()))
    runs.update(db, gate.run, publish_at=subject.publish_at)


def parcel_for(gate: GateRow, destination: str) -> Parcel | None:
    return next((parcel for parcel in gate.subject.parcels if parcel.destination == destination), None)


def _has_sent(row: DeliveryRow, parcel: Parcel) -> bool:
    is_the_same = (row.sha256, row.place, row.remote_id) == (parcel.sha256, place_of(parcel.settings), parcel.remote_id)
    return row.state == "sent" and is_the_same and not parcel.edits


def _waiting(gate: GateRow, destination: str, before: DeliveryRow | None, at: datetime) -> DeliveryRow:
    """It goes on from an earlier yes whose tries did not end, since one of them may have left something there."""
    parcel = parcel_for(gate, destination)
    place = place_of(parcel.settings) if parcel else ""
    unended = before if before and before.state != "sent" and before.place == place else None
    return DeliveryRow(
        run=gate.run,
        destination=destination,
        gate_number=gate.number,
        digest=gate.digest,
        kind=parcel.settings["kind"] if parcel else "",
        place=place,
        sha256=parcel.sha256 if parcel else "",
        key=unended.key if unended else token_hex(16),
        notes=unended.notes if unended else {},
        state="waiting",
        remote_id=parcel.remote_id if parcel else None,
        url=parcel.url if parcel else None,
        differences=[],
        problem=None,
        at=at,
    )


def follow_the_answer(db: Connection, gate: GateRow, action: Action) -> None:
    """In the transaction in which a decision counts."""
    if gate.kind is GateKind.RETRACT and action is Action.APPROVE:
        plan(db, gate)
    elif gate.kind is GateKind.DELIVERY and gate.subject.error:
        row = deliveries.of(db, gate.run)[gate.subject.destinations[0]]
        if action is Action.ARRIVED:
            record_sent(db, row, Sent(row.remote_id or gate.run, row.url), None, [_BY_A_PERSON])
        elif action is Action.APPROVE:
            deliveries.put(db, _waiting(gate, row.destination, row, now()))
            if gate.subject.error.code == MAY_HAVE_ARRIVED:
                deliveries.forget(db, row.run, row.destination, SENDING)


def record_sent(db: Connection, row: DeliveryRow, sent: Sent, found: bytes | None, differences: list[str]) -> None:
    """Even if the run was ended meanwhile: the post is out, and the record has to say so."""
    run, present = runs.get(db, row.run), deliveries.of(db, row.run)[row.destination]
    is_a_retraction = run.purpose == "retraction"
    if present.state == "sent" or (is_a_retraction and present.state == "withdrawn"):
        return
    where = {"remote_id": sent.remote_id, "url": sent.url}
    state = "withdrawn" if is_a_retraction else "sent"
    deliveries.update(
        db, run.id, row.destination, state=state, differences=differences, problem=None, at=now(), **where
    )
    written = gates.last_written(db, run.id)
    meta = written.subject.meta if written else None
    post = PostRow(
        **row.model_dump(include={"destination", "run", "place", "sha256"}),
        **where,
        piece=run.its_piece,
        found=blobs.put(db, found) if found else None,
        is_out=not is_a_retraction,
        slug=meta.slug if meta else None,
    )
    deliveries.put_post(db, post)
    if is_a_retraction:
        for member in stories.of_its_piece(db, run):
            deliveries.update(db, member.id, row.destination, state="withdrawn")
    elif meta:
        kept = packages.kept_of(meta)
        packages.store(db, run.id, packages.of(db, run.id).model_copy(update={"kept": kept}))
    act = Act(run.id, UNPUBLISH if is_a_retraction else DELIVER, NOBODY, digest=row.digest)
    audit.append(db, act, destination=row.destination, post=row.sha256, differences=len(differences) or None, **where)
    events.add(db, run.id, "delivery", destination=row.destination, state=state, **where)


def record_failed(db: Connection, row: DeliveryRow, problem: Halt) -> None:
    present = deliveries.of(db, row.run)[row.destination]
    if not present.is_unfinished or present.problem == problem:
        return
    deliveries.update(db, row.run, row.destination, state="failed", problem=problem, at=now())
    action = UNPUBLISH if runs.get(db, row.run).purpose == "retraction" else DELIVER
    act = Act(row.run, action, NOBODY, digest=row.digest)
    audit.append(db, act, refused=problem.code, destination=row.destination, cause=problem.params.get("why"))
    events.add(db, row.run, "delivery", destination=row.destination, state="failed")


def withdraw_unfinished(db: Connection, run: str) -> None:
    """One that failed keeps its problem, and one whose answer is missing is said to be in doubt."""
    for row in deliveries.of(db, run).values():
        if row.is_unfinished:
            doubt = ["It was being sent, and may have arrived."] if SENDING in row.notes else []
            is_a_retraction = runs.get(db, run).purpose == "retraction"
            state = "failed" if is_a_retraction else "withdrawn"  # There, "withdrawn" would say that the post is gone.
            deliveries.update(db, run, row.destination, state=state, differences=doubt, at=now())


def are_all_sent(db: Connection, gate: GateRow) -> bool:
    rows = deliveries.of(db, gate.run) if gate.subject.destinations else {}
    return all(name in rows and rows[name].state == "sent" for name in gate.subject.destinations)
