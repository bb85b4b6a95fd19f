"""The inbox's one button for all halted runs."""

import re

from fastapi import Response

from api.web.forms import validated
from api.web.page_route import Visitor, page_router
from api.web.visit import Visit
from copydesk.common import limits
from copydesk.errors import DeskError
from copydesk.models.requests import Action, Resumption
from copydesk.models.views import GateKind

_ENTRIES = re.compile(r"([1-9][0-9]{0,14})-([0-9]{1,15})")

router = page_router()


@router.post("/resumptions")
async def resume_all(visit: Visitor) -> Response:
    fields = {"reason": visit.field("reason") or None, "approver": visit.name}
    resumed = await visit.client.resume_all(validated(Resumption, fields))
    if resumed.pending:
        return visit.page("error.html", error=DeskError(resumed.pending[0].code, resumed.pending[0].detail))
    numbers = [entry.seq for entry in resumed.items]
    return visit.go(f"?resumed={min(numbers)}-{max(numbers)}" if numbers else "")


async def just_resumed(visit: Visit) -> int:
    """The address names a stretch of the audit, so a link cannot make the page say what did not happen."""
    if not (found := _ENTRIES.fullmatch(visit.request.query_params.get("resumed", ""))):
        return 0
    first, last = map(int, found.groups())
    wanted = await visit.client.audit(None, str(first - 1), limits.PAGE_ITEMS, action=Action.APPROVE, outcome="counted")
    return sum(entry.seq <= last and (entry.gate or "").startswith(GateKind.RESUME) for entry in wanted.items)
