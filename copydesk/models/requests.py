"""What a person or a program sends: a request for an article, a decision, a cancellation."""

from datetime import UTC, datetime, timedelta
from enum import StrEnum
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, ConfigDict, Discriminator, Field, Tag, model_validator

from copydesk.common import limits
from copydesk.common.clock import now
from copydesk.models.base import Model
from copydesk.models.fields import (
    Brief,
    BriefOrNone,
    Content,
    DayOrMoment,
    Description,
    DestinationNames,
    Labels,
    Name,
    NameOrNone,
    PageAddress,
    PathText,
    Reason,
    Slug,
    SourceName,
    Strict,
    Title,
    is_address,
)

_Count = Annotated[int, Field(ge=0, le=10**12)]
_Amount = Annotated[float, Field(ge=0, le=10**12)]
SingleStep = Literal["titles", "outline", "rewrite"]
Side = Literal["about", "at_least", "at_most"]
Format = Literal["md", "hugo", "html", "wechat", "docx", "txt"]


class Budget(Strict):
    """The most that may be spent. Null means the desk's default."""

    tokens: _Count | None = None
    cost: _Amount | None = Field(None, description="In the currency of the desk's prices.")
    steps: _Count | None = Field(None, description="Model calls, failed ones included.")
    seconds: _Amount | None = Field(None, description="Time in model calls. Waiting is not counted.")

    def over(self, default: "Budget") -> "Budget":
        return default.model_copy(update=self.model_dump(exclude_none=True))


class SourceEntry(Strict):
    """A source, with what its readers are to know it by."""

    model_config = ConfigDict(frozen=True)

    name: SourceName | None = Field(None, description="A file in sources/ or an address, unless its content is given.")
    text: Content | None = Field(None, description="Pasted material.", repr=False)
    base64: str | None = Field(None, description="The bytes of a file whose `name` is given.", repr=False)
    label: Title | None = Field(None, description="What the list of sources calls it.")
    url: PageAddress | None = Field(None, description="Where readers find it. It is fetched only if it stands alone.")
    internal: bool = Field(False, description="The article never names it.")

    @model_validator(mode="after")
    def _says_what_to_read(self) -> Self:
        if self.name is None and self.text is None and self.url is None:
            raise ValueError('needs a "name", a "text" or a "url"')
        if self.base64 is not None and (self.name is None or self.text is not None):
            raise ValueError('"base64" goes with a "name", and with no "text"')
        return self

    @classmethod
    def of(cls, entry: "str | SourceEntry") -> "SourceEntry":
        return cls(name=entry) if isinstance(entry, str) else entry

    @property
    def address(self) -> str | None:
        """What is to be fetched, if anything is."""
        if self.text is not None or self.base64 is not None:
            return None
        if self.name is None:
            return self.url
        return self.name if is_address(self.name) else None


# The discriminator picks one form before validation, so that an error is reported for that form alone.
_NamedOrDescribed = Annotated[
    Annotated[SourceName, Tag("name")] | Annotated[SourceEntry, Tag("object")],
    Discriminator(lambda entry: "name" if isinstance(entry, str) else "object"),
]


_Sources = Annotated[
    list[_NamedOrDescribed],
    Field(max_length=limits.SOURCES, description="Names in sources/, web addresses, or objects."),
]


class DraftFile(Strict):
    """A draft as a Markdown, text or docx file."""

    name: Title
    base64: str = Field(description="Its bytes.", repr=False)


class Meta(Strict):
    """What goes out with an article's text. Null leaves a field as it is proposed, and an empty one leaves it out."""

    slug: Slug | None = None
    description: Description | None = None
    tags: Labels | None = None
    categories: Labels | None = None
    author: NameOrNone | None = None
    date: DayOrMoment | None = Field(None, description="A day, or a moment in UTC.")
    cover: PathText | None = Field(None, description="One of the `pictures`, or a name in sources/.")
    cover_alt: Description | None = Field(None, description="What the cover shows, for those who cannot see it.")

    def over(self, below: "Meta") -> "Meta":
        return below.model_copy(update=self.model_dump(exclude_none=True))


class PictureFile(Strict):
    name: PathText = Field(description="What the text calls it, as in `![alt](name)`.")
    base64: str = Field(description="Its bytes.", repr=False)


_Pictures = Annotated[
    list[
        Annotated[
            Annotated[PathText, Tag("name")] | Annotated[PictureFile, Tag("object")],
            Discriminator(lambda entry: "name" if isinstance(entry, str) else "object"),
        ]
    ],
    Field(max_length=limits.PICTURES, description="Names in sources/, or uploads. The text or `meta.cover` uses them."),
]


def _time_to_publish(moment: datetime) -> datetime:
    if moment.tzinfo is None:
        raise ValueError("names no time zone; add one, as in 2027-03-04T09:00+08:00")
    if moment.year < 2000 or moment > now() + timedelta(days=limits.SCHEDULED_DAYS):
        raise ValueError(f"must lie within the next {limits.SCHEDULED_DAYS} days; check its year")
    return moment.astimezone(UTC)


