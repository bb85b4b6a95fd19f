"""How much of its budgets one model call may use. Pure arithmetic: the record supplies the totals."""

import math
from dataclasses import dataclass
from itertools import product
from typing import Literal

from copydesk.models.requests import Budget
from copydesk.models.settings import Price

Scope = Literal["run", "user_day", "desk_day"]
Measure = Literal["steps", "tokens", "cost", "seconds"]
MEASURES: tuple[Measure, ...] = ("steps", "tokens", "cost", "seconds")

# With less budget left than this, a call could only produce a fragment.
_SMALLEST_REPLY_TOKENS = 32
_SHORTEST_CALL_SECONDS = 0.05


@dataclass(frozen=True)
class Spend:
    steps: float = 0
    tokens: float = 0
    cost: float = 0
    seconds: float = 0


@dataclass(frozen=True)
class TokenCounts:
    """The tokens of one call. Those read from the provider's cache, or written to it, are part of the input."""

    input: int
    output: int
    cached: int = 0
    cache_written: int = 0


@dataclass(frozen=True)
class Account:
    scope: Scope
    limit: Budget
    spent: Spend  # Used by calls that have ended.
    held: Spend  # Reserved by running calls, at the most that they may use.


@dataclass(frozen=True)
class Stop:
    """A budget that has no room for the call."""

    scope: Scope
    measure: Measure
    limit: float
    spent: float

    def message(self, *, during_a_call: bool) -> str:
        owner = {"run": "This run's", "user_day": "This user's daily", "desk_day": "The desk's daily"}[self.scope]
        fix = "approve with a larger budget" if self.scope == "run" else "wait for 00:00 UTC or have an admin raise it"
        before = f"has too little left for the next call ({_figure(self.spent)} used)"
        problem = "ran out during a call" if during_a_call else before
        return f"{owner} {self.measure} budget of {_figure(self.limit)} {problem}; {fix}."


def _figure(amount: float) -> str:
    return f"{amount:,.6f}".rstrip("0").rstrip(".")


@dataclass(frozen=True)
class Allowance:
    """The most that one call may use, and the budgets, if any, that made it less than was asked."""

    input_tokens: int
    output_tokens: int
    seconds: float
    price: Price | None  # The highest that may apply, with no input taken as cached.
    tokens_cut_by: Stop | None = None
    seconds_cut_by: Stop | None = None

    @property
    def spend(self) -> Spend:
        cost = self.price.of(self.input_tokens, self.output_tokens) if self.price else 0
        return Spend(1, self.input_tokens + self.output_tokens, cost, self.seconds)


def estimate_tokens(text: str) -> int:
    """A token for each three bytes: about right for Chinese, and on the high side for English."""
    return math.ceil(len(text.encode(errors="replace")) / 3)


def allow(wanted: Allowance, accounts: list[Account]) -> Allowance | Stop | None:
    """Returns what the call may use, or the budget that stops it.

    None means that the answer depends on calls that are still running, so the caller should ask again.
    """
    output_tokens, seconds = wanted.output_tokens, wanted.seconds
    tokens_cut_by = seconds_cut_by = None
    limited: list[tuple[Account, Stop]] = []
    for account, measure in product(accounts, MEASURES):
        limit = getattr(account.limit, measure)
        if limit is not None:
            limited.append((account, Stop(account.scope, measure, limit, getattr(account.spent, measure))))

    for _, stop in limited:
        left = stop.limit - stop.spent
        if stop.measure == "steps":
            if left < 1:
                return stop
        elif stop.measure == "seconds":
            if left < min(_SHORTEST_CALL_SECONDS, wanted.seconds):
                return stop
            if left < seconds:
                seconds, seconds_cut_by = left, stop
        else:
            room = _room_for_output(wanted, stop.measure, left)
            if room < min(_SMALLEST_REPLY_TOKENS, wanted.output_tokens):
                return stop
            if room < output_tokens:
                output_tokens, tokens_cut_by = int(room), stop

    granted = Allowance(wanted.input_tokens, output_tokens, seconds, wanted.price, tokens_cut_by, seconds_cut_by)
    for account, stop in limited:
        held = getattr(account.held, stop.measure)
        if held and stop.spent + held + getattr(granted.spend, stop.measure) > stop.limit:
            return None
    return granted


def _room_for_output(wanted: Allowance, measure: Measure, left: float) -> float:
    if measure == "tokens":
        return left - wanted.input_tokens
    assert wanted.price is not None, "a money budget on a model with no price is refused earlier"
    left -= wanted.price.of(wanted.input_tokens, 0)
    if wanted.price.output == 0:
        return math.inf if left >= 0 else 0
    return left / wanted.price.of(0, 1)
