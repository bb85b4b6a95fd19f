"""A reviewer's step. Models quote loosely, so code finds the passage that was meant, or says that there is none."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection

from activities.article.changed_paragraphs import Changes
from activities.article.claim_review import ClaimsToJudge, claims_to_judge, for_the_prompt, judgements_in
from activities.article.prompt_variables import variables_for
from activities.gates.gate_text import copy_to_check
from activities.model import replies, schemas
from activities.model.faults import Fault
from activities.model.passages import fit
from activities.model.task import ParsedReply, Reply, Task
from copydesk.checks.report import claims_of
from copydesk.common.text import excerpt
from copydesk.config.agent import agent_if_it_loads
from copydesk.config.house_style import HouseStyle
from copydesk.desk import Desk
from copydesk.editorial.places import passage_meant
from copydesk.models.findings import finding
from copydesk.models.steps import Findings, ReviewStep
from copydesk.models.views import Finding, GateKind
from copydesk.record import blobs, gates, judgements, sources
from copydesk.record.database import Record

FACTS_REVIEWER = "reviewer-facts"
_MOST_FINDINGS = 10
_LONGEST_TEXT = 400
_SOURCE_TOKENS_FOR_A_CLAIM = 500


def review_task(changes: Changes | None, db: Connection, house: HouseStyle, step: ReviewStep) -> Task[Findings]:
    agent, draft = f"reviewer-{step.reviewer}", blobs.get(db, step.draft).decode()
    to_read, standing = (changes.text, changes.standing) if changes else (draft, [])

    def parse(reply: Reply) -> ParsedReply[Findings]:
        found = _findings(agent, replies.json_list(reply, agent, "findings"), draft)
        return ParsedReply(Findings(findings=[*standing, *found]))

    variables = variables_for(db, house, step.run, step) | {"previous": to_read, "is_an_excerpt": changes is not None}
    material = sources.of(db, step.run) if agent == FACTS_REVIEWER else []
    return Task(
        step, agent, variables, Findings, parse, schema=schemas.FINDINGS, sources=material, about=to_read, draft=draft
    )


async def claims_for(desk: Desk, record: Record, step: ReviewStep) -> ClaimsToJudge | None:
    """None unless this is the facts reviewer's step, on a draft that has claims."""
    agent = agent_if_it_loads(desk, FACTS_REVIEWER) if f"reviewer-{step.reviewer}" == FACTS_REVIEWER else None
    if agent is None or not agent.prompt_uses("claims"):  # A desk's own prompt may not.
        return None
    draft = (await record.read(blobs.get, step.draft)).decode()
    copy, _ = await record.read(copy_to_check, desk, step.run, draft)
    stated = [claim for claim in await claims_of(copy) if claim.verdict != "no_claim"] if copy.sources else []
    if not stated:
        return None
    earlier = await record.read(judgements.of_other_reviews, step.run, step.review)
    return claims_to_judge(stated, earlier, step.part, sources_fit=fit(copy.sources, agent.settings.source_tokens))


def claims_task(asked: ClaimsToJudge, db: Connection, house: HouseStyle, step: ReviewStep) -> Task[Findings]:
    """The facts reviewer's step on a draft that has claims."""
    task = review_task(None, db, house, step)
    draft, is_first = task.about, step.part == 0 and not asked.follows_a_review
    sees_it_all = is_first or asked.by_the_whole
    standing = findings_that_stand(db, step, asked) if step.part == 0 else []

    def parse(reply: Reply) -> ParsedReply[Findings]:
        verdicts, remarks = _verdicts_and_remarks(reply)
        judged = list(judgements_in(verdicts, asked.claims, task.sources))
        findings = [*standing, *_findings(FACTS_REVIEWER, remarks, draft)]
        if (verdicts or reply.truncated) and (skipped := len(asked.claims) - len(judged)):
            findings.append(finding("review.skipped", claims=skipped))
        # A reviewer that judged none of these claims would not judge the others either.
        result = Findings(findings=findings, calls=asked.calls if judged else 1)
        return ParsedReply(result, store=lambda db: judgements.add(db, step.run, judged, step.review))

    claims = for_the_prompt(asked.claims, None if sees_it_all else draft, with_evidence=not asked.by_the_whole)
    shown = {"claims": claims, "previous": draft if sees_it_all else ""}
    return replace(
        task,
        variables=task.variables | shown,
        keep=parse,
        schema=schemas.CLAIMS_AND_FINDINGS,
        sources=task.sources if sees_it_all or asked.needs_the_sources else [],
        source_tokens=None if sees_it_all else _SOURCE_TOKENS_FOR_A_CLAIM * len(asked.claims),
        about=" ".join(claim.text for claim in asked.claims),
    )


def findings_that_stand(db: Connection, step: ReviewStep, asked: ClaimsToJudge) -> list[Finding]:
    """The reviewer does not read unchanged passages again, so what it said of them before still holds."""
    gate = gates.latest(db, step.run, GateKind.WRITE)
    if gate is None or not asked.follows_a_review:
        return []
    draft = blobs.get(db, step.draft).decode()
    earlier = (found for found in gate.subject.findings if found.check == FACTS_REVIEWER)
    return [found.model_copy(update={"places": []}) for found in earlier if found.quote and found.quote in draft]


def _verdicts_and_remarks(reply: Reply) -> tuple[list[Any], list[Any]]:
    """Either list alone is an answer."""
    try:
        verdicts = replies.json_list(reply, FACTS_REVIEWER, "claims")
    except Fault:
        return [], replies.json_list(reply, FACTS_REVIEWER, "findings")
    with suppress(Fault):
        return verdicts, replies.json_list(reply, FACTS_REVIEWER, "findings")
    return verdicts, []


def _findings(agent: str, items: list[Any], draft: str) -> list[Finding]:
    said = [item for item in items if _names_a_problem(item)]
    found = [_finding(agent, item, draft) for item in said[:_MOST_FINDINGS]]
    return [*found, finding("more", check=agent)] if len(said) > _MOST_FINDINGS else found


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
