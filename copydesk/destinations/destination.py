"""The interface that each kind of destination meets. CONTRIBUTING.md shows how to add one.

A destination knows nothing of gates or the record. It is given a post only once the audit holds a yes to it.
"""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, Self, TypeVar

from pydantic import BaseModel

from copydesk.common.text import excerpt, sha256
from copydesk.config.redaction import redact
from copydesk.desk import Desk
from copydesk.editorial.formats.document import Document
from copydesk.editorial.pictures import name_at
from copydesk.errors import DeskError
from copydesk.models.requests import Meta
from copydesk.models.views import Finding

SettingsOfAKind = TypeVar("SettingsOfAKind", bound=BaseModel)
# What a post holds, by field, in a form that a destination's own rewriting of markup does not change.
Reading = dict[str, str]
MARKUP = "markup"  # The field of a reading that only shows that something changed, and is not for people.
SENDING = "sending"  # The note that a try makes before a request that must not be made twice.


class NotDelivered(DeskError):
    """The destination refused, and would refuse again until a person mends something."""

    status = 502


class TryAgain(NotDelivered):
    """It is down or busy, and did nothing."""


class AnswerLost(TryAgain):
    """The request may have had its effect."""


class CannotKnow(NotDelivered):
    """An earlier try may have had its effect, and there is no way to look."""


class Attachment(BaseModel):
    name: str
    media_type: str
    sha256: str
    alt: str = ""


class Post(BaseModel):
    """What a destination is sent. It is stored before the gate, whose digest covers its hash."""

    title: str
    meta: Meta
    body: str = ""
    markdown: str = ""
    attachments: list[Attachment] = []


@dataclass
class Packed:
    post: Post
    contents: dict[str, bytes] = field(default_factory=dict)  # Of its attachments, by hash.
    findings: list[Finding] = field(default_factory=list)

    @classmethod
    def begin(cls, document: Document) -> Self:
        return cls(Post(title=document.title, meta=document.meta))

    def attach(self, name: str, media_type: str, content: bytes, alt: str = "") -> Attachment:
        attachment = Attachment(name=name, media_type=media_type, sha256=sha256(content), alt=alt)
        if all(other.name != name for other in self.post.attachments):
            self.post.attachments.append(attachment)
            self.contents[attachment.sha256] = content
        return attachment

    def attach_pictures_of(self, document: Document) -> None:
        """Those that are not attached yet, the cover among them."""
        alts = {name_at(image.address): image.text for image in document.images}
        for name, found in document.pictures.items():
            self.attach(name, found.picture.media_type, found.content, alts.get(name, document.meta.cover_alt or ""))


@dataclass(frozen=True)
class Errand:
    """One delivery, at each try. A try may be killed at any line, and another may be under way beside it."""

    key: str  # The same at each try until one succeeds, even if a new yes changes the post meanwhile.
    run: str
    digest: str
    approver: str
    reason: str | None
    post: Post
    contents: Mapping[str, bytes]
    remote_id: str | None  # The post that this one replaces, or that is to be retracted.
    notes: Mapping[str, str]  # What earlier tries noted.
    note: Callable[[str, str], Awaitable[str]]  # Stores a note for good. If it is there, it returns the first.
    forget: Callable[[str], Awaitable[None]]

    async def note_anew(self, name: str, value: str) -> None:
        await self.forget(name)
        await self.note(name, value)


@dataclass(frozen=True)
class Sent:
    remote_id: str
    url: str | None = None


class Destination(ABC, Generic[SettingsOfAKind]):
    """Each method raises `NotDelivered`, or one of its subclasses, with the cause and the fix."""

    # The settings that say which site or account it is. A post's id means nothing once one of them changes.
    place: ClassVar[tuple[str, ...]]
    can_be_read: ClassVar[bool] = True
    has_slugs: ClassVar[bool] = False  # No two of its posts may have the same.

    def __init__(self, name: str, settings: SettingsOfAKind, desk: Desk) -> None:
        self.name, self.settings, self.desk = name, settings, desk
        self._secrets: list[str] = []

    @classmethod
    @abstractmethod
    def pack(cls, document: Document) -> Packed:
        """Renders the post, before the gate. It does no I/O."""

    @abstractmethod
    async def check(self) -> str:
        """For `doctor`: tries the settings, publishes nothing, and says what it found."""

    @abstractmethod
    async def send(self, errand: Errand) -> Sent:
        """Makes the post, or replaces `errand.remote_id`. However often it is called, there is one post."""

    @abstractmethod
    async def retract(self, errand: Errand) -> None:
        """Takes `errand.remote_id` away from its readers. It may be gone already."""

    async def read(self, remote_id: str) -> Reading | None:
        """What the post holds now, or None if it is gone."""
        return None

    async def is_out(self, remote_id: str) -> bool:
        """Whether there is anything for `retract` to do."""
        return await self.read(remote_id) is not None

    def expected(self, post: Post) -> Reading:
        """What `read` gives for this post if nothing changed it. A field that is left out is not compared."""
        return {}

    async def aclose(self) -> None:
        return None

    def secret(self, variable: str) -> str:
        if (value := self.desk.variables().get(variable)) is None:
            raise self.refusal("secret", f"{variable} is not set; add it to .env")
        self._secrets.append(value)
        return value

    def refusal(self, why: str, problem: str, kind: type[NotDelivered] = NotDelivered, **params: Any) -> NotDelivered:
        """`problem` may quote the destination's answer, which may quote a secret."""
        said = excerpt(redact(problem, self._secrets, shortest=6), 700).rstrip(".")
        return kind("not_delivered", f"{self.name}: {said}.", destination=self.name, why=why, **params)
