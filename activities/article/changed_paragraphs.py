"""After a small revision, a reviewer reads only the paragraphs that changed. What it said of the others stands."""

import re
from dataclasses import dataclass

from sqlalchemy import Connection

from copydesk.config.agent import agent_if_it_loads
from copydesk.desk import Desk
from copydesk.models.steps import ReviewStep
from copydesk.models.views import Finding, GateKind
from copydesk.record import blobs, gates, runs

_LARGEST_SHARE = 0.3
_SHORTEST_DRAFT = 2000  # In characters. Reading less than this saves nothing worth the lost context.
_BETWEEN_PARAGRAPHS = re.compile(r"(?:\r?\n){2,}")


@dataclass(frozen=True)
class Changes:
    paragraphs: list[str]
    standing: list[Finding]

    @property
    def text(self) -> str:
        return "\n\n[…]\n\n".join(self.paragraphs)


def changes_to_review(db: Connection, desk: Desk, step: ReviewStep) -> Changes | None:
    """None if the whole draft is to be read."""
    agent = agent_if_it_loads(desk, f"reviewer-{step.reviewer}")
    if agent is None or not agent.prompt_uses("is_an_excerpt"):  # A desk's own prompt would take a part for the whole.
        return None
    gate = gates.latest(db, step.run, GateKind.WRITE)
    if gate is None or gate.subject.text is None or runs.get(db, step.run).purpose == "correction":
        return None
    own = [found for found in gate.subject.findings if found.check == f"reviewer-{step.reviewer}"]
    if any(found.code in ("failed", "review.missing") for found in (*own, *_of_all_reviewers(gate.subject.findings))):
        return None
    draft = blobs.get(db, step.draft).decode()
    before = set(_BETWEEN_PARAGRAPHS.split(blobs.get(db, gate.subject.text).decode().strip()))
    changed = [each for each in _BETWEEN_PARAGRAPHS.split(draft.strip()) if each not in before]
    if len(draft) < _SHORTEST_DRAFT or sum(map(len, changed)) > _LARGEST_SHARE * len(draft):
        return None
    standing = [
        found.model_copy(update={"places": []})
        for found in own
        if not found.quote or (found.quote in draft and not any(found.quote in each for each in changed))
    ]
    return Changes(changed, standing)


def _of_all_reviewers(findings: list[Finding]) -> list[Finding]:
    return [found for found in findings if found.check == "review"]
