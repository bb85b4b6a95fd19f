"""What travels through Temporal's history: the inputs and results of the activities that keep a run's gates.

`jobs.py` has the workflows' inputs, and `steps.py` those of the steps. Runs that wait are replayed from all three, so
a field may be added, with a default, but never removed or renamed.

Long text stays in the record, and is named here by its SHA-256.
"""

from datetime import datetime, timedelta
from typing import TypeVar

from pydantic import BaseModel, JsonValue

from copydesk.models.package import PackageEdit
from copydesk.models.place import Place
from copydesk.models.requests import Action
from copydesk.models.views import Finding, GateKind, Halt, Status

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


class Draft(BaseModel):
    sha256: str
    path: str | None = None  # Set once a person chooses one. Until then the file is named after the title.
    replace: bool = False  # A person named a file that exists.
    findings: list[Finding] = []

    def edited(self, edit: "Answer") -> "Draft":
        """What was found about the model's reply does not hold for a person's text, so it is dropped."""
        draft = self.model_copy()
        if edit.sha256 and edit.sha256 != self.sha256:
            draft.sha256, draft.findings = edit.sha256, []
        if edit.path is not None:
            draft.path, draft.replace = edit.path, edit.replace
        return draft


class Revision(BaseModel):
    """A person's wish for another version. Their note is in the record."""

    gate_number: int  # 0 for a text that came with the request.
    section: int | None = None  # An index into the sections of the version that the gate showed.
    selection: Place | None = None

    @property
    def is_of_a_part(self) -> bool:
        return self.section is not None or self.selection is not None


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
    job: dict[str, JsonValue] | None = None  # The record keeps it, in case Temporal loses the run.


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
    selection: Place | None = None
    findings: list[str] = []  # The ids of those that the model is to mend.
    applied: list[str] = []  # The ids of those whose replacements were taken.
    version: int | None = None
    remember: bool = False
    added_sources: str | None = None  # The hash under which the record holds them.
    package: PackageEdit | None = None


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
    rescheduled: bool = False


class Nothing(BaseModel):
    """The result of an activity that keeps its outcome in the record."""


class Refreshed(BaseModel):
    changed: bool


class WriteFile(GateRef):
    may_close: bool = False  # If the file is all that was approved, the same activity then closes the run.


class WriteResult(BaseModel):
    not_written: Finding | None = None
    to_publish: bool = False  # It has a destination, or a time.
    closed_as: Status | None = None


class Schedule(BaseModel):
    publish_at: datetime | None = None  # None once the time has come.
    destinations: list[str] = []  # Those that have not been sent to.
    withdrawn: bool = False  # A person has cancelled the run.
    ask_again: bool = False  # A person moved it, or it is too late.
    why: Finding | None = None


class DeliveryRef(RunRef):
    destination: str


class DeliveryResult(BaseModel):
    """With no `problem`, nothing is left to do for this destination."""

    problem: Halt | None = None
    needs_a_yes: bool = False  # Trying again would not do: a person must decide at a delivery gate.


class SingleStepReply(BaseModel):
    """What a single step ends with."""

    titles: list[str] = []
    text: str | None = None  # Its hash.
    findings: list[Finding] = []


class CloseRun(RunRef):
    status: Status
    reply: SingleStepReply | None = None


Result = TypeVar("Result", bound=BaseModel)
