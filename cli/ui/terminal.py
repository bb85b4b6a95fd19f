"""All that commands print and read. Text from a model or a person is escaped, so it cannot control the terminal."""

import json
import os
import re
import select
import sys
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress

from pydantic import BaseModel
from rich.console import Console
from rich.table import Table
from rich.text import Text

from cli.ui import answers
from copydesk.common.text import CONTROL, one_line

# `./run` sets this, since a clone has no `copydesk` on PATH.
COMMAND = os.environ.get("COPYDESK_COMMAND", "copydesk")
# Type-ahead is discarded until the keyboard is quiet for this long, or the rest of a sentence would become an answer.
_QUIET_SECONDS = 1.0


def visible(text: str) -> str:
    """Spells out control characters, because an approver must see that they are there."""
    return CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text.replace("\r\n", "\n"))


def json_text(value: BaseModel, only: set[str] | None = None) -> str:
    """JSON with escapes for control characters, and for all but ASCII if standard output is not in UTF-8."""
    ascii_only = not sys.stdout.encoding.lower().startswith("utf")
    text = json.dumps(value.model_dump(mode="json", include=only), ensure_ascii=ascii_only)
    return CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def _console(*, stderr: bool) -> Console:
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


class Terminal:
    """`print` writes results to standard output. `note`, `warn` and `fail` write to standard error.

    With `--json`, standard output gets only what is passed to `json`, and `print` goes to standard error too.
    """

    def __init__(self, as_json: bool) -> None:
        self.as_json = as_json
        self.input_ended = False
        self.progress = _console(stderr=True)
        self.results = self.progress if as_json else _console(stderr=False)

    @property
    def interactive(self) -> bool:
        return sys.stdin is not None and sys.stdin.isatty()

    def note(self, message: str, style: str = "dim") -> None:
        self.progress.print(_styled(message, style), soft_wrap=True)

    def print(self, message: str = "", style: str = "") -> None:
        self.results.print(_styled(message, style), soft_wrap=True)

    def warn(self, message: str) -> None:
        self.note(message, "yellow")

    def fail(self, message: str) -> None:
        self.note(message, "red")

    def json(self, value: BaseModel) -> None:
        if self.as_json:
            print(json_text(value), flush=True)

    def markdown(self, text: str) -> None:
        from rich.markdown import Markdown  # Slow to import.

        self.results.print("", Markdown(visible(text), hyperlinks=False))

    def table(self, headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        """The last column is the one that wraps. On a pipe, columns are separated by tabs."""
        cells = [[one_line("" if cell is None else str(cell)) for cell in row] for row in rows]
        if not self.results.is_terminal:
            self.results.file.writelines("\t".join(row) + "\n" for row in (headings, *cells))
            return
        table = Table(*headings, box=None, header_style="bold", pad_edge=False)
        for column in table.columns:
            column.overflow = "fold"
        for row in cells:
            table.add_row(*map(Text, row))
        self.results.print(table)

    def discard_type_ahead(self) -> None:
        """Call it before showing a question, so that keys pressed earlier cannot answer it. Piped lines are kept."""
        if self.interactive and _discard_pending_keys():
            self.note("\nWhat was typed before this point answers nothing.")

    def ask(self, prompt: str, *, echo: bool = True) -> str | None:
        """One line, or None at the end of input."""
        if self.interactive and sys.stdout.isatty():
            with suppress(ImportError):  # Without it, deleting a Chinese character leaves half of it on the screen.
                import readline  # noqa: F401
            try:
                return input(f"{prompt} ")
            except EOFError:
                self.input_ended = True
                self.note("")
                return None
        self.progress.print(Text(f"{prompt} "), end="", soft_wrap=True)
        line = sys.stdin.readline() if sys.stdin else ""
        self.input_ended = not line
        if not self.interactive or not line:
            self.note(line.strip() if echo else "")
        if "\ufffd" in line:  # Guessing could turn a yes into a rejection, which is final.
            self.warn(
                f"That line is not {sys.stdin.encoding} text, so it was not taken; set PYTHONIOENCODING to match."
            )
            return None
        return line.lstrip("\ufeff").rstrip("\r\n") if line else None

    def confirm(self, question: str, *, default: bool = False) -> bool:
        while (line := self.ask(f"{question} [{'Y/n' if default else 'y/N'}]")) is not None:
            if not line.strip():
                return default
            if answers.is_yes(line) or answers.is_no(line) or not self.interactive:
                return answers.is_yes(line)
        return False


def _styled(message: str, style: str) -> Text:
    text = Text(visible(message).replace("`copydesk ", f"`{COMMAND} "), style)
    text.highlight_regex(re.compile("`[^`]+`"), "not dim cyan")
    return text


def _discard_pending_keys() -> bool:
    """Returns whether any keys had been pressed. If so, it first waits until the keyboard is quiet."""
    was_typing = False
    if sys.platform == "win32":
        import msvcrt

        while msvcrt.kbhit():
            was_typing = True
            while msvcrt.kbhit():
                msvcrt.getwch()
            time.sleep(_QUIET_SECONDS)
    else:
        import termios
        import tty

        keyboard = sys.stdin.fileno()
        line_mode = termios.tcgetattr(keyboard)
        tty.setcbreak(keyboard, termios.TCSANOW)  # A line that has no Enter yet cannot be read in line mode.
        try:
            while True:
                readable, _, _ = select.select([keyboard], [], [], _QUIET_SECONDS if was_typing else 0)
                if not readable or not os.read(keyboard, 4096):
                    break
                was_typing = True
        finally:
            termios.tcsetattr(keyboard, termios.TCSANOW, line_mode)
    return was_typing
