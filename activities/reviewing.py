"""A reviewer's step. Only a finding that quotes the draft is kept, since a model will find fault with anything."""

from sqlalchemy import Connection

from activities.model import replies, schemas
from activities.model.task import Kept, Reply, Task
from activities.prompting import variables_for
from copydesk.house import House
from copydesk.models.messages import Findings, Step
from copydesk.models.views import Finding
from copydesk.record import blobs, sources
from copydesk.text import excerpt

_MOST_FINDINGS = 10
_LONGEST_TEXT = 400


def review_task(db: Connection, house: House, step: Step) -> Task[Findings]:
    assert step.draft is not None, "a review is of a draft"
    assert step.reviewer is not None, "a review has a reviewer"
    agent, draft = f"reviewer-{step.reviewer}", blobs.get(db, step.draft).decode()

    def keep(reply: Reply) -> Kept[Findings]:
        found = (_finding(agent, item, draft) for item in replies.json_list(reply, agent, "findings"))
        return Kept(Findings(findings=list(filter(None, found))[:_MOST_FINDINGS]))

    variables = variables_for(db, house, step) | {"previous": draft}
    material = sources.of(db, step.run) if step.reviewer == "facts" else []
    return Task(step, agent, variables, Findings, keep, schema=schemas.FINDINGS, sources=material, about=draft)


def _finding(agent: str, item: object, draft: str) -> Finding | None:
    if not (isinstance(item, dict) and isinstance(quote := item.get("quote"), str) and item.get("problem")):
        return None
    if not (quote := quote.strip()) or quote not in draft:
        return None
    problem, suggestion = (excerpt(str(item.get(key) or ""), _LONGEST_TEXT) for key in ("problem", "suggestion"))
    message = f"{problem} → {suggestion}" if suggestion else problem
    params = {"problem": problem, "suggestion": suggestion}
    return Finding(check=agent, message=message, quote=quote[:_LONGEST_TEXT], params=params)
