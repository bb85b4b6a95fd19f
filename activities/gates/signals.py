"""Judging a signal, whatever it holds. Nothing here raises for bad input: a bad signal is a refusal."""

from contextlib import suppress
from datetime import timedelta
from uuid import UUID

from pydantic import JsonValue, ValidationError
from pydantic_core import from_json
from sqlalchemy import Connection

from copydesk.common import limits
from copydesk.common.text import excerpt
from copydesk.desk import Desk
from copydesk.errors import DeskError, Invalid, describe_invalid
from copydesk.gate.judge import judge
from copydesk.gate.refusals import Arrival, Refusal, refuse
from copydesk.gate.schedule import judge_rescheduling
from copydesk.gate.submit import submit
from copydesk.models.payloads import DECIDE_SIGNAL, Signal, Verdict
from copydesk.models.requests import Caller, Decision
from copydesk.models.views import AuditEntry
from copydesk.operations.stop_turn import judge_stop
from copydesk.record import gates, submissions, users
from copydesk.record.audit import NOBODY, Act
from copydesk.record.submissions import CANCEL, RESCHEDULE, STOP, Submission

_PROMPTLY = timedelta(seconds=1)
_EXPECTED = f'send the signal "{DECIDE_SIGNAL}" with one JSON object of at most {limits.SIGNAL_BYTES:,} bytes'


def _fields(signal: Signal) -> dict[str, JsonValue]:
    with suppress(ValueError):
        if isinstance(value := from_json(signal.text or ""), dict):
            return value
    return {}


def _submission(db: Connection, signal: Signal, fields: dict[str, JsonValue]) -> Submission | None:
    """The decision that the desk stored for this run and then announced, if that is what the signal is."""
    with suppress(ValueError):
        stored = submissions.get(db, signal.run, str(UUID(str(fields.get("submission")))))
        if stored and stored.action != CANCEL and signal.name == DECIDE_SIGNAL:
            return stored
    return None


def needs_exact_arrival(db: Connection, signal: Signal) -> bool:
    """A signal handled before the deadline arrived before it. Else only Temporal's history can tell."""
    fields = _fields(signal)
    stored, gate = _submission(db, signal, fields), gates.latest(db, signal.run)
    if gate is None or gate.state != gates.GateState.OPEN or gate.id != (stored.gate if stored else fields.get("gate")):
        return False
    if stored is None or signal.handled_at >= gate.expires_at:  # A raw signal has no time of its own for the audit.
        return True
    # The SDK hands over signals before a cancellation, in whichever order they came.
    worker_was_away = signal.handled_at - stored.received_at > _PROMPTLY
    return worker_was_away or any(other.action == CANCEL for other in submissions.unjudged(db, signal.run))


def judge_signal(db: Connection, desk: Desk, signal: Signal, key: str, arrival: Arrival) -> Verdict:
    """`key` names this signal for good, so that judging it again returns the first verdict."""
    fields = _fields(signal)
    stored = _submission(db, signal, fields)
    if stored and stored.action == STOP:
        return judge_stop(db, desk.output, stored)
    if stored and stored.action == RESCHEDULE:
        code = judge_rescheduling(db, stored).code
        return Verdict(refused=code, rescheduled=code is None)
    if stored:
        entry = judge(db, stored, arrival)
    elif earlier := submissions.verdict(db, key):
        entry = earlier
    else:
        attempt = db.begin_nested()
        entry = _judge_raw(db, desk, signal, fields, arrival)
        if entry.outcome == "counted" or signal.refused_so_far < limits.RECORDED_SIGNAL_REFUSALS:
            attempt.commit()
        else:
            attempt.rollback()
            if signal.refused_so_far > limits.RECORDED_SIGNAL_REFUSALS:
                return Verdict(refused=entry.code)
            entry = _note_the_limit(db, signal)
        submissions.add(db, key, Act(signal.run, entry.action, NOBODY, at=entry.at), entry=entry.seq)

    gate = gates.by_id(db, signal.run, entry.gate)
    if gate and entry.outcome == "counted":
        return Verdict(answer=gates.answer_of(db, gate))
    return Verdict(refused=entry.code)


def _judge_raw(
    db: Connection, desk: Desk, signal: Signal, fields: dict[str, JsonValue], arrival: Arrival
) -> AuditEntry:
    def claimed(name: str) -> str | None:
        value = fields.get(name)
        return (excerpt(value, 200) or None) if isinstance(value, str) else None

    caller = Caller(channel="temporal", name=claimed("approver"))
    gate = gates.by_id(db, signal.run, claimed("gate"))
    action = claimed("action") or "unknown"
    act = Act(signal.run, action, caller, claimed("gate"), gate.digest if gate else None, claimed("reason"), arrival.at)
    try:
        if signal.name != DECIDE_SIGNAL or not fields:
            raise Invalid("malformed", f'The signal "{excerpt(signal.name, 60)}" held no decision; {_EXPECTED}.')
        if not _accepts_direct_signals(db, desk):
            raise Invalid("direct_signals_off", "This desk takes decisions only through its API and commands.")
        outcome = submit(db, desk, signal.run, Decision.model_validate(fields), caller, arrival.at)
    except ValidationError as error:
        return refuse(db, act, Refusal("malformed", describe_invalid(error.errors())))
    except DeskError as error:  # Broken settings too: trying again until they are mended would hold up the run.
        return refuse(db, act, Refusal(error.code, error.detail))
    return outcome if isinstance(outcome, AuditEntry) else judge(db, outcome, arrival)


def _accepts_direct_signals(db: Connection, desk: Desk) -> bool:
    """Unless the settings say, only a desk with no users does, since a signal carries no token."""
    setting = desk.settings().accept_direct_signals
    return not users.exist(db) if setting is None else setting


def _note_the_limit(db: Connection, signal: Signal) -> AuditEntry:
    message = (
        f"This run has refused {limits.RECORDED_SIGNAL_REFUSALS} signals, and records no more refused ones; "
        "a valid decision still counts."
    )
    return refuse(db, Act(signal.run, "unknown", NOBODY), Refusal("too_many_refusals", message))
