"""The slow part of opening a gate: checks, rendering and the comparison. It holds no lock, and stores nothing."""

import logging
from dataclasses import dataclass, field

from sqlalchemy import Connection

from copydesk.checks.changes import changes_between
from copydesk.checks.draft import check_draft
from copydesk.formats.rendering import EXTENSIONS, render
from copydesk.models.messages import OpenGate
from copydesk.models.views import Change, Finding
from copydesk.record import blobs, gates, runs
from copydesk.record.tables import now

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Prepared:
    file: bytes = b""
    extension: str = ""
    findings: list[Finding] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)


def prepare(db: Connection, asked: OpenGate) -> Prepared:
    question = asked.question
    if (version := question.draft.sha256 if question.draft else question.outline) is None:
        return Prepared()
    text, earlier = blobs.get(db, version).decode(), gates.version_before(db, asked.run, question.kind, version)
    changes = changes_between(blobs.get(db, earlier).decode(), text) if earlier else []
    if question.draft is None:
        return Prepared(changes=changes)
    request = runs.request_of(db, asked.run)
    findings = check_draft(text, request)
    try:
        rendered = render(text, request.format, question.title or "", now())
    except Exception:  # Trying again would fail again, and keep the draft from ever reaching a person.
        log.exception("Cannot render the draft of %s as %s", asked.run, request.format)
        failed = Finding(
            check="format", message=f"The draft could not be made into {request.format}, so it is Markdown."
        )
        return Prepared(text.encode(), EXTENSIONS["md"], [*findings, failed], changes)
    return Prepared(rendered.content, EXTENSIONS[request.format], findings + rendered.findings, changes)
