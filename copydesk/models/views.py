"""What the desk answers with, the same on every surface."""

from datetime import datetime
from enum import StrEnum
from http import HTTPStatus
from typing import Annotated, Any, Generic, Literal, Self, TypeVar

from pydantic import AfterValidator, Field

from copydesk.errors import DeskError, ascii_if_broken
from copydesk.models.base import Model
from copydesk.models.claims import Claim, ClaimCounts
from copydesk.models.place import Place
from copydesk.models.requests import Action, Budget, Channel, Format, Identity, Meta, Role


class Status(StrEnum):
    WORKING = "working"
    WAITING = "waiting"
    HALTED = "halted"
    SCHEDULED = "scheduled"
    DONE = "done"
    REJECTED = "rejected"
    EXPIRED = "expired"
    CANCELLED = "cancelled"

    @property
    def is_open(self) -> bool:
        return self in (Status.WORKING, Status.WAITING, Status.HALTED, Status.SCHEDULED)


class Stage(StrEnum):
    QUEUED = "queued"
    SEARCH = "search"
    RESEARCH = "research"
    TITLE = "title"
    OUTLINE = "outline"
    ARTICLE = "article"
    REVIEW = "review"
    WRITE = "write"
    PUBLISH = "publish"
    CHAT = "chat"


class GateKind(StrEnum):
    TITLE = "title"
    OUTLINE = "outline"
    WRITE = "write"
    TOOL = "tool"
    RESUME = "resume"
    DELIVERY = "delivery"
    RETRACT = "retract"


Risk = Literal["read", "write", "destructive"]
RunKind = Literal["article", "chat"]
Outcome = Literal["counted", "refused"]
CallOutcome = Literal["done", "error", "rejected", "revise", "expired", "cancelled", "unknown"]
Origin = Literal["written", "submitted", "revised", "edited", "restored"]
Relation = Literal[
    "reopened_from",
    "reopened_as",
    "corrects",
    "corrected_by",
    "retracts",
    "retracted_by",
    "adapted_from",
    "adapted_as",
    "sibling",
]
Purpose = Literal["correction", "retraction", "adaptation"]
DeliveryState = Literal["waiting", "sent", "failed", "withdrawn"]


class Dismissed(Model):
    by: str | None
    reason: str
    at: datetime


class Finding(Model):
    """Something a check wants the reader to see. It never blocks an approval."""

    check: str
    message: str
    code: str | None = Field(None, description="Names the message, which `params` fill in.")
    quote: str | None = Field(None, description="The place, exactly as the content has it.")
    params: dict[str, Any] = {}
    places: list[Place] = Field([], description="Each place that it is about, up to 100.")
    id: str | None = Field(None, description="The same in each version in which its passage stands.")
    replacement: str | None = Field(None, description="What `apply` puts at each of its places.")
    dismissed: Dismissed | None = None


class Halt(Model):
    stage: Stage
    code: str
    message: str
    params: dict[str, Any] = {}


class Wait(Model):
    """Why a working run stands still. It goes on by itself, and needs no decision."""

    code: str = Field(description="`rate_limited`, `provider_down`, `model_busy`, `bad_settings` and the like.")
    message: str
    since: datetime


class File(Model):
    path: str = Field(description="Relative to output/.")
    bytes: int
    sha256: str


class Change(Model):
    at: int = Field(description="Where `added` begins in the content, in code points.")
    removed: str
    added: str
    before: str
    after: str


class Picture(Model):
    name: str = Field(description="What the text, or `meta.cover`, calls it.")
    media_type: str
    width: int
    height: int
    bytes: int
    sha256: str
    has_location: bool = Field(False, description="Its file says where it was taken.")


class Parcel(Model):
    """What one destination is to be sent."""

    destination: str
    settings: dict[str, Any] = Field(description="All of them but the secret.")
    sha256: str = Field(description="Of the post as it is stored. Only its pictures' addresses are filled in later.")
    attached: list[str] = Field([], description="The hash of each file or picture that goes with it.")
    remote_id: str | None = Field(None, description="The post that it replaces, or retracts.")
    url: str | None = None
    found: str | None = Field(None, description="The hash of what that post held. If it changes, a person is asked.")
    edits: list[Change] = Field([], description="What was changed at the destination, and would be overwritten.")


