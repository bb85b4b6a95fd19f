"""What a notice says. It has a title and a link, and none of the draft: a chat service is not the desk."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta

from babel.dates import format_timedelta

from copydesk.record.tables import AnyRow, now
from copydesk.text import N_, excerpt
from copydesk.translating import Language, translations

_ASKS = {
    "title": N_("Pick a title"),
    "outline": N_("Check the outline"),
    "write": N_("Approve the article"),
    "tool": N_("Approve a tool call"),
    "resume": N_("A run has halted"),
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


def letter_for(notices: Sequence[AnyRow], desk_url: str, language: Language) -> Letter:
    for_chat = _worded(notices, desk_url, language, _for_chat)
    as_written = _worded(notices, desk_url, language, _as_written)
    without_links = _worded(notices, desk_url, language, _without_links)
    return replace(for_chat, as_mail=Letter(as_written.subject, without_links.body))


def _worded(notices: Sequence[AnyRow], desk_url: str, language: Language, quoted: Callable[[str], str]) -> Letter:
    _ = translations(language).gettext

    def about(notice: AnyRow) -> str:
        return _("{ask}: {title}").format(
            ask=_(_ASKS[notice.kind]), title=quoted(notice.title or notice.target or notice.brief)
        )

    left = max(min(notice.expires_at for notice in notices) - now(), timedelta(seconds=1))
    time = format_timedelta(left, threshold=1.9, locale=language)
    if len(notices) == 1:
        subject, lines = about(only := notices[0]), [_("It expires in {time}.").format(time=time)]
        lines += [_("Asked for by {name}.").format(name=quoted(only.requester))] if only.requester else []
        lines += [f"{desk_url}/runs/{only.run}"]
    else:
        subject = _("{count:,} runs wait for a decision").format(count=len({notice.run for notice in notices}))
        lines = [_("The first expires in {time}.").format(time=time), f"{desk_url}/"]
        lines += [f"\n{about(notice)}\n{desk_url}/runs/{notice.run}" for notice in notices[:_LISTED]]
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
