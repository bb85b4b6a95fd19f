"""The parsers that are our own, and seeded inputs that are made to trouble them."""

import json
import random
from contextlib import suppress
from datetime import UTC, datetime

from pydantic import ValidationError

from activities.article.activities import parse_outline, parse_titles
from activities.gates.signals import _fields
from activities.model import replies
from activities.model.faults import Fault
from activities.model.task import Reply
from copydesk.checks.copy import Copy
from copydesk.checks.draft import CHECKS
from copydesk.common.language import language_wanted
from copydesk.config.house_style import HouseStyle
from copydesk.editorial import titles
from copydesk.editorial.frame import Frame
from copydesk.editorial.length.wanted import length_in_a_cell, length_wanted
from copydesk.editorial.markdown.emphasis import with_emphasis_mended
from copydesk.editorial.markdown.sections import section_in, sections_of
from copydesk.editorial.places import passage_meant
from copydesk.editorial.sources.citations import cited
from copydesk.editorial.sources.source import Source
from copydesk.models.payloads import Signal
from copydesk.models.requests import Decision, RunRequest
from copydesk.models.settings import Profile, Style

PIECES = [
    *"*_~`#>-+=|\\[](){}<>\"'“”「」《》.,:;!?…，。、：$%&^/ \t\n\r019aZ茶字🍵\u0301\u200b\ufeff",
    *("\n\n", "\r\n", "**", "```", "~~~", "## ", "# ", "- ", "1. ", "> ", "    ", "---\n", "+++\n", "a: b\n", "==="),
    *("[1]", "[2, 3]", "\\[1\\] ", "[^1]", "](", "https://", "a.example/", "## Sources\n\n", "1,000", "3.5", "½", "²"),
    *(" words", "字", "千", "万", "at least ", "以内", "two hundred ", " to ", "write ", " in English", "用中文"),
    *("<think>", "</think>", "Sure! Here is ", "Title 1: ", "🇨🇳", "Tea is a leaf. ", "绿茶很香。", "By AI."),
    *('{"titles": [', '{"sections": [', '{"heading": ', '"gate": ', '"action": ', "null", "1e999", "\\ud800", "//"),
]
SOURCES = [Source("a", "Tea is a leaf. 1,000"), Source("b", "绿茶很香。")]
HOUSE = HouseStyle(Profile(disclosure="By AI."), Style(banned=["a"], glossary={"茶": "绿茶"}))


def troubling_text(seed, size):
    """A few pieces, over and over, which is what makes a pattern slow; or all of them, mixed. `size` is in bytes."""
    chance = random.Random(seed)
    opening, ending = ("".join(chance.choices(PIECES, k=chance.randint(0, 3))) for _ in range(2))
    if chance.random() < 0.7:
        middle = "".join(chance.choices(PIECES, k=chance.randint(1, 4))) * size
    else:
        middle = "".join(chance.choices(chance.sample(PIECES, chance.randint(3, len(PIECES))), k=size))
    return opening + middle.encode()[:size].decode(errors="ignore") + ending


def lengths(text):
    length_wanted(RunRequest.model_construct(brief=text))
    length_in_a_cell(text)
    language_wanted(text, None)


def sections(text):
    for section in sections_of(text)[-1:]:
        Frame(text, "By AI.", has_sources=True).with_section(section, "Tea [2].", SOURCES)


def section_replies(text):
    section_in(text, "Sources", ["Tea"], 2)


def citations(text):
    cited(text)
    Frame(text, "By AI.", has_sources=True).around(f"{text} [1]", SOURCES)


def checks(text):
    copy = Copy(text, RunRequest(brief="Tea, 100 words"), HOUSE, SOURCES)
    for check in CHECKS:
        next(check(copy), None)


def quotes(text):
    assert (passage_meant(f"{text[-150:]}x……{text[:150]}", text) or "") in text


def title_replies(text):
    with suppress(Fault):
        titles.offer_of(parse_titles(Reply([json.dumps({"titles": [text, "Tea"]})])).result.titles, titles.TitleRule())


def typed_titles(text):
    titles.findings_for(text, titles.TitleRule())


def json_replies(text):
    with suppress(Fault):
        parse_outline(Reply([text]))


def article_replies(text):
    with_emphasis_mended(replies.article_body(text, "Tea"))


def signals(text):
    for sent in (text, json.dumps({"gate": "g", "action": "edit", "content": text, "section": text, "title": text})):
        signal = Signal(run="r", ordinal=1, name="decide", text=sent, handled_at=datetime.now(UTC))
        with suppress(ValidationError):
            Decision.model_validate(_fields(signal))


PARSERS = [
    *(lengths, sections, section_replies, citations, checks, quotes),
    *(title_replies, typed_titles, json_replies, article_replies, signals),
]