class Delivery(Model):
    destination: str
    state: DeliveryState
    url: str | None = None
    remote_id: str | None = None
    run: str
    title: str | None = None
    kind: str
    at: datetime = Field(description="When it was sent or withdrawn, or is to be sent.")
    digest: str = Field(description="Of the gate at which it was approved.")
    sha256: str = Field(description="Of the post that was approved.")
    differences: list[str] = Field([], description="Where the post, when it was read back, was not what was sent.")
    problem: Halt | None = None


class Subject(Model):
    """What a gate asks about. The gate's digest covers all of it."""

    kind: GateKind
    titles: list[str] | None = None
    path: str | None = None
    sha256: str | None = Field(None, description="Of the outline, or of the bytes that would be written.")
    source: str | None = Field(None, description="The hash of `content`, if the bytes were rendered from it.")
    replaces: File | None = None
    tool: str | None = None
    arguments: dict[str, Any] | None = None
    risk: Risk | None = Field(None, description="From the desk's settings, or higher if the tool's server says so.")
    annotations: dict[str, Any] | None = Field(None, description="What the server says of its tool. Not checked.")
    preview: str | None = Field(None, description="What the call would affect.")
    error: Halt | None = None
    findings: list[Finding] = []
    length: int | None = Field(None, description="Of the body: words, or Chinese characters.")
    follows: str | None = Field(None, description="The gate whose edit or revision led to this one.")
    changes_from: Literal["last_round", "file", "published"] = Field("last_round", description="Their start.")
    back_to: GateKind | None = Field(None, description="The gate that `back` returns to.")
    meta: Meta | None = None
    files: list[File] = Field([], description="All that would be written, beginning with the one at `path`.")
    also_replaces: list[File] = Field([], description="Other files that are there. One that is not in `files` goes.")
    pictures: list[Picture] = []
    for_readers: str | None = Field(None, description="The hash of the text with its citations as readers get them.")
    destinations: list[str] = []
    parcels: list[Parcel] = []
    publish_at: datetime | None = None

    @property
    def text(self) -> str | None:
        """The hash of what a person reads and edits."""
        return self.source or self.sha256


class Gate(Subject):
    id: str
    run: str = Field(description="Whose gate it is. A chat also shows those of the articles that it started.")
    digest: str
    actions: list[Action]
    opened_at: datetime
    expires_at: datetime
    content: str | None = None
    changes: list[Change] = Field([], description="From the file that it replaces, or else from the last round.")
    claims: list[Claim] = Field([], description="Of a draft that has sources. A list of runs leaves them out.")
    claim_counts: ClaimCounts | None = None

    @property
    def open_findings(self) -> list[Finding]:
        return [found for found in self.findings if found.dismissed is None]


class Usage(Model):
    """A figure that is unknown is null, never 0."""

    calls: int = 0
    input_tokens: int | None = None
    output_tokens: int | None = None
    cached_tokens: int | None = Field(None, description="Of the input, those that providers say their cache served.")
    cost: float | None = None
    saved: float | None = Field(None, description="What the cache took off the cost.")
    seconds: Annotated[float, AfterValidator(lambda seconds: round(seconds, 3))] = 0


class UsageTotal(Usage):
    """Sums of the figures that are known."""

    unreported_calls: int = Field(description="Calls that may have been billed, and gave no token counts.")


class UsageLine(UsageTotal):
    day: str
    user: str | None
    model: str


class Related(Model):
    run: str
    relation: Relation = Field(description="What this run is to that one: it `corrects` it, or is `corrected_by` it.")
    status: Status


