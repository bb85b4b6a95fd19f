"""Extracts the article or the JSON from a reply, without the reasoning, fences and remarks around it."""

import json
import re
from contextlib import suppress
from typing import Any, Literal

import json_repair

from activities.model.faults import Fault
from activities.model.task import Reply
from copydesk.common.text import without_controls
from copydesk.editorial import remarks
from copydesk.editorial.markdown.sections import split_heading
from copydesk.editorial.titles import tidy

_OPENING = re.compile(r"\s*<(think|thinking|reasoning)>")
_CLOSING = re.compile(r"</(?:think|thinking|reasoning)>")
# Code comes first, so that a tag which an article shows as an example is passed over.
_CODE_OR_TAG = re.compile(
    r"^[ \t]*(?P<fence>`{3,9}+|~{3,9}+)[^`\n]*+\n.*?(?:^[ \t]*(?P=fence)[`~]*[ \t]*$|\Z)"
    r"|(?P<ticks>`{1,2})[^`\n]+(?P=ticks)"
    r"|(?P<tag></?(?:think|thinking|reasoning)>)",
    re.DOTALL | re.MULTILINE,
)
_MENTIONED = re.compile(r"""(?<=[ "'“‘(（])</?\w+>(?=[ "'”’),.）][^\n]|\.\n)""")  # A tag that a sentence talks about.
_WRAPPING_FENCE = re.compile(r"(`{3,9})(markdown|md|)[ \t]*\n", re.IGNORECASE)
_PASSAGE_PREAMBLE = re.compile(
    r"\A(?:sure|certainly|of course|okay|here(?: is|['’]s)|好的|当然|以下是|修改后?如下)[^\n]{0,80}[:：] *\n\s*",
    re.IGNORECASE,
)
_BARE_LIST = re.compile(r"(```\w*\s*)?\[")
_REMARK_CHARACTERS = 300
_REPAIRABLE_CHARACTERS = 12_000  # Repair takes quadratic time on text that is far from JSON.


def without_reasoning(text: str) -> str:
    text = without_controls(text)
    if "<" not in text:  # A draft that streams is read again several times a second.
        return text.strip()
    if _OPENING.match(text):
        closing = _CLOSING.search(text)
        text = text[closing.end() :] if closing else ""
    kept, start = "", 0
    # An opening tag begins reasoning only at the start of a line. One inside a sentence is part of the text.
    open_tag: Literal["reasoning", "prose"] | None = None
    for found in _CODE_OR_TAG.finditer(text):
        if not found["tag"] or (open_tag != "reasoning" and _MENTIONED.match(text, found.start())):
            continue
        if found["tag"].startswith("</"):
            if open_tag is None:
                kept = ""  # The server's template supplied the opening tag, so everything so far was reasoning.
            if open_tag != "prose":
                start = found.end()
            open_tag = None
        elif open_tag is None and text[found.start() - 1] == "\n":
            kept += text[start : found.start()]
            open_tag = "reasoning"
        elif open_tag is None:
            open_tag = "prose"
    if open_tag != "reasoning":
        kept += text[start:]
    return kept.strip()


def article_body(text: str, title: str) -> str:
    """Returns the article's body. The model's own title is dropped, because code adds the title."""
    text = _bare(text)
    first, _, rest = text.partition("\n")
    if first.startswith("# ") or tidy(first[: len(title) + 40]).casefold() == title.casefold():
        text = rest.strip()
    return text


def passage_in(text: str) -> str | None:
    """What stands between the tags that the prompt asks for, which may be nothing. Some models leave the tags out."""
    text = without_reasoning(text)
    if "<passage>" in text:
        return text.partition("<passage>")[2].partition("</passage>")[0].strip()
    return _without_pleasantries(_PASSAGE_PREAMBLE.sub("", _bare(text), count=1)) or None


def title_in(text: str) -> str | None:
    return split_heading(_bare(text))[0]


def _bare(text: str) -> str:
    return _without_pleasantries(_unfenced(_without_pleasantries(without_reasoning(text))))


def _without_pleasantries(text: str) -> str:
    if preamble := remarks.PREAMBLE.match(text):
        text = text[preamble.end() :]
    return (text[:-_REMARK_CHARACTERS] + remarks.SIGN_OFF.sub("", text[-_REMARK_CHARACTERS:])).strip()


def _unfenced(text: str) -> str:
    if not (opening := _WRAPPING_FENCE.match(text)):
        return text
    fence, is_markdown, rest = opening[1], bool(opening[2]), text[opening.end() :]
    if len(re.findall(f"^{fence}", rest, re.MULTILINE)) % 2 == 0:
        return rest if is_markdown else text  # The fence is not closed, perhaps because the reply is still arriving.
    inside, _, after = rest.rpartition(f"\n{fence}")
    # A fence that does not wrap the whole reply is a code block that the article begins with.
    is_wrapped = len(after) < _REMARK_CHARACTERS if is_markdown else not after and fence not in inside
    return inside.strip() if is_wrapped else text


def article_so_far(text: str, title: str) -> str:
    """Holds back a first line that may yet turn out to be a title, a fence or a tag."""
    begun = without_reasoning(text)
    return "" if "\n" not in begun and begun.startswith(("#", "`", "<")) else article_body(text, title)


def json_list(reply: Reply, agent: str, key: str) -> list[Any]:
    """The list under `key`, whether the JSON came bare, in a fence or among prose. Its strings are not yet clean."""
    text = without_reasoning(reply.text)
    if not text:
        raise Fault.empty(agent, reply)
    value = _json_in(text)
    for candidate in reversed(value) if isinstance(value, list) else [value]:
        if isinstance(candidate, dict) and isinstance(candidate.get(key), list):
            return list(candidate[key])
    if isinstance(value, list) and _BARE_LIST.match(text):
        return value
    raise Fault(
        "bad_reply",
        f'The {agent} model keeps answering without the JSON list "{key}"; use a stronger model, '
        f"or check agents.{agent}.instruction.",
    )


def _json_in(text: str) -> object:
    """Valid JSON is read whole, at any size. Anything else is repaired, up to a limit."""
    opening, closing = ("[", "]") if _BARE_LIST.match(text) else ("{", "}")
    with suppress(ValueError, RecursionError):
        return json.loads(text[text.index(opening) : text.rindex(closing) + 1])
    with suppress(ValueError, RecursionError):
        return json_repair.loads(text[:_REPAIRABLE_CHARACTERS])
    return None
