"""The interface of a desk's client. `Copydesk` implements it on the desk's own record, and `RemoteCopydesk` over HTTP.

Write against `DeskClient` to work with either. Both raise the same `DeskError`, with the same `code`, for a request
that the desk refuses. A method that returns a `Page` takes the previous page's `next` as its `cursor`.
"""

from collections.abc import AsyncIterator
from datetime import date, datetime
from typing import Protocol

from copydesk.models.requests import (
    Adaptation,
    Cancellation,
    ChatMessage,
    ChatRequest,
    CheckRequest,
    Correction,
    Decision,
    Dismissal,
    Erasure,
    Reopening,
    Rescheduling,
    Resumption,
    Retraction,
    RunRequest,
)
from copydesk.models.rules import Rule, RuleDecision, RuleProposal, RuleState
from copydesk.models.views import (
    AuditEntry,
    Checked,
    Delivery,
    Erased,
    Event,
    Exchange,
    File,
    Health,
    History,
    Message,
    Outcome,
    Page,
    Pending,
    Receipt,
    Resumed,
    Run,
    RunKind,
    Status,
    UsageReport,
    Version,
)

PAGE_SIZE = 100


class DeskClient(Protocol):
    async def start(self, request: RunRequest) -> Run:
        """Reads the request's sources, and starts a run. It does not wait for the run's first gate."""

    async def start_once(self, request: RunRequest, idempotency_key: str | None) -> tuple[Run, bool]:
        """Starts a run, unless this caller has used the key before. Returns the run, and whether it is new."""

    async def started_with(self, idempotency_key: str) -> Run | None:
        """Returns the article that this caller started with the key, if there is one."""

    async def get(self, run: str, wait: float = 0) -> Run:
        """Returns a run. With `wait`, it first waits up to that many seconds for the run to stop working."""

    def events(self, run: str, after: int = 0) -> AsyncIterator[Event]:
        """Yields the run's events whose id is above `after`, and then each new one, until the run is closed."""

    async def decide(self, run: str, decision: Decision) -> AuditEntry | Pending:
        """Answers a gate, and returns the audit entry, or `Pending` if no worker has judged the decision yet.

        A decision that is refused raises, and is in the audit too.
        """

    async def dismiss(self, run: str, dismissal: Dismissal) -> AuditEntry:
        """Sets aside a finding of the open gate, for as long as its passage stands. The gate stays as it is."""

    async def versions(self, run: str, cursor: str | None = None, limit: int = PAGE_SIZE) -> Page[Version]:
        """Lists the texts that the write gates of the run's story have shown, oldest first."""

    async def check(self, request: CheckRequest) -> Checked:
        """Checks a text against its sources and the desk's rules. It stores nothing, and calls no hosted model."""

    async def cancel(self, run: str, cancellation: Cancellation | None = None) -> Run | Pending:
        """Ends a run, and keeps its draft. It withdraws whatever is scheduled, or has not begun to be delivered.

        If a write was already approved, it finishes. With nothing left to deliver, the cancel is then refused.
        """

    async def reopen(self, run: str, reopening: Reopening | None = None) -> Run:
        """Starts a new run from a closed run's draft, with no model call."""

    async def reopen_once(self, run: str, reopening: Reopening | None = None) -> tuple[Run, bool]:
        """Like `reopen`, and also returns whether the run is new. It is not if the closed run was reopened before."""

    async def reschedule(self, run: str, rescheduling: Rescheduling) -> Run | Pending:
        """Takes a scheduled run back to its write gate, with another time. Nothing goes out until a new yes."""

    async def correct(self, run: str, correction: Correction) -> Run:
        """Starts a run at a write gate with the approved text, for the same path and the same posts."""

    async def retract(self, run: str, retraction: Retraction) -> Run:
        """Starts a run that asks whether to take the piece's posts down."""

    async def adapt(self, run: str, adaptation: Adaptation) -> Run:
        """Starts a run that writes the approved story anew, and checks it against the same sources."""

    async def content(self, run: str, gate: str, sha256: str) -> bytes:
        """Returns a file, a picture or a destination's post that the gate shows, by the hash that it gives."""

    async def rules(self, state: RuleState | None = None) -> Page[Rule]:
        """Lists the house rules, the latest first."""

    async def propose_rule(self, proposal: RuleProposal) -> Rule:
        """Proposes a rule. If the desk has that one already, it gives that."""

    async def accept_rule(self, rule: str, decision: RuleDecision | None = None) -> Rule:
        """Puts a rule into the prompts and the checks, at gates that are open too."""

    async def decline_rule(self, rule: str, decision: RuleDecision | None = None) -> Rule:
        """Turns a proposal down, or undoes an acceptance."""

    async def deliveries(
        self,
        since: datetime | None = None,
        until: datetime | None = None,
        cursor: str | None = None,
        limit: int = PAGE_SIZE,
    ) -> Page[Delivery]:
        """Lists what is scheduled and what went out, the latest first."""

    async def resume_all(self, resumption: Resumption | None = None) -> Resumed:
        """Approves each matching `resume` gate that this caller may approve. It answers no other kind of gate."""

    async def erase(self, run: str, erasure: Erasure | None = None) -> Erased:
        """Removes the texts of a closed run, and of the runs linked to it, for good. Only an admin may."""

    async def start_chat(self, request: ChatRequest, idempotency_key: str | None = None) -> tuple[Run, bool]:
        """Starts a chat with its first message. Returns the chat, which is a run, and whether it is new."""

    async def say(self, chat: str, message: ChatMessage, idempotency_key: str | None = None) -> tuple[Run, bool]:
        """Begins the chat's next turn. Returns the chat, and whether the turn is new.

        It is refused while the previous message has no reply.
        """

    async def stop(self, chat: str, cancellation: Cancellation | None = None) -> Run | Pending:
        """Ends the chat's turn, and cancels the articles that the turn began. The chat stays open."""

    async def messages(self, chat: str, cursor: str | None = None, limit: int = PAGE_SIZE) -> Page[Message]:
        """Returns the chat's latest messages, oldest first. The next page holds earlier ones."""

    async def runs(
        self,
        status: Status | None = None,
        match: str | None = None,
        cursor: str | None = None,
        limit: int = PAGE_SIZE,
        search: str | None = None,
        requester: str | None = None,
        approver: str | None = None,
        kind: RunKind | None = None,
    ) -> Page[Run]:
        """Lists runs, newest first.

        `match` is the start of an id, or its random end. `search` is words in a title, a brief, a name or the
        caller's own messages in a chat.
        """

    async def inbox(self, cursor: str | None = None, limit: int = PAGE_SIZE, requester: str | None = None) -> Page[Run]:
        """Lists the runs that have an open gate, soonest expiry first."""

    async def audit(
        self,
        run: str | None = None,
        cursor: str | None = None,
        limit: int = PAGE_SIZE,
        newest_first: bool = False,
        story: bool = False,
        requester: str | None = None,
        approver: str | None = None,
        action: str | None = None,
        outcome: Outcome | None = None,
    ) -> Page[AuditEntry]:
        """Lists decisions, counted or refused. With `story`, it includes those of the runs related to `run`."""

    async def history(self, run: str, story: bool = True) -> History:
        """Returns each start, model call, tool call, decision and notice of the run's story, or of the run alone."""

    async def exchange(self, run: str, call: int) -> Exchange:
        """Returns the prompt and the reply of one model call. `history` gives the calls' ids."""

    async def file(self, run: str, call: int | None = None) -> tuple[File, bytes]:
        """Returns the last file that the run wrote, with its bytes. With `call`, the file that this tool call wrote."""

    async def receipt(self, run: str) -> Receipt:
        """Returns who approved the bytes that the run wrote, when and why."""

    async def usage(self, since: date = date.min, requester: str | None = None) -> UsageReport:
        """Reports model calls, tokens and cost by day (UTC), user and model."""

    async def health(self) -> Health:
        """Says whether a worker is running.

        It raises if the settings are broken, the record or Temporal cannot be reached, or Temporal has lost runs.
        """

    async def aclose(self) -> None:
        """Releases the client's connections. Runs go on without it."""
