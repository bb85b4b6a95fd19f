"""What the record says about a text that is about to be shown: what it follows, and what was said of it."""

from contextlib import suppress
from dataclasses import dataclass, field

from sqlalchemy import Connection

from copydesk.checks.copy import Copy
from copydesk.common.text import sha256
from copydesk.config.house_style import HouseStyle
from copydesk.desk import Desk
from copydesk.errors import DeskError
from copydesk.gate.on_disk import current_bytes
from copydesk.models.findings import finding, is_a_remark
from copydesk.models.package import Package
from copydesk.models.payloads import Draft, OpenGate, Question
from copydesk.models.requests import Action, RunRequest
from copydesk.models.settings import Profile, Style
from copydesk.models.views import Finding, GateKind
from copydesk.record import blobs, gates, packages, runs, sources, transcript
from copydesk.record.runs import RunRow

_OF_A_WHOLE_VERSION = ("truncated", "cut", "repetition.removed", "length.sources", "review.missing")


@dataclass(frozen=True)
class GateText:
    text: str
    earlier: str | None  # What a person last decided on.
    findings: list[Finding]
    copy: Copy | None = None  # An outline is not checked.
    replaced: bytes | None = None
    from_chat: bool = False
    package: Package = field(default_factory=Package)
    draft: Draft | None = None  # As the workflow asked, but with the path of the file that the piece already has.


def gate_text_for(db: Connection, desk: Desk, asked: OpenGate) -> GateText:
    question = asked.question
    version = question.draft.sha256 if question.draft else question.outline or ""
    text, before = blobs.get(db, version).decode(), gates.before(db, asked.run, asked.number, question)
    decided = next((gate for gate in before if gate.state == gates.GateState.DECIDED), None)
    # If nobody has decided yet, a text may still have changed with its sources while its gate was open.
    shown = (decided or before[-1]).subject.text if before else version
    earlier = None if shown in (None, version) else blobs.get(db, shown or "").decode()
    in_vain = decided is not None and shown == version and gates.change_asked_for(db, decided) is Action.REVISE
    findings = [finding("unchanged")] if in_vain else []
    if question.draft is None:
        return GateText(text, earlier, findings)
    run = runs.get(db, asked.run)
    copy, about_the_settings = _copy_of(db, desk, run, text)
    findings += [*_remarks(db, run, question, question.draft, text), *about_the_settings]
    from_chat = run.kind == "chat"
    package, draft = packages.of(db, asked.run), question.draft
    if package.published:
        earlier = blobs.get(db, package.published).decode()
    if not package.written:
        return GateText(text, earlier, findings, copy, _file_to_replace(desk, draft), from_chat, package, draft)
    own = package.written[0]
    draft = draft.model_copy(update={"path": own.path, "replace": True})
    replaced = _file_to_replace(desk, draft, own.bytes)
    if replaced is not None and sha256(replaced) != own.sha256:
        findings.append(finding("path.edited", path=own.path))
    return GateText(text, earlier, findings, copy, replaced, from_chat, package, draft)


def copy_to_check(db: Connection, desk: Desk, run: str, text: str) -> tuple[Copy, list[Finding]]:
    return _copy_of(db, desk, runs.get(db, run), text)


def _copy_of(db: Connection, desk: Desk, run: RunRow, text: str) -> tuple[Copy, list[Finding]]:
    request = _request_of(db, run)
    try:
        house, findings = HouseStyle.of(desk, request.profile), []
    except DeskError as error:  # The draft must reach a person, and mended settings are not worth waiting for.
        house, findings = HouseStyle(Profile(), Style()), [finding("settings", detail=error.detail)]
    return Copy(text, request, house, sources.of(db, run.id)), findings


def _request_of(db: Connection, run: RunRow) -> RunRequest:
    if run.kind == "article":
        return runs.request_of(db, run.id)
    # A chat's file is written as Markdown, in answer to the last message.
    message = transcript.last_said(db, run.id, run.turns_asked, "user") or ""
    return RunRequest.model_construct(**dict(runs.terms_of(db, run.id)), brief=message, format="md")


def _remarks(db: Connection, run: RunRow, question: Question, draft: Draft, text: str) -> list[Finding]:
    """They belong to a text, so they go with it through a reopening, and come back with it after an edit is undone."""
    remarks = [*question.findings, *draft.findings]
    if same := gates.last_to_show(db, run.id, draft.sha256):
        remarks += [found for found in same.subject.findings if found.code in _OF_A_WHOLE_VERSION]
    if run.reopened_from and not gates.has_revised(db, run.id, GateKind.WRITE):
        remarks += _left_by(db, runs.get(db, run.reopened_from), draft.sha256)
    remarks.sort(key=lambda found: found.code in _OF_A_WHOLE_VERSION)  # One order, whichever way they came.
    # What a reviewer said of a passage goes when a person edits that passage away.
    standing = (found.model_copy(update={"places": []}) for found in remarks if (found.quote or "") in text)
    return list({found.model_dump_json(): found for found in standing}.values())


def _left_by(db: Connection, closed: RunRow, version: str) -> list[Finding]:
    last = gates.latest(db, closed.id, GateKind.WRITE)
    if last is None and closed.reopened_from:
        return _left_by(db, runs.get(db, closed.reopened_from), version)
    if closed.findings is not None:  # A rewrite has no gate.
        findings = closed.findings
    elif last and closed.draft in (last.subject.text, gates.edited_to(db, last)):
        findings = last.subject.findings
    elif closed.kind == "article" and runs.request_of(db, closed.id).review:
        findings = [finding("review.missing")]
    else:
        findings = []
    is_edited = version != closed.draft
    return [each for each in findings if is_a_remark(each) and not (is_edited and each.code in _OF_A_WHOLE_VERSION)]


def _file_to_replace(desk: Desk, draft: Draft, expected_bytes: int = 0) -> bytes | None:
    with suppress(DeskError):  # Opening the gate meets the same refusal, and says so.
        return current_bytes(desk.output.locate(draft.path), expected_bytes) if draft.path and draft.replace else None
    return None
