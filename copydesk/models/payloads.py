"""What travels through Temporal's history.

Runs that wait are replayed from these payloads, so a field may be added, with a default, but never removed or
renamed. Long text stays in the record, and is named here by its SHA-256.
"""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, ClassVar, Generic, TypeVar

from pydantic import BaseModel

from copydesk.common.text import excerpt
from copydesk.models.requests import Action, SingleStep
from copydesk.models.titles import Offer, TitleRule
from copydesk.models.views import Finding, GateKind, Halt, Stage, Status

ARTICLE_WORKFLOW = "Article"
SINGLE_STEP_WORKFLOW = "SingleStep"
CHAT_WORKFLOW = "Chat"
DECIDE_SIGNAL = "decide"
MESSAGE_SIGNAL = "message"  # It has no argument: the message is in the record.
DISK_FULL = "disk_full"
STATUS_ATTRIBUTE = "CopydeskStatus"
GATE_ATTRIBUTE = "CopydeskGate"
# How long a run is stuck if its worker dies in the middle of a workflow task. Tasks take milliseconds.
TASK_TIMEOUT = timedelta(seconds=3)
SINGLE_STAGES = {"titles": Stage.TITLE, "outline": Stage.OUTLINE, "rewrite": Stage.ARTICLE}


class Draft(BaseModel):
    sha256: str
    path: str | None = None  # Set once a person chooses one. Until then the file is named after the title.
    replace: bool = False  # A person named a file that exists.
    findings: list[Finding] = []

    def edited(self, edit: "Answer") -> "Draft":
        # What was found about the model's reply no longer holds for a person's text.
        text = {} if edit.sha256 in (None, self.sha256) else {"sha256": edit.sha256, "findings": []}
        place = {} if edit.path is None else {"path": edit.path, "replace": edit.replace}
        return self.model_copy(update={**text, **place})


class Progress(BaseModel):
    draft: Draft
    manuscript: str | None = None  # Set while the draft needs more calls to meet its length.


class Revision(BaseModel):
    """The note itself is in the record."""

    gate_number: int  # 0 for a text that came with the request.
    section: int | None = None  # An index into the sections of the version that the gate showed.


class Job(BaseModel):
    """Where a run stands. It is the workflow's input, and all that continue-as-new carries over."""

    run: str
    expires_in: float
    replans: int
    has_source_files: bool = False
    gate_number: int = 1
    replans_used: int = 0
    refused_signals: int = 0
    halt: Halt | None = None
    stint: int = 1  # An agent has `turn_calls` model calls in each. A new turn begins one, and so does a resume.

    @property
    def back_to(self) -> GateKind | None:
        """The gate that asked for the revision that is under way."""
        return None

    def is_at(self, turn: int | None) -> bool:
        return False


class ChatJob(Job):
    turn: int = 1  # The one under way, or the next.

    workflow: ClassVar[str] = CHAT_WORKFLOW
    summary: ClassVar[str] = "A chat"

    def is_at(self, turn: int | None) -> bool:
        return self.turn == turn


class ArticleJob(Job):
    brief: str  # An excerpt, for readers of the Web UI. Activities read the whole request from the record.
    only: SingleStep | None = None
    search: bool = False  # Until it is done.
    search_findings: list[Finding] = []
    research: bool = False  # Until it is done.
    review: bool = False
    reviews: list[Finding] | None = None  # Of the model's last version. An edit is not reviewed again.
    auto_title: bool = False
    review_outline: bool = False  # Until the outline is approved.
    revision: Revision | None = None  # Until it is carried out.
    title_rule: TitleRule = TitleRule()  # It decides the route, so a run keeps the one that it began with.
    title_rounds: int = 0
    candidates: list[str] = []
    offer: Offer | None = None  # What the check made of the candidates.
    revised_offer: Offer | None = None  # The last that a person sent back, in case no other comes.
    title: str | None = None
    outline: str | None = None
    manuscript: str | None = None
    article_calls: int = 0
    draft: Draft | None = None
    not_written: Finding | None = None

    @property
    def back_to(self) -> GateKind | None:
        if self.revision is None or self.only:
            return None
        if self.title:
            return GateKind.WRITE if self.draft else GateKind.OUTLINE
        return GateKind.TITLE if self.revised_offer else None

    @property
    def workflow(self) -> str:
        return SINGLE_STEP_WORKFLOW if self.only else ARTICLE_WORKFLOW

    @property
    def summary(self) -> str:
        """For the Web UI, which renders it as Markdown."""
        return re.sub(r"[\\`*_\[\]<>#~|]", r"\\\g<0>", excerpt(self.brief, 90))


class RunRef(BaseModel):
    run: str


class Begun(BaseModel):
    searchable: bool  # Setting an unregistered search attribute would block the run for good.


