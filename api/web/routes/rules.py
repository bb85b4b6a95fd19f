"""The house rules: what the desk proposes, and what editors have decided."""

from fastapi import Response

from api.web.forms import validated
from api.web.page_route import Visitor, page_router
from api.web.visit import Visit
from copydesk import permissions
from copydesk.config.house_style import profile_names
from copydesk.errors import DeskError, Invalid
from copydesk.models.rules import RuleDecision, RuleProposal

router = page_router()


@router.get("/rules")
async def rules(visit: Visitor) -> Response:
    return await _page(visit)


@router.post("/rules")
async def propose(visit: Visitor) -> Response:
    fields = {name: visit.field(name).strip() or None for name in ("wrong", "right", "text", "profile")}
    try:
        if bool(fields["wrong"]) == bool(fields["text"]) or (fields["right"] and not fields["wrong"]):
            raise Invalid("no_rule", "The form holds both words and a note, or neither.")
        await visit.client.propose_rule(validated(RuleProposal, fields | {"approver": visit.name}))
    except DeskError as error:
        return await _page(visit, error)
    return visit.go("rules")


@router.post("/rules/{id}")
async def decide(visit: Visitor, id: str) -> Response:
    decide = visit.client.accept_rule if "accept" in visit.form else visit.client.decline_rule
    try:
        await decide(id, validated(RuleDecision, {"approver": visit.name, "reason": visit.field("reason") or None}))
    except DeskError as error:
        return await _page(visit, error)
    return visit.go("rules")


async def _page(visit: Visit, error: DeskError | None = None) -> Response:
    client, settings = visit.client, visit.client.desk.settings()
    found = (await client.rules()).items
    seen_in = {place.run for rule in found for place in rule.places}
    context = {"titles": await client.titles(seen_in), "private": await client.unreadable(seen_in)}
    choices = {"profiles": profile_names(settings), "may_decide": permissions.may_decide_rules(client.caller)}
    return visit.page("rules.html", rules=found, settings=settings, error=error, **context, **choices)
