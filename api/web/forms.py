"""From a form's fields to a request or a decision."""

from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from api.web.visit import Visit
from copydesk.budgets import MEASURES
from copydesk.errors import Invalid, describe_invalid
from copydesk.models.requests import Action, Decision, RunRequest
from copydesk.models.views import Gate
from copydesk.text import N_
from copydesk.translating import translations

Model = TypeVar("Model", bound=BaseModel)

_REQUEST_FIELDS = ("title", "length", "language", "profile", "format", "expires_in", "replans")
_PASTED = N_("Pasted text")
_REQUEST_SWITCHES = ("auto_title", "search", "review", "review_outline")


def validated(model: type[Model], fields: dict[str, Any]) -> Model:
    try:
        return model.model_validate({name: value for name, value in fields.items() if value is not None})
    except ValidationError as error:
        first = error.errors()[0]
        why = (
            {"why": "empty"} if "is empty" in first["msg"] else {"why": "long"} if "shorten it" in first["msg"] else {}
        )
        raise Invalid("invalid_field", describe_invalid([first]), field=next(iter(first["loc"]), ""), **why) from None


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
    elif edits and action in (Action.APPROVE, Action.REVISE):
        # Approving would write other bytes than the person has in mind, and a revision would lose theirs.
        raise Invalid("unsaved_edit", "The form holds an edit that was not saved.")
    elif action == Action.REVISE:
        fields["section"] = visit.field("section") or None
    elif action == Action.APPROVE:
        fields["budget"] = _budget_in(visit)
        if not fields["budget"] and shown and shown.error and shown.error.params.get("scope") == "run":
            raise Invalid("no_budget", "The budget was not raised.")
    return validated(Decision, fields | {"approver": visit.name})
