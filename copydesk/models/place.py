"""A stretch of a text."""

from copydesk.models.base import Model


class Place(Model):
    """In code points of the content, or of a source's stored text."""

    start: int
    end: int

    def overlaps(self, other: "Place") -> bool:
        return self.start < other.end and other.start < self.end
