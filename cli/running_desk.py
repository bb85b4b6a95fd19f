"""The API of a desk that is running on this host. Asking it spares a command the imports of a client of its own."""

import asyncio
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

from copydesk.common.addresses import is_loopback
from copydesk.config import fingerprints, pid_files
from copydesk.config.pid_files import Announcement
from copydesk.desk import Desk
from copydesk.errors import DeskError
from copydesk.models.requests import Channel
from copydesk.protocol import DeskClient

GONE = ("desk_unreachable", "stopping")  # The codes of the errors that its client gives once it has stopped.
_PATIENCE_SECONDS = 1


@dataclass(frozen=True)
class RunningDesk:
    part: Announcement
    client: DeskClient

    def needs_no_restart(self, desk: Desk) -> bool:
        return not self.part.background or self.part.fingerprint == fingerprints.of_everything(desk, self.part.code)


async def find(desk: Desk, token: str | None, channel: Channel) -> RunningDesk | None:
    """None unless one has this very code and record, and answers at once. The caller closes its client."""
    parts = pid_files.alive(desk, "desk", "api")
    part = next((each for each in parts if each.address and is_loopback(urlsplit(each.address).hostname or "")), None)
    if part is None or part.address is None or part.code != fingerprints.of_code_and_record(desk):
        return None
    from copydesk.remote import RemoteCopydesk

    # A client of the command's own meets any real fault too, and reports it.
    with suppress(DeskError, TimeoutError):
        async with AsyncExitStack() as unless_it_answers, asyncio.timeout(_PATIENCE_SECONDS):
            client = RemoteCopydesk(part.address, token, channel)
            unless_it_answers.push_async_callback(client.aclose)
            await client.runs(limit=1)
            unless_it_answers.pop_all()
        return RunningDesk(part, client)
    return None
