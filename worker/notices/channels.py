"""Sending to one address, through Apprise. An address holds a token, so only its scheme is ever shown."""

import logging
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from copydesk.common.text import excerpt
from copydesk.config.redaction import redact, secrets_in
from copydesk.config.url_variables import readings_of, values_in
from copydesk.desk import Desk
from copydesk.errors import Unavailable
from worker.notices.letters import Letter
from worker.notices.refusals import is_refusal, reason_in
from worker.notices.shorten import fitted
from worker.notices.transports import recording_replies

if TYPE_CHECKING:  # Slow to import, and many desks send nothing.
    from apprise import Apprise, NotifyBase

_SECONDS = 30
_MAIL_SERVICES = frozenset(
    {"mailto", "mailgun", "sendgrid", "ses", "sparkpost", "smtp2go", "azure", "brevo", "resend", "postmark"}
    | {"mailersend", "sendpulse", "groundmail"}
)

# The readings of addresses that a service has taken. They go first, since wrong passwords can lock an account.
_accepted: set[str] = set()

logging.getLogger("apprise").propagate = False  # Its messages quote addresses.


@dataclass(frozen=True)
class _Failure:
    what: str
    reason: str = ""  # In the service's own words.
    denies_credentials: bool = False


def name_of(address: str) -> str:
    return found[0] if (found := re.match(r"[a-zA-Z]\w{0,19}://", address)) else "an address with no scheme"


def channel_at(desk: Desk, address: str) -> "Apprise":
    return next(iter(_channels_at(desk, address).values()))


def send(desk: Desk, address: str, letter: Letter) -> str | None:
    """What went wrong, if anything did."""
    try:
        channels, secrets = _channels_at(desk, address), values_in(desk, address)
    except Unavailable as error:
        return error.detail
    for url, channel in channels.items():
        failures = [failure for service in channel if (failure := _send_to(service, letter))]
        if not failures:
            _accepted.add(url)
            return None
        if not failures[0].denies_credentials:
            break
    secrets += [secret for reading in channels for secret in secrets_in(reading)]
    reason = _without_secrets(failures[0].reason, secrets)
    return f"{name_of(url)} {failures[0].what}: {reason}." if reason else f"{name_of(url)} {failures[0].what}."


def _channels_at(desk: Desk, address: str) -> dict[str, "Apprise"]:
    """One for each reading of the address that Apprise takes, in the order in which to try them."""
    import apprise

    readings = readings_of(desk, address, query_decodings=2)  # Its parser decodes a parameter, and then its plugin.
    channels = {}
    for url in sorted(readings, key=lambda url: url not in _accepted):
        channel = apprise.Apprise(asset=apprise.AppriseAsset(app_id="copydesk", app_desc="copydesk"))
        if channel.add(url):
            channels[url] = channel
    if not channels:
        raise Unavailable("bad_notify", f"Apprise does not take {name_of(readings[0])}; see its list of services.")
    return channels


def _send_to(service: "NotifyBase", letter: Letter) -> _Failure | None:
    import apprise

    scheme = _scheme_of(service)
    if scheme in _MAIL_SERVICES and letter.as_mail:
        letter = letter.as_mail
    letter = fitted(letter, service)
    with recording_replies() as replies:
        is_sent = apprise.Apprise(service).notify(letter.body, letter.subject, body_format="text", timeout=_SECONDS)
    if not replies:
        return None if is_sent else _Failure("could not be reached, or refused it")
    reply = replies[-1]
    if is_sent and not is_refusal(scheme, reply):
        return None
    if not is_sent:  # With several recipients, the last may not be the one that failed.
        reply = next((each for each in reversed(replies) if each.is_failure), reply)
    what = f"answered {reply.status}" if reply.is_failure else "refused it"
    return _Failure(what, reason_in(scheme, reply), reply.denies_credentials)


def _scheme_of(service: "NotifyBase") -> str:
    """The first of the service's schemes, however its address was written."""
    schemes = service.protocol or service.secure_protocol
    return schemes if isinstance(schemes, str) else str(next(iter(schemes or ()), ""))


def _without_secrets(reason: str, secrets: list[str]) -> str:
    def unless_part_of_a_secret(word: re.Match[str]) -> str:
        return "[key]" if any(word[0].lower() in secret.lower() for secret in secrets) else word[0]

    reason = re.sub(r"\w+://\S+", "[address]", redact(reason, secrets, shortest=4))
    # A service may quote only the start of a token, or change its case.
    return excerpt(re.sub(r"[A-Za-z0-9]{8,}", unless_part_of_a_secret, reason), 200).rstrip(".")
