"""A run's package: all that goes out besides its text, as people have asked for it so far."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel

from copydesk.models.requests import Meta
from copydesk.models.views import File, Picture


class HandEdit(BaseModel):
    """The hashes of a text before and after a person edited it."""

    before: str
    after: str


class PackageEdit(BaseModel):
    """What a decision changes. It travels through Temporal's history."""

    meta: Meta | None = None
    pictures: list[Picture] = []
    destinations: list[str] | None = None
    publish_at: datetime | Literal["now"] | None = None
    by_hand: HandEdit | None = None


class Package(BaseModel):
    meta: Meta = Meta()
    kept: Meta = Meta()  # What the published version had. It comes before a new proposal.
    pictures: list[Picture] = []
    destinations: list[str] = []
    publish_at: datetime | None = None
    # A picture that a text names is read, and a shortcode is kept, only if a person typed it.
    is_a_persons_request: bool = False
    hand_edits: list[HandEdit] = []
    written: list[File] = []  # The piece's files in output/, which its next version replaces.
    published: str | None = None  # The hash of the text that a correction starts from.
    story: str | None = None  # The hash of the text that an adaptation is written from.

    def with_pictures(self, pictures: list[Picture]) -> "Package":
        by_name = {picture.name: picture for picture in (*self.pictures, *pictures)}
        return self.model_copy(update={"pictures": list(by_name.values())})

    def edited(self, edit: PackageEdit) -> "Package":
        package = self.with_pictures(edit.pictures)
        if edit.meta:
            package.meta = edit.meta.over(self.meta)
        if edit.destinations is not None:
            package.destinations = edit.destinations
        if edit.publish_at:
            package.publish_at = None if edit.publish_at == "now" else edit.publish_at
        if edit.by_hand:
            package.hand_edits = [*self.hand_edits, edit.by_hand]
        return package
