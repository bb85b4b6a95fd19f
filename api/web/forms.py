"""From a form's fields to a request or a decision."""

from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from api.web.explanations import budget_to_exceed
from api.web.labels import FIELDS
from api.web.visit import Visit
from copydesk.common.text import N_
from copydesk.common.translation import translations
from copydesk.config.budgets import MEASURES
from copydesk.errors import Invalid, describe_invalid
from copydesk.models.requests import Action, Budget, Decision, RunRequest
from copydesk.models.views import Gate, Halt

Model = TypeVar("Model", bound=BaseModel)

_REQUEST_FIELDS = ("title", "length", "language", "profile", "format", "expires_in", "replans")
_WHY_INVALID = {
    "greater_than_equal": "low",
    "greater_than": "not_above",
    "less_than_equal": "high",
    "too_long": "many",
    "int_parsing": "whole",
    "float_parsing": "number",
    "finite_number": "number",
}
_PASTED = N_("Pasted text")
_REQUEST_SWITCHES = ("auto_title", "search", "review", "review_outline")


def validated(model: type[Model], fields: dict[str, Any]) -> Model:
    try:
        return model.model_validate({name: value for name, value in fields.items() if value is not None})
    except ValidationError as error:
        first = error.errors()[0]
        field, detail = next(iter(first["loc"]), ""), describe_invalid([first])
        if field not in FIELDS:
            raise Invalid("invalid_request", detail) from None
        limit = next((bound for bound in first.get("ctx", {}).values() if isinstance(bound, int | float)), None)
        raise Invalid("invalid_field", detail, field=field, why=_why_invalid(first), limit=limit) from None


def _why_invalid(error: ErrorDetails) -> str | None:
    if "is empty" in error["msg"]:
        return "empty"
    if "shorten it" in error["msg"]:
        return "long"
    return _WHY_INVALID.get(error["type"])


def request_in(visit: Visit) -> RunRequest:
    fields: dict[str, Any] = {name: visit.field(name).strip() or None for name in _REQUEST_FIELDS}
    fields |= {name: name in visit.form for name in _REQUEST_SWITCHES}
    fields |= {"brief": visit.field("brief"), "sources": _sources_in(visit), "budget": _budget_in(visit)}
    return validated(RunRequest, fields | {"requester": visit.name})


def _sources_in(visit: Visit) -> list[object]:
    sources: list[object] = list(visit.form.getlist("sources"))
    for line in filter(None, map(str.strip, visit.field("addresses").splitlines())):
        sources.append({"url": line if "://" in line else f"https://{line}"})
    if visit.field("pasted").strip():
        sources.append({"name": translations(visit.language).gettext(_PASTED), "text": visit.field("pasted")})
    return sources


def _budget_in(visit: Visit) -> dict[str, str] | None:
    return {measure: amount for measure in MEASURES if (amount := visit.field(measure).strip())} or None


def edits_in(visit: Visit, shown: Gate | None) -> dict[str, str]:
    """What the form holds that its gate did not show. The editor is sent with every action, touched or not."""
    was = {"content": _as_typed(shown.content or ""), "path": shown.path} if shown else {}
    return {
        name: visit.field(name)
        for name in ("content", "path")
        if name in visit.form and visit.field(name) != was.get(name)
    }


def _as_typed(content: str) -> str:
    return content.replace("\r\n", "\n").replace("\r", "\n")


def decision_in(visit: Visit, shown: Gate | None) -> Decision:
    """The form has fields for every action, and only those of the chosen one are meant."""
    action, edits = visit.field("action"), edits_in(visit, shown)
    fields: dict[str, Any] = {"gate": visit.field("gate"), "action": action, "reason": visit.field("reason")}
    if not action:
        raise Invalid("no_action", "No action was chosen.")
    if action == Action.PICK:
        choice, own = visit.field("choice"), visit.field("title").strip()
        if not (is_offered := choice.isascii() and choice.isdigit() and len(choice) < 4) and not own:
            raise Invalid("no_title", "No title was chosen.")
        fields |= {"choice": int(choice)} if is_offered else {"title": own}
    elif action == Action.EDIT:
        if not edits:
            raise Invalid("nothing_edited", "Neither the text nor the path was changed.")
        fields |= edits
    elif edits:
        # Approving would write other bytes than the person has in mind, and any other action would lose theirs.
        raise Invalid("unsaved_edit", "The form holds an edit that was not saved.")
    elif action == Action.REVISE:
        fields["section"] = visit.field("section") or None
    elif action == Action.APPROVE:
        fields["budget"] = _budget_in(visit)
    decision = validated(Decision, fields | {"approver": visit.name})
    if action == Action.APPROVE and shown and shown.error and shown.error.code == "budget":
        _check_raised(decision.budget, shown.error)
    return decision


def _check_raised(budget: Budget | None, halt: Halt) -> None:
    given, least = getattr(budget, halt.params["measure"], None), budget_to_exceed(halt)
    if given is None and halt.params["scope"] != "run":
        return  # A daily budget may have begun afresh.
    if given is None or given <= least:
        raise Invalid("no_budget", "The budget was not raised.", limit=least)
