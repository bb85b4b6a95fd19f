"""The slow part of opening a gate: checks, rendering and the comparison. It holds no lock, and stores nothing."""

import logging
from contextlib import suppress
from dataclasses import dataclass, field

from sqlalchemy import Connection

from copydesk import limits
from copydesk.checks.changes import changes_between
from copydesk.checks.copy import Copy
from copydesk.checks.draft import WITHOUT_A_BRIEF, check_draft
from copydesk.checks.sections import split_heading
from copydesk.desk import Desk
from copydesk.errors import DeskError
from copydesk.findings import finding
from copydesk.formats.rendering import EXTENSIONS, render
from copydesk.gate.writing import current_bytes
from copydesk.house import PROFILE_ALIASES, House
from copydesk.models.messages import OpenGate, Question
from copydesk.models.views import Change, Finding
from copydesk.record import blobs, gates, runs, sources
from copydesk.record.tables import now
from copydesk.settings import Profile, Style
from copydesk.text import one_line

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Prepared:
    file: bytes = b""
    extension: str = ""
    findings: list[Finding] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    title: str | None = None  # A person may have edited the first line.


def prepare(db: Connection, desk: Desk, asked: OpenGate) -> Prepared:
    question = asked.question
    if (version := question.draft.sha256 if question.draft else question.outline) is None:
        return Prepared()
    text, earlier = blobs.get(db, version).decode(), gates.version_before(db, asked.run, question, version)
    before = blobs.get(db, earlier).decode() if earlier else _text_to_replace(desk, question)
    changes = changes_between(before, text) if before else []
    findings = []
    if gates.was_revised_in_vain(db, asked.run, question.kind, asked.number, version):
        changes, findings = [], [finding("unchanged")]
    if question.draft is None:
        return Prepared(findings=findings, changes=changes)
    # What a reviewer said of a passage goes when a person edits that passage away.
    standing = [found for found in (*question.findings, *question.draft.findings) if (found.quote or "") in text]
    findings += [*standing, *checked(db, desk, asked.run, text)]
    title = None if question.call else one_line(split_heading(text)[0] or "")
    request = runs.request_of(db, asked.run)
    form = request.format or "md"
    try:
        rendered = render(text, form, question.title or "", now())
    except Exception:  # Trying again would fail again, and keep the draft from ever reaching a person.
        log.exception("Cannot render the draft of %s as %s", asked.run, form)
        failed = finding("format.failed", format=form)
        return Prepared(text.encode(), EXTENSIONS["md"], [*findings, failed], changes)
    if form != "md" or _is_read_as_markdown(request.profile, question):
        findings += rendered.findings
    return Prepared(rendered.content, EXTENSIONS[form], findings, changes, title)


def _is_read_as_markdown(profile: str, question: Question) -> bool:
    """A Xiaohongshu post is pasted as plain text, and a chat may write any kind of text file."""
    if question.call and question.draft and question.draft.path:
        return question.draft.path.lower().endswith((".md", ".markdown"))
    return PROFILE_ALIASES.get(profile, profile.casefold()) != "xiaohongshu"


def _text_to_replace(desk: Desk, question: Question) -> str | None:
    """When an agent rewrites a file, the version before is the file."""
    with suppress(DeskError, UnicodeDecodeError):
        if question.call and question.draft and question.draft.path:
            return (current_bytes(desk.output.locate(question.draft.path)) or b"")[: limits.CONTENT_BYTES].decode()
    return None


def checked(db: Connection, desk: Desk, run: str, text: str) -> list[Finding]:
    request = runs.request_of(db, run)
    try:
        house, findings = House.of(desk, request.profile), []
    except DeskError as error:  # The draft must reach a person, and mended settings are not worth waiting for.
        house = House(Profile(), Style())
        findings = [finding("settings", detail=error.detail)]
    checks = WITHOUT_A_BRIEF if runs.get(db, run).kind == "chat" else None
    return findings + check_draft(Copy(text, request, house, sources.of(db, run)), checks)