PublishAt = Annotated[datetime, AfterValidator(_time_to_publish)]
_NewTime = Annotated[
    Annotated[PublishAt, Tag("time")] | Annotated[Literal["now"], Tag("now")],
    Discriminator(lambda given: "now" if given == "now" else "time"),
]


class CheckRequest(Strict):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"text": "Sales rose 93%.", "sources": [{"text": "Sales rose 39%."}]}]}
    )

    text: Content | None = Field(None, description="Markdown.")
    file: DraftFile | None = Field(None, description="In place of `text`.")
    sources: _Sources = []
    profile: Name = "default"

    @model_validator(mode="after")
    def _has_one_text(self) -> Self:
        if (self.text is None) == (self.file is None):
            raise ValueError('give either "text" or "file"')
        return self


class Terms(Strict):
    """What an article and a chat have in common."""

    profile: Name = Field(
        "default", description="default, blog, newsletter, wechat, xiaohongshu, zhihu, toutiao, or the desk's own."
    )
    expires_in: float = Field(
        3 * 24 * 3600, gt=0, le=limits.EXPIRES_IN_SECONDS, description="Seconds that each gate stays open."
    )
    replans: int = Field(1, ge=0, le=limits.REPLANS, description="Times an expired gate is opened again.")
    budget: Budget | None = None
    requester: Name | None = Field(None, description="Who asks. A token's owner overrides it.")


class ChatMessage(Strict):
    message: Brief


class ChatRequest(ChatMessage, Terms):
    model_config = ConfigDict(json_schema_extra={"examples": [{"message": "Three titles for a piece on tea"}]})


class RunRequest(Terms):
    model_config = ConfigDict(json_schema_extra={"examples": [{"brief": "Why city gardens are good for bees"}]})

    brief: BriefOrNone = Field("", description="Needed, unless there is a draft.")
    title: Title | None = Field(None, description="Skips the title stage and its gate.")
    auto_title: bool = Field(False, description="Takes the first title that passes the check.")
    length: int | None = Field(None, ge=1, le=limits.LENGTH, description="Words, or Chinese characters.")
    length_side: Side = Field("about", description="Keeps the article on one side of `length`.")
    language: Name | None = Field(None, description="Defaults to the language of the brief.")
    audience: Description | None = Field(None, description="Who it is for. Defaults to the profile's.")
    angle: Description | None = Field(None, description="What it is to argue or bring out.")
    format: Format | None = Field(None, description="Defaults to the profile's, which for most is md.")
    sources: _Sources = []
    search: bool = Field(False, description="Searches the web for the brief, and uses the pages as sources.")
    review: bool = Field(False, description="Has three models review the draft: facts, style and rules.")
    review_outline: bool = Field(False, description="Stops at a gate for the outline too.")
    batch: Name | None = Field(None, description="Runs that name the same batch share their notices, as a digest.")
    only: SingleStep | None = Field(None, description="Does this step alone, ends with a `reply`, and writes nothing.")
    text: Content | None = Field(None, description="What `rewrite` rewrites. The brief then says how.")
    draft: Content | None = Field(None, description="Markdown that goes to the write gate as it is.")
    draft_file: DraftFile | None = Field(None, description="In place of `draft`.")
    meta: Meta | None = None
    pictures: _Pictures = []
    destinations: DestinationNames | None = Field(None, description="From the settings. Defaults to the profile's.")
    publish_at: PublishAt | None = Field(None, description="When it goes to them, once it is approved. Else at once.")

    @property
    def brings_a_draft(self) -> bool:
        return self.draft is not None or self.draft_file is not None

    @property
    def own_text(self) -> str | None:
        """The text that came with the request, if one did."""
        return self.text or self.draft

    @model_validator(mode="after")
    def _has_a_brief_or_a_draft(self) -> Self:
        if not self.brief and (self.search or not self.brings_a_draft):
            raise ValueError("brief: is empty; give it some text")
        if self.draft is not None and self.draft_file is not None:
            raise ValueError('give either "draft" or "draft_file"')
        if self.brings_a_draft and (self.only or self.review_outline):
            raise ValueError('a draft goes straight to the write gate, so it takes no "only" or "review_outline"')
        return self

    @model_validator(mode="after")
    def _a_single_step_publishes_nothing(self) -> Self:
        if self.only and (self.destinations or self.publish_at):
            raise ValueError('a single step writes nothing, so it takes no "destinations" or "publish_at"')
        return self

    @model_validator(mode="after")
    def _text_goes_with_rewrite(self) -> Self:
        if (self.only == "rewrite") != (self.text is not None):
            raise ValueError('"text" is needed if "only" is "rewrite", and is not taken otherwise')
        return self


class Action(StrEnum):
    PICK = "pick"
    APPROVE = "approve"
    EDIT = "edit"
    REVISE = "revise"
    REJECT = "reject"
    BACK = "back"  # From a revision that failed to what it was to revise, or from a delivery to its write gate.
    ARRIVED = "arrived"  # A delivery that may have happened did.


