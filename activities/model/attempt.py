"""One paid request: reserve its budget, send it, and record how it ended, whatever happens."""

import asyncio
import logging
import math
import time
from collections.abc import AsyncIterator, Collection, Coroutine
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from typing import Any, Generic

from activities.model import ledger, passages
from activities.model.diagnosis import describe_address
from activities.model.endpoint_queue import EndpointQueue, Ticket
from activities.model.faults import REFUSALS, UNANSWERED, Fault
from activities.model.live_text import LiveText
from activities.model.messages import Composed, composed
from activities.model.provider import Provider, build_request
from activities.model.request import Prompt, Request
from activities.model.retry_limits import RetryLimits
from activities.model.task import Messages, ParsedReply, Reply, Task
from activities.model.telemetry import log_call, traced
from copydesk.common.clock import now
from copydesk.common.text import without_controls
from copydesk.config.agent import Agent
from copydesk.config.budgets import Allowance, Spend, TokenCounts, estimate_tokens
from copydesk.config.presets import preset_at
from copydesk.config.prices import Pricing, pricing_of
from copydesk.desk import Desk
from copydesk.errors import DeskError
from copydesk.models.payloads import Result
from copydesk.models.settings import Settings
from copydesk.record import exchanges, waits
from copydesk.record.database import Record
from copydesk.record.usage import CallState, Outcome

_BUDGET_POLL_SECONDS = 0.2
_FEW_SOURCE_TOKENS = 4000

log = logging.getLogger(__name__)


@asynccontextmanager
async def alongside(work: Coroutine[object, object, None]) -> AsyncIterator[None]:
    """Runs `work` in the background for as long as the block lasts."""
    task = asyncio.create_task(work)
    try:
        yield
    finally:
        task.cancel()


