"""The actions that each kind of gate takes, and what a decision must carry to be valid."""

from contextlib import suppress

from copydesk.common import limits
from copydesk.errors import Forbidden, Invalid
from copydesk.models.halts import MAY_HAVE_ARRIVED
from copydesk.models.requests import Action, Caller, Decision
from copydesk.models.settings import Settings
from copydesk.models.views import GateKind, Subject
from copydesk.permissions import check_may_decide

_OF_THE_PACKAGE = ("meta", "pictures", "destinations", "publish_at")
# Each gate's actions, with the fields that each may carry.
ACTIONS: dict[GateKind, dict[Action, set[str]]] = {
    GateKind.TITLE: {Action.PICK: {"choice", "title"}, Action.REVISE: {"remember"}, Action.REJECT: set()},
    GateKind.OUTLINE: {
        Action.APPROVE: set(),
        Action.EDIT: {"content"},
        Action.REVISE: {"remember"},
        Action.REJECT: set(),
    },
    GateKind.WRITE: {
        Action.APPROVE: set(),
        Action.EDIT: {"content", "path", "apply", "version", "sources", *_OF_THE_PACKAGE},
        Action.REVISE: {"section", "selection", "findings", "remember"},
        Action.REJECT: set(),
    },
    GateKind.TOOL: {Action.APPROVE: set(), Action.REJECT: set()},
    GateKind.RESUME: {Action.APPROVE: {"budget"}, Action.BACK: set(), Action.REJECT: set()},
    GateKind.DELIVERY: {Action.APPROVE: set(), Action.ARRIVED: set(), Action.BACK: set(), Action.REJECT: set()},
    GateKind.RETRACT: {Action.APPROVE: set(), Action.REJECT: set()},
}
_ALWAYS_ALLOWED = {"gate", "action", "reason", "approver"}
_ONE_AT_MOST = ({"content", "apply", "version"}, {"section", "selection"})


def actions_of(subject: Subject) -> dict[Action, set[str]]:
    may_have_arrived = subject.error is not None and subject.error.code == MAY_HAVE_ARRIVED
    is_offered = {Action.BACK: subject.back_to is not None, Action.ARRIVED: may_have_arrived}
    return {name: fields for name, fields in ACTIONS[subject.kind].items() if is_offered.get(name, True)}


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
    given = {name for name, value in decision if value not in (None, []) and value is not False} - _ALWAYS_ALLOWED
    if decision.destinations is not None:  # An empty list takes them all off.
        given.add("destinations")
    if extra := given - actions[decision.action]:
        # Ignoring `content` on an approval would write other bytes than the person meant.
        raise _invalid(
            f'"{decision.action}" at the {subject.kind} gate does not take {", ".join(sorted(extra))}; '
            f"it takes {', '.join(sorted({'reason', *actions[decision.action]}))}."
        )
    for alternatives in _ONE_AT_MOST:
        if len(both := given & alternatives) > 1:
            raise _invalid(f"Give only one of {' and '.join(sorted(both))}.")
    if decision.action is Action.PICK:
        offered = len(subject.titles or [])
        if len(given) != 1 or (decision.choice or 1) > offered:
            raise _invalid(f'To pick, give either "choice", from 1 to {offered}, or your own "title".')
    if decision.action is Action.EDIT and not given:
        raise _invalid(f"To edit, give {' or '.join(sorted(actions[Action.EDIT]))}.")
    if decision.remember and not 0 < len((decision.reason or "").encode()) <= limits.DESCRIPTION_BYTES:
        raise _invalid(f'To remember a note, give it in "reason", in at most {limits.DESCRIPTION_BYTES:,} bytes.')
    why = why_a_reason_is_needed(decision.action, subject, settings, names_findings=bool(decision.findings))
    if why and not decision.reason:
        raise Invalid("reason_required", why)


def why_a_reason_is_needed(
    action: Action, subject: Subject, settings: Settings, *, names_findings: bool = False
) -> str | None:
    if action is Action.REVISE and not names_findings:
        return 'To revise, say what to change in "reason".'
    if action is Action.APPROVE and subject.risk == "destructive":
        return 'This call is destructive, so its approval needs a "reason".'
    if settings.require_reason:
        return 'This desk requires a "reason" with every decision.'
    return None


def _invalid(detail: str) -> Invalid:
    return Invalid("invalid_decision", detail)


def allowed(caller: Caller, subject: Subject, requester: str | None, settings: Settings) -> list[Action]:
    actions = []
    for action in actions_of(subject):
        with suppress(Forbidden):
            check_may_decide(caller, Decision(gate="any", action=action), subject, requester, settings)
            actions.append(action)
    return actions