class Run(Model):
    id: str
    kind: RunKind
    parent: str | None = Field(description="The chat that started it.")
    status: Status
    stage: Stage
    brief: str
    length: int | None = Field(description="From the request, or as understood from the brief.")
    profile: str
    format: Format
    requester: str | None
    title: str | None
    draft: str | None
    reply: str | None = None
    findings: list[Finding] | None = Field(None, description="About the `reply`, or a closed run's draft.")
    gate: Gate | None
    file: File | None
    usage: Usage
    budget: Budget
    error: Halt | None
    wait: Wait | None = None
    reopened_from: str | None
    reopened_by: str | None = None
    purpose: Purpose | None = None
    purpose_reason: str | None = Field(None, description="Why it was asked for.")
    based_on: str | None = Field(None, description="The run that it corrects, retracts or adapts.")
    deliveries: list[Delivery] = []
    publish_at: datetime | None = Field(None, description="As it was approved.")
    outdated_by: list[str] = Field([], description="Corrections to the story's other pieces, which this one lacks.")
    related: list[Related] = Field([], description="The other runs of its story, oldest first.")
    story_usage: Usage | None = Field(None, description="Of this run and the related ones together, if there are any.")
    erased_at: datetime | None = None
    lost: bool = Field(False, description="It is open, and Temporal has no workflow for it. `recover` mends that.")
    turn_event: int = Field(description="Events after this id are those of a chat's latest turn. Else it is 0.")
    created_at: datetime
    closed_at: datetime | None

    @property
    def label(self) -> str:
        """What a list calls it."""
        return self.title or (self.gate and (self.gate.tool or self.gate.path)) or self.brief

    @property
    def went_on_as(self) -> Related | None:
        """The latest run that came of reopening this one."""
        return next((other for other in reversed(self.related) if other.relation == "reopened_as"), None)

    @property
    def superseded_by(self) -> Related | None:
        """The latest correction or retraction that was carried out."""
        later = (other for other in reversed(self.related) if other.relation in ("corrected_by", "retracted_by"))
        return next((other for other in later if other.status is Status.DONE), None)


class AuditEntry(Model):
    seq: int
    run: str = Field(description="Empty for a decision about a house rule.")
    gate: str | None
    digest: str | None
    action: str
    outcome: Outcome
    code: str | None
    approver: str | None
    identity: Identity
    channel: Channel
    reason: str | None
    at: datetime
    detail: dict[str, Any] = Field(description="What was decided (title, path, sha256), or why not.")
    previous: str = Field(description="The hash of the entry before this one.")
    hash: str
    requester: str | None = Field(None, description="Who asked for the run. The hash covers no field from here on.")
    reopened_by: str | None = None
    withheld: bool = Field(False, description="Its `reason` is left out, since it was given in someone else's chat.")


class Pending(Model):
    """Temporal holds a decision, and no worker has judged it yet."""

    run: str
    gate: str | None
    code: Literal["no_worker"] = "no_worker"
    detail: str


class Resumed(Model):
    items: list[AuditEntry]
    pending: list[Pending] = []


class Erased(Model):
    runs: list[str] = Field(description="The run and those linked to it, oldest first.")
    entries: list[AuditEntry] = Field([], description="One for each run that had not been erased before.")
    shared_with: list[str] = Field([], description="Other runs that hold some of the same texts, which so stay.")
    remains: list[str] = Field([], description="What erasing does not reach.")


class Receipt(AuditEntry):
    """The approval of a write, with the file that it led to."""

    path: str
    bytes: int
    sha256: str
    file: File
    replaced: File | None
    written_at: datetime
    open_findings: list[Finding] = Field([], description="At the time of the approval. So are the next two.")
    dismissed_findings: list[Finding] = []
    claim_counts: ClaimCounts | None = None
    files: list[File] = []
    meta: Meta | None = None
    deliveries: list[Delivery] = []


class Version(Model):
    """A text that a write gate showed."""

    version: int = Field(description="From 1, through the whole story.")
    sha256: str
    content: str
    origin: Origin
    by: str | None = Field(description="Who brought or edited it, or asked for it.")
    reason: str | None
    at: datetime


