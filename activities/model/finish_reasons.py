"""The reasons that providers give for the end of a reply, in lower case. Any other is a failure."""

WHOLE = (
    "stop", "end_turn", "stop_sequence", "eos", "eos_token", "complete", "completed",
    "tool_calls", "tool_call", "function_call", "tool_use",
)  # fmt: skip
AT_THE_CAP = ("length", "max_tokens", "max_output_tokens")
OUT_OF_CONTEXT = ("model_context_window_exceeded", "model_length")
# These are prefixes, because Gemini adds its cause: "content_filter: PROHIBITED_CONTENT".
FILTERED = ("content_filter", "sensitive", "refusal", "safety", "recitation", "prohibited_content", "blocklist", "spii")
FAILED = ("error", "abort", "aborted", "network_error", "insufficient_system_resource", "malformed_function_call")


def is_known_to_be_bad(reason: str) -> bool:
    return reason in (*AT_THE_CAP, *OUT_OF_CONTEXT, *FAILED) or reason.startswith(FILTERED)
