"""`[2]` in a draft cites the run's second source. Code, not the model, writes the list at the end."""

import re

from copydesk.checks.language import is_cjk
from copydesk.sources.material import Source

CITATION = re.compile(r"(?<!\\)\[(\d{1,3}(?:[,，、] ?\d{1,3})*)](?!\(|: *<?http)")
CODE = re.compile(r"```.*?(?:```|\Z)|`[^`\n]+`", re.DOTALL)
_LIST = re.compile(r"(?<!\n)\n++## (?:Sources|参考资料)\n\n(?:- \\\[\d+\\] .*(?:\n|\Z))+")
_MODELS_OWN_LIST = re.compile(r"(?<!\n)\n++#+ (?:Sources|References|参考(?:资料|文献))\n++(?:(?:- )?\[\d+].*\n*+)+\Z")
_MARKDOWN = re.compile(r"[\\`*_\[\]<>]")


def cited(text: str) -> list[int]:
    groups = CITATION.findall(CODE.sub("", text))
    return sorted({int(number) for group in groups for number in re.findall(r"\d+", group)})


def without_list(text: str) -> str:
    return _LIST.sub("\n", text)


def with_list(content: str, sources: list[Source]) -> str:
    content = _MODELS_OWN_LIST.sub("\n", without_list(content))
    heading, unnamed = ("参考资料", "内部资料") if is_cjk(content) else ("Sources", "Internal material")
    lines = [_line(number, sources[number - 1], unnamed) for number in cited(content) if 1 <= number <= len(sources)]
    return f"{content}\n## {heading}\n\n{''.join(lines)}" if lines else content


def _line(number: int, source: Source, unnamed: str) -> str:
    if source.internal:
        return f"- \\[{number}\\] {unnamed}\n"
    name = _MARKDOWN.sub(r"\\\g<0>", source.label or source.name)
    return f"- \\[{number}\\] {name}" + (f", <{source.url}>\n" if source.url else "\n")
