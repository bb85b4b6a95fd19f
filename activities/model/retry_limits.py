"""Decides whether a step tries its model call again after a fault, and how soon."""

import random
from dataclasses import dataclass

from activities.model.faults import QUIRK, REFUSALS, UNREACHABLE, Fault

_LONGEST_BACKOFF = 30
# The total number of tries for each fault that is not waited out. A fault that is not listed halts the run at once.
_TRIES = {
    "empty_reply": 3,
    "bad_reply": 3,
    "too_short": 3,
    "context_full": 3,
    UNREACHABLE: 4,  # This applies only to an address that has never answered.
    "broken_stream": 4,
    "timeout": 2,
}
_REPLY_FAULTS = ("empty_reply", "bad_reply", "too_short")  # These share one count of tries.


@dataclass(frozen=True)
class RetryLimits:
    earlier_faults: list[str]  # The codes of the faults that this step has met so far.
    max_wait_seconds: float
    seconds_paused: float  # How long the endpoint has been refusing every request, within this step's lifetime.
    endpoint_has_answered: bool

    def waits_out(self, fault: Fault) -> bool:
        """A refusal is retried for a length of time, unless the address has never answered and so is probably wrong."""
        return fault.code in REFUSALS and (self.endpoint_has_answered or fault.code != UNREACHABLE)

    def pauses_endpoint(self, fault: Fault) -> bool:
        """A pause longer than a run may wait is not applied, because it would still block runs that are resumed."""
        return self.waits_out(fault) and (fault.retry_after or 0) < self.max_wait_seconds

    def gives_up_on(self, fault: Fault) -> bool:
        if fault.code.startswith(QUIRK):
            return False  # Each quirk is reported only once, so these retries come to an end by themselves.
        if not self.waits_out(fault):
            return self._tries(fault) >= _TRIES.get(fault.code, 1)
        # An endpoint that refuses only this request is never paused, so the step's own backoff counts as waiting too.
        refusals = sum(code in REFUSALS for code in self.earlier_faults)
        backed_off = sum(_backoff_after(tries) for tries in range(1, refusals + 1))
        return max(self.seconds_paused, backed_off) + (fault.retry_after or 0) >= self.max_wait_seconds

    def delay_after(self, fault: Fault) -> float:
        if fault.code.startswith(QUIRK) or fault.code in (*_REPLY_FAULTS, "context_full"):
            return 0.01  # Waiting would change nothing.
        # The jitter keeps a burst of runs from coming back all at once.
        backoff = _backoff_after(self._tries(fault)) * random.uniform(0.75, 1.25)
        return backoff if fault.retry_after is None else max(fault.retry_after, backoff / 4)

    def _tries(self, fault: Fault) -> int:
        counted = _REPLY_FAULTS if fault.code in _REPLY_FAULTS else (fault.code,)
        return 1 + sum(code in counted for code in self.earlier_faults)


def _backoff_after(tries: int) -> float:
    return min(2.0 ** min(tries - 1, 16), _LONGEST_BACKOFF)
