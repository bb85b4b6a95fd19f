"""A gate's package, and a run's deliveries, on a terminal."""

from collections.abc import Sequence
from datetime import datetime

from cli.ui.changes import show_changes
from cli.ui.terminal import Terminal
from copydesk.destinations.kinds import address_of
from copydesk.models.views import Delivery, Gate, GateKind, Parcel


def local_time(moment: datetime) -> str:
    return moment.astimezone().strftime("%Y-%m-%d %H:%M:%S %Z")


def show_package(terminal: Terminal, gate: Gate, *, with_meta: bool) -> None:
    if gate.meta and with_meta:
        for name, value in gate.meta.model_dump().items():
            if value:
                label = name.replace("_alt", "'s alt text").capitalize()
                terminal.print(f"{label}: {', '.join(value) if isinstance(value, list) else value}")
    for picture in gate.pictures:
        terminal.print(f"Picture: {picture.name} ({picture.width}×{picture.height}, {picture.bytes:,} bytes)")
    written = {file.path for file in gate.files}
    for file in gate.also_replaces:
        verb = "REPLACES" if file.path in written else "REMOVES"
        terminal.print(f"This {verb} {file.path} ({file.bytes:,} bytes). The record keeps it.", "yellow")
    if gate.for_readers:
        terminal.print(
            "Readers get only the citations that the profile gives them, and none of an unnamed source.", "dim"
        )
    for parcel in gate.parcels:
        terminal.print(_describe(parcel, gate), "bold")
        if parcel.edits:
            terminal.print(f"Changed at {parcel.destination} since it was sent:", "yellow")
            show_changes(terminal, parcel.edits)
    if gate.publish_at:
        terminal.print(f"When: {local_time(gate.publish_at)}", "bold")
    elif gate.kind is GateKind.WRITE and gate.destinations:
        terminal.print("When: as soon as it is approved", "bold")


def _describe(parcel: Parcel, gate: Gate) -> str:
    where = f"{parcel.destination} ({parcel.settings['kind']}, {address_of(parcel.settings)})"
    post = parcel.url or parcel.remote_id
    if gate.kind is GateKind.RETRACT:
        return f"From: {where}: {post}"
    if post:
        return f"To: {where}, in place of {post}"
    how = {"publish": ", as a PUBLIC post", "draft": ", as a draft"}.get(parcel.settings.get("status", ""), "")
    return f"To: {where}{how}"


def show_deliveries(terminal: Terminal, deliveries: Sequence[Delivery]) -> None:
    for each in deliveries:
        at = f" until {local_time(each.at)}" if each.state == "waiting" else ""
        where = f", {each.url or each.remote_id}" if each.remote_id else ""
        terminal.print(f"{each.destination}: {each.state}{at}{where}", "green" if each.state == "sent" else "")
        for line in (*each.differences, *([each.problem.message] if each.problem else [])):
            terminal.print(f"  {line}", "yellow")
