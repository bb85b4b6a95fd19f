"""Why a model call failed, and what a person can do about it."""

from typing import Self

from activities.model.task import Reply
from copydesk.common import limits
from copydesk.config.agent import Agent
from copydesk.config.budgets import Stop
from copydesk.models.views import Halt, Stage

RATE_LIMITED = "rate_limited"
PROVIDER_DOWN = "provider_down"
UNREACHABLE = "unreachable"
# The provider did no work for these faults, so they are waited out and count against no budget.
REFUSALS = (RATE_LIMITED, PROVIDER_DOWN, UNREACHABLE)
# With these faults the provider was busy or out of reach, and gave no verdict on the request.
UNANSWERED = (*REFUSALS, "broken_stream", "timeout")

# This prefixes the code of a fault in which the provider rejected one part of the request. See `quirks`.
QUIRK = "refused:"


class Fault(Exception):
    def __init__(self, code: str, message: str, retry_after: float | None = None, **params: object) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.retry_after = retry_after
        self.params = params
        self.cause = message  # The message without its fix, which is shown while a call waits.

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
    def no_tools(cls, agent: Agent, detail: str = "") -> Self:
        fix = f"set agents.{agent.name}.model in copydesk.toml to one that can, or run `copydesk init`"
        because = f" ({detail})" if detail else ""
        return cls("no_tools", f"The model {agent.endpoint.model} cannot call tools{because}; {fix}.")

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
