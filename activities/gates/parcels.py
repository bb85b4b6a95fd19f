"""A gate's parcels: each destination's post and settings, and how the post that it would replace stands now."""

import asyncio
from collections.abc import Sequence
from contextlib import aclosing
from dataclasses import dataclass, field

from sqlalchemy import Connection

from copydesk.common.text import sha256
from copydesk.desk import Desk
from copydesk.destinations import readings
from copydesk.destinations.destination import Reading
from copydesk.destinations.kinds import destination_named, place_of
from copydesk.errors import DeskError
from copydesk.models.findings import finding
from copydesk.models.views import Finding, Parcel
from copydesk.record import blobs, deliveries, runs
from copydesk.record.database import Record
from copydesk.record.deliveries import PostRow

_SECONDS_TO_LOOK = 20
_MOST_EDITS_SHOWN = 200


@dataclass
class Parcels:
    items: list[Parcel] = field(default_factory=list)
    contents: list[bytes] = field(default_factory=list)  # To be stored with the gate.
    findings: list[Finding] = field(default_factory=list)


def posts_of(db: Connection, run: str) -> dict[str, PostRow]:
    return deliveries.posts_of(db, runs.get(db, run).its_piece)


async def add_parcel(
    parcels: Parcels, record: Record, desk: Desk, run: str, name: str, post: str, attached: Sequence[str]
) -> None:
    try:
        destination = destination_named(desk, name)
    except DeskError:
        parcels.findings.append(finding("destination.unknown", destination=name))
        return
    settings = destination.settings.model_dump(mode="json")
    parcel = Parcel(destination=name, settings=settings, sha256=post, attached=list(attached))
    parcels.items.append(parcel)
    earlier = (await record.read(posts_of, run)).get(name)
    if earlier is None or earlier.place != place_of(settings):
        return
    parcel.remote_id, parcel.url, parcel.found = earlier.remote_id, earlier.url, earlier.found
    if not destination.can_be_read:
        return
    try:
        async with aclosing(destination), asyncio.timeout(_SECONDS_TO_LOOK):
            there = await destination.read(earlier.remote_id)
    except Exception as error:  # Whatever a destination does, the draft must reach a person.
        detail = error.detail if isinstance(error, DeskError) else f"It gave no usable answer ({type(error).__name__})."
        parcels.findings.append(finding("destination.unread", destination=name, detail=detail))
    else:
        await _compare(parcels, record, parcel, earlier, there)


async def _compare(parcels: Parcels, record: Record, parcel: Parcel, earlier: PostRow, there: Reading | None) -> None:
    if there is None:
        parcel.remote_id = parcel.url = parcel.found = None
        if earlier.is_out:
            parcels.findings.append(finding("destination.gone", destination=parcel.destination))
        return
    parcels.contents.append(found := readings.stored_form(there))
    parcel.found = sha256(found)
    if earlier.found:
        as_sent = await record.read(blobs.get, earlier.found)
        parcel.edits = (await asyncio.to_thread(readings.edits_since, as_sent, there))[:_MOST_EDITS_SHOWN]
    if parcel.edits:
        parcels.findings.append(finding("destination.edited", destination=parcel.destination))
