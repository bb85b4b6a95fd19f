"""The article step in its three forms: one call, one of several towards a length, or a revision."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import Connection

from activities.article.manuscript import Manuscript, Writer
from activities.article.prompt_variables import variables_for
from activities.article.revision_notes import findings_to_mend
from activities.model import replies
from activities.model.faults import Fault
from activities.model.task import ParsedReply, Reply, Task
from copydesk.common.language import length_of
from copydesk.common.text import sha256
from copydesk.config.house_style import HouseStyle
from copydesk.editorial.frame import Frame
from copydesk.editorial.length.wanted import length_wanted
from copydesk.editorial.line_ends import with_line_ends_of
from copydesk.editorial.markdown.emphasis import with_emphasis_mended
from copydesk.editorial.markdown.sections import split_heading
from copydesk.editorial.passage import with_passage_replaced
from copydesk.editorial.punctuation import with_punctuation_mended
from copydesk.editorial.sources.source import Source
from copydesk.models.findings import finding
from copydesk.models.payloads import Draft
from copydesk.models.place import Place
from copydesk.models.settings import Style
from copydesk.models.steps import (
    DraftSoFar,
    DraftStep,
)
from copydesk.models.views import Finding
from copydesk.record import blobs, runs, sources

# How much of the sections before a call is shown, for each word of `one_call_length`. The outline stands for the rest.
_CONTEXT_CHARACTERS_FOR_A_WORD = 15
_AROUND_A_PASSAGE = 600
_SOURCE_TOKENS_FOR_A_PASSAGE = 600
_LEAST_SHARE_KEPT = 0.5  # With less, the model probably sent only what it had mended.
_TRUNCATED = finding("truncated")


def article_task(writer: Writer, db: Connection, house: HouseStyle, step: DraftStep) -> Task[DraftSoFar]:
    variables = variables_for(db, house, step.run, step)
    material, previous = sources.of(db, step.run), variables["previous"]
    request, to_mend = runs.request_of(db, step.run), findings_to_mend(db, step.run, step.revision)
    listed = [] if request.draft else material  # A brought draft's list of sources is its author's, like its body.
    frame = Frame(previous, house.profile.disclosure, bool(listed))
    # A person may have edited the title. A draft that was brought without one is not given one.
    title = split_heading(previous)[0] or (request.title if request.draft else step.title) or ""
    if previous:  # The model is not shown what it is not to write.
        variables["previous"] = f"# {title}\n\n{frame.body}" if title else frame.body
    variables["mends_title"] = any(place.start < len(frame.head) for found in to_mend for place in found.places)
    style = None if request.draft else house.style  # Nor is its punctuation ours to mend.
    drafting = _Drafting(step, writer, style, variables, title, frame, material, listed, mends_findings=bool(to_mend))
    if step.revision and step.revision.selection:
        return drafting.one_passage(step.revision.selection)
    if step.revision or (length := length_wanted(request)) is None:
        return drafting.in_one_call()
    if step.manuscript:
        return drafting.next_move(Manuscript.model_validate_json(blobs.get(db, step.manuscript)))
    supplied = sum(length_of(text) for text in (variables["brief"], *(source.text for source in material)))
    sections = [] if variables["plain_text"] and length.target <= writer.one_call_length else variables["sections"]
    return drafting.next_move(Manuscript.planned(length, sections, writer, supplied if material else None))


@dataclass(frozen=True)
class _Drafting:
    step: DraftStep
    writer: Writer
    style: Style | None
    variables: dict[str, Any]
    title: str
    frame: Frame
    sources: list[Source]
    listed_sources: list[Source]
    mends_findings: bool

    def in_one_call(self) -> Task[DraftSoFar]:
        previous, section = self.frame.content, self.variables["section"]

        def parse(reply: Reply) -> ParsedReply[DraftSoFar]:
            body = self._body_of(reply, required=True)
            content = self.frame.with_section(section, body, self.listed_sources) if section else self._whole(body)
            if self.variables["mends_title"] and (new_title := replies.title_in(reply.text)):
                content = content.replace(f"# {self.title}", f"# {new_title}", 1)
            findings = [_TRUNCATED] if reply.truncated else []
            if self.mends_findings and length_of(content) < _LEAST_SHARE_KEPT * length_of(previous):
                findings.append(finding("shortened"))
            parsed = _as_draft(with_line_ends_of(previous, content), body, findings)
            return parsed if self.step.revision else replace(parsed, whole_length=length_of(body))

        notes = " ".join(note.text for note in reversed(self.variables["notes"]))
        about = f"{notes} {previous[section.start : section.end] if section else self.variables['outline']}"
        return self._task(parse, about, lambda text: replies.article_so_far(text, self.title))

    def one_passage(self, passage: Place) -> Task[DraftSoFar]:
        def parse(reply: Reply) -> ParsedReply[DraftSoFar]:
            if (text := replies.passage_in(reply.text)) is None:
                raise Fault.empty("article", reply)
            content = with_passage_replaced(self.frame.content, passage, with_line_ends_of(self.frame.content, text))
            return _as_draft(content, text, [_TRUNCATED] if reply.truncated else [])

        content, selection = self.frame.content, self.variables["selection"]
        about = " ".join([*(note.text for note in self.variables["notes"][-1:]), selection])
        task = self._task(parse, about, lambda text: replies.passage_in(text) or "")
        if len(content) < len(selection) + 4 * _AROUND_A_PASSAGE:
            return task
        near = content[max(passage.start - _AROUND_A_PASSAGE, 0) : passage.end + _AROUND_A_PASSAGE]
        tokens = _SOURCE_TOKENS_FOR_A_PASSAGE + len(selection)
        variables = self.variables | {"surroundings": f"…{near}…"}
        return replace(task, variables=variables, source_tokens=tokens, takes_examples=False)

    def next_move(self, manuscript: Manuscript) -> Task[DraftSoFar]:
        def parse(reply: Reply) -> ParsedReply[DraftSoFar]:
            text = self._body_of(reply, required=manuscript.move == "write")
            new = manuscript.after(text, truncated=reply.truncated)
            if not new.body:
                raise Fault.empty("article", reply)
            findings = [*new.findings, _TRUNCATED] if new.truncated else new.findings
            parsed = _as_draft(self._whole(new.body), new.body, findings)
            if new.current is None:
                return parsed
            state = new.model_dump_json().encode()
            unfinished = DraftSoFar(draft=parsed.result.draft, manuscript=sha256(state))
            return replace(parsed, result=unfinished, blobs=[*parsed.blobs, state])

        part = manuscript.part
        about = " ".join([part.heading, *part.points]) if part.heading else self.variables["outline"]
        task = self._task(parse, about, lambda text: manuscript.body_with(replies.article_so_far(text, self.title)))
        move = {
            "move": manuscript.move,
            "part": part,
            "part_length": manuscript.to_write,
            "before": manuscript.text_before[-_CONTEXT_CHARACTERS_FOR_A_WORD * self.writer.one_call_length :],
            "is_opening": part.is_opening,
            "expands": manuscript.move == "expand",
            "shortfall": manuscript.length.middle - length_of(manuscript.body),
            "is_last": part is manuscript.parts[-1],
        }
        enough = 2 * manuscript.to_write + 60
        return replace(task, variables=self.variables | move, shown_before=manuscript.body, enough_tokens=enough)

    def _task(
        self, parse: Callable[[Reply], ParsedReply[DraftSoFar]], about: str, preview: Callable[[str], str]
    ) -> Task[DraftSoFar]:
        task = Task(self.step, "article", self.variables, DraftSoFar, parse, None, self.sources, about, preview)
        return replace(task, takes_examples=True)

    def _whole(self, body: str) -> str:
        return self.frame.around(body, self.listed_sources, self.title)

    def _body_of(self, reply: Reply, *, required: bool) -> str:
        body = replies.article_body(reply.text, self.title)
        body = with_emphasis_mended(with_punctuation_mended(body, self.style) if self.style else body)
        if required and not length_of(body):
            raise Fault.empty("article", reply)
        return body


def _as_draft(content: str, shown: str, findings: list[Finding]) -> ParsedReply[DraftSoFar]:
    draft = Draft(sha256=sha256(content.encode()), findings=findings)
    return ParsedReply(DraftSoFar(draft=draft), blobs=[content.encode()], draft=draft.sha256, shown=shown)
