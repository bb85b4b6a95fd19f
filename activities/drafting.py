"""The article step in its three forms: one call, one of several towards a length, or a revision."""

from dataclasses import replace
from typing import Any

from sqlalchemy import Connection

from activities.model import replies
from activities.model.faults import Fault
from activities.model.task import Kept, Reply, Task
from activities.prompting import variables_for
from copydesk.checks.emphasis import with_emphasis_mended
from copydesk.checks.language import length_of
from copydesk.checks.length import length_wanted
from copydesk.checks.sections import split_heading, with_section_replaced
from copydesk.house import House
from copydesk.manuscript import Manuscript
from copydesk.models.messages import Draft, Progress, Step
from copydesk.models.views import Finding
from copydesk.record import blobs, runs
from copydesk.text import sha256

_CONTEXT_CHARACTERS = 12_000  # Of the sections before. The outline stands for the rest.
_TRUNCATED = Finding(
    check="truncated",
    message="The model reached its token cap, so the text is cut off; finish it by hand, or raise "
    "agents.article.max_tokens.",
)


def article_task(db: Connection, house: House, step: Step) -> Task[Progress]:
    variables = variables_for(db, house, step)
    title = split_heading(variables["previous"])[0] or step.title or ""  # A person may have edited it.
    if step.revision or (length := length_wanted(runs.request_of(db, step.run))) is None:
        return _in_one_call(step, house, variables, title)
    if step.manuscript:
        return _next_move(step, house, variables, title, Manuscript.model_validate_json(blobs.get(db, step.manuscript)))
    return _next_move(step, house, variables, title, Manuscript.planned(length, variables["sections"]))


def _in_one_call(step: Step, house: House, variables: dict[str, Any], title: str) -> Task[Progress]:
    def keep(reply: Reply) -> Kept[Progress]:
        body = _body_of(reply, title, required=True)
        section = variables["section"]
        content = with_section_replaced(variables["previous"], section, body) if section else f"# {title}\n\n{body}\n"
        kept = _as_draft(
            content if section else house.with_disclosure(content), body, [_TRUNCATED] if reply.truncated else []
        )
        return kept if step.revision else replace(kept, whole_length=length_of(body))

    return Task(step, "article", variables, Progress, keep, preview=lambda text: replies.article_so_far(text, title))


def _next_move(
    step: Step, house: House, variables: dict[str, Any], title: str, manuscript: Manuscript
) -> Task[Progress]:
    def keep(reply: Reply) -> Kept[Progress]:
        text = _body_of(reply, title, required=manuscript.move == "write")
        new = manuscript.after(text, truncated=reply.truncated)
        if not new.body:
            raise Fault.empty("article", reply)
        kept = _as_draft(house.with_disclosure(f"# {title}\n\n{new.body}\n"), new.body, new.findings)
        if new.current is None:
            return kept
        state = new.model_dump_json().encode()
        unfinished = Progress(draft=kept.result.draft, manuscript=sha256(state))
        return replace(kept, result=unfinished, blobs=[*kept.blobs, state])

    variables |= {
        "move": manuscript.move,
        "part": manuscript.part,
        "part_length": manuscript.to_write,
        "before": manuscript.text_before[-_CONTEXT_CHARACTERS:],
        "is_last": manuscript.part is manuscript.parts[-1],
    }
    return Task(
        step,
        "article",
        variables,
        Progress,
        keep,
        preview=lambda text: manuscript.body_with(replies.article_so_far(text, title)),
        shown_before=manuscript.body,
        enough_tokens=2 * manuscript.to_write + 60,
    )


def _body_of(reply: Reply, title: str, *, required: bool) -> str:
    body = with_emphasis_mended(replies.article_body(reply.text, title))
    if required and not length_of(body):
        raise Fault.empty("article", reply)
    return body


def _as_draft(content: str, shown: str, findings: list[Finding]) -> Kept[Progress]:
    draft = Draft(sha256=sha256(content.encode()), findings=findings)
    return Kept(Progress(draft=draft), blobs=[content.encode()], draft=draft.sha256, shown=shown)
