"""What a delivery gate, or the gate of a retraction, shows."""

from sqlalchemy import Connection

from activities.gates.parcels import Parcels, add_parcel
from copydesk.desk import Desk
from copydesk.gate.deliveries import parcel_for
from copydesk.models.findings import finding
from copydesk.models.payloads import OpenGate
from copydesk.models.views import GateKind, Parcel, Subject
from copydesk.record import deliveries, gates, runs
from copydesk.record.database import Record


async def subject_for(record: Record, desk: Desk, asked: OpenGate) -> tuple[Subject, Parcels]:
    question, parcels = asked.question, Parcels()
    subject, posts = await record.read(_as_approved, asked)
    for name, post, attached in posts:
        await add_parcel(parcels, record, desk, asked.run, name, post, attached)
    findings = parcels.findings
    if (await record.read(runs.get, asked.run)).purpose == "retraction":  # Nothing is overwritten, or made anew.
        findings = [
            finding("destination.not_there", **found.params) if found.code == "destination.gone" else found
            for found in findings
            if found.code != "destination.edited"
        ]
    asking = {"kind": question.kind, "error": question.error, "back_to": question.back_to}
    destinations = [name for name, _, _ in posts]
    shown = {"destinations": destinations, "parcels": parcels.items, "findings": findings}
    return subject.model_copy(update=asking | shown), parcels


def _as_approved(db: Connection, asked: OpenGate) -> tuple[Subject, list[tuple[str, str, list[str]]]]:
    """The text that the gate is about, and each destination with the hashes of its post and its attachments."""
    text = runs.get(db, asked.run).draft
    if (error := asked.question.error) is None:
        out = deliveries.posts_to_retract(db, runs.get(db, asked.run).its_piece)
        return Subject(kind=GateKind.RETRACT, source=text), [(name, post.sha256, []) for name, post in out.items()]
    row = deliveries.of(db, asked.run)[error.params["destination"]]
    approved = gates.by_number(db, asked.run, row.gate_number)
    assert approved is not None, "a delivery is planned by a gate"
    parcel: Parcel | None = parcel_for(approved, row.destination)
    subject = Subject(kind=GateKind.DELIVERY, source=text, **approved.subject.model_dump(include={"meta", "pictures"}))
    return subject, [(row.destination, row.sha256, parcel.attached if parcel else [])]
