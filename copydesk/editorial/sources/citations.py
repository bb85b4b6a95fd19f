"""`[2]` in a draft cites the run's second source."""

import re

CITATION = re.compile(r"(?<!\\)\[(\d{1,3}(?:[,，、] ?\d{1,3})*)](?!\(|: *<?http)")
CODE = re.compile(r"```.*?(?:```|\Z)|`[^`\n]+`", re.DOTALL)


def cited(text: str) -> list[int]:
    groups = CITATION.findall(CODE.sub("", text))
    return sorted({int(number) for group in groups for number in re.findall(r"\d+", group)})
