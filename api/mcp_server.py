"""The desk as an MCP server. No tool approves a write: a model may ask for an article, and a person says yes to it."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from importlib.metadata import version
from typing import Annotated, Any

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import BaseModel, Field, ValidationError

from copydesk.common.text import excerpt
from copydesk.errors import DeskError, Invalid, describe_invalid
from copydesk.models.requests import (
    Action,
    Adaptation,
    Cancellation,
    CheckRequest,
    Correction,
    Decision,
    DraftFile,
    Format,
    RunRequest,
    SourceEntry,
)
from copydesk.models.views import Checked, GateKind, Pending, Run, Status
from copydesk.protocol import DeskClient

LONGEST_WAIT_SECONDS = 25  # Clients give up on a call after 60.

_INSTRUCTIONS = (
    "copydesk writes articles, and a person approves each file. start_article returns at once; follow the run with "
    "get_run. When it waits at a gate, show the user what the gate holds. You cannot approve: give the user the link. "
    "check_draft compares any text with its sources, and submit_draft hands one in for approval. "
    "correct_article and adapt_article go on from an approved one, and wait for a person too."
)
_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_CHANGES = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)
_ENDS = ToolAnnotations(read_only_hint=False, destructive_hint=True, idempotent_hint=True, open_world_hint=False)

RunId = Annotated[str, Field(description="The run's id.", min_length=1, max_length=200)]
GateId = Annotated[str, Field(description="The id of the gate that the user was shown.")]
Profile = Annotated[str, Field(description="default, blog, newsletter, wechat, xiaohongshu, zhihu or toutiao.")]
Sources = Annotated[
    list[str | SourceEntry] | None,
    Field(description='A string names a file in the desk\'s sources/. Pasted material is {"name": …, "text": …}.'),
]
Key = Annotated[str | None, Field(description="The same key gives the same run.", pattern=r"^[!-~]{1,200}$")]
Markdown = Annotated[str | None, Field(description="The draft, as Markdown. `[2]` cites the second source.")]
WordFile = Annotated[DraftFile | None, Field(description="A docx or Markdown file, in place of the draft's text.")]


@dataclass(frozen=True)
class Access:
    """How one call reaches the desk."""

    client: DeskClient
    name: str | None  # Taken at its word, on a desk with no users.
    address: str


# It is given the request, if it came over HTTP, and whether the call may lead to work.
Admit = Callable[[Any, bool], Awaitable[Access]]


class LinkedRun(Run):
    link: str = Field(description="The page at which a person reads this run, and decides.")
    next_step: str


class Waiting(BaseModel):
    id: str
    title: str
    gate: str
    kind: GateKind
    expires_at: str
    findings: int
    link: str


class Inbox(BaseModel):
    items: list[Waiting]
    next: str | None


def build_server(admit: Admit) -> MCPServer:
    server = MCPServer("copydesk", instructions=_INSTRUCTIONS, version=version("copydesk"), log_level="WARNING")

    @asynccontextmanager
    async def desk(context: Context, *, works: bool = True) -> AsyncIterator[Access]:
        try:
            yield await admit(context.request_context.request, works)
        except DeskError as error:  # Only a ToolError's message reaches the client.
            raise ToolError(f"{error.code}: {error.detail}") from None
        except ValidationError as error:
            raise ToolError(f"invalid_request: {describe_invalid(error.errors())}") from None

    @server.tool(annotations=_CHANGES)
    async def start_article(
        context: Context,
        brief: Annotated[str, Field(description="What the article is about, for whom, and anything it must say.")],
        title: Annotated[str | None, Field(description="Skips the choice of a title.")] = None,
        auto_title: Annotated[bool, Field(description="Takes the first good title, without asking.")] = False,
        length: Annotated[int | None, Field(description="Words, or Chinese characters.")] = None,
        language: str | None = None,
        profile: Profile = "default",
        format: Format | None = None,
        sources: Sources = None,
        search: bool = False,
        review: bool = False,
        idempotency_key: Key = None,
    ) -> LinkedRun:
        """Starts an article, and returns at once. Nothing is written until a person approves it at the run's link."""
        async with desk(context) as access:
            request = RunRequest(
                brief=brief,
                title=title,
                auto_title=auto_title,
                length=length,
                language=language,
                profile=profile,
                format=format,
                sources=sources or [],
                search=search,
                review=review,
                requester=access.name,
            )
            return _linked(access, (await access.client.start_once(request, idempotency_key))[0])

    @server.tool(annotations=_CHANGES)
    async def submit_draft(
        context: Context,
        draft: Markdown = None,
        file: WordFile = None,
        sources: Sources = None,
        brief: Annotated[str, Field(description="What the draft was meant to be.")] = "",
        profile: Profile = "default",
        format: Format | None = None,
        review: bool = False,
        idempotency_key: Key = None,
    ) -> LinkedRun:
        """Hands in a finished draft as it is. Nothing is written until a person approves it at the run's link."""
        async with desk(context) as access:
            if draft is None and file is None:
                raise Invalid("invalid_request", 'Give the text in "draft", or a "file".')
            request = RunRequest(
                draft=draft,
                draft_file=file,
                sources=sources or [],
                brief=brief,
                profile=profile,
                format=format,
                review=review,
                requester=access.name,
            )
            return _linked(access, (await access.client.start_once(request, idempotency_key))[0])

    @server.tool(annotations=_CHANGES)
    async def correct_article(
        context: Context, run_id: RunId, reason: Annotated[str, Field(description="What is wrong with it.")]
    ) -> LinkedRun:
        """Opens a correction of an approved article, at a gate with its text. request_revision can then change that.

        Nothing that is published changes until a person approves it at the new run's link.
        """
        async with desk(context) as access:
            return _linked(access, await access.client.correct(run_id, Correction(reason=reason, approver=access.name)))

    @server.tool(annotations=_CHANGES)
    async def adapt_article(
        context: Context,
        run_id: RunId,
        profile: Annotated[str | None, Field(description="Of the other channel, such as wechat or newsletter.")] = None,
        language: str | None = None,
        length: Annotated[int | None, Field(description="Words, or Chinese characters.")] = None,
        format: Format | None = None,
        brief: Annotated[str, Field(description="What is to be different.")] = "",
    ) -> LinkedRun:
        """Writes an approved article anew, from its text and sources. A person approves it at the new run's link."""
        async with desk(context) as access:
            asked = Adaptation(
                profile=profile, language=language, length=length, format=format, brief=brief, approver=access.name
            )
            return _linked(access, await access.client.adapt(run_id, asked))

    @server.tool(annotations=_READS)
    async def check_draft(
        context: Context,
        text: Markdown = None,
        file: WordFile = None,
        sources: Sources = None,
        profile: Profile = "default",
    ) -> Checked:
        """Sets each claim of a draft beside the passages of its sources, and lists findings. It stores nothing.

        `supported` means that a claim matches a passage. It does not mean that the claim is true. With no sources,
        no claim is checked.
        """
        async with desk(context, works=False) as access:
            return await access.client.check(CheckRequest(text=text, file=file, sources=sources or [], profile=profile))

    @server.tool(annotations=_READS)
    async def get_run(
        context: Context,
        run_id: RunId,
        wait: Annotated[
            float, Field(ge=0, description=f"Seconds to wait while it works; {LONGEST_WAIT_SECONDS} at most.")
        ] = 0,
    ) -> LinkedRun:
        """A run's status, its draft, and the gate at which it waits."""
        async with desk(context, works=False) as access:
            return _linked(access, await access.client.get(run_id, min(wait, LONGEST_WAIT_SECONDS)))

    @server.tool(annotations=_READS)
    async def list_inbox(context: Context, cursor: str | None = None) -> Inbox:
        """The runs that wait for a person, soonest expiry first."""
        async with desk(context, works=False) as access:
            page = await access.client.inbox(cursor, 50)
            return Inbox(items=[_waiting(access, run) for run in page.items], next=page.next)

    @server.tool(annotations=_CHANGES)
    async def pick_title(
        context: Context,
        run_id: RunId,
        gate: GateId,
        choice: Annotated[int | None, Field(description="The title's number, from 1.")] = None,
        title: Annotated[str | None, Field(description="The user's own title, in place of a choice.")] = None,
        reason: str | None = None,
    ) -> LinkedRun:
        """Answers a title gate with the title that the user chose."""
        async with desk(context) as access:
            picked = Decision(
                gate=gate, action=Action.PICK, choice=choice, title=title, reason=reason, approver=access.name
            )
            return await _after(access, run_id, await access.client.decide(run_id, picked))

    @server.tool(annotations=_CHANGES)
    async def request_revision(
        context: Context,
        run_id: RunId,
        gate: GateId,
        reason: Annotated[str, Field(description="What should change.")],
        section: Annotated[str | None, Field(description="A heading, to revise that section alone.")] = None,
    ) -> LinkedRun:
        """Has the titles, the outline or the draft at a gate revised."""
        async with desk(context) as access:
            asked = Decision(gate=gate, action=Action.REVISE, reason=reason, section=section, approver=access.name)
            return await _after(access, run_id, await access.client.decide(run_id, asked))

    @server.tool(annotations=_ENDS)
    async def cancel_run(context: Context, run_id: RunId, reason: str | None = None) -> LinkedRun:
        """Ends a run. Its draft is kept."""
        async with desk(context) as access:
            cancellation = Cancellation(reason=reason, approver=access.name)
            return await _after(access, run_id, await access.client.cancel(run_id, cancellation))

    return server


async def _after(access: Access, run: str, outcome: object) -> LinkedRun:
    view = _linked(access, await access.client.get(run))
    return view.model_copy(update={"next_step": outcome.detail}) if isinstance(outcome, Pending) else view


def _linked(access: Access, run: Run) -> LinkedRun:
    link = f"{access.address}/runs/{run.id}"
    if run.gate is None:
        step = "It is working; call get_run with wait." if run.status is Status.WORKING else f"It is {run.status}."
    elif run.gate.kind is GateKind.TITLE:
        step = "Show the user the titles, and call pick_title with their choice."
    else:
        step = f"Only a person can approve this. Give the user this link: {link}"
    return LinkedRun(**dict(run), link=link, next_step=step)


def _waiting(access: Access, run: Run) -> Waiting:
    assert run.gate is not None, "the inbox holds runs with an open gate"
    return Waiting(
        id=run.id,
        title=excerpt(run.label, 200),
        gate=run.gate.id,
        kind=run.gate.kind,
        expires_at=run.gate.expires_at.isoformat(),
        findings=len(run.gate.open_findings),
        link=f"{access.address}/runs/{run.id}",
    )
