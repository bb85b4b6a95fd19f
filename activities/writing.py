"""The three paid steps: what each asks of its agent, and what it keeps of the reply."""

from typing import Any

from pydantic import BaseModel
from sqlalchemy import Connection
from temporalio import activity

from activities.model import replies
from activities.model.calls import ModelCalls
from activities.model.faults import Fault
from activities.model.task import Kept, Reply, Task
from copydesk.checks import titles
from copydesk.checks.language import cjk_language, length_of
from copydesk.models import messages
from copydesk.models.messages import Draft, Step, Stored, Titles
from copydesk.models.views import Finding
from copydesk.record import blobs, runs
from copydesk.record.database import Record
from copydesk.text import excerpt, one_line, sha256

# Titles travel through Temporal's history, so a runaway reply is cut down.
_MOST_TITLES = 40
_LONGEST_TITLE = 300
_TRUNCATED = Finding(
    check="truncated",
    message="The model reached its token cap, so the text is cut off; finish it by hand, or raise "
    "agents.article.max_tokens.",
)


class Section(BaseModel):
    heading: str
    points: list[str] = []


class Outline(BaseModel):
    sections: list[Section]


def _object(**properties: Any) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def _list(items: dict[str, Any], most: int) -> dict[str, Any]:
    return {"type": "array", "items": items, "minItems": 1, "maxItems": most}


_TEXT = {"type": "string"}
_TITLES_SCHEMA = _object(titles=_list(_TEXT, 10))
_OUTLINE_SCHEMA = _object(sections=_list(_object(heading=_TEXT, points=_list(_TEXT, 8)), 20))


class WritingActivities:
    def __init__(self, record: Record, calls: ModelCalls) -> None:
        self._record = record
        self._calls = calls

    @activity.defn(name=messages.PROPOSE_TITLES.name)
    async def propose_titles(self, step: Step) -> Titles:
        variables = await self._record.read(_variables, step)
        return await self._calls.run(Task(step, "title", variables, Titles, _keep_titles, schema=_TITLES_SCHEMA))

    @activity.defn(name=messages.PLAN_OUTLINE.name)
    async def plan_outline(self, step: Step) -> Stored:
        variables = await self._record.read(_variables, step)
        return await self._calls.run(Task(step, "outline", variables, Stored, _keep_outline, schema=_OUTLINE_SCHEMA))

    @activity.defn(name=messages.WRITE_ARTICLE.name)
    async def write_article(self, step: Step) -> Draft:
        title = step.title or ""

        def keep(reply: Reply) -> Kept[Draft]:
            body = replies.article_body(reply.text, title)
            if not length_of(body):
                raise Fault.empty("article", reply)
            content = f"# {title}\n\n{body}\n".encode()
            draft = Draft(sha256=sha256(content), findings=[_TRUNCATED] if reply.truncated else [])
            return Kept(draft, blob=content, draft_text=body)

        variables = await self._record.read(_variables, step)
        return await self._calls.run(
            Task(step, "article", variables, Draft, keep, preview=lambda text: replies.article_so_far(text, title))
        )


def _variables(db: Connection, step: Step) -> dict[str, Any]:
    """All that a prompt may use. docs/settings.md lists them."""
    request = runs.request_of(db, step.run)
    language = request.language or cjk_language(request.brief)
    in_characters = (
        (language or "").lower().startswith(("chinese", "japanese", "zh", "ja", "中", "汉", "简", "繁", "日"))
    )
    earlier = titles.distinct(step.earlier_titles)
    return {
        "brief": request.brief,
        "language": request.language or f"{language or 'the language of the brief'} unless the brief asks for another",
        "length": request.length,
        "unit": "characters" if in_characters else "words",
        "title": step.title,
        "sections": Outline.model_validate_json(blobs.get(db, step.outline)).sections if step.outline else [],
        "kept": [title for title in earlier if titles.fits(title)],
        "too_long": [title for title in earlier if not titles.fits(title)],
    }


def _keep_titles(reply: Reply) -> Kept[Titles]:
    items = replies.json_list(reply, "title", "titles")
    texts = [item.get("title") if isinstance(item, dict) else item for item in items]
    found = [excerpt(text, _LONGEST_TITLE) for text in texts if isinstance(text, str)][:_MOST_TITLES]
    if reply.truncated:
        found = found[:-1]  # The last may end in the middle of a word.
    if not (found := titles.distinct(found)):
        raise Fault.empty("title", reply)
    return Kept(Titles(titles=found))


def _keep_outline(reply: Reply) -> Kept[Stored]:
    sections = [
        Section(heading=one_line(str(item["heading"])), points=_points(item.get("points")))
        for item in replies.json_list(reply, "outline", "sections")
        if isinstance(item, dict) and item.get("heading") is not None
    ]
    if not any(section.heading or section.points for section in sections):
        raise Fault.empty("outline", reply)
    content = Outline(sections=sections).model_dump_json().encode()
    return Kept(Stored(sha256=sha256(content)), blob=content)


def _points(points: object) -> list[str]:
    return [one_line(str(point)) for point in (points if isinstance(points, list) else [points]) if point]
