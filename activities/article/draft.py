"""The article step in its three forms: one call, one of several towards a length, or a revision."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import Connection

from activities.article.manuscript import Manuscript
from activities.article.prompt_variables import variables_for
from activities.model import replies
from activities.model.faults import Fault
from activities.model.task import ParsedReply, Reply, Task
from copydesk.common.language import length_of
from copydesk.common.text import sha256
from copydesk.config.house_style import HouseStyle
from copydesk.editorial.frame import Frame
from copydesk.editorial.length.wanted import length_wanted
from copydesk.editorial.markdown.emphasis import with_emphasis_mended
from copydesk.editorial.markdown.sections import split_heading
from copydesk.editorial.sources.source import Source
from copydesk.models.findings import finding
from copydesk.models.payloads import Draft, Progress, Step
from copydesk.models.views import Finding
from copydesk.record import blobs, runs, sources

_CONTEXT_CHARACTERS = 12_000  # Of the sections before. The outline stands for the rest.
_TRUNCATED = finding("truncated")


def article_task(db: Connection, house: HouseStyle, step: Step) -> Task[Progress]:
    variables = variables_for(db, house, step)
    material, previous = sources.of(db, step.run), variables["previous"]
    frame = Frame(previous, house.profile.disclosure, bool(material))
    title = split_heading(previous)[0] or step.title or ""  # A person may have edited it.
    if previous:  # The model is not shown what it is not to write.
        variables["previous"] = f"# {title}\n\n{frame.body}" if title else frame.body
    drafting = _Drafting(step, variables, title, frame, material)
    if step.revision or (length := length_wanted(runs.request_of(db, step.run))) is None:
        return drafting.in_one_call()
    if step.manuscript:
        return drafting.next_move(Manuscript.model_validate_json(blobs.get(db, step.manuscript)))
    return drafting.next_move(Manuscript.planned(length, variables["sections"]))


@dataclass(frozen=True)
class _Drafting:
    step: Step
    variables: dict[str, Any]
    title: str
    frame: Frame
    sources: list[Source]

    def in_one_call(self) -> Task[Progress]:
        previous, section = self.frame.content, self.variables["section"]

        def keep(reply: Reply) -> ParsedReply[Progress]:
            body = _body_of(reply, self.title, required=True)
            content = self.frame.with_section(section, body, self.sources) if section else self._whole(body)
            kept = _as_draft(content, body, [_TRUNCATED] if reply.truncated else [])
            return kept if self.step.revision else replace(kept, whole_length=length_of(body))

        notes = " ".join(note.text for note in reversed(self.variables["notes"]))
        about = f"{notes} {previous[section.start : section.end] if section else self.variables['outline']}"
        return self._task(keep, about, lambda text: replies.article_so_far(text, self.title))

    def next_move(self, manuscript: Manuscript) -> Task[Progress]:
        def keep(reply: Reply) -> ParsedReply[Progress]:
            text = _body_of(reply, self.title, required=manuscript.move == "write")
            new = manuscript.after(text, truncated=reply.truncated)
            if not new.body:
                raise Fault.empty("article", reply)
            kept = _as_draft(self._whole(new.body), new.body, new.findings + [_TRUNCATED] * new.truncated)
            if new.current is None:
                return kept
            state = new.model_dump_json().encode()
            unfinished = Progress(draft=kept.result.draft, manuscript=sha256(state))
            return replace(kept, result=unfinished, blobs=[*kept.blobs, state])

        part = manuscript.part
        about = " ".join([part.heading, *part.points]) if part.heading else self.variables["outline"]
        task = self._task(keep, about, lambda text: manuscript.body_with(replies.article_so_far(text, self.title)))
        move = {
            "move": manuscript.move,
            "part": part,
            "part_length": manuscript.to_write,
            "before": manuscript.text_before[-_CONTEXT_CHARACTERS:],
            "is_last": part is manuscript.parts[-1],
        }
        enough = 2 * manuscript.to_write + 60
        return replace(task, variables=self.variables | move, shown_before=manuscript.body, enough_tokens=enough)

    def _task(
        self, keep: Callable[[Reply], ParsedReply[Progress]], about: str, preview: Callable[[str], str]
    ) -> Task[Progress]:
        return Task(self.step, "article", self.variables, Progress, keep, None, self.sources, about, preview)

    def _whole(self, body: str) -> str:
        return self.frame.around(body, self.sources, self.title)


def _body_of(reply: Reply, title: str, *, required: bool) -> str:
    body = with_emphasis_mended(replies.article_body(reply.text, title))
    if required and not length_of(body):
        raise Fault.empty("article", reply)
    return body


def _as_draft(content: str, shown: str, findings: list[Finding]) -> ParsedReply[Progress]:
    draft = Draft(sha256=sha256(content.encode()), findings=findings)
    return ParsedReply(Progress(draft=draft), blobs=[content.encode()], draft=draft.sha256, shown=shown)
