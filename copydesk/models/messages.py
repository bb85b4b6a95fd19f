"""What travels through Temporal's history.

Runs that wait are replayed from these payloads, so a field may be added, with a default, but never removed or
renamed. Long text stays in the record, and is named here by its SHA-256.
"""

from dataclasses import dataclass
from datetime import datetime
from typing import Generic, TypeVar

from pydantic import BaseModel

from copydesk.checks.titles import TitleRule
from copydesk.models.requests import Action, SingleStep
from copydesk.models.views import Finding, GateKind, Halt, Stage, Status

ARTICLE_WORKFLOW = "Article"
SINGLE_STEP_WORKFLOW = "SingleStep"
DECIDE_SIGNAL = "decide"
STATUS_ATTRIBUTE = "CopydeskStatus"
GATE_ATTRIBUTE = "CopydeskGate"
SINGLE_STAGES = {"titles": Stage.TITLE, "outline": Stage.OUTLINE, "rewrite": Stage.ARTICLE}


class Draft(BaseModel):
    sha256: str
    path: str | None = None  # Set once a person chooses one. Until then the file is named after the title.
    replace: bool = False  # A person named a file that exists.
    findings: list[Finding] = []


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


class ArticleJob(Job):
    brief: str  # An excerpt, for readers of the Web UI. Activities read the whole request from the record.
    only: SingleStep | None = None
    search: bool = False  # Until it is done.
    search_findings: list[Finding] = []
    review: bool = False
    reviews: list[Finding] | None = None  # Of the model's last version. An edit is not reviewed again.
    auto_title: bool = False
    review_outline: bool = False  # Until the outline is approved.
    revision: Revision | None = None  # Until it is carried out.
    title_rule: TitleRule = TitleRule()  # It decides the route, so a run keeps the one that it began with.
    title_rounds: int = 0
    candidates: list[str] = []
    title: str | None = None
    outline: str | None = None
    manuscript: str | None = None
    article_calls: int = 0
    draft: Draft | None = None
    not_written: Finding | None = None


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
    error: Halt | None = None
    findings: list[Finding] = []


class GateRef(RunRef):
    number: int


class OpenGate(GateRef):
    question: Question
    expires_in: float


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


class GateState(BaseModel):
    id: str
    expires_at: datetime
    answer: Answer | None = None


class Signal(RunRef):
    ordinal: int  # From 1, within this execution's history.
    name: str
    text: str | None  # None unless it came with exactly one argument of an allowed size.
    handled_at: datetime
    refused_so_far: int = 0


class Verdict(BaseModel):
    answer: Answer | None = None
    refused: str | None = None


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


class Titles(BaseModel):
    titles: list[str]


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
OPEN_GATE = Activity("open_gate", OpenGate, GateState)
JUDGE_SIGNAL = Activity("judge_signal", Signal, Verdict)
EXPIRE_GATE = Activity("expire_gate", GateRef, GateState)
WRITE_FILE = Activity("write_file", GateRef, WriteResult)
CLOSE_RUN = Activity("close_run", CloseRun, CloseRun)
