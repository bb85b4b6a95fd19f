"""Sending to one address, through Apprise. An address holds a token, so only its scheme is ever shown."""

import logging
import re
from typing import Any

from copydesk.desk import Desk
from copydesk.errors import Unavailable
from copydesk.notices.letters import Letter

_SECONDS = 30

logging.getLogger("apprise").propagate = False  # Its messages quote addresses.


def name_of(address: str) -> str:
    return found[0] if (found := re.match(r"[a-zA-Z]\w{0,19}://", address)) else "an address with no scheme"


def channel_at(desk: Desk, address: str) -> Any:
    import apprise  # Slow to import, and many desks send nothing.

    channel = apprise.Apprise(asset=apprise.AppriseAsset(app_id="copydesk", app_desc="copydesk"))
    if not channel.add(desk.filled_in(address).strip()):
        raise Unavailable("bad_notify", f"Apprise does not take {name_of(address)}; see its list of services.")
    return channel


def send(desk: Desk, address: str, letter: Letter) -> str | None:
    """What went wrong, if anything did."""
    try:
        result = channel_at(desk, address).notify(letter.body, letter.subject, body_format="text", timeout=_SECONDS)
    except Unavailable as error:
        return error.detail
    if result:
        return None
    status = re.search(r"error=(\d{3})\b", " ".join(str(entry.message) for entry in result.logs()))
    return f"{name_of(address)} {f'answered {status[1]}' if status else 'could not be reached, or refused it'}."
