"""A chat's turns. Its words are in the transcript alone, so that the tables which all may read hold none."""

from sqlalchemy import Connection

from copydesk import permissions
from copydesk.common.text import N_
from copydesk.errors import Forbidden, NotFound, Refused
from copydesk.models.jobs import ChatJob, Plan
from copydesk.models.requests import Caller, ChatRequest, Terms
from copydesk.models.steps import EndTurn, TurnRef
from copydesk.models.views import Stage, Status
from copydesk.record import events, idempotency, jobs, runs, submissions, transcript
from copydesk.record.idempotency import Key
from copydesk.record.transcript import MAIN

NOT_RESUMED = N_("This turn halted and was not resumed, so it has no reply.")
STOPPED = N_("This turn was stopped.")


def open_chat(db: Connection, request: ChatRequest, key: Key | None) -> tuple[ChatJob, bool]:
    """The job to start, and whether it is new."""
    if key and (earlier := idempotency.run_started_with(db, key)):
        return jobs.of_chat(db, earlier.id), False
    terms = Terms.model_validate(request.model_dump(exclude={"message"}))
    job = ChatJob(run=runs.unused_id(db, "chat"), plan=Plan(expires_in=terms.expires_in, replans=terms.replans))
    runs.insert(db, terms, job, **(key.columns if key else {}))
    _ask(db, job.run, 1, request.message, None)
    return job, True


def add_message(db: Connection, chat: str, text: str, caller: Caller, key: str | None) -> tuple[ChatJob, bool]:
    run = runs.get(db, chat)
    if run.kind != "chat":
        raise NotFound("run_not_found", f"Run {chat} is an article, and takes no messages; start a chat.")
    if not permissions.may_write_in_chat(caller, run.requester):
        raise Forbidden("private_chat", "Only who started a chat may write in it; start your own.")
    job = jobs.of_chat(db, chat)
    key = f"{chat}\n{key}" if key else None
    if key and idempotency.was_said(db, chat, key, text):
        return job, False
    if run.status not in runs.OPEN:
        raise Refused("run_closed", f"This chat is {run.status}; start another.")
    if run.turns_asked > run.turns_answered:
        raise Refused("chat_busy", "This chat has not answered its last message; wait for that, or answer its gate.")
    runs.update(db, chat, turn_event=events.last_of(db, chat).id)
    runs.enter_stage(db, run, Stage.QUEUED)
    _ask(db, chat, run.turns_asked + 1, text, key)
    return job, True


def _ask(db: Connection, chat: str, turn: int, text: str, key: str | None) -> None:
    transcript.say(db, chat, turn, MAIN, "user", text, idempotency_key=key)
    runs.update(db, chat, status=Status.WORKING, turns_asked=turn)


def begin(db: Connection, ref: TurnRef) -> bool:
    """Whether that turn has its message."""
    run = runs.get(db, ref.run)
    if run.turns_asked == ref.turn:
        runs.enter_stage(db, run, Stage.CHAT)
    return run.turns_asked >= ref.turn


def end(db: Connection, ended: EndTurn) -> None:
    if runs.get(db, ended.run).turns_answered < ended.turn:
        was_stopped = submissions.stop_of(db, ended.run, ended.turn) is not None
        if was_stopped or ended.stopped:
            transcript.give_up_calls(db, ended.run, ended.turn)
            transcript.say(db, ended.run, ended.turn, MAIN, "desk", STOPPED if was_stopped else NOT_RESUMED)
        runs.update(db, ended.run, status=Status.WAITING, turns_answered=ended.turn)
        events.add(db, ended.run, "reply", turn=ended.turn, text=transcript.last_said(db, ended.run, ended.turn))
