"""Reads a reply's usage, as either API and each provider reports it."""

from activities.model.task import Reply

_LARGEST = 2**31 - 1  # The largest value that the record's column holds.


def read_usage(usage: dict[str, object], reply: Reply) -> None:
    """Some providers send running totals, so the last one wins."""
    input_tokens = _first_count(usage, "prompt_tokens", "input_tokens")
    input_details = _details(usage, "prompt_tokens_details", "input_tokens_details")
    reply.input_tokens = input_tokens
    reply.output_tokens = _output_tokens(usage, input_tokens)

    cached = _first_count(input_details, "cached_tokens")
    if not cached:
        elsewhere = _first_count(usage, "prompt_cache_hit_tokens", "cached_tokens", "cache_read_input_tokens")
        cached = cached if elsewhere is None else elsewhere
    written = _first_count(input_details, "cache_write_tokens", "cache_creation_input_tokens") or 0
    # Both counts are parts of the input. A larger figure would make a call look cheaper than it was.
    reply.cached_tokens = None if cached is None or input_tokens is None else min(cached, input_tokens)
    reply.cache_written_tokens = min(written, (input_tokens or 0) - (reply.cached_tokens or 0))


def _output_tokens(usage: dict[str, object], input_tokens: int | None) -> int | None:
    """Reasoning is billed as output, though Gemini and xAI count it in the total alone."""
    output = _first_count(usage, "completion_tokens", "output_tokens")
    total = _first_count(usage, "total_tokens")
    if total is not None and input_tokens is not None and total - input_tokens > (output or 0):
        output = total - input_tokens
    reasoning = _first_count(_details(usage, "completion_tokens_details", "output_tokens_details"), "reasoning_tokens")
    if output is not None and reasoning is not None and reasoning > output and total is None:
        return min(output + reasoning, _LARGEST)  # Reasoning exceeds the output, so it was counted separately.
    return output


def _details(usage: dict[str, object], *names: str) -> dict[str, object]:
    values = (usage.get(name) for name in names)
    return next((value for value in values if isinstance(value, dict)), {})


def _first_count(figures: dict[str, object], *names: str) -> int | None:
    counts = (figures.get(name) for name in names)
    return next((count for count in counts if isinstance(count, int) and 0 <= count <= _LARGEST), None)
