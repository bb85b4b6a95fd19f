"""What makes a decision valid for a gate, and who may make it. Each check raises the refusal."""

from contextlib import suppress

from copydesk.errors import Forbidden, Invalid
from copydesk.models.requests import Action, Caller, Decision, Role
from copydesk.models.settings import Settings
from copydesk.models.views import GateKind, Stage, Subject

# Each gate's actions, with the fields that each may carry.
ACTIONS: dict[GateKind, dict[Action, set[str]]] = {
    GateKind.TITLE: {Action.PICK: {"choice", "title"}, Action.REVISE: set(), Action.REJECT: set()},
    GateKind.OUTLINE: {Action.APPROVE: set(), Action.EDIT: {"content"}, Action.REVISE: set(), Action.REJECT: set()},
    GateKind.WRITE: {
        Action.APPROVE: set(),
        Action.EDIT: {"content", "path"},
        Action.REVISE: {"section"},
        Action.REJECT: set(),
    },
    GateKind.TOOL: {Action.APPROVE: set(), Action.REJECT: set()},
    GateKind.RESUME: {Action.APPROVE: {"budget"}, Action.BACK: set(), Action.REJECT: set()},
}
_SHAPING = (Action.EDIT, Action.REVISE, Action.BACK)
_ALWAYS_ALLOWED = {"gate", "action", "reason", "approver"}


def actions_of(subject: Subject) -> dict[Action, set[str]]:
    return {name: fields for name, fields in ACTIONS[subject.kind].items() if name != Action.BACK or subject.back_to}


def check_named(caller: Caller) -> None:
    if not caller.name:
        raise Invalid("approver_required", 'This desk has no users, so say who decides in "approver".')


def check_fits(decision: Decision, subject: Subject, settings: Settings) -> None:
    actions = actions_of(subject)
    if decision.action not in actions:
        raise Invalid(
            "invalid_action",
            f'The {subject.kind} gate does not take "{decision.action}"; use one of: {", ".join(actions)}.',
            actions=list(actions),
        )
    given = set(decision.model_dump(exclude_none=True)) - _ALWAYS_ALLOWED
    if extra := given - actions[decision.action]:
        # Ignoring `content` on an approval would write other bytes than the person meant.
        raise _invalid(
            f'"{decision.action}" at the {subject.kind} gate does not take {", ".join(sorted(extra))}; '
            f"it takes {', '.join(sorted({'reason', *actions[decision.action]}))}."
        )
    if decision.action is Action.PICK:
        offered = len(subject.titles or [])
        if len(given) != 1 or (decision.choice or 1) > offered:
            raise _invalid(f'To pick, give either "choice", from 1 to {offered}, or your own "title".')
    if decision.action is Action.EDIT and not given:
        raise _invalid(f"To edit, give a new {' or '.join(sorted(actions[Action.EDIT]))}.")
    if decision.action is Action.REVISE and not decision.reason:
        raise Invalid("reason_required", 'To revise, say what to change in "reason".')
    if subject.risk == "destructive" and decision.action is Action.APPROVE and not decision.reason:
        raise Invalid("reason_required", 'This call is destructive, so its approval needs a "reason".')
    if settings.require_reason and not decision.reason:
        raise Invalid("reason_required", 'This desk requires a "reason" with every decision.')


def _invalid(detail: str) -> Invalid:
    return Invalid("invalid_decision", detail)


def may_manage(caller: Caller, requester: str | None) -> bool:
    return caller.role is not Role.WRITER or caller.name == requester


def may_erase(caller: Caller) -> bool:
    return caller.role in (None, Role.ADMIN)


def check_may_manage(caller: Caller, requester: str | None) -> None:
    if not may_manage(caller, requester):
        raise Forbidden("forbidden", "A writer may only change their own runs; ask an editor.")


def check_may_decide(
    caller: Caller, decision: Decision, subject: Subject, requester: str | None, settings: Settings
) -> None:
    check_may_manage(caller, requester)
    is_shaping = subject.kind in (GateKind.TITLE, GateKind.OUTLINE) or decision.action in _SHAPING
    # Trying a chat's turn again, or giving it up, is no more than sending another message.
    is_a_failed_turn = subject.error is not None and subject.error.stage is Stage.CHAT and decision.budget is None
    if caller.role is Role.WRITER and not (is_shaping or is_a_failed_turn):
        raise Forbidden("forbidden", f"A writer may not {decision.action} a {subject.kind} gate; ask an editor.")
    if decision.budget and daily_scope(subject) and caller.role not in (None, Role.ADMIN):
        raise Forbidden("forbidden", "Only an admin may raise a daily budget.")
    is_write_approval = subject.kind in (GateKind.WRITE, GateKind.TOOL) and decision.action is Action.APPROVE
    if settings.four_eyes and is_write_approval and (caller.name or "").casefold() == (requester or "").casefold():
        raise Forbidden("four_eyes", f"{requester} asked for this, so someone else must approve it.")


def allowed(caller: Caller, subject: Subject, requester: str | None, settings: Settings) -> list[Action]:
    actions = []
    for action in actions_of(subject):
        with suppress(Forbidden):
            check_may_decide(caller, Decision(gate="any", action=action), subject, requester, settings)
            actions.append(action)
    return actions


def daily_scope(subject: Subject) -> str | None:
    """`user_day` or `desk_day`, if a daily budget is what halted the run."""
    scope = subject.error.params.get("scope") if subject.error else None
    return scope if scope in ("user_day", "desk_day") else None
