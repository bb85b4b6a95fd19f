"""The one count of a gate's text, for every surface."""

from copydesk.common.language import is_cjk, length_of
from copydesk.editorial.frame import Frame
from copydesk.models.views import Gate

_ENOUGH_TO_TELL = 20_000


def counted(gate: Gate) -> tuple[int, bool]:
    """Its length, and whether that is in characters. An outline's gate, and one of release 0.1.0, store none."""
    body = Frame(gate.content or "", has_sources=True).body
    return length_of(body) if gate.length is None else gate.length, is_cjk(body[:_ENOUGH_TO_TELL])
