"""The checks that `doctor` runs. They leave nothing running, download nothing and make no desk."""

import os
from collections.abc import Awaitable, Callable, Iterable
from contextlib import aclosing, suppress
from functools import partial

from activities.tools.mcp_servers import McpServers
from cli.session import Session
from cli.setup.model_report import report_on_models
from copydesk.config import pid_files
from copydesk.config.agent import check_priced, check_prompts
from copydesk.config.house_style import HouseStyle
from copydesk.desk import SETTINGS_FILE
from copydesk.destinations.destination import NotDelivered
from copydesk.destinations.kinds import destination_named
from copydesk.editorial.sources.examples import read_examples
from copydesk.errors import DeskError, Unavailable
from copydesk.gate.recipients import THE_DESK, addresses_of
from copydesk.local_judge.judge import LocalJudge
from copydesk.models.requests import Budget
from copydesk.operations import verify
from copydesk.operations.recover import LostRuns, runs_are_lost
from copydesk.record import lost_runs, users
from copydesk.temporal import connection
from copydesk.temporal.dispatcher import Dispatcher
from worker.embedded import programs
from worker.notices import channels


def checks_for(session: Session) -> dict[str, Callable[[Session], Awaitable[str]]]:
    """By name. Each check returns what it found, or raises a `DeskError`."""
    if session.remote_url:
        return {"Desk": _remote}
    return {
        "Settings": _settings,
        "Output": _output,
        "Record": _record,
        "Temporal": _temporal,
        "Model": _models,
        "Judge": _judge,
        "Notices": _notices,
        "MCP": _mcp_servers,
        **{f"Destination {name}": partial(_destination, name) for name in _destination_names(session)},
        "Running": _running,
    }


def _destination_names(session: Session) -> list[str]:
    with suppress(DeskError):  # The first check says what is wrong with the settings.
        return list(session.desk.settings().destinations)
    return []


async def _destination(name: str, session: Session) -> str:
    async with aclosing(destination_named(session.desk, name)) as destination:
        try:
            return await destination.check()
        except NotDelivered as refusal:
            raise Unavailable(refusal.code, refusal.detail.removeprefix(f"{name}: ")) from None
        except (LookupError, TypeError, ValueError):
            raise Unavailable("not_delivered", "Its answer was not understood; check its address.") from None


async def _remote(session: Session) -> str:
    client = await session.clients.full()
    await client.inbox(limit=1)
    return (await client.health()).detail


async def _settings(session: Session) -> str:
    check_prompts(session.desk.settings())
    for profile in ("default", *session.desk.settings().profiles):
        await read_examples(session.desk.sources, HouseStyle.of(session.desk, profile).profile.examples)
    check_priced(session.desk, Budget())
    return f"{SETTINGS_FILE} is valid." if (session.desk.home / SETTINGS_FILE).exists() else "All defaults."


async def _output(session: Session) -> str:
    root = session.desk.output.root
    nearest = next(folder for folder in (root, *root.parents) if folder.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise Unavailable(
            "unwritable", f"{nearest} is not a folder that you may write to; move it, or mend its rights."
        )
    return f"Approved files go to {root}."


async def _record(session: Session) -> str:
    if not session.has_record:
        return "None yet; the first run makes it."
    return f"The audit is whole, up to entry {(await session.record().read(verify.chain)).entries:,}."


async def _temporal(session: Session) -> str:
    desk = session.desk
    if connection.outside_address(desk) or pid_files.first(desk, "temporal", *pid_files.OWN_PARTS):
        target = connection.target_of(desk)
        await connection.connect(desk, target)
        if session.has_record:
            record = session.record()
            if missing := await LostRuns(record, Dispatcher(desk, record)).find_all():
                raise runs_are_lost(len(missing))
        return f"{'The embedded server' if target.embedded else 'The cluster'} answers at {target.address}."
    if session.has_record:
        has_database = desk.temporal_file.exists() and desk.temporal_file.stat().st_size
        if missing := await session.record().read(lost_runs.marked if has_database else lost_runs.needing_a_workflow):
            raise runs_are_lost(len(missing))
    found = programs.find("temporal")
    origin = f"from {found}" if found else "after a download"
    return f"Embedded, and started when needed, {origin}."


async def _models(session: Session) -> str:
    return await report_on_models(session.desk)


async def _judge(session: Session) -> str:
    judge = LocalJudge(session.desk)
    if not judge.is_on:
        return "Off; `copydesk judge` sets up a model on this computer that reads claims against their sources."
    return f"On, with {judge.ready_model().name}; `copydesk judge` tries it."


async def _notices(session: Session) -> str:
    settings = session.desk.settings()
    await _check_that_users_exist(session, settings.users)
    addresses = [url for name in (THE_DESK, *settings.users) for url in addresses_of(settings, name)]
    for address in addresses:
        channels.channel_at(session.desk, address)
    schemes = ", ".join(dict.fromkeys(map(channels.name_of, addresses)))
    return f"Apprise takes each address ({schemes}); nothing was sent." if addresses else "None; `notify` sets them."


async def _check_that_users_exist(session: Session, named: Iterable[str]) -> None:
    """On a desk with no users, any name will do."""
    known = [user.name for user in await session.record().read(users.listed)] if session.has_record else []
    unknown = [name for name in named if known and name.casefold() not in map(str.casefold, known)]
    if unknown:
        tables = ", ".join(f"[users.{name}]" for name in unknown)
        raise Unavailable(
            "bad_settings",
            f"{tables} in {SETTINGS_FILE}: this desk has no such user, so nobody is told; "
            "use a name from `copydesk user list`, or add the user.",
        )


async def _mcp_servers(session: Session) -> str:
    async with aclosing(McpServers(session.desk)) as connected:
        tools, absent = await connected.tools()
    if absent:
        raise Unavailable("mcp_unavailable", " ".join(absent.values()))
    return ", ".join(f"{tool.name} ({tool.risk})" for tool in tools) or "No servers."


async def _running(session: Session) -> str:
    parts = pid_files.alive(session.desk, *pid_files.OWN_PARTS)
    described = []
    for part in parts:
        address = f", {part.address}" if part.address else ""
        described.append(f"{part.part} (process {part.pid}{address})")
    return f"{', '.join(described)}." if parts else "Nothing; a command that needs a desk starts one."
