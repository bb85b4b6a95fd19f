"""How long one step goes on trying its endpoint."""

from dataclasses import dataclass

from activities.model.faults import REFUSALS, UNREACHABLE, Fault, backoff_after


@dataclass(frozen=True)
class RetryLimits:
    earlier: list[str]  # The faults that the step has met.
    seconds: float
    waited: float  # For how long of the step's life the endpoint has served nobody.
    endpoint_has_answered: bool

    def waits_out(self, fault: Fault) -> bool:
        """An address that has never answered is more likely wrong than down."""
        return fault.code in REFUSALS and (self.endpoint_has_answered or fault.code != UNREACHABLE)

    def slows_others(self, fault: Fault) -> bool:
        """A pause that is too long to wait for would still hold once the runs are resumed."""
        return self.waits_out(fault) and (fault.retry_after or 0) < self.seconds

    def ends_with(self, fault: Fault) -> bool:
        if not self.waits_out(fault):
            return fault.is_last_try(self.earlier)
        # An endpoint may serve every request but this one. Time in a line that moves does not count.
        refusals = sum(code in REFUSALS for code in self.earlier)
        backed_off = sum(backoff_after(tries) for tries in range(1, refusals + 1))
        return max(self.waited, backed_off) + (fault.retry_after or 0) >= self.seconds
