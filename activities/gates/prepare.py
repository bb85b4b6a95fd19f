"""The slow part of opening a gate: checks, rendering and the comparison. It holds no lock, and stores nothing.

Whatever fails here would fail again, so it becomes a finding, and the draft still reaches a person.
"""

import asyncio
import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

import anyio.to_thread

from activities.gates.gate_text import GateText, gate_text_for
from copydesk.checks.copy import Copy
from copydesk.checks.draft import CHECKS, WITHOUT_A_BRIEF, Check, check_draft, check_failed
from copydesk.common import child_process, limits
from copydesk.common.clock import now
from copydesk.common.language import length_of
from copydesk.common.text import one_line
from copydesk.config.house_style import PROFILE_ALIASES
from copydesk.desk import Desk
from copydesk.editorial.changes import changes_between, changes_to_file, replaced_whole
from copydesk.editorial.formats.render import EXTENSIONS, render
from copydesk.editorial.markdown.sections import split_heading
from copydesk.editorial.places import placed
from copydesk.models.findings import finding
from copydesk.models.payloads import OpenGate, Question
from copydesk.models.requests import Format
from copydesk.models.views import Change, Finding
from copydesk.record.database import Record

_SOURCE_CHARACTERS_TO_ONE = 50  # Sources are only searched, which is that much quicker.
_LONG_TEXTS = ThreadPoolExecutor(2, "long-texts")  # Their own queue, so that they hold up no other run.

T = TypeVar("T")

log = logging.getLogger(__name__)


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


async def prepare(record: Record, desk: Desk, asked: OpenGate) -> Prepared:
    question = asked.question
    if not (question.draft or question.outline):
        return Prepared()
    shown = await record.read(gate_text_for, desk, asked)
    if shown.copy is None:
        return Prepared(findings=shown.findings, changes=await _changes(shown, from_the_file=False))
    checked = await check(shown.copy, from_chat=shown.from_chat)
    form, file, unrendered = await _rendered(shown.copy, question)
    from_the_file = shown.replaced is not None and form == "md"  # Other files are not in the terms of the text.
    findings = [*shown.findings, *checked, *unrendered]
    return Prepared(
        file=file,
        extension=EXTENSIONS[form],
        findings=await asyncio.to_thread(lambda: [placed(found, shown.text) for found in findings]),
        changes=await _changes(shown, from_the_file=from_the_file),
        title=None if question.call else one_line(split_heading(shown.text)[0] or ""),
        length=await asyncio.to_thread(_length, shown.copy),
        replaced=shown.replaced,
        changes_are_from_the_file=from_the_file,
    )


async def check(copy: Copy, *, from_chat: bool = False) -> list[Finding]:
    checks = WITHOUT_A_BRIEF if from_chat else CHECKS
    ours = [each for each in checks if getattr(each, "__module__", "").startswith("copydesk.")]
    size = len(copy.content) + sum(map(len, copy.supplied)) // _SOURCE_CHARACTERS_TO_ONE
    try:
        findings = await _bounded(partial(check_draft, copy, ours), size)
    except child_process.Failed as failure:
        findings = [finding("checks.failed", detail=str(failure))]
    for added in (each for each in checks if each not in ours):
        findings += await _run_added_check(added, copy)
    return findings


async def _run_added_check(added: Check, copy: Copy) -> list[Finding]:
    """It may need that program's state, so it stays in this process. One that overruns is no longer waited for."""
    with anyio.move_on_after(limits.PREPARING_SECONDS):
        return await anyio.to_thread.run_sync(check_draft, copy, [added], abandon_on_cancel=True)
    return [check_failed(added, f"It takes more than {limits.PREPARING_SECONDS} s.")]


def _length(copy: Copy) -> int:
    return length_of(copy.body)


async def _rendered(copy: Copy, question: Question) -> tuple[Format, bytes, list[Finding]]:
    form, text = copy.request.format or "md", copy.content
    if form == "md" and not _is_read_as_markdown(copy.request.profile, question):
        return form, text.encode(), []
    try:
        rendered = await _bounded(partial(render, text, form, question.title or "", now()), len(text))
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
        return await _bounded(work, max(size, len(shown.text)))
    except child_process.Failed:
        return replaced_whole(shown.text)


async def _bounded(work: Callable[[], T], characters: int) -> T:
    """Raises Failed."""
    try:
        if characters <= limits.SHORT_TEXT_CHARACTERS:
            return await asyncio.to_thread(work)
        return await child_process.run_on(_LONG_TEXTS, work, limits.PREPARING_SECONDS)
    except child_process.Failed as failure:
        log.warning("Work on a draft failed: %s", failure)
        raise
    except Exception as error:
        log.exception("Work on a draft failed.")
        raise child_process.Failed(child_process.cause_of(error)) from error
