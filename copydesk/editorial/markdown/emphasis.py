"""CommonMark leaves `**注意：**这里` with its asterisks showing. `**注意**：这里` is bold in every renderer."""

from collections.abc import Iterator

import regex
from markdown_it import MarkdownIt

from copydesk.common.language import CJK

_PUNCTUATION = r"[[\p{P}\p{S}]--[\x00-\x7f]]"
_CODE_OR_BOLD = regex.compile(
    r"^[ \t]*+(?P<fence>`{3,9}+|~{3,9}+)(?s:.*?)(?:^[ \t]*+(?P=fence)[ \t]*$|\Z)|(?P<ticks>`{1,2})[^`\n]++(?P=ticks)"
    rf"|(?<![*\\])\*\*(?P<first>{_PUNCTUATION}{{0,3}}+)(?P<words>[^*`\n]{{1,300}}?)(?P<last>[{_PUNCTUATION}:!?]{{0,3}})\*\*(?!\*)",
    regex.MULTILINE | regex.V1,
)
_LETTER = regex.compile(r"[\p{L}\p{N}]")


def with_emphasis_mended(markdown: str) -> str:
    def mended(found: regex.Match[str]) -> str:
        if found["words"] is None or found["words"] != found["words"].strip():
            return found[0]
        before, after = markdown[max(found.start() - 1, 0) : found.start()], markdown[found.end() : found.end() + 1]
        is_broken = (found["first"] and _LETTER.match(before)) or (found["last"] and _LETTER.match(after))
        if is_broken and CJK.search(before + found["words"] + after) and _has_whole_pairs(found["words"]):
            return f"{found['first']}**{found['words']}**{found['last']}"
        return found[0]

    return _CODE_OR_BOLD.sub(mended, markdown) if "**" in markdown else markdown


def _has_whole_pairs(text: str) -> bool:
    return all(
        text.count(opening) == text.count(closing) for opening, closing in ("（）", "《》", "“”", "「」", "【】")
    )


def unrendered_emphasis(markdown: str) -> Iterator[str]:
    """Bold beside Chinese that could not be mended, as in `**增长50%**的`."""
    if "**" in markdown and CJK.search(markdown):
        for block in MarkdownIt().parse(markdown):
            for token in block.children or ():
                if token.type == "text" and (found := regex.search(r"\*\*[^*]{1,100}\*\*", token.content)):
                    yield found[0]
