"""The Temporal dev server, on a database file in the desk."""

import asyncio
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from copydesk.common.folder_identity import identity_of
from copydesk.config import pid_files
from copydesk.config.pid_files import Announcement
from copydesk.desk import Desk
from copydesk.models.payloads import GATE_ATTRIBUTE, STATUS_ATTRIBUTE
from worker.embedded import ports, processes, programs
from worker.embedded.terminal import Terminal

# The write-ahead log nearly doubles throughput, and FULL keeps the sync at every commit. On macOS only
# `fullfsync` makes that sync reach the disk, and other systems ignore it.
_PRAGMAS = ("journal_mode=WAL", "synchronous=FULL", "fullfsync=ON")
# The heap may grow to three times what is in use. More saves little CPU, and takes a desk past 600 MB.
_GO_SETTINGS = {"GOGC": "200"}
_DYNAMIC_CONFIG = (
    "history.transferProcessorMaxPollRPS=500",  # Removes a wait of 50 ms at each hop.
    # A workflow is deleted only once both queues have noted its close, so an erasure would else take up to a minute.
    'history.transferProcessorUpdateAckInterval="1s"',
    'history.visibilityProcessorUpdateAckInterval="1s"',
    'history.workflowTaskRetryMaxInterval="10s"',  # Else a run may wait ten minutes for a mended worker.
    # Finished runs stay in the server's cache until others push them out, and by default it holds thousands.
    "history.hostLevelCacheMaxSize=500",
    "matching.numTaskqueueReadPartitions=1",
    "matching.numTaskqueueWritePartitions=1",
    "system.enableActivityEagerExecution=true",
    # A dev server would read them from its database some 35 times for each article. Ours are there from its start.
    "system.forceSearchAttributesCacheRefreshOnRead=false",
)


def command(program: str, database: Path, port: int, ui_port: int) -> list[str]:
    return [
        *(program, "server", "start-dev", "--db-filename", str(database), "--log-level", "error"),
        *("--ip", "127.0.0.1", "--port", str(port), "--ui-port", str(ui_port)),
        *(f"--search-attribute={name}=Keyword" for name in (STATUS_ATTRIBUTE, GATE_ATTRIBUTE)),
        *(f"--sqlite-pragma={pragma}" for pragma in _PRAGMAS),
        *(f"--dynamic-config-value={value}" for value in _DYNAMIC_CONFIG),
    ]


async def ensure(desk: Desk, terminal: Terminal) -> Announcement:
    """The desk's server, started if need be. The caller holds the servers' lock."""
    from worker.embedded.temporal_namespace import set_retention  # Temporal's SDK is slow to import.

    log = desk.folder("logs") / "temporal.log"
    if (server := pid_files.first(desk, "temporal")) and has_lost_its_database(desk, server):
        await asyncio.to_thread(server.stop, 3)
        server = None
    if server is None:
        program = await programs.find_or_install("temporal", desk, terminal)
        for address in {part.temporal for part in pid_files.alive(desk, *pid_files.OWN_PARTS) if part.temporal}:
            await ports.wait_until_free(int(address.rpartition(":")[2]), 10)  # They will call it nowhere else.
        port, ui_port = ports.kept_port(desk, "temporal"), ports.kept_port(desk, "temporal_ui")
        environment = processes.plain_environment() | _GO_SETTINGS
        database = desk.temporal_file
        await asyncio.to_thread(_forget_other_servers, database)
        process = processes.spawn(command(program, database, port, ui_port), log, environment)
        addresses = {"address": f"127.0.0.1:{port}", "ui": f"http://127.0.0.1:{ui_port}"}
        server = pid_files.announce(desk, "temporal", process.pid, database=str(database), **addresses)
    address = server.address or ""
    await processes.wait_until_ready("Temporal", log, server.process, lambda: set_retention(desk, address))
    return server


def has_lost_its_database(desk: Desk, server: Announcement) -> bool:
    """Whether its database was moved or deleted under it, so that it could not open it again."""
    return server.database is not None and not (
        (identity := identity_of(desk.temporal_file)) and identity == identity_of(Path(server.database))
    )


def _forget_other_servers(database: Path) -> None:
    """A database that was copied from a running desk names that desk's server, which this one would join."""
    with suppress(sqlite3.Error), closing(sqlite3.connect(f"{database.absolute().as_uri()}?mode=rw", uri=True)) as db:
        db.executescript("DELETE FROM cluster_membership")
