"""Assembling an article's package for its write gate."""

from contextlib import suppress
from functools import partial

from sqlalchemy import Connection

from activities.gates.gate_text import GateText
from activities.gates.parcels import Parcels, add_parcel, posts_of
from copydesk.checks.copy import Copy
from copydesk.common import child_process
from copydesk.common.clock import now
from copydesk.common.text import sha256
from copydesk.common.text_work import bounded
from copydesk.desk import Desk
from copydesk.destinations.kinds import destination_class, place_of
from copydesk.editorial.pictures import PictureBytes
from copydesk.errors import DeskError
from copydesk.models.findings import finding
from copydesk.models.package import Package
from copydesk.models.views import Finding
from copydesk.package.assembly import Assembled, Order, assemble
from copydesk.package.authorship import Authorship
from copydesk.record import blobs, deliveries, packages, runs
from copydesk.record.database import Record


async def assembled_for(record: Record, desk: Desk, shown: GateText, copy: Copy, title: str) -> Assembled:
    package = shown.package
    is_plain = not (package.pictures or package.hand_edits)
    given, by_hand = ({}, []) if is_plain else await record.read(_pictures_and_edits, package)
    request = f"{copy.request.brief}\n{copy.request.own_text or ''}" if package.is_a_persons_request else ""
    authorship, kinds = Authorship([("", request), *by_hand]), _kinds(desk, package.destinations)
    order = Order(copy, title, package, given, desk.sources, authorship, kinds, now())
    try:
        return await bounded(partial(assemble, order), len(copy.content))
    except child_process.Failed as failure:
        form = copy.request.format or "md"
        findings = [finding("format.unchecked" if form == "md" else "format.failed", format=form, detail=str(failure))]
        findings += [finding("destination.unrendered")] if package.destinations else []
        return Assembled("md", copy.content.encode(), findings=findings)


def _pictures_and_edits(db: Connection, package: Package) -> tuple[dict[str, PictureBytes], list[tuple[str, str]]]:
    edits = [(blobs.get(db, each.before).decode(), blobs.get(db, each.after).decode()) for each in package.hand_edits]
    return packages.pictures_of(db, package), edits


def _kinds(desk: Desk, names: list[str]) -> dict[str, str]:
    with suppress(DeskError):  # The gate has a finding that says so if the settings are broken.
        known = desk.settings().destinations if names else {}
        return {name: known[name].kind for name in names if name in known}
    return {}


async def parcels_for(record: Record, desk: Desk, run: str, package: Package, assembled: Assembled) -> Parcels:
    parcels = Parcels()
    for name in package.destinations:
        if packed := assembled.posts.get(name):
            post = packed.post.model_dump_json().encode()
            parcels.contents += [post, *packed.contents.values()]
            await add_parcel(parcels, record, desk, run, name, sha256(post), list(packed.contents))
            parcels.findings += await record.read(_if_its_slug_is_taken, run, parcels, name, packed.post.meta.slug)
        elif assembled.meta:
            parcels.findings.append(finding("destination.unknown", destination=name))
    if package.written:
        posts = await record.read(posts_of, run)
        left = [name for name, post in posts.items() if post.is_out and name not in package.destinations]
        parcels.findings += [finding("destination.left", destination=name) for name in left]
    if package.publish_at and package.publish_at < now():
        parcels.findings.append(finding("schedule.passed"))
    return parcels


def _if_its_slug_is_taken(db: Connection, run: str, parcels: Parcels, name: str, slug: str | None) -> list[Finding]:
    """By another of this desk's posts. Any other's is found when the destination is asked, after the yes."""
    parcel = next((each for each in parcels.items if each.destination == name), None)
    if parcel is None or not destination_class(parcel.settings["kind"]).has_slugs:
        return []
    other = deliveries.other_with_the_slug(db, runs.get(db, run).its_piece, place_of(parcel.settings), slug)
    return [finding("destination.slug", destination=name, slug=slug)] if other else []
