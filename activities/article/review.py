"""A reviewer's step. Models quote loosely, so code finds the passage that was meant, or says that there is none."""

from typing import Any

from sqlalchemy import Connection

from activities.article.prompt_variables import variables_for
from activities.model import replies, schemas
from activities.model.task import ParsedReply, Reply, Task
from copydesk.common.text import excerpt
from copydesk.config.house_style import HouseStyle
from copydesk.editorial.places import passage_meant
from copydesk.models.findings import finding
from copydesk.models.steps import (
    Findings,
    ReviewStep,
)
from copydesk.models.views import Finding
from copydesk.record import blobs, sources

_MOST_FINDINGS = 10
_LONGEST_TEXT = 400


def review_task(db: Connection, house: HouseStyle, step: ReviewStep) -> Task[Findings]:
    agent, draft = f"reviewer-{step.reviewer}", blobs.get(db, step.draft).decode()

    def parse(reply: Reply) -> ParsedReply[Findings]:
        said = [item for item in replies.json_list(reply, agent, "findings") if _names_a_problem(item)]
        found = [_finding(agent, item, draft) for item in said[:_MOST_FINDINGS]]
        if len(said) > _MOST_FINDINGS:
            found.append(finding("more", check=agent))
        return ParsedReply(Findings(findings=found))

    variables = variables_for(db, house, step.run, step) | {"previous": draft}
    material = sources.of(db, step.run) if step.reviewer == "facts" else []
    return Task(step, agent, variables, Findings, parse, schema=schemas.FINDINGS, sources=material, about=draft)


def _names_a_problem(item: object) -> bool:
    return isinstance(item, dict) and bool(item.get("problem"))


def _finding(agent: str, item: dict[str, Any], draft: str) -> Finding:
    problem, suggestion = (excerpt(str(item.get(key) or ""), _LONGEST_TEXT) for key in ("problem", "suggestion"))
    message = f"{problem} → {suggestion}" if suggestion else problem
    params = {"problem": problem, "suggestion": suggestion}
    if not (quoted := str(item.get("quote") or "").strip()[:_LONGEST_TEXT]):
        return Finding(check=agent, message=message, params=params)
    if passage := passage_meant(quoted, draft):
        return Finding(check=agent, message=message, quote=passage[:_LONGEST_TEXT], params=params)
    unplaced = {"said": message, "quoted": excerpt(quoted, _LONGEST_TEXT)}
    return finding("review.unplaced", check=agent, **params, **unplaced)