@dataclass
class Attempt(Generic[Result]):
    desk: Desk
    settings: Settings
    record: Record
    provider: Provider
    live_text: LiveText
    task: Task[Result]
    agent: Agent
    queue: EndpointQueue
    ticket: Ticket
    retry_limits: RetryLimits
    known_quirks: Collection[str]
    reply: Reply = field(default_factory=Reply)
    _pricing: Pricing | None = field(default=None, init=False)
    _priced_at: datetime = field(default_factory=now, init=False)
    _accepted: asyncio.Event = field(default_factory=asyncio.Event, init=False)

    async def run(self) -> dict[str, Any]:
        """Returns the step's result, which has been stored in the record by then."""
        step = self.task.step
        sent, stored_prompt, self._pricing = await asyncio.to_thread(self._prepare)
        reservation = await self._reserve(sent.messages, stored_prompt)
        allowance, began = reservation.allowance, time.monotonic()
        prompt = Prompt(sent.messages, allowance.output_tokens, self.task.schema, self.task.tools, sent.shared)
        request = build_request(self.agent, prompt, self.known_quirks)
        self.reply.raw = [] if self.settings.log_model_calls else None
        fault = None
        try:
            with traced(step, self.agent, allowance.output_tokens, self.reply):
                await self._receive(request, allowance)
            parsed = await asyncio.to_thread(self._parse, allowance)
        except BaseException as error:
            fault = error if isinstance(error, Fault) else None
            # Without a fault the worker is probably stopping, and must not wait for an unavailable record.
            store = self.record.write_until_stored if fault else self.record.write
            await store(ledger.settle_failed, self.task, reservation.call, self._failure(allowance, began, fault))
            raise
        else:
            outcome = self._outcome(allowance, began, None)
            return await self.record.write_until_stored(
                ledger.settle_success, self.task, reservation.call, outcome, parsed
            )
        finally:
            if self.settings.log_model_calls:
                self._log(request, fault)

    def _prepare(self) -> tuple[Composed, bytes, Pricing | None]:
        """The messages, as they are sent and as they are stored, and their price. Each of these may be slow."""
        task, endpoint = self.task, self.agent.endpoint
        sent = composed(task, self.agent, self.retry_limits.earlier_faults)
        quoted = [*(source.text for source in task.sources), *filter(None, [task.draft])]
        stored = exchanges.packed_messages(sent.messages, quoted)
        return sent, stored, pricing_of(self.settings, endpoint.base_url, endpoint.model)

    async def _reserve(self, messages: Messages, prompt: bytes) -> ledger.Reservation:
        endpoint, settings = self.agent.endpoint, self.agent.settings
        if self.task.tools and endpoint.local and endpoint.local.demonstration:
            raise Fault.no_tools(self.agent)
        sent = [*messages, *self.task.tools]
        input_tokens = sum(estimate_tokens(str(part)) for item in sent for part in item.values())
        cap = settings.max_tokens
        if endpoint.local and self.task.enough_tokens:
            cap = min(cap, self.task.enough_tokens)
        if endpoint.local and input_tokens + cap > endpoint.local.context_tokens:
            # Ollama would silently drop part of the prompt.
            fix = "shorten it, or set a larger model with `copydesk init`"
            raise Fault("too_long", f"The brief is too long for the local model {endpoint.model}; {fix}.")
        while True:
            self._priced_at = now()
            price = self._pricing.ceiling(self._priced_at, settings.timeout) if self._pricing else None
            wanted = Allowance(input_tokens, cap, settings.timeout, price)
            arguments = (self.task.step, self.settings, endpoint.model, prompt, wanted)
            reservation = await self.record.write(ledger.reserve, *arguments, ends_wait=not self._may_be_refused_again)
            if reservation:
                return reservation
            self.queue.confirm(self.ticket)  # Calls that are paid from other budgets need not wait behind this one.
            await asyncio.sleep(_BUDGET_POLL_SECONDS)

    @cached_property
    def _may_be_refused_again(self) -> bool:
        """If so, the run is shown as waiting until the reply begins, and not just until the request is sent."""
        return self.queue.pace.paused_since is not None or any(
            code in REFUSALS for code in self.retry_limits.earlier_faults
        )

    async def _end_wait_once_accepted(self) -> None:
        if self._may_be_refused_again:
            await self._accepted.wait()
            await self.record.write_until_stored(waits.end, self.task.step.run)

    def _on_chunk(self) -> None:
        self._accepted.set()
        self.queue.report(self.ticket)

    async def _receive(self, request: Request, allowance: Allowance) -> None:
        task = self.task
        self.reply.on_chunk = self._on_chunk
        self.queue.sending(self.ticket)
        try:
            async with asyncio.timeout(allowance.seconds), alongside(self._end_wait_once_accepted()):
                if task.preview is None:
                    return await self.provider.stream(self.agent, request, self.reply)
                async with alongside(self.live_text.follow(task.step.run, self.reply, task.preview, task.shown_before)):
                    return await self.provider.stream(self.agent, request, self.reply)
        except Fault as fault:
            # A reply that has begun may be billed, so it gets a few tries and is not waited out like a refusal.
            if fault.code in REFUSALS and self.reply.size:
                raise Fault("broken_stream", fault.message, fault.retry_after) from None
            if self.retry_limits.pauses_endpoint(fault):
                self.queue.report(self.ticket, fault)
            elif fault.code not in UNANSWERED:
                self.queue.report_answer(self.ticket)
            if fault.code == "too_long" and self._can_send_less:
                raise Fault("context_full", fault.message) from None
            raise
        except TimeoutError:
            if allowance.seconds_cut_by:
                raise Fault.over_budget(allowance.seconds_cut_by, during_a_call=True) from None
            raise Fault(
                "timeout",
                f"{describe_address(self.agent)} did not finish its reply in {allowance.seconds:g} s; "
                f"raise agents.{self.agent.name}.timeout, or use a faster model.",
            ) from None

    @property
    def _can_send_less(self) -> bool:
        """The next try then has a shorter history, or fewer passages."""
        return bool(self.task.conversation) or not passages.fit(self.task.sources, _FEW_SOURCE_TOKENS)

    def _parse(self, allowance: Allowance) -> ParsedReply[Result]:
        if self.reply.truncated and allowance.tokens_cut_by:
            raise Fault.over_budget(allowance.tokens_cut_by, during_a_call=True)
        try:
            parsed = self.task.keep(self.reply)
        except Fault as fault:
            preset = preset_at(self.agent.endpoint.base_url)
            if fault.code == "empty_reply" and self.reply.truncated and preset and preset.thinking_off:
                switch = f"agents.{self.agent.name}.extra_body = {{ {preset.thinking_off} }}"
                raise Fault(fault.code, f"{fault.message} To turn thinking off, set {switch}.") from None
            raise
        if parsed.whole_length is not None and parsed.whole_length < self.agent.settings.min_length:
            too_short = Fault("too_short", "The draft was too short to be of use.")
            if not self.retry_limits.gives_up_on(too_short):  # On the last try, a short draft is better than a halt.
                raise too_short
        return parsed

    def _failure(self, allowance: Allowance, began: float, fault: Fault | None) -> Outcome:
        outcome = self._outcome(allowance, began, fault)
        if fault is None or fault.code == "timeout":
            # The provider may have kept writing up to the cap, so the whole allowance is charged.
            outcome = replace(outcome, charged=replace(allowance.spend, seconds=outcome.seconds))
        elif fault.code in REFUSALS and self.reply.input_tokens is None:
            outcome = replace(outcome, charged=Spend())
        if fault and self.retry_limits.gives_up_on(fault):
            # The halt is stored, so that if Temporal misses it and retries, the next attempt sends no request.
            outcome = replace(outcome, result=fault.as_halt(self.task.step.stage).model_dump(mode="json"))
        return outcome

    def _outcome(self, allowance: Allowance, began: float, fault: Fault | None) -> Outcome:
        reply, price, seconds = self.reply, allowance.price, time.monotonic() - began
        known = reply.input_tokens is not None and reply.output_tokens is not None
        estimated_input = allowance.input_tokens if reply.accepted else 0
        input_tokens = estimated_input if reply.input_tokens is None else reply.input_tokens
        output_tokens = math.ceil(reply.size / 3) if reply.output_tokens is None else reply.output_tokens
        saved = None
        if known and self._pricing:
            tokens = TokenCounts(input_tokens, output_tokens, reply.cached_tokens or 0, reply.cache_written_tokens)
            cost = self._pricing.cost(tokens, self._priced_at)
            if reply.cached_tokens is not None:
                saved = self._pricing.cost(TokenCounts(input_tokens, output_tokens, 0, 0), self._priced_at) - cost
        else:
            cost = price.of(input_tokens, output_tokens) if price else 0
        return Outcome(
            CallState.FAILED if fault else CallState.INTERRUPTED,
            Spend(1, input_tokens + output_tokens, cost, seconds),
            seconds=seconds,
            reply=without_controls(reply.text) or None,
            fault=fault.code if fault else None,
            input_tokens=reply.input_tokens,
            output_tokens=reply.output_tokens,
            cached_tokens=reply.cached_tokens,
            cost=cost if price and known else None,
            saved=saved,
        )

    def _log(self, request: Request, fault: Fault | None) -> None:
        try:
            log_call(self.desk, self.task.step, self.agent, request, self.reply, fault)
        except (OSError, DeskError) as error:
            log.warning("Cannot write the log of model calls: %s", error)
