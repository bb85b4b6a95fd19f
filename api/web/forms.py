"""From a form's fields to a request or a decision."""

from base64 import b64encode
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from api.web.explanations import budget_to_exceed
from api.web.labels import FIELDS
from api.web.line_ends import LineEnds
from api.web.package_form import package_edits_in, package_fields_in, package_of_a_new_article
from api.web.stretch import stretch_named
from api.web.visit import Visit
from copydesk.common.text import N_
from copydesk.common.translation import translations
from copydesk.config.budgets import MEASURES
from copydesk.editorial.sources.gather import read_upload
from copydesk.editorial.sources.source import Source
from copydesk.errors import Invalid, describe_invalid
from copydesk.models.requests import Action, Budget, CheckRequest, Decision, Dismissal, DraftFile, RunRequest
from copydesk.models.views import Gate, Halt

Model = TypeVar("Model", bound=BaseModel)

_REQUEST_FIELDS = ("title", "length", "language", "audience", "angle", "profile", "format", "expires_in", "replans")
_WHY_INVALID = {
    "greater_than_equal": "low",
    "greater_than": "not_above",
    "less_than_equal": "high",
    "too_long": "many",
    "int_parsing": "whole",
    "float_parsing": "number",
    "finite_number": "number",
}
_OF_THE_FILE = ("content", "path")
_PASTED = N_("Pasted text")
_REQUEST_SWITCHES = ("auto_title", "search", "review", "review_outline")
_TICKED = "ticked"  # The value of a button that acts on the ticked findings. Any other is one finding's id.


def validated(model: type[Model], fields: dict[str, Any]) -> Model:
    try:
        return model.model_validate({name: value for name, value in fields.items() if value is not None})
    except ValidationError as error:
        first = error.errors()[0]
        field, detail = next((part for part in first["loc"] if part != "meta"), ""), describe_invalid([first])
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


async def request_in(visit: Visit, draft: str | DraftFile | None) -> RunRequest:
    fields: dict[str, Any] = {name: visit.field(name).strip() or None for name in _REQUEST_FIELDS}
    fields |= {name: name in visit.form for name in _REQUEST_SWITCHES}
    fields |= {"brief": visit.field("brief"), "sources": sources_in(visit), "budget": _budget_in(visit)}
    if draft is None and not fields["brief"].strip():
        raise Invalid("invalid_field", '"brief" is empty; give it some text.', field="brief", why="empty")
    fields["draft_file" if isinstance(draft, DraftFile) else "draft"] = draft
    return validated(RunRequest, fields | await package_of_a_new_article(visit) | {"requester": visit.name})


def check_in(visit: Visit, draft: str | DraftFile) -> CheckRequest:
    fields: dict[str, Any] = {"sources": sources_in(visit), "profile": visit.field("profile") or None}
    fields["file" if isinstance(draft, DraftFile) else "text"] = draft
    return validated(CheckRequest, fields)


async def draft_in(visit: Visit) -> str | DraftFile:
    pasted, files = visit.field("draft"), visit.files("draft_file")
    if files and pasted.strip():
        raise Invalid("two_drafts", "The form holds both a pasted draft and a file.")
    if files:
        return validated(DraftFile, {"name": files[0].filename, "base64": b64encode(await files[0].read()).decode()})
    if not pasted.strip():
        raise Invalid("no_own_draft", "The form holds no draft.")
    return pasted


async def uploads_in(visit: Visit) -> list[Source]:
    return [await read_upload(file.filename or "", file.file) for file in visit.files("uploads")]


def sources_in(visit: Visit) -> list[object]:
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
    edits = {
        name: visit.field(name) for name in _OF_THE_FILE if name in visit.form and visit.field(name) != was.get(name)
    }
    return edits | (package_edits_in(visit, shown) if shown else {})


def _as_typed(content: str) -> str:
    return content.replace("\r\n", "\n").replace("\r", "\n")