class Checked(Model):
    content: str = Field(description="The text that the offsets count in. For a file, that is its Markdown.")
    claims: list[Claim]
    claim_counts: ClaimCounts | None
    findings: list[Finding]


class Event(Model):
    id: int
    type: str
    data: dict[str, Any]


class Call(Model):
    """One request to a model."""

    id: int
    run: str | None = None
    stage: Stage
    step: str
    attempt: int = Field(description="From 1, within its step.")
    model: str
    state: Literal["running", "done", "failed", "interrupted", "surplus"]
    fault: str | None
    input_tokens: int | None
    output_tokens: int | None
    cached_tokens: int | None = Field(None, description="Of the input, those that the provider read from its cache.")
    cost: float | None
    seconds: float | None
    started_at: datetime


class Exchange(Call):
    messages: list[dict[str, Any]]
    reply: str | None


class ToolCall(Model):
    id: int
    tool: str
    arguments: str = Field(description="JSON, as the model sent it. A long one is cut, and so is a long result.")
    outcome: CallOutcome | None = Field(description="`unknown` if it was cut short, and so may have had its effect.")
    result: str | None
    arguments_length: int = Field(0, description="In characters, before any cut. So is `result_length`.")
    result_length: int = 0
    child: str | None = Field(description="The article's run, for `write_article`.")
    status: Status | None = Field(None, description="That article's. So is `title`.")
    title: str | None = None
    file: File | None = Field(None, description="What it, or its article, wrote.")
    at: datetime | None = Field(None, description="When the model asked for it.")
    calls: list["ToolCall"] = Field([], description="Those that a sub-agent made in turn.")


class Message(Model):
    id: int
    turn: int
    role: Literal["user", "assistant", "desk"]
    text: str
    calls: list[ToolCall]
    at: datetime
    stop: AuditEntry | None = Field(None, description="On the desk's message that ends a turn which a person stopped.")


class Notice(Model):
    occasion: Literal["opened", "reminder", "ended"]
    recipient: str | None = Field(description="Null for the desk's own addresses.")
    state: Literal["due", "sent", "failed", "dropped"]
    tries: int
    problem: str | None
    at: datetime = Field(description="When it was sent or given up, or is next due.")


class Start(Model):
    """A run was asked for, or reopened. The audit has no entry for that."""

    run: str
    by: str | None
    reopened_from: str | None
    purpose: Purpose | None = None
    reason: str | None
    at: datetime


class History(Model):
    starts: list[Start] = []
    calls: list[Call]
    tool_calls: list[ToolCall] = []
    decisions: list[AuditEntry]
    notices: list[Notice]


class Snapshot(Model):
    """A run at one moment, for a reader who then waits for the next event."""

    run: Run
    event: int
    text: str = Field(description="The article so far, while it is being written.")
    retrying: str | None = Field(description="The fault that the last model call met, if it will be tried again.")
    stages: list[Stage]
    sources: list[str]


class Tally(Model):
    waiting: int
    working: int
    halted: int = 0
    lost: int = 0
    event: int = Field(description="It changes whenever a run does, except by its text.")


class User(Model):
    name: str
    role: Role
    created_at: datetime


class Health(Model):
    status: Literal["ok", "no_worker"]
    detail: str


class Problem(Model):
    title: str
    status: int
    code: str
    detail: str = Field(description="The cause, and the fix.")
    params: dict[str, Any] = {}

    @classmethod
    def of(cls, error: DeskError, status: int | None = None) -> Self:
        named, detail = HTTPStatus(status or error.status), ascii_if_broken(error.detail)
        return cls(title=named.phrase, status=named, code=error.code, detail=detail, params=error.params)


Item = TypeVar("Item")


class Page(Model, Generic[Item]):
    items: list[Item]
    next: str | None = Field(None, description="Pass it as `cursor` for the next page.")


class UsageReport(Page[UsageLine]):
    total: UsageTotal = UsageTotal(unreported_calls=0)
