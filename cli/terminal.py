"""All that commands print and read. Whatever a model or a person wrote is printed as text, never obeyed."""

import json
import os
import re
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress

from pydantic import BaseModel
from rich.console import Console
from rich.table import Table
from rich.text import Text

from cli import answers, type_ahead
from copydesk.common.text import CONTROL, one_line

# `./run` sets this, since a clone has no `copydesk` on PATH.
COMMAND = os.environ.get("COPYDESK_COMMAND", "copydesk")


def visible(text: str) -> str:
    """Control characters spelled out: an approver must see that they are there."""
    return CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text.replace("\r\n", "\n"))


def json_text(value: BaseModel, only: set[str] | None = None) -> str:
    """Exact whatever the stream's encoding, and safe to show on a terminal."""
    ascii_only = not sys.stdout.encoding.lower().startswith("utf")
    text = json.dumps(value.model_dump(mode="json", include=only), ensure_ascii=ascii_only)
    return CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def _console(*, stderr: bool) -> Console:
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


class Terminal:
    """Results go to standard output, and progress to standard error. With `--json`, only the JSON is a result."""

    def __init__(self, as_json: bool) -> None:
        self.as_json = as_json
        self.input_ended = False
        self.progress = _console(stderr=True)
        self.results = self.progress if as_json else _console(stderr=False)

    @property
    def interactive(self) -> bool:
        return sys.stdin is not None and sys.stdin.isatty()

    def say(self, message: str, style: str = "dim") -> None:
        self.progress.print(_styled(message, style), soft_wrap=True)

    def tell(self, message: str = "", style: str = "") -> None:
        self.results.print(_styled(message, style), soft_wrap=True)

    def warn(self, message: str) -> None:
        self.say(message, "yellow")

    def fail(self, message: str) -> None:
        self.say(message, "red")

    def json(self, value: BaseModel) -> None:
        if self.as_json:
            print(json_text(value), flush=True)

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
        """Call it before showing what is to be answered. Piped lines are a script, and are kept."""
        if self.interactive and type_ahead.discard():
            self.say("\nWhat was typed before this point answers nothing.")

    def ask(self, prompt: str, *, echo: bool = True) -> str | None:
        """One line, or None at the end of input."""
        if self.interactive and sys.stdout.isatty():
            with suppress(ImportError):  # Without it, deleting a Chinese character leaves half of it on the screen.
                import readline  # noqa: F401
            try:
                return input(f"{prompt} ")
            except EOFError:
                self.input_ended = True
                self.say("")
                return None
        self.progress.print(Text(f"{prompt} "), end="", soft_wrap=True)
        line = sys.stdin.readline() if sys.stdin else ""
        self.input_ended = not line
        if not self.interactive or not line:
            self.say(line.strip() if echo else "")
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
