"""What a decision at a write gate changes in its run's package."""

from collections.abc import Sequence

from sqlalchemy import Connection

from copydesk.common import limits
from copydesk.common.text import sha256
from copydesk.destinations.kinds import check_known
from copydesk.editorial.pictures import PictureBytes
from copydesk.errors import Invalid
from copydesk.models.package import HandEdit, PackageEdit
from copydesk.models.requests import Decision
from copydesk.models.settings import Settings
from copydesk.models.views import GateKind
from copydesk.record import blobs, packages
from copydesk.record.gates import GateRow
from copydesk.record.runs import RunRow


def package_edit_for(
    db: Connection, settings: Settings, run: RunRow, gate: GateRow, decision: Decision, pictures: Sequence[PictureBytes]
) -> PackageEdit | None:
    edit = PackageEdit(
        meta=decision.meta,
        pictures=[each.picture for each in pictures],
        destinations=decision.destinations,
        publish_at=decision.publish_at,
    )
    if gate.kind is not GateKind.WRITE or run.kind != "article":
        if edit != PackageEdit():
            raise Invalid("invalid_decision", "A file that a chat writes has no package; submit it as a draft instead.")
        return None
    if decision.pictures and not pictures:  # Only a client reads pictures, and a raw signal has passed through none.
        raise Invalid("invalid_decision", "A signal cannot add a picture; use the API or `copydesk edit --picture`.")
    check_known(decision.destinations or [], settings)
    if pictures and len(packages.of(db, gate.run).edited(edit).pictures) > limits.PICTURES:
        raise Invalid("invalid_decision", f"A run takes {limits.PICTURES} pictures; leave some out.")
    for each in pictures:
        blobs.put(db, each.content)
    if decision.content is not None and gate.subject.text:
        edit.by_hand = HandEdit(before=gate.subject.text, after=sha256(decision.content.encode()))
    return None if edit == PackageEdit() else edit
