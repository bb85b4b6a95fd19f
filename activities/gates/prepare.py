"""The slow part of opening a gate: checks, rendering and the comparison. It holds no lock, and stores nothing.

Whatever fails here would fail again, so it becomes a finding, and the draft still reaches a person.
"""

import asyncio
from dataclasses import dataclass, field
from functools import partial

from activities.gates.gate_text import GateText, gate_text_for
from copydesk.checks.copy import Copy
from copydesk.checks.report import report_on
from copydesk.common import child_process
from copydesk.common.clock import now
from copydesk.common.language import length_of
from copydesk.common.text import one_line
from copydesk.common.text_work import bounded
from copydesk.config.house_style import PROFILE_ALIASES
from copydesk.desk import Desk
from copydesk.editorial.changes import changes_between, changes_to_file, replaced_whole
from copydesk.editorial.formats.render import EXTENSIONS, render
from copydesk.editorial.markdown.sections import split_heading
from copydesk.editorial.places import placed
from copydesk.models.claims import Claim
from copydesk.models.findings import finding
from copydesk.models.payloads import OpenGate, Question
from copydesk.models.requests import Format
from copydesk.models.views import Change, Finding
from copydesk.record.database import Record


@dataclass(frozen=True)
class Prepared:
    file: bytes = b""
    extension: str = ""
    findings: list[Finding] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    title: str | None = None  # A person may have edited the first line.
    length: int | None = None
    replaced: bytes | None = None  # The file that is there.
    changes_are_from_the_file: bool = False
    claims: list[Claim] | None = None


async def prepare(record: Record, desk: Desk, asked: OpenGate) -> Prepared:
    question = asked.question
    if not (question.draft or question.outline):
        return Prepared()
    shown = await record.read(gate_text_for, desk, asked)
    if shown.copy is None:
        return Prepared(findings=shown.findings, changes=await _changes(shown, from_the_file=False))
    checked = await report_on(shown.copy, from_chat=shown.from_chat)
    form, file, unrendered = await _rendered(shown.copy, question)
    from_the_file = shown.replaced is not None and form == "md"  # Other files are not in the terms of the text.
    findings = [*shown.findings, *checked.findings, *unrendered]
    return Prepared(
        file=file,
        extension=EXTENSIONS[form],
        findings=await asyncio.to_thread(lambda: [placed(found, shown.text) for found in findings]),
        changes=await _changes(shown, from_the_file=from_the_file),
        title=None if question.call else one_line(split_heading(shown.text)[0] or ""),
        length=await asyncio.to_thread(_length, shown.copy),
        replaced=shown.replaced,
        changes_are_from_the_file=from_the_file,
        claims=checked.claims,
    )


def _length(copy: Copy) -> int:
    return length_of(copy.body)


async def _rendered(copy: Copy, question: Question) -> tuple[Format, bytes, list[Finding]]:
    form, text = copy.request.format or "md", copy.content
    if form == "md" and not _is_read_as_markdown(copy.request.profile, question):
        return form, text.encode(), []
    try:
        rendered = await bounded(partial(render, text, form, question.title or "", now()), len(text))
    except child_process.Failed as failure:
        code = "format.unchecked" if form == "md" else "format.failed"
        return "md", text.encode(), [finding(code, format=form, detail=str(failure))]
    return form, rendered.content, rendered.findings


def _is_read_as_markdown(profile: str, question: Question) -> bool:
    """A Xiaohongshu post is pasted as plain text, and a chat may write any kind of text file."""
    if question.call and question.draft and question.draft.path:
        return question.draft.path.lower().endswith((".md", ".markdown"))
    return PROFILE_ALIASES.get(profile, profile.casefold()) != "xiaohongshu"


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
