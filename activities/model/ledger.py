"""A model call's two transactions: the reservation, and the outcome."""

from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import Connection

from activities.model import live_text
from activities.model.faults import Fault
from activities.model.task import ParsedReply, Task
from copydesk.config import budgets
from copydesk.config.agent import has_money_budget
from copydesk.config.budgets import Allowance, Stop
from copydesk.config.prices import no_price
from copydesk.models.settings import Settings
from copydesk.models.steps import (
    AgentStep,
    Basis,
    Step,
)
from copydesk.models.views import Stage
from copydesk.record import blobs, runs, usage, waits
from copydesk.record.usage import CallState, Outcome


@dataclass(frozen=True)
class Reservation:
    call: int
    allowance: Allowance


def write_off_killed_attempt(db: Connection, step: Step, shown_before: str) -> None:
    if usage.mark_interrupted(db, step.run, step.name) and step.stage in (Stage.ARTICLE, Stage.CHAT):
        live_text.show(db, step.run, shown_before)


def reserve(
    db: Connection, step: Step, settings: Settings, model: str, prompt: bytes, wanted: Allowance, *, ends_wait: bool
) -> Reservation | None:
    """None if calls under way hold the budget that this one needs."""
    run = runs.get(db, step.run)
    if run.status not in runs.OPEN:
        raise Fault("run_closed", f"The run is {run.status}.")
    if wanted.price is None and has_money_budget(settings, run.budget):
        raise no_price(settings, model)
    if isinstance(step, AgentStep) and usage.calls_in_stint(db, step) >= settings.turn_calls:
        fix = "approve for as many more, or raise turn_calls"
        raise Fault("turn_limit", f"The agent made {settings.turn_calls} model calls without an answer; {fix}.")
    allowance = budgets.allow(wanted, usage.accounts(db, run, settings))
    if isinstance(allowance, Stop):
        raise Fault.over_budget(allowance)
    if allowance is None:
        return None
    if ends_wait:
        waits.end(db, run.id)
    waits.begin_step(db, run, step)
    if isinstance(step, Basis) and step.title and not run.title:
        runs.update(db, run.id, title=step.title)
    return Reservation(usage.reserve(db, run, step, model, prompt, allowance), allowance)


def settle_success(
    db: Connection, task: Task[Any], call: int, outcome: Outcome, kept: ParsedReply[Any]
) -> dict[str, Any]:
    """The step's result: this one, unless an attempt that was thought dead got there first."""
    step = task.step
    if (first := usage.result_of(db, step)) is not None:
        usage.settle(db, call, replace(outcome, state=CallState.SURPLUS))
        return first
    result: dict[str, Any] = kept.result.model_dump(mode="json")
    usage.settle(db, call, replace(outcome, state=CallState.DONE, result=result))
    waits.end(db, step.run)
    for blob in kept.blobs:
        blobs.put(db, blob)
    if kept.draft:
        runs.update(db, step.run, draft=kept.draft)
    if task.preview or kept.shown != task.shown_before:
        live_text.show(db, step.run, kept.shown)
    if kept.store:
        kept.store(db)
    return result


def settle_failed(db: Connection, task: Task[Any], call: int, outcome: Outcome) -> None:
    usage.settle(db, call, outcome)
    if task.preview and outcome.reply and usage.result_of(db, task.step) is None:
        live_text.show(db, task.step.run, task.shown_before)