class Question(BaseModel):
    kind: GateKind
    titles: list[str] | None = None
    title: str | None = None
    outline: str | None = None
    draft: Draft | None = None
    call: int | None = None  # The tool call that asks. Its arguments are in the record.
    error: Halt | None = None
    back_to: GateKind | None = None
    findings: list[Finding] = []


class GateRef(RunRef):
    number: int


class OpenGate(GateRef):
    question: Question
    expires_in: float
    job: dict[str, Any] | None = None  # The record keeps it, in case Temporal loses the run.


class Answer(BaseModel):
    """A decision that counted."""

    gate_number: int
    action: Action
    title: str | None = None
    sha256: str | None = None
    path: str | None = None
    replace: bool = False
    section: int | None = None
    heading: str | None = None


class OpenedGate(BaseModel):
    id: str
    expires_at: datetime
    answer: Answer | None = None
    withdrawn: bool = False  # The run was closed in the record before its workflow began.
    stopped: bool = False  # A person stopped the chat's turn that opened it.


class Signal(RunRef):
    ordinal: int  # From 1, within this execution's history.
    name: str
    text: str | None  # None unless it came with exactly one argument of an allowed size.
    handled_at: datetime
    refused_so_far: int = 0


class Verdict(BaseModel):
    answer: Answer | None = None
    refused: str | None = None
    stopped_turn: int | None = None


class Step(RunRef):
    """One paid piece of work. Its result is stored under `name`, and never paid for twice."""

    name: str
    stage: Stage
    round: int = 0  # Rises with each gate, so that a resumed step gets a fresh set of tries.
    title: str | None = None
    outline: str | None = None
    manuscript: str | None = None
    earlier_titles: list[str] = []
    reviewer: str | None = None
    draft: str | None = None
    revision: Revision | None = None
    turn: int | None = None
    stint: int | None = None
    call: int | None = None  # The tool call to carry out or, for an agent's step, the one that it answers.


class TurnRef(RunRef):
    turn: int


class Begins(BaseModel):
    begins: bool


class EndTurn(TurnRef):
    stopped: bool = False


class Move(BaseModel):
    """A model call, if it names an agent; else a tool call."""

    name: str
    agent: str | None = None
    call: int | None = None


class Moves(BaseModel):
    """What is to do next in a turn. If nothing is, the agent has answered."""

    steps: list[Move] = []
    question: Question | None = None
    children: dict[int, ArticleJob] = {}  # By the call that waits for each.
    gate_number: int
    done: list[str] = []


class CallEnded(RunRef):
    call: int
    failure: str | None = None


class Nothing(BaseModel):
    """The result is in the record."""


class Titles(BaseModel):
    titles: list[str]
    offer: Offer | None = None  # Of these and the earlier ones. Release 0.1.0 gave none.


class Findings(BaseModel):
    findings: list[Finding]


class Refreshed(BaseModel):
    changed: bool


class Stored(BaseModel):
    sha256: str


class WriteResult(BaseModel):
    not_written: Finding | None = None


class Reply(BaseModel):
    """What a single step ends with."""

    titles: list[str] = []
    text: str | None = None  # Its hash.
    findings: list[Finding] = []


class CloseRun(RunRef):
    status: Status
    reply: Reply | None = None


Argument = TypeVar("Argument", bound=BaseModel)
Result = TypeVar("Result", bound=BaseModel)


@dataclass(frozen=True)
class Activity(Generic[Argument, Result]):
    """An activity's name and types, so that workflows call it without importing any I/O."""

    name: str
    argument: type[Argument]
    result: type[Result]


BEGIN_RUN = Activity("begin_run", RunRef, Begun)
PROPOSE_TITLES = Activity("propose_titles", Step, Titles)
PLAN_OUTLINE = Activity("plan_outline", Step, Stored)
WRITE_ARTICLE = Activity("write_article", Step, Progress)
REVIEW_DRAFT = Activity("review_draft", Step, Findings)
SEARCH_WEB = Activity("search_web", Step, Findings)
REFRESH_SOURCES = Activity("refresh_sources", GateRef, Refreshed)
OPEN_GATE = Activity("open_gate", OpenGate, OpenedGate)
JUDGE_SIGNAL = Activity("judge_signal", Signal, Verdict)
EXPIRE_GATE = Activity("expire_gate", GateRef, OpenedGate)
WRITE_FILE = Activity("write_file", GateRef, WriteResult)
CLOSE_RUN = Activity("close_run", CloseRun, CloseRun)
ASK_AGENT = Activity("ask_agent", Step, Nothing)
USE_TOOL = Activity("use_tool", Step, Nothing)
BEGIN_TURN = Activity("begin_turn", TurnRef, Begins)
NEXT_MOVES = Activity("next_moves", TurnRef, Moves)
SETTLE_GATE = Activity("settle_gate", GateRef, Nothing)
AWAIT_ARTICLE = Activity("await_article", RunRef, Nothing)
END_CALL = Activity("end_call", CallEnded, Nothing)
END_TURN = Activity("end_turn", EndTurn, Nothing)
