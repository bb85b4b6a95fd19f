"""The slow part of opening a gate: checks, rendering and the comparison. It holds no lock, and stores nothing.

Whatever fails here would fail again, so it becomes a finding, and the draft still reaches a person.
"""

import asyncio
from dataclasses import dataclass, field
from functools import partial
from typing import Literal

from sqlalchemy import Connection

from activities.gates import publishing_gates
from activities.gates.gate_text import GateText, gate_text_for
from activities.gates.package import assembled_for, parcels_for
from activities.gates.parcels import Parcels
from copydesk.checks.copy import Copy
from copydesk.checks.report import report_on
from copydesk.common import child_process
from copydesk.common.clock import now
from copydesk.common.language import length_of
from copydesk.common.text import one_line
from copydesk.common.text_work import bounded
from copydesk.desk import Desk
from copydesk.editorial.changes import changes_between, changes_to_file, replaced_whole
from copydesk.editorial.formats.render import render
from copydesk.editorial.markdown.sections import split_heading
from copydesk.editorial.places import placed
from copydesk.models.claims import Claim
from copydesk.models.findings import finding
from copydesk.models.payloads import OpenGate, Question
from copydesk.models.views import Change, Finding, GateKind, Subject
from copydesk.package.assembly import Assembled
from copydesk.record.database import Record
from copydesk.rules.waiting_drafts import RuleFindings, ToCheck


@dataclass(frozen=True)
class Prepared:
    assembled: Assembled | None = None
    findings: list[Finding] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    title: str | None = None  # A person may have edited the first line.
    length: int | None = None
    shown: GateText | None = None
    changes_from: Literal["last_round", "file", "published"] = "last_round"
    claims: list[Claim] | None = None
    parcels: Parcels = field(default_factory=Parcels)
    of_rules: RuleFindings = field(default_factory=RuleFindings)
    subject: Subject | None = None  # Whole, for a gate that names no file.


async def prepare(record: Record, desk: Desk, asked: OpenGate) -> Prepared:
    question = asked.question
    if question.kind in (GateKind.DELIVERY, GateKind.RETRACT):
        subject, parcels = await publishing_gates.subject_for(record, desk, asked)
        return Prepared(subject=subject, parcels=parcels)
    if not (question.draft or question.outline):
        return Prepared()
    shown, against_rules = await record.read(_to_show, desk, asked)
    if shown.copy is None:
        return Prepared(findings=shown.findings, changes=await _changes(shown, from_the_file=False))
    checked = await report_on(shown.copy, from_chat=shown.from_chat)
    if shown.from_chat:
        assembled = await _file_of_a_chat(shown.copy, question)
    else:
        assembled = await assembled_for(record, desk, shown, shown.copy, question.title or "")
    parcels = await parcels_for(record, desk, asked.run, shown.package, assembled)
    is_the_text_itself = assembled.file == shown.text.encode()  # Other files are not in the terms of the text.
    from_the_file = shown.replaced is not None and is_the_text_itself and not shown.package.published
    findings = [*shown.findings, *checked.findings, *assembled.findings, *parcels.findings]
    findings, length = await asyncio.to_thread(_placed_and_length, findings, shown.copy)
    return Prepared(
        assembled=assembled,
        findings=findings,
        changes=await _changes(shown, from_the_file=from_the_file),
        title=None if question.call else one_line(split_heading(shown.text)[0] or ""),
        length=length,
        shown=shown,
        changes_from="file" if from_the_file else "published" if shown.package.published else "last_round",
        claims=checked.claims,
        parcels=parcels,
        of_rules=await asyncio.to_thread(against_rules.checked) if against_rules.as_of else RuleFindings(),
    )


def _to_show(db: Connection, desk: Desk, asked: OpenGate) -> tuple[GateText, ToCheck]:
    shown = gate_text_for(db, desk, asked)
    return shown, ToCheck.of(db, asked.run, shown.text)


def _placed_and_length(findings: list[Finding], copy: Copy) -> tuple[list[Finding], int]:
    return [placed(found, copy.content) for found in findings], length_of(copy.body)


async def _file_of_a_chat(copy: Copy, question: Question) -> Assembled:
    """It has no package, and may be any kind of text file."""
    text, path = copy.content, (question.draft.path if question.draft else None) or ".md"
    findings = []
    if path.lower().endswith((".md", ".markdown")):
        try:
            findings = (await bounded(partial(render, text, "md", question.title or "", now()), len(text))).findings
        except child_process.Failed as failure:
            findings = [finding("format.unchecked", format="md", detail=str(failure))]
    return Assembled("md", text.encode(), findings=findings)


async def _changes(shown: GateText, *, from_the_file: bool) -> list[Change]:
    if from_the_file and shown.replaced is not None:
        work, size = partial(changes_to_file, shown.replaced, shown.text), len(shown.replaced)
    elif shown.earlier is not None:
        work, size = partial(changes_between, shown.earlier, shown.text), len(shown.earlier)
    else:
        return []
    try:
        return await bounded(work, max(size, len(shown.text)))
    except child_process.Failed:
        return replaced_whole(shown.text)
