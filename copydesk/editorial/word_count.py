"""Counts a gate's text, so that every page and command shows the same figure."""

from copydesk.common.language import is_cjk, length_of
from copydesk.editorial.frame import Frame
from copydesk.models.views import Gate

_ENOUGH_TO_TELL = 20_000


def counted(gate: Gate) -> tuple[int, bool]:
    """Returns the length, and whether it is in characters.

    An outline's gate stores no length, nor does a gate of release 0.1.0, so those are counted here.
    """
    body = Frame(gate.content or "", has_sources=True).body
    return length_of(body) if gate.length is None else gate.length, is_cjk(body[:_ENOUGH_TO_TELL])
