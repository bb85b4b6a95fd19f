"""What code checks in a draft before a person reads it."""

from copydesk.checks import sentences, titles
from copydesk.checks.language import is_cjk, length_of
from copydesk.checks.length import Length, length_wanted
from copydesk.models.requests import RunRequest
from copydesk.models.views import Finding
from copydesk.text import excerpt


def split_heading(content: str) -> tuple[str | None, str]:
    first, _, rest = content.partition("\n")
    return (first[2:].strip(), rest) if first.startswith("# ") else (None, content)


def check_draft(content: str, request: RunRequest) -> list[Finding]:
    heading, body = split_heading(content)
    return [*titles.findings_for(heading or ""), *_length(body, length_wanted(request)), *_repetition(body)]


def _length(body: str, wanted: Length | None) -> list[Finding]:
    if wanted is None or wanted.low <= (length := length_of(body)) <= wanted.high:
        return []
    unit = "characters" if is_cjk(body) else "words"
    return [
        Finding(
            check="length",
            message=f"The draft has {length:,} {unit}, and {wanted.target:,} were asked for.",
            params={"length": length, "target": wanted.target, "unit": unit},
        )
    ]


def _repetition(body: str) -> list[Finding]:
    if not (repeated := sentences.repeats(body)):
        return []
    quote, more = excerpt(repeated[0], 200), f", and {len(repeated) - 1:,} more repeats follow" if repeated[1:] else ""
    message = f'"{quote}" is said twice{more}.'
    return [Finding(check="repetition", message=message, params={"quote": quote, "repeats": len(repeated)})]
