"""What a notice says. It has a title and a link, and none of the draft: a chat service is not the desk."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta

from babel.dates import format_timedelta

from copydesk.common.clock import now
from copydesk.common.text import N_, excerpt
from copydesk.common.translation import Language, translations
from copydesk.models.halts import CAUSES, FAILED
from copydesk.record.notices import ENDED, DueNotice

_ASKS = {
    "title": N_("Pick a title"),
    "outline": N_("Check the outline"),
    "write": N_("Approve the article"),
    "tool": N_("Approve a tool call"),
    "resume": N_("A run has halted"),
    "delivery": N_("Decide about a delivery"),
    "retract": N_("Approve a retraction"),
}
_ENDS = {
    "done": N_("Approved and written"),
    "rejected": N_("Rejected"),
    "expired": N_("Expired"),
    "cancelled": N_("Cancelled"),
}
_LISTED = 10
# Chat services take these for mentions, links and markup, and no escape holds in all of them.
_HARMLESS = str.maketrans({"@": "＠", "<": "＜", ">": "＞", "[": "［", "]": "］"})
_ENTITY_START = re.compile(r"&(?=#|\w+;)")  # `&#64;` may be shown as `@`, while the `&` of "R&D" is only itself.


@dataclass(frozen=True)
class Letter:
    """The first paragraph of the body ends with the link. Each further one is a run that a digest lists."""

    subject: str
    body: str
    as_mail: "Letter | None" = None  # Mail has no mentions or markup, so there a title stays as it was written.


def letter_for(notices: Sequence[DueNotice], desk_url: str, language: Language) -> Letter:
    for_chat = _worded(notices, desk_url, language, _for_chat)
    as_written = _worded(notices, desk_url, language, _as_written)
    without_links = _worded(notices, desk_url, language, _without_links)
    return replace(for_chat, as_mail=Letter(as_written.subject, without_links.body))


def _worded(notices: Sequence[DueNotice], desk_url: str, language: Language, quoted: Callable[[str], str]) -> Letter:
    _ = translations(language).gettext

    def about(notice: DueNotice) -> str:
        news = _ASKS[notice.kind] if notice.kind else _ENDS[notice.status]
        return _("{ask}: {title}").format(ask=_(news), title=quoted(notice.title or notice.target or notice.brief))

    def cause(notice: DueNotice) -> list[str]:
        """Without the provider's own words, which may quote the draft."""
        return [_(CAUSES.get(notice.halt.code, FAILED))] if notice.halt else []

    def time_left() -> str:
        left = max(min(notice.expires_at for notice in notices if notice.expires_at) - now(), timedelta(seconds=1))
        return format_timedelta(left, threshold=1.9, locale=language)

    first, count = notices[0], len({notice.run for notice in notices})
    if len(notices) > 1:
        if first.occasion == ENDED:
            subject, lines = _("{count:,} of your runs have ended").format(count=count), [f"{desk_url}/runs"]
        else:
            subject = _("{count:,} runs wait for a decision").format(count=count)
            lines = [_("The first expires in {time}.").format(time=time_left()), f"{desk_url}/"]
        for notice in notices[:_LISTED]:
            lines += ["", about(notice), *cause(notice), f"{desk_url}/runs/{notice.run}"]
    else:
        if first.occasion == ENDED:
            lines = [_("Decided by {name}.").format(name=quoted(first.approver))] if first.approver else []
            lines += [_("Reason: {reason}").format(reason=quoted(first.reason))] if first.reason else []
        else:
            lines = [*cause(first), _("It expires in {time}.").format(time=time_left())]
            lines += [_("Asked for by {name}.").format(name=quoted(first.requester))] if first.requester else []
        subject, lines = about(first), [*lines, f"{desk_url}/runs/{first.run}"]
    if all(notice.occasion == "reminder" for notice in notices):
        subject = _("Reminder. {subject}").format(subject=subject)
    return Letter(subject, "\n".join(lines))


def _as_written(text: str) -> str:
    return excerpt(text, 80)


def _without_links(text: str) -> str:
    """The only links that a reader can click are the desk's own."""
    return _as_written(text).replace("://", ":／／")


def _for_chat(text: str) -> str:
    return _ENTITY_START.sub("＆", _without_links(text).translate(_HARMLESS))
