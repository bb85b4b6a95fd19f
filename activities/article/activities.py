"""The paid steps: what each asks of its agent, and how it reads the reply."""

from functools import partial

from sqlalchemy import Connection
from temporalio import activity

from activities.article.changed_paragraphs import changes_to_review
from activities.article.draft import article_task
from activities.article.manuscript import Writer
from activities.article.prompt_variables import variables_for
from activities.article.review import claims_for, claims_task, findings_that_stand, review_task
from activities.model import replies, schemas
from activities.model.calls import ModelCalls, heartbeating
from activities.model.faults import Fault
from activities.model.task import ParsedReply, Reply, Task
from copydesk.common.text import excerpt, one_line, sha256
from copydesk.config.house_style import HouseStyle
from copydesk.desk import Desk
from copydesk.editorial import titles
from copydesk.models.steps import (
    DraftSoFar,
    DraftStep,
    Findings,
    Outline,
    OutlineStep,
    ReviewStep,
    Titles,
    TitlesStep,
)
from copydesk.record import jobs, sources
from copydesk.record.database import Record

# Titles travel through Temporal's history, so a runaway reply is cut down.
_MOST_TITLES = 40
_LONGEST_TITLE = 300


class ArticleActivities:
    def __init__(self, desk: Desk, record: Record, calls: ModelCalls) -> None:
        self._desk = desk
        self._record = record
        self._calls = calls

    @activity.defn
    async def propose_titles(self, step: TitlesStep) -> Titles:
        return await self._calls.run(step, _titles_task)

    @activity.defn
    async def plan_outline(self, step: OutlineStep) -> Outline:
        return await self._calls.run(step, partial(_outline_task, Writer.of(self._desk)))

    @activity.defn
    async def write_article(self, step: DraftStep) -> DraftSoFar:
        return await self._calls.run(step, partial(article_task, Writer.of(self._desk)))

    @activity.defn
    async def review_draft(self, step: ReviewStep) -> Findings:
        async with heartbeating():
            asked = await claims_for(self._desk, self._record, step)
        if asked is None:
            changes = await self._record.read(changes_to_review, self._desk, step)
            if changes and not changes.paragraphs:
                return Findings(findings=changes.standing)
            return await self._calls.run(step, partial(review_task, changes))
        if not asked.claims:  # The revision changed no claim, so no call is paid for.
            return Findings(findings=await self._record.read(findings_that_stand, step, asked))
        return await self._calls.run(step, partial(claims_task, asked))


def _titles_task(db: Connection, house: HouseStyle, step: TitlesStep) -> Task[Titles]:
    rule = jobs.of_article(db, step.run).plan.title_rule

    def parse(reply: Reply) -> ParsedReply[Titles]:
        # Titles are counted here, since a count in the workflow would make its replay depend on the version of Unicode.
        found = parse_titles(reply).result.titles
        return ParsedReply(Titles(titles=found, offer=titles.offer_of([*step.earlier_titles, *found], rule)))

    variables = variables_for(db, house, step.run, step, step.earlier_titles)
    return Task(step, "title", variables, Titles, parse, schemas.TITLES, sources.of(db, step.run))


def _outline_task(writer: Writer, db: Connection, house: HouseStyle, step: OutlineStep) -> Task[Outline]:
    variables = variables_for(db, house, step.run, step)
    variables["in_sections"] = (variables["length"] or 0) > writer.one_call_length
    return Task(step, "outline", variables, Outline, parse_outline, schemas.OUTLINE, sources.of(db, step.run))


def parse_titles(reply: Reply) -> ParsedReply[Titles]:
    items = replies.json_list(reply, "title", "titles")
    texts = [item.get("title") if isinstance(item, dict) else item for item in items]
    found = [excerpt(text, _LONGEST_TITLE) for text in texts if isinstance(text, str)][:_MOST_TITLES]
    if reply.truncated:
        found = found[:-1]  # The last may end in the middle of a word.
    if not (found := titles.distinct(titles.without_stray_asterisks(titles.tidy(each)) for each in found)):
        raise Fault.empty("title", reply)
    return ParsedReply(Titles(titles=found))


def parse_outline(reply: Reply) -> ParsedReply[Outline]:
    """As Markdown, which is what a person reads and edits at the outline gate."""
    sections = [
        (one_line(str(item["heading"])), _points(item.get("points")))
        for item in replies.json_list(reply, "outline", "sections")
        if isinstance(item, dict) and item.get("heading") is not None
    ]
    if not any(heading or points for heading, points in sections):
        raise Fault.empty("outline", reply)
    content = "\n".join(f"## {heading}\n{points}" for heading, points in sections).encode()
    return ParsedReply(Outline(sha256=sha256(content)), blobs=[content])


def _points(points: object) -> str:
    listed = points if isinstance(points, list) else [points]
    return "".join(f"- {one_line(str(point))}\n" for point in listed if point)
