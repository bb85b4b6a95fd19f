"""The slug, description, tags and the rest, as code proposes them from a draft and its profile."""

import re
from collections import Counter
from contextlib import suppress
from datetime import datetime
from itertools import pairwise

import regex
from pydantic import ValidationError

from copydesk.claims.text.terms import FUNCTION_WORDS
from copydesk.common.text import latin_slug, timestamp
from copydesk.editorial.formats.document import Document
from copydesk.editorial.markdown.front_matter import fields_in
from copydesk.editorial.pictures import name_at
from copydesk.editorial.places import uses_of
from copydesk.models.requests import Meta
from copydesk.models.settings import Profile

_SLUG_CHARACTERS = 60
_MOST_TAGS = 5
_LEAST_USES = 3
_READ_FOR_TAGS = 50_000
_HASHTAG = regex.compile(r"(?<![\w&/#])#(\p{L}[\p{L}\p{N}_]{1,29})")
_LATIN_WORD = regex.compile(r"\p{Latin}[\p{Latin}\d]+")
_FUNCTION_CHARACTERS = "的了和与及在是为也都而或把被从等这那其该将已并于就则么什怎如何吗呢你我他一个不"
_HAN_WORDS = regex.compile(rf"[\p{{Han}}--[{_FUNCTION_CHARACTERS}]]{{2,}}", regex.V1)
_NO_TOPIC = FUNCTION_WORDS | {"good", "best", "better", "new", "make", "makes", "get", "use", "need", "way", "ways"}


def proposed(document: Document, profile: Profile, date: datetime) -> Meta:
    cover = next((image for image in document.images if document.picture_of(image)), None)
    return Meta.model_construct(
        slug=latin_slug(document.title, _SLUG_CHARACTERS) or "article",
        description=document.summary,
        tags=_tags(document.title, document.prose[:_READ_FOR_TAGS], profile.tags)[:_MOST_TAGS],
        categories=profile.categories,
        author=profile.author,
        date=timestamp(date),
        cover=name_at(cover.address) if cover else "",
    )


def typed_in(front_matter: str) -> Meta:
    """The fields of front matter that are also the package's. One that is not valid here stays only in the text."""
    fields, meta = fields_in(front_matter) or {}, Meta()
    cover = fields.get("images") or fields.get("cover")
    if isinstance(cover, list | dict):  # Themes differ.
        cover = cover.get("image") if isinstance(cover, dict) else cover[0]
    fields |= {"cover": name_at(cover) if isinstance(cover, str) else None}
    for name in Meta.model_fields.keys() & fields.keys():
        value = fields[name]
        if name in ("tags", "categories") and isinstance(value, str):
            value = [value] if value else []
        with suppress(ValidationError):
            meta = Meta.model_validate({name: str(value) if name == "date" else value}).over(meta)
    return meta


def _tags(title: str, prose: str, of_the_desk: list[str]) -> list[str]:
    if of_the_desk:
        uses = Counter({tag: len(uses_of(tag, prose)) for tag in of_the_desk})
        return [tag for tag, count in uses.most_common() if count]
    if hashtags := _HASHTAG.findall(prose.rstrip()[-300:]):
        return list(dict.fromkeys(hashtags))
    recurring = [phrase for phrase in _phrases_of(title[:200]) if _uses(phrase, prose) >= _LEAST_USES]
    return [phrase for phrase in recurring if not any(phrase in other for other in recurring if other != phrase)]


def _phrases_of(title: str) -> list[str]:
    """Its words and pairs of words. Chinese has no spaces, so there it is each stretch of two to six characters."""
    words = [word if word[1:].lower() != word[1:] else word.lower() for word in _LATIN_WORD.findall(title)]
    phrases = [f"{first} {second}" for first, second in pairwise(words) if not {first, second} & _NO_TOPIC]
    phrases += [word for word in words if word not in _NO_TOPIC and (len(word) > 2 or word.isupper())]
    for run in _HAN_WORDS.findall(title):
        phrases += [run[start : start + size] for size in range(2, 7) for start in range(len(run) - size + 1)]
    return list(dict.fromkeys(phrases))


def _uses(phrase: str, prose: str) -> int:
    if not _LATIN_WORD.match(phrase):
        return prose.count(phrase)
    return len(re.findall(rf"(?<![a-z]){re.escape(phrase.removesuffix('s'))}s?(?![a-z])", prose, re.IGNORECASE))
