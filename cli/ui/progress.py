"""What a terminal shows while a run works: its stage, and the article as it is written."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console, ConsoleOptions, RenderResult
from rich.live import Live
from rich.markdown import Markdown
from rich.segment import SegmentLines
from rich.spinner import Spinner
from rich.text import Text

from cli.ui.display import describe_wait
from cli.ui.terminal import Terminal
from copydesk.common.text import without_controls
from copydesk.models.views import Event, Wait

_STAGE_LABELS = {
    "queued": "Waiting for a worker",
    "search": "Searching the web",
    "research": "Researching",
    "chat": "Thinking",
    "review": "Reviewing",
    "title": "Proposing titles",
    "outline": "Planning the outline",
    "article": "Writing the article",
    "write": "Saving",
    "publish": "Delivering",
}


class Progress:
    def __init__(self, terminal: Terminal, stage: str) -> None:
        self.terminal, self.stage, self.text = terminal, stage, ""
        self.wait: Wait | None = None

    def warn(self, message: str) -> None:
        self.terminal.warn(message)

    def on_wait(self, wait: Wait | None) -> None:
        if wait and (self.wait is None or wait.code != self.wait.code):
            self.warn(describe_wait(wait))
        self.wait = wait

    def on_event(self, event: Event) -> None:
        if event.type == "stage":
            self.stage = event.data["stage"]
        elif event.type == "text":
            self.text += without_controls(event.data["text"])
        elif event.type == "text_reset":
            self.text = ""
        elif event.type == "unread":
            for finding in event.data["findings"]:
                self.terminal.warn(finding["message"])
        elif event.type == "tool":
            self.terminal.note(f"Calling {event.data['tool']}…")
        elif event.type == "retry" and event.data["seconds"] >= 0.5 and not self.wait:
            cause = event.data["code"].replace("_", " ")
            self.terminal.note(f"The model call failed ({cause}); trying again in {event.data['seconds']:.0f} s.")


class _PlainProgress(Progress):
    """For a pipe or a log: nothing is redrawn."""

    def on_event(self, event: Event) -> None:
        if event.type == "text" and self.stage == "chat":
            return  # The reply is printed whole, as the result.
        if event.type == "text":
            self.terminal.progress.file.write(without_controls(event.data["text"]))
            self.terminal.progress.file.flush()
        elif event.type in ("stage", "text_reset"):
            self.end_line()
        super().on_event(event)
        if event.type == "stage" and self.stage not in ("queued", "write"):
            self.terminal.note(f"{_STAGE_LABELS[self.stage]}…")

    def warn(self, message: str) -> None:
        self.end_line()
        super().warn(message)

    def end_line(self) -> None:
        if self.text:
            self.terminal.note("")
            self.text = ""


class _LiveProgress(Progress):
    def __init__(self, terminal: Terminal, stage: str) -> None:
        super().__init__(terminal, stage)
        self._spinner, self._began = Spinner("dots", style="cyan"), time.monotonic()

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        if self.text and self.stage in ("article", "chat"):
            lines = console.render_lines(Markdown(self.text[-8000:], hyperlinks=False), options, pad=False)
            # Only what fits, since lines that scroll off the screen cannot be redrawn.
            yield SegmentLines([*lines[-max(console.height - 4, 1) :], []], new_lines=True)
        doing = "Waiting" if self.wait else _STAGE_LABELS[self.stage]
        self._spinner.update(text=Text(f"{doing}… {time.monotonic() - self._began:.0f} s", "dim"))
        yield self._spinner


@contextmanager
def progress_on(terminal: Terminal, stage: str) -> Iterator[Progress]:
    if terminal.progress.is_terminal:
        live = _LiveProgress(terminal, stage)
        with Live(live, console=terminal.progress, transient=True, refresh_per_second=8, redirect_stdout=False):
            yield live
    else:
        plain = _PlainProgress(terminal, stage)
        try:
            yield plain
        finally:
            plain.end_line()
