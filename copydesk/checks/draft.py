"""What code checks in a draft before a person reads it."""

from copydesk.checks import titles
from copydesk.checks.language import is_cjk, length_of
from copydesk.models.requests import RunRequest
from copydesk.models.views import Finding

LENGTH_TOLERANCE = 0.1


def split_heading(content: str) -> tuple[str | None, str]:
    first, _, rest = content.partition("\n")
    return (first[2:].strip(), rest) if first.startswith("# ") else (None, content)


def check_draft(content: str, request: RunRequest) -> list[Finding]:
    heading, body = split_heading(content)
    return [*titles.findings_for(heading or ""), *_length(body, request.length)]


def _length(body: str, target: int | None) -> list[Finding]:
    if target is None or abs((length := length_of(body)) - target) <= LENGTH_TOLERANCE * target:
        return []
    unit = "characters" if is_cjk(body) else "words"
    return [
        Finding(
            check="length",
            message=f"The draft has {length:,} {unit}, and {target:,} were asked for.",
            params={"length": length, "target": target, "unit": unit},
        )
    ]
