"""A stretch of a text."""

from pydantic import BaseModel


class Place(BaseModel):
    """In code points of the content, or of a source's stored text."""

    start: int
    end: int

    def overlaps(self, other: "Place") -> bool:
        return self.start < other.end and other.start < self.end
