"""Watching a run while it works: a live stage line, and the article as it is written."""

import asyncio
import time
from contextlib import suppress

from rich.console import Console, ConsoleOptions, RenderResult
from rich.live import Live
from rich.markdown import Markdown
from rich.segment import SegmentLines
from rich.spinner import Spinner
from rich.text import Text

from cli.session import Session
from cli.showing import waiting
from cli.terminal import Terminal
from copydesk.common.text import without_controls
from copydesk.config import pid_files
from copydesk.errors import DeskError, Unavailable
from copydesk.models.views import Event, Run, Status, Wait

_DOING = {
    "queued": "Waiting for a worker",
    "search": "Searching the web",
    "research": "Researching",
    "chat": "Thinking",
    "review": "Reviewing",
    "title": "Proposing titles",
    "outline": "Planning the outline",
    "article": "Writing the article",
    "write": "Saving",
}
# Long enough for a desk to be restarted under a command that is watching.
_PATIENCE_SECONDS = 20


class _Progress:
    def __init__(self, terminal: Terminal, stage: str) -> None:
        self.terminal, self.stage, self.text = terminal, stage, ""
        self.wait: Wait | None = None

    def take_wait(self, wait: Wait | None) -> None:
        if wait and (self.wait is None or wait.code != self.wait.code):
            self.terminal.warn(waiting(wait))
        self.wait = wait

    def take(self, event: Event) -> None:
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
            self.terminal.say(f"Calling {event.data['tool']}…")
        elif event.type == "retry" and event.data["seconds"] >= 0.5 and not self.wait:
            cause = event.data["code"].replace("_", " ")
            self.terminal.say(f"The model call failed ({cause}); trying again in {event.data['seconds']:.0f} s.")


class _PlainProgress(_Progress):
    """For a pipe or a log: nothing is redrawn."""

    def take(self, event: Event) -> None:
        if event.type == "text" and self.stage == "chat":
            return  # The reply is printed whole, as the result.
        if event.type == "text":
            self.terminal.progress.file.write(without_controls(event.data["text"]))
            self.terminal.progress.file.flush()
        elif event.type in ("stage", "text_reset"):
            self.end_line()
        super().take(event)
        if event.type == "stage" and self.stage not in ("queued", "write"):
            self.terminal.say(f"{_DOING[self.stage]}…")

    def end_line(self) -> None:
        if self.text:
            self.terminal.say("")
            self.text = ""


class _LiveProgress(_Progress):
    def __init__(self, terminal: Terminal, stage: str) -> None:
        super().__init__(terminal, stage)
        self._spinner, self._began = Spinner("dots", style="cyan"), time.monotonic()

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        if self.text and self.stage in ("article", "chat"):
            lines = console.render_lines(Markdown(self.text[-8000:], hyperlinks=False), options, pad=False)
            # Only what fits, since lines that scroll off the screen cannot be redrawn.
            yield SegmentLines([*lines[-max(console.height - 4, 1) :], []], new_lines=True)
        doing = "Waiting" if self.wait else _DOING[self.stage]
        self._spinner.update(text=Text(f"{doing}… {time.monotonic() - self._began:.0f} s", "dim"))
        yield self._spinner


class Follower:
    def __init__(self, session: Session, run: str) -> None:
        self._session = session
        self._run = run
        self._seen = 0

    async def until_it_rests(self) -> Run:
        """The run once it is no longer working, or as it stands if the desk has gone."""
        run = await (await self._session.client()).get(self._run)
        if run.status is not Status.WORKING:
            return run
        self._seen = self._seen or run.turn_event
        return await self._show_while_working(run)

    async def _show_while_working(self, run: Run) -> Run:
        terminal = self._session.terminal
        if terminal.progress.is_terminal:
            live = _LiveProgress(terminal, run.stage)
            with Live(live, console=terminal.progress, transient=True, refresh_per_second=8, redirect_stdout=False):
                return await self._watch(run, live)
        plain = _PlainProgress(terminal, run.stage)
        try:
            return await self._watch(run, plain)
        finally:
            plain.end_line()

    async def _watch(self, run: Run, progress: _Progress) -> Run:
        client, showing = await self._session.client(), asyncio.create_task(self._show_events(progress))
        last_seen, health = time.monotonic(), "ok"
        try:
            while run.status is Status.WORKING:
                try:
                    run = await client.get(self._run, wait=2)
                    progress.take_wait(run.wait)
                    if run.status is Status.WORKING:
                        health = await self._say_if_changed(health)
                    if self._session.remote_url or pid_files.first(self._session.desk, *pid_files.OWN_PARTS):
                        last_seen = time.monotonic()
                except Unavailable:
                    if time.monotonic() - last_seen > _PATIENCE_SECONDS:
                        raise
                    await asyncio.sleep(1)
                if time.monotonic() - last_seen > _PATIENCE_SECONDS and not self._session.remote_url:
                    self._session.terminal.warn("The desk was stopped.")
                    break
            return run
        finally:
            showing.cancel()

    async def _say_if_changed(self, health_before: str) -> str:
        try:
            health = await (await self._session.client()).health()
            status, detail = str(health.status), health.detail
        except Unavailable as error:
            status, detail = error.code, error.detail
        if status not in ("ok", health_before):
            self._session.terminal.warn(detail)
        return status

    async def _show_events(self, progress: _Progress) -> None:
        client = await self._session.client()
        while True:
            with suppress(DeskError):  # `_watch` meets the same fault, and reports it.
                async for event in client.events(self._run, self._seen):
                    self._seen = event.id
                    progress.take(event)
            await asyncio.sleep(1)
