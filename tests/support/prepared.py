"""A write gate's slow work, left undone, for code that opens gates straight in the record."""

from activities.gates.gate_text import GateText
from activities.gates.prepare import Prepared
from copydesk.package.assembly import Assembled


def unchecked(content):
    return Prepared(Assembled("md", content.encode()), shown=GateText(content, None, []))
