"""Changes to a text, on a terminal."""

from collections.abc import Sequence

from rich.text import Text

from cli.ui.terminal import Terminal, visible
from copydesk.models.views import Change

_SHOWN = 20


def show_changes(terminal: Terminal, changes: Sequence[Change]) -> None:
    for change in changes[:_SHOWN]:
        # Marked as well as coloured, for a pipe and for readers who cannot tell red from green.
        pieces = [
            (change.before.rpartition("\n")[2], "dim"),
            (f"[-{_clipped(change.removed)}-]" if change.removed else "", "red"),
            (f"{{+{_clipped(change.added)}+}}" if change.added else "", "green"),
            (change.after.partition("\n")[0], "dim"),
        ]
        line = Text.assemble("  ", *((visible(text).replace("\n", "↵"), style) for text, style in pieces))
        terminal.results.print(line, soft_wrap=True)
    if len(changes) > _SHOWN:
        terminal.print(f"  … and {len(changes) - _SHOWN:,} more, which --json lists.", "dim")


def _clipped(text: str) -> str:
    return text if len(text) <= 240 else f"{text[:160]} … {text[-60:]}"
