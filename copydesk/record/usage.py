"""One row for each request to a model. A row holds its share of the budgets from before the request is sent."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from sqlalchemy import ColumnElement, Connection, case, func, select

from copydesk.budgets import Account, Allowance, Scope, Spend
from copydesk.models.messages import Step
from copydesk.models.requests import Budget
from copydesk.models.views import Usage, UsageLine
from copydesk.record import blobs
from copydesk.record.tables import AnyRow, now, raised_budgets, usage
from copydesk.settings import Settings


class State(StrEnum):
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    INTERRUPTED = "interrupted"  # Its worker was stopped, or its run cancelled.
    SURPLUS = "surplus"  # It finished after another attempt at the same step had.


@dataclass(frozen=True)
class Outcome:
    """How a call ended. `charged` is what budgets count: an estimate, where the provider gave no figures."""

    state: State
    charged: Spend
    reply: str | None = None
    result: dict[str, Any] | None = None
    fault: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost: float | None = None


def today() -> str:
    return now().date().isoformat()


def result_of(db: Connection, step: Step) -> dict[str, Any] | None:
    result: dict[str, Any] | None = db.scalar(select(usage.c.result).where(*_of(step), usage.c.state == State.DONE))
    return result


def faults_of(db: Connection, step: Step) -> list[str]:
    """The faults since the step was last started or resumed."""
    query = select(usage.c.fault).where(*_of(step), usage.c.round == step.round, usage.c.fault.is_not(None))
    return list(db.scalars(query))


def _of(step: Step) -> tuple[ColumnElement[bool], ...]:
    return usage.c.run == step.run, usage.c.step == step.name


def mark_interrupted(db: Connection, run: str, step: str | None = None) -> bool:
    """What such a call cost is unknown, so it stays charged at the most that it could have."""
    running = select(usage).where(usage.c.run == run, usage.c.state == State.RUNNING)
    calls = db.execute(running.where(usage.c.step == step) if step else running).all()
    for call in calls:
        seconds = min(call.charged_seconds, (now() - call.started_at).total_seconds())
        db.execute(usage.update().where(usage.c.id == call.id).values(state=State.INTERRUPTED, charged_seconds=seconds))
    return bool(calls)


def accounts(db: Connection, run: AnyRow, settings: Settings) -> list[Account]:
    of_today = usage.c.day == today()
    scopes: list[tuple[Scope, Budget, ColumnElement[bool]]] = [
        ("run", Budget(**run.budget).over(settings.budget.run.over(_finite(run, settings))), usage.c.run == run.id),
        (
            "user_day",
            _raised(db, "user_day", run).over(settings.budget.user_day),
            of_today & (usage.c.requester == run.requester),
        ),
        ("desk_day", _raised(db, "desk_day", run).over(settings.budget.desk_day), of_today),
    ]
    return [Account(scope, limit, *_spent_and_held(db, rows)) for scope, limit, rows in scopes if limit != Budget()]


def _finite(run: AnyRow, settings: Settings) -> Budget:
    """Enough for each stage to use all its tries once, plus the sections of a long piece. A chat's is by turn."""
    research = settings.turn_calls if run.job.get("research") else 0
    return Budget() if run.kind == "chat" else Budget(steps=30 + (run.length or 0) // 100 + research)


def calls_in_stint(db: Connection, step: Step) -> int:
    return db.scalar(select(func.count()).where(usage.c.run == step.run, usage.c.stint == step.stint)) or 0


def _spent_and_held(db: Connection, rows: ColumnElement[bool]) -> tuple[Spend, Spend]:
    running = (usage.c.state == State.RUNNING).label("running")
    charged = map(func.sum, (usage.c.charged_tokens, usage.c.charged_cost, usage.c.charged_seconds))
    query = select(running, func.count(), *charged).where(rows).group_by("running")
    totals = {bool(row[0]): Spend(*map(float, row[1:])) for row in db.execute(query)}
    return totals.get(False, Spend()), totals.get(True, Spend())


def _raise_key(scope: str, run: AnyRow) -> dict[str, str]:
    return {"day": today(), "scope": scope, "requester": (run.requester or "") if scope == "user_day" else ""}


def _raised(db: Connection, scope: str, run: AnyRow) -> Budget:
    return Budget(**db.scalar(select(raised_budgets.c.budget).filter_by(**_raise_key(scope, run))) or {})


def raise_for_today(db: Connection, scope: str, run: AnyRow, budget: Budget) -> None:
    key, raised = _raise_key(scope, run), budget.over(_raised(db, scope, run))
    db.execute(raised_budgets.delete().filter_by(**key))
    db.execute(raised_budgets.insert(), {**key, "budget": raised.model_dump()})


def reserve(db: Connection, run: AnyRow, step: Step, model: str, prompt: str, allowance: Allowance) -> int:
    row = {
        "run": run.id,
        "stage": step.stage,
        "step": step.name,
        "round": step.round,
        "stint": step.stint,
        "model": model,
        "requester": run.requester,
        "day": today(),
        "state": State.RUNNING,
        "prompt": blobs.put(db, prompt.encode()),
        "started_at": now(),
        **_charges(allowance.spend),
    }
    call: int = db.execute(usage.insert().returning(usage.c.id), row).scalar_one()
    return call


def settle(db: Connection, call: int, outcome: Outcome) -> None:
    values = {
        "state": outcome.state,
        "fault": outcome.fault,
        "reply": outcome.reply and blobs.put(db, outcome.reply.encode()),
        "result": outcome.result,
        "input_tokens": outcome.input_tokens,
        "output_tokens": outcome.output_tokens,
        "cost": outcome.cost,
        "seconds": round(outcome.charged.seconds, 3),
        **_charges(outcome.charged),
    }
    db.execute(usage.update().where(usage.c.id == call), values)


def _charges(spend: Spend) -> dict[str, float]:
    return {"charged_tokens": int(spend.tokens), "charged_cost": spend.cost, "charged_seconds": spend.seconds}


def _known_sum(name: str) -> ColumnElement[Any]:
    """Null if a call that delivered its reply has no figure: a partial sum would pass for the total."""
    unknown = func.count(case(((usage.c.state == State.DONE) & usage.c[name].is_(None), 1)))
    return case((unknown == 0, func.sum(usage.c[name]))).label(name)


_FIGURES = ("input_tokens", "output_tokens", "cost")
_CALLS_AND_SECONDS = (
    func.count().label("calls"),
    func.coalesce(func.sum(usage.c.seconds), 0).label("seconds"),
)


def of_runs(db: Connection, runs: Sequence[str]) -> dict[str, Usage]:
    totals = (*_CALLS_AND_SECONDS, *map(_known_sum, _FIGURES))
    rows = db.execute(select(usage.c.run, *totals).where(usage.c.run.in_(runs)).group_by(usage.c.run))
    return {row.run: Usage.model_validate(row._asdict()) for row in rows}


def report(db: Connection, since: str) -> list[UsageLine]:
    groups = (usage.c.day, usage.c.requester.label("user"), usage.c.model)
    sums = (func.sum(usage.c[name]).label(name) for name in _FIGURES)
    unreported = (usage.c.state != State.RUNNING) & (usage.c.charged_tokens > 0) & usage.c.output_tokens.is_(None)
    totals = (*_CALLS_AND_SECONDS, *sums, func.count(case((unreported, 1))).label("unreported_calls"))
    query = select(*groups, *totals).where(usage.c.day >= since).group_by(*groups).order_by(*groups)
    return [UsageLine.model_validate(row._asdict()) for row in db.execute(query)]
