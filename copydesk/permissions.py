"""Who may do what. Who may read a chat is in `record/privacy.py`, since that rule is part of each query."""

from copydesk.errors import Forbidden
from copydesk.models.requests import Action, Caller, Decision, Role
from copydesk.models.settings import Settings
from copydesk.models.views import GateKind, Stage, Subject

# These gates and actions shape a text, and let nothing out of the desk, so a writer may take them.
SHAPING_GATES = (GateKind.TITLE, GateKind.OUTLINE)
_GATES_THAT_LET_OUT = (GateKind.WRITE, GateKind.TOOL, GateKind.DELIVERY, GateKind.RETRACT)
_SHAPING_ACTIONS = (Action.EDIT, Action.REVISE, Action.BACK)


def is_admin(caller: Caller) -> bool:
    """On a desk with no users nobody has a role, and everyone may do everything."""
    return caller.role in (None, Role.ADMIN)


def may_erase(caller: Caller) -> bool:
    return is_admin(caller)


def may_manage(caller: Caller, requester: str | None) -> bool:
    return caller.role is not Role.WRITER or caller.name == requester


def may_write_in_chat(caller: Caller, requester: str | None) -> bool:
    return caller.role is None or caller.name == requester


def may_raise_budget(caller: Caller, subject: Subject) -> bool:
    return is_admin(caller) if daily_scope(subject) else caller.role is not Role.WRITER


def four_eyes_bars(name: str | None, kind: GateKind, requester: str | None, settings: Settings) -> bool:
    """Whether this person may not approve the gate, because they asked for the run."""
    is_requester = (name or "").casefold() == (requester or "").casefold()
    return settings.four_eyes and is_requester and kind in _GATES_THAT_LET_OUT


def check_may_manage(caller: Caller, requester: str | None) -> None:
    if not may_manage(caller, requester):
        raise Forbidden("forbidden", "A writer may only change their own runs; ask an editor.")


def may_decide_rules(caller: Caller) -> bool:
    return caller.role is not Role.WRITER and caller.channel != "mcp"


def check_may_decide_rules(caller: Caller) -> None:
    if not may_decide_rules(caller):
        raise Forbidden("forbidden", "Only an editor may accept or decline a rule; ask one.")


def check_may_decide(
    caller: Caller, decision: Decision, subject: Subject, requester: str | None, settings: Settings
) -> None:
    check_may_manage(caller, requester)
    is_shaping = subject.kind in SHAPING_GATES or decision.action in _SHAPING_ACTIONS
    # Trying a chat's turn again, or giving it up, is no more than sending another message.
    is_a_failed_turn = subject.error is not None and subject.error.stage is Stage.CHAT and decision.budget is None
    if caller.role is Role.WRITER and not (is_shaping or is_a_failed_turn):
        raise Forbidden("forbidden", f"A writer may not {decision.action} a {subject.kind} gate; ask an editor.")
    if decision.budget and daily_scope(subject) and not may_raise_budget(caller, subject):
        raise Forbidden("forbidden", "Only an admin may raise a daily budget.")
    if decision.action is Action.APPROVE and four_eyes_bars(caller.name, subject.kind, requester, settings):
        raise Forbidden("four_eyes", f"{requester} asked for this, so someone else must approve it.")


def daily_scope(subject: Subject) -> str | None:
    """`user_day` or `desk_day`, if a daily budget is what halted the run."""
    scope = subject.error.params.get("scope") if subject.error else None
    return scope if scope in ("user_day", "desk_day") else None
