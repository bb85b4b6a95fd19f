"""Field types for text that people send."""

import re
import unicodedata
from datetime import UTC, date, datetime
from typing import Annotated
from urllib.parse import quote

import regex
from pydantic import AfterValidator, ConfigDict, Field

from copydesk.common import limits
from copydesk.common.text import one_line, timestamp, without_controls
from copydesk.models.base import Model

_VISIBLE = re.compile(r"[^\s\u200b-\u200f\u2060\ufeff]")
_SLUG = regex.compile(r"(?:[\p{L}\p{N}][\p{L}\p{M}\p{N}_-]*)?")
_DAY = re.compile(r"(\d{4}) ?[-/.年] ?(\d{1,2}) ?[-/.月] ?(\d{1,2}) ?日?")


class Strict(Model):
    """Input in which a mistyped key is an error, so that it is never silently ignored."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


def _at_most(limit: int) -> AfterValidator:
    def check(text: str) -> str:
        try:
            size = len(text.encode())
        except UnicodeEncodeError:
            raise ValueError("is not valid Unicode; send it as UTF-8") from None
        if size > limit:
            raise ValueError(f"is {size:,} bytes and the limit is {limit:,}; shorten it")
        if "\0" in text:
            raise ValueError("holds a NUL character; send plain UTF-8 text")
        return text

    return AfterValidator(check)


def _not_blank(text: str) -> str:
    if not _VISIBLE.search(without_controls(text)):
        raise ValueError("is empty; give it some text")
    return text


def _empty_if_blank(text: str) -> str:
    return text.strip() if _VISIBLE.search(without_controls(text)) else ""


def is_address(name: str) -> bool:
    return name.lstrip().lower().startswith(("http://", "https://"))


def _page_address(url: str) -> str:
    if not is_address(url) or not url.strip().isprintable():
        raise ValueError("must be an address that starts with http:// or https://")
    if re.match(r"\s*\w+://[^/?#]*@", url):
        raise ValueError("holds a user name or a password, which the record would keep; leave that out")
    return re.sub(r"[ <>]", lambda found: quote(found[0]), url.strip())


def _path_or_address(name: str) -> str:
    if is_address(name):
        return _page_address(name)
    if len(name.encode()) > limits.PATH_BYTES:
        raise ValueError(f"is over {limits.PATH_BYTES:,} bytes; shorten it")
    return name


def _slug(typed: str) -> str:
    slug = re.sub(r"[\s-]+", "-", unicodedata.normalize("NFKC", typed).lower()).strip("-")
    if not _SLUG.fullmatch(slug):
        raise ValueError('may hold only letters, digits and hyphens, as in "spring-tea"')
    if len(quote(slug)) > limits.NAME_BYTES:  # WordPress would cut it.
        raise ValueError(f"is over {limits.NAME_BYTES} characters in an address; shorten it")
    return slug


def _day_or_moment(typed: str) -> str:
    text = unicodedata.normalize("NFKC", typed).strip()
    try:
        if day := _DAY.fullmatch(text):
            return date(*map(int, day.groups())).isoformat()
        return text and timestamp(moment_of(text))
    except (ValueError, OverflowError):
        raise ValueError("must be a date with its year first, as in 2027-03-04 or 2027-03-04T09:00+08:00") from None


def moment_of(day_or_moment: str) -> datetime:
    """What names no zone is in UTC, as Hugo takes it."""
    moment = datetime.fromisoformat(day_or_moment)
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _each_once(names: list[str]) -> list[str]:
    first_spellings: dict[str, str] = {}
    for name in names:
        first_spellings.setdefault(name.casefold(), name)
    return list(first_spellings.values())


_FILLED = AfterValidator(_not_blank)
_ONE_LINE = AfterValidator(one_line)

Brief = Annotated[str, _at_most(limits.BRIEF_BYTES), _FILLED, AfterValidator(str.strip)]
BriefOrNone = Annotated[str, _at_most(limits.BRIEF_BYTES), AfterValidator(_empty_if_blank)]
Title = Annotated[str, _at_most(limits.TITLE_BYTES), _FILLED, _ONE_LINE]
Name = Annotated[str, _at_most(limits.NAME_BYTES), _FILLED, _ONE_LINE]
Content = Annotated[str, _at_most(limits.CONTENT_BYTES), _FILLED]
Reason = Annotated[str, _at_most(limits.REASON_BYTES), AfterValidator(str.strip)]
PathText = Annotated[str, _at_most(limits.PATH_BYTES)]
SourceName = Annotated[str, _at_most(limits.ADDRESS_BYTES), AfterValidator(_path_or_address)]
PageAddress = Annotated[str, _at_most(limits.ADDRESS_BYTES), AfterValidator(_page_address)]
Slug = Annotated[str, _at_most(limits.PATH_BYTES), AfterValidator(_slug)]
Description = Annotated[str, _at_most(limits.DESCRIPTION_BYTES), _ONE_LINE]
NameOrNone = Annotated[str, _at_most(limits.NAME_BYTES), _ONE_LINE]
DayOrMoment = Annotated[str, _at_most(limits.NAME_BYTES), AfterValidator(_day_or_moment)]
Labels = Annotated[list[Name], Field(max_length=limits.TERMS), AfterValidator(_each_once)]
DestinationNames = Annotated[list[Name], Field(max_length=limits.DESTINATIONS), AfterValidator(_each_once)]