class Selection(Strict):
    """In code points of the gate's content."""

    start: int = Field(ge=0, le=limits.CONTENT_BYTES, strict=True)
    end: int = Field(ge=0, le=limits.CONTENT_BYTES, strict=True)


_FindingIds = Annotated[list[Name], Field(min_length=1, max_length=limits.FINDINGS_IN_A_DECISION)]


class Decision(Strict):
    gate: Name = Field(description="The id of the gate that was shown.")
    action: Action
    reason: Reason | None = Field(None, description="The note for `revise`, and the why for the rest.")
    approver: Name | None = Field(None, description="Needed on a desk with no users; else the token decides.")
    choice: int | None = Field(None, ge=1, le=1000, strict=True, description="A title's number, from 1.")
    title: Title | None = None
    content: Content | None = None
    path: PathText | None = Field(None, description="Relative to output/.")
    section: Title | int | None = Field(None, description="Revise only this: a heading, or its number from 1.")
    budget: Budget | None = None
    selection: Selection | None = Field(None, description="Revise only this passage.")
    findings: _FindingIds | None = Field(None, description="Have the model mend these findings, by id.")
    apply: _FindingIds | None = Field(None, description="Edit in the replacements of these findings, by id.")
    version: int | None = Field(None, ge=1, le=10**6, strict=True, description="Edit the text back to this version.")
    sources: _Sources | None = None
    remember: bool | None = Field(None, description="Also propose the note of a `revise` as a house rule.")
    meta: Meta | None = Field(None, description="Only the fields that are given change.")
    pictures: _Pictures | None = None
    destinations: DestinationNames | None = Field(None, description="All of them, so `[]` sends it nowhere.")
    publish_at: _NewTime | None = Field(None, description='A time, or "now" to send it as soon as it is approved.')

    @model_validator(mode="after")
    def _blank_reason_is_none(self) -> Self:
        self.reason = self.reason or None
        return self


class Dismissal(Strict):
    finding: Name = Field(description="The id of a finding at the run's open gate.")
    reason: Reason = Field(description="Why it needs no change. The audit keeps it.")
    approver: Name | None = Field(None, description="Needed on a desk with no users; else the token decides.")


class Cancellation(Strict):
    reason: Reason | None = None
    approver: Name | None = None


class Reopening(Strict):
    expires_in: float | None = Field(None, gt=0, le=limits.EXPIRES_IN_SECONDS, description="Else as before.")
    approver: Name | None = Field(None, description="Who reopens. A token's owner overrides it.")
    reason: Reason | None = None


class Rescheduling(Strict):
    publish_at: _NewTime = Field(description='A time, or "now".')
    reason: Reason | None = None
    approver: Name | None = Field(None, description="Needed on a desk with no users; else the token decides.")


class Retraction(Strict):
    reason: Annotated[Reason, Field(min_length=1)] = Field(description="What is wrong with it, for the record.")
    approver: Name | None = Field(None, description="Who asks. A token's owner overrides it.")


class Correction(Retraction):
    note: Description | None = Field(None, description="A correction note for readers, added to the text.")


class Adaptation(Strict):
    profile: Name | None = Field(None, description="Else as before. So is `language`.")
    language: Name | None = None
    length: int | None = Field(None, ge=1, le=limits.LENGTH, description="Words, or Chinese characters.")
    length_side: Side = "about"
    format: Format | None = Field(None, description="Defaults to the profile's.")
    brief: BriefOrNone = Field("", description="What is to be different.")
    destinations: DestinationNames | None = Field(None, description="Defaults to the profile's.")
    approver: Name | None = Field(None, description="Who asks. A token's owner overrides it.")


class Resumption(Strict):
    """Which halted runs to let try again. With neither filter, all."""

    code: Name | None = Field(None, description="Only those that halted with this `error.code`.")
    batch: Name | None = Field(None, description="Only those of this batch.")
    reason: Reason | None = None
    approver: Name | None = Field(None, description="Needed on a desk with no users; else the token decides.")


class Erasure(Strict):
    reason: Reason | None = Field(None, description="It stays in the audit, so it must not quote what is erased.")
    approver: Name | None = Field(None, description="Needed on a desk with no users; else the token decides.")
    dry_run: bool = Field(False, description="Says which runs would be erased, and changes nothing.")


class Role(StrEnum):
    WRITER = "writer"
    EDITOR = "editor"
    ADMIN = "admin"


Channel = Literal["api", "cli", "web", "mcp", "temporal"]
Identity = Literal["verified", "self-declared"]


class Caller(Model):
    """Who is asking. Only a token gives a role."""

    channel: Channel
    name: str | None = None
    role: Role | None = None

    @property
    def identity(self) -> Identity:
        return "verified" if self.role else "self-declared"

    def declaring(self, name: str | None) -> "Caller":
        return self if self.role or not name else self.model_copy(update={"name": name})
