"""Why a model call failed, how often that is worth trying again, and what a person can do about it."""

import random
from typing import Any, Self

from activities.model.task import Reply
from copydesk.common import limits
from copydesk.config.agent import Agent
from copydesk.config.budgets import Stop
from copydesk.models.views import Halt, Stage

RATE_LIMITED = "rate_limited"
PROVIDER_DOWN = "provider_down"
UNREACHABLE = "unreachable"
# The provider did no work for these. They are waited out, and count against no budget.
REFUSALS = (RATE_LIMITED, PROVIDER_DOWN, UNREACHABLE)
_LONGEST_BACKOFF = 30

# Tries in all, for each kind of fault that is not waited out. A kind that is not listed halts the run at once.
_TRIES = {
    "empty_reply": 3,
    "bad_reply": 3,
    "too_short": 3,
    "context_full": 3,
    UNREACHABLE: 4,  # At an address that has never answered.
    "broken_stream": 4,
    "timeout": 2,
}
_REPLY_FAULTS = ("empty_reply", "bad_reply", "too_short")
# The request had something that this provider does not take. The next one leaves it out.
QUIRK = "refused:"


class Fault(Exception):
    def __init__(self, code: str, message: str, retry_after: float | None = None, **params: Any) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.retry_after = retry_after
        self.params = params
        self.cause = message  # Without the fix, for a call that waits and needs none.

    @classmethod
    def refusal(cls, code: str, cause: str, fix: str, retry_after: float | None = None) -> Self:
        fault = cls(code, f"{cause}; {fix}.", retry_after)
        fault.cause = f"{cause}."
        return fault

    @classmethod
    def empty(cls, agent: str, reply: Reply) -> Self:
        cause = "used up its token cap before it answered" if reply.truncated else "sent a reply with nothing in it"
        return cls(
            "empty_reply",
            f"The {agent} model {cause}; raise agents.{agent}.max_tokens if it thinks before it answers, "
            "or choose another model.",
        )

    @classmethod
    def no_tools(cls, agent: Agent, said: str = "") -> Self:
        fix = f"set agents.{agent.name}.model in copydesk.toml to one that can, or run `copydesk init`"
        return cls("no_tools", f"The model {agent.endpoint.model} cannot call tools{said and f' ({said})'}; {fix}.")

    @classmethod
    def too_large(cls, agent: Agent, reply: Reply) -> Self:
        return cls(
            "reply_too_large",
            f"The reply had reached {reply.size:,} bytes, and the limit is {limits.REPLY_BYTES:,}; "
            f"lower agents.{agent.name}.max_tokens, or use a model that keeps to it.",
        )

    @classmethod
    def over_budget(cls, stop: Stop, *, during_a_call: bool = False) -> Self:
        message = stop.message(during_a_call=during_a_call)
        return cls("budget", message, scope=stop.scope, measure=stop.measure, limit=stop.limit, spent=stop.spent)

    def as_halt(self, stage: Stage) -> Halt:
        return Halt(stage=stage, code=self.code, message=self.message, params=self.params)

    def is_last_try(self, earlier: list[str]) -> bool:
        if self.code.startswith(QUIRK):
            return False  # A quirk is reported only for a request that did not allow for it yet.
        return self._tries(earlier) >= _TRIES.get(self.code, 1)

    def delay(self, earlier: list[str]) -> float:
        if self.code.startswith(QUIRK) or self.code in (*_REPLY_FAULTS, "context_full"):
            return 0.01  # Waiting would change nothing.
        # The jitter keeps a burst of runs from coming back all at once.
        backoff = backoff_after(self._tries(earlier)) * random.uniform(0.75, 1.25)
        return backoff if self.retry_after is None else max(self.retry_after, backoff / 4)

    def _tries(self, earlier: list[str]) -> int:
        alike = _REPLY_FAULTS if self.code in _REPLY_FAULTS else (self.code,)
        return 1 + sum(code in alike for code in earlier)


def backoff_after(tries: int) -> float:
    return min(2.0 ** min(tries - 1, 16), _LONGEST_BACKOFF)
