"""Proposing a rule, and deciding about one. Nothing uses a rule until an editor has accepted it."""

from secrets import token_hex

from sqlalchemy import Connection

from copydesk import permissions
from copydesk.common import limits
from copydesk.common.clock import now
from copydesk.config.house_style import known_name_of
from copydesk.errors import Invalid
from copydesk.models.requests import Caller
from copydesk.models.rules import Rule, RuleDecision, RuleKind, RuleProposal, RuleState
from copydesk.models.settings import Settings
from copydesk.record import audit, rules
from copydesk.record.audit import ACCEPT_RULE, DECLINE_RULE, NO_RUN, Act
from copydesk.record.rules import RuleRow
from copydesk.rules.edits import key_of
from copydesk.rules.uses import uses_against


def propose(db: Connection, settings: Settings, asked: RuleProposal, caller: Caller) -> Rule:
    kind = asked.kind or "note"
    wrong, right = None if kind == "note" else asked.wrong, asked.right if kind == "replace" else None
    profile = rules.scope_of(known_name_of(settings, asked.profile)) if asked.profile else None
    if rules.count_of(db, "proposed") >= limits.RULES:
        raise Invalid("too_many_rules", f"{limits.RULES:,} rules wait for a decision already; decline some.")
    habit, by = key_of(kind, wrong or asked.text or "", right), caller.declaring(asked.approver).name
    return rules.view(db, put(db, habit, kind, profile, wrong, right, asked.text or "", by=by or ""))


def put(
    db: Connection,
    habit: str,
    kind: RuleKind,
    profile: str | None,
    wrong: str | None,
    right: str | None,
    note: str,
    *,
    by: str | None,
) -> str:
    """Gives the id of the rule that says this, which may have been there. A person may ask again for a declined one."""
    if same := next((rule for rule in rules.of_a_habit(db, habit) if rule.profile == profile), None):
        if same.state == "declined" and by is not None:
            rules.update(db, same.id, state="proposed", proposed_by=by, proposed_at=now())
        return same.id
    sentences = {"replace": f'Write "{right}", not "{wrong}".', "avoid": f'Do not write "{wrong}".', "note": note}
    what = {"kind": kind, "profile": profile, "wrong": wrong, "right": right, "text": sentences[kind]}
    row = RuleRow(id=token_hex(4), habit=habit, state="proposed", proposed_by=by, proposed_at=now(), **what)
    rules.add(db, row)
    return row.id


def decide(
    db: Connection, settings: Settings, rule_id: str, state: RuleState, asked: RuleDecision, caller: Caller
) -> Rule:
    """Either decision undoes the other. One that changes nothing is not audited again."""
    caller = caller.declaring(asked.approver)
    permissions.check_may_decide_rules(caller)
    rule = rules.get(db, rule_id)
    if not caller.name:
        raise Invalid("approver_required", 'This desk has no users, so say who decides in "approver".')
    if settings.require_reason and not asked.reason:
        raise Invalid("reason_required", 'This desk requires a "reason" with every decision.')
    if rule.state != state:
        if state == "accepted":
            if rules.count_of(db, state) >= limits.RULES:
                raise Invalid("too_many_rules", f"The desk has {limits.RULES:,} rules already; decline some.")
            _check_against_the_style(db, settings, rule)
        act = Act(NO_RUN, ACCEPT_RULE if state == "accepted" else DECLINE_RULE, caller, reason=asked.reason or None)
        entry = audit.append(db, act, rule=rule.id, text=rule.text, profile=rule.profile)
        rules.update(db, rule.id, state=state, entry=entry.seq)
    return rules.view(db, rule.id)


def _check_against_the_style(db: Connection, settings: Settings, rule: RuleRow) -> None:
    """A rule that asks for what another forbids would give each draft a finding, whichever it wrote."""
    if not rule.right:
        return
    profile = rule.profile or "default"
    # The profile may have left the settings since the rule was proposed.
    styles = [settings.style, *(each for name, each in settings.profiles.items() if rules.scope_of(name) == profile)]
    forbidden: list[tuple[str, str | None]] = [(word, None) for style in styles for word in style.banned]
    forbidden += [pair for style in styles for pair in style.glossary.items()]
    forbidden += [(other.wrong, other.right) for other in rules.in_force(db, profile) if other.wrong]
    for wrong, right in forbidden:
        if uses_against(wrong, right, rule.right):
            problem = f'This rule asks for "{rule.right}", and the house style or another rule objects to "{wrong}".'
            raise Invalid("rule_conflict", f"{problem} Change the settings, or decline that rule first.")