def decision_in(visit: Visit, shown: Gate | None) -> Decision:
    """The form has fields for every action, and only those of the chosen one are meant."""
    action, edits = visit.field("action"), edits_in(visit, shown)
    fields: dict[str, Any] = {"gate": visit.field("gate"), "action": action, "reason": visit.field("reason")}
    if on_the_spot := _asked_on_the_spot(visit, shown):
        if edits:
            raise _unsaved_edit()
        # What is in the box is for the decision that is still to come, unless the desk wants a reason for each.
        reason = fields["reason"] if visit.client.desk.settings().require_reason else None
        return validated(Decision, fields | on_the_spot | {"reason": reason, "approver": visit.name})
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
        fields |= {name: edits.get(name) for name in _OF_THE_FILE} | package_fields_in(visit, edits)
    elif edits:
        raise _unsaved_edit()
    elif action == Action.REVISE and visit.field("selection"):
        fields["selection"] = _selection_in(visit, shown)
    elif action == Action.REVISE:
        fields["section"] = visit.field("section") or None
    elif action == Action.APPROVE:
        fields["budget"] = _budget_in(visit)
    if action == Action.REVISE and "remember" in visit.form and fields["reason"].strip():
        fields["remember"] = True
    decision = validated(Decision, fields | {"approver": visit.name})
    if action == Action.APPROVE and shown and shown.error and shown.error.code == "budget":
        _check_raised(decision.budget, shown.error)
    return decision


def _unsaved_edit() -> Invalid:
    """Approving would write other bytes than the person has in mind, and any other action would lose theirs."""
    return Invalid("unsaved_edit", "The form holds an edit that was not saved.")


def _asked_on_the_spot(visit: Visit, shown: Gate | None) -> dict[str, Any]:
    """The decision that a finding's or a version's own button stands for. The chosen action has no part in it."""
    if "apply" in visit.form:
        without = {found.id for found in shown.findings if found.replacement is None} if shown else set()
        if not (ids := [each for each in _findings_meant(visit, "apply") if each not in without]):
            raise Invalid("no_replacement", "None of these findings has a replacement.")
        return {"action": Action.EDIT, "apply": ids}
    if "mend" in visit.form:
        return {"action": Action.REVISE, "findings": _findings_meant(visit, "mend")}
    if "version" in visit.form:
        number = visit.field("version")
        return {"action": Action.EDIT, "version": int(number) if number.isdecimal() and len(number) < 8 else number}
    return {}


def _findings_meant(visit: Visit, button: str) -> list[str]:
    if visit.field(button) != _TICKED:
        return [visit.field(button)]
    if not (ticked := [each for each in visit.form.getlist(_TICKED) if isinstance(each, str)]):
        raise Invalid("nothing_ticked", "No finding was ticked.")
    return ticked


def _selection_in(visit: Visit, shown: Gate | None) -> dict[str, int]:
    if (place := stretch_named(visit.field("selection"))) is None:
        raise Invalid("bad_selection", "The selection is not a stretch of the text.")
    line_ends = LineEnds(shown.content or "" if shown else "")
    return {"start": line_ends.as_stored(place.start), "end": line_ends.as_stored(place.end)}


def dismissals_in(visit: Visit) -> list[Dismissal]:
    if not (reason := visit.field(f"why-{visit.field('dismiss')}").strip()):
        raise Invalid("no_dismissal_reason", "A dismissal needs a reason.")
    fields = {"reason": reason, "approver": visit.name}
    return [validated(Dismissal, fields | {"finding": each}) for each in _findings_meant(visit, "dismiss")]


def _check_raised(budget: Budget | None, halt: Halt) -> None:
    given, least = getattr(budget, halt.params["measure"], None), budget_to_exceed(halt)
    if given is None and halt.params["scope"] != "run":
        return  # A daily budget may have begun afresh.
    if given is None or given <= least:
        raise Invalid("no_budget", "The budget was not raised.", limit=least)
