"""One row for each request to a model. A row holds its share of the budgets from before the request is sent."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import StrEnum

from pydantic import JsonValue
from sqlalchemy import ColumnElement, Connection, bindparam, case, func, select

from copydesk.common.clock import now
from copydesk.config.budgets import Account, Allowance, Scope, Spend
from copydesk.models.requests import Budget
from copydesk.models.settings import Settings
from copydesk.models.steps import (
    AgentStep,
    Step,
)
from copydesk.models.views import Usage, UsageLine, UsageReport, UsageTotal
from copydesk.record import blobs, exchanges, jobs
from copydesk.record.rows import Rows
from copydesk.record.runs import RunRow
from copydesk.record.search import spellings_of
from copydesk.record.tables import among, given, raised_budgets, usage
from copydesk.record.tables import runs as run_rows


class CallState(StrEnum):
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    INTERRUPTED = "interrupted"  # Its worker was stopped, or its run cancelled.
    SURPLUS = "surplus"  # It finished after another attempt at the same step had.


@dataclass(frozen=True)
class Outcome:
    """How a call ended. `charged` is what budgets count: an estimate, where the provider gave no figures."""

    state: CallState
    charged: Spend
    reply: str | None = None
    result: dict[str, JsonValue] | None = None
    fault: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    cached_tokens: int | None = None
    cost: float | None = None
    saved: float | None = None
    seconds: float = 0


@dataclass(frozen=True)
class Attempts:
    """Those at one step."""

    result: dict[str, JsonValue] | None
    faults: list[str]  # Since the step was last started or resumed.
    last_word: dict[str, JsonValue] | None  # The fault that used up its tries, if one did.
    any_running: bool


def today() -> str:
    return now().date().isoformat()


_NO_LIMIT = Budget()
_ATTEMPTS = (
    select(usage.c.state, usage.c.round, usage.c.fault, usage.c.result)
    .where(*given(usage, "run", "step"))
    .order_by(usage.c.id)
)
# A request that the provider turned away, or never got, is no step: waiting must not use up a budget.
_IS_A_STEP = (usage.c.state != CallState.FAILED) | (usage.c.charged_tokens > 0) | (usage.c.charged_seconds > 0)
_RUNNING = select(usage).where(*given(usage, "run"), usage.c.state == CallState.RUNNING)
_INSERT = usage.insert().returning(usage.c.id)
_UPDATE = usage.update().where(*given(usage, "id"))
_CHARGED = select(
    usage.c.state,
    func.count(case((_IS_A_STEP, 1))),
    *map(func.sum, (usage.c.charged_tokens, usage.c.charged_cost, usage.c.charged_seconds)),
).group_by(usage.c.state)
_CHARGED_TO = {
    "run": _CHARGED.where(*given(usage, "run")),
    "user_day": _CHARGED.where(
        *given(usage, "day"), usage.c.requester.is_not_distinct_from(bindparam("its_requester"))
    ),
    "desk_day": _CHARGED.where(*given(usage, "day")),
}


def earlier_attempts(db: Connection, step: Step) -> Attempts:
    rows = db.execute(_ATTEMPTS, {"its_run": step.run, "its_step": step.name}).all()
    failed = [row for row in rows if row.fault and row.round == step.round]
    return Attempts(
        result=next((row.result for row in rows if row.state == CallState.DONE), None),
        faults=[row.fault for row in failed],
        last_word=failed[-1].result if failed else None,
        any_running=any(row.state == CallState.RUNNING for row in rows),
    )


def result_of(db: Connection, step: Step) -> dict[str, JsonValue] | None:
    return earlier_attempts(db, step).result


def mark_interrupted(db: Connection, run: str, step: str | None = None) -> bool:
    """What such a call cost is unknown, so it stays charged at the most that it could have."""
    calls = [call for call in db.execute(_RUNNING, {"its_run": run}) if step in (None, call.step)]
    for call in calls:
        seconds = min(call.charged_seconds, (now() - call.started_at).total_seconds())
        db.execute(_UPDATE, {"its_id": call.id, "state": CallState.INTERRUPTED, "charged_seconds": seconds})
    return bool(calls)


def accounts(db: Connection, run: RunRow, settings: Settings) -> list[Account]:
    limits: dict[Scope, Budget] = {"run": run.budget.over(settings.budget.run.over(_default_budget(db, run, settings)))}
    for scope in ("user_day", "desk_day"):
        if (daily := getattr(settings.budget, scope)) != _NO_LIMIT:
            limits[scope] = _raised(db, scope, run).over(daily)
    whose = {"its_run": run.id, "its_day": today(), "its_requester": run.requester}
    return [
        Account(scope, limit, *_spent_and_held(db.execute(_CHARGED_TO[scope], whose)))
        for scope, limit in limits.items()
        if limit != _NO_LIMIT
    ]


def _default_budget(db: Connection, run: RunRow, settings: Settings) -> Budget:
    """Enough for each stage to use all its tries once, plus the sections of a long piece. A chat's is by turn."""
    if run.kind == "chat":
        return Budget()
    research = settings.turn_calls if jobs.of_article(db, run.id).plan.research else 0
    return Budget(steps=30 + (run.length or 0) // 100 + research)


def calls_in_stint(db: Connection, step: AgentStep) -> int:
    return db.scalar(select(func.count()).where(usage.c.run == step.run, usage.c.stint == step.stint, _IS_A_STEP)) or 0


def _spent_and_held(by_state: Rows) -> tuple[Spend, Spend]:
    """What calls that have ended were charged, and what those under way hold."""
    charged = {state: Spend(*map(float, sums)) for state, *sums in by_state}
    held = charged.pop(CallState.RUNNING, Spend())
    ended = charged.values()
    spent = Spend(
        steps=sum(each.steps for each in ended),
        tokens=sum(each.tokens for each in ended),
        cost=sum(each.cost for each in ended),
        seconds=sum(each.seconds for each in ended),
    )
    return spent, held


def _raise_key(scope: str, run: RunRow) -> dict[str, str]:
    return {"day": today(), "scope": scope, "requester": (run.requester or "") if scope == "user_day" else ""}


def _raised(db: Connection, scope: str, run: RunRow) -> Budget:
    return Budget(**db.scalar(select(raised_budgets.c.budget).filter_by(**_raise_key(scope, run))) or {})


def raise_for_today(db: Connection, scope: str, run: RunRow, budget: Budget) -> None:
    key, raised = _raise_key(scope, run), budget.over(_raised(db, scope, run))
    db.execute(raised_budgets.delete().filter_by(**key))
    db.execute(raised_budgets.insert(), {**key, "budget": raised.model_dump()})


def reserve(db: Connection, run: RunRow, step: Step, model: str, prompt: bytes, allowance: Allowance) -> int:
    row = {
        "run": run.id,
        "stage": step.stage,
        "step": step.name,
        "round": step.round,
        "stint": step.stint if isinstance(step, AgentStep) else None,
        "model": model,
        "requester": run.requester,
        "day": today(),
        "state": CallState.RUNNING,
        "prompt": blobs.put(db, prompt),
        "started_at": now(),
        **_charges(allowance.spend),
    }
    call: int = db.execute(_INSERT, row).scalar_one()
    return call


def settle(db: Connection, call: int, outcome: Outcome) -> None:
    values = {
        "state": outcome.state,
        "fault": outcome.fault,
        "reply": outcome.reply and blobs.put(db, exchanges.packed(outcome.reply.encode())),
        "result": outcome.result,
        "input_tokens": outcome.input_tokens,
        "output_tokens": outcome.output_tokens,
        "cached_tokens": outcome.cached_tokens,
        "cost": outcome.cost,
        "saved": outcome.saved,
        "seconds": round(outcome.seconds, 3),
        **_charges(outcome.charged),
    }
    db.execute(_UPDATE, {"its_id": call, **values})


def _charges(spend: Spend) -> dict[str, float]:
    return {"charged_tokens": int(spend.tokens), "charged_cost": spend.cost, "charged_seconds": spend.seconds}


def _known_sum(name: str) -> ColumnElement[float]:
    """Null if a call that delivered its reply has no figure: a partial sum would pass for the total."""
    unknown = func.count(case(((usage.c.state == CallState.DONE) & usage.c[name].is_(None), 1)))
    return case((unknown == 0, func.sum(usage.c[name]))).label(name)


_FIGURES = ("input_tokens", "output_tokens", "cost")
_PLAIN_SUMS = (
    *(func.sum(usage.c[name]).label(name) for name in ("cached_tokens", "saved")),
    func.count().label("calls"),
    func.coalesce(func.sum(usage.c.seconds), 0).label("seconds"),
)


_SUMS = (*_PLAIN_SUMS, *map(_known_sum, _FIGURES))
_OF_RUNS = select(usage.c.run, *_SUMS).where(among(usage.c.run)).group_by(usage.c.run)
_OF_STORIES = (
    select(run_rows.c.story, *_SUMS)
    .join_from(usage, run_rows)
    .where(among(run_rows.c.story))
    .group_by(run_rows.c.story)
)


def of_runs(db: Connection, runs: Sequence[str]) -> dict[str, Usage]:
    rows = db.execute(_OF_RUNS, {"wanted": runs})
    return {row.run: Usage.model_validate(row._asdict()) for row in rows}


def of_stories(db: Connection, stories: Collection[str]) -> dict[str, Usage]:
    rows = db.execute(_OF_STORIES, {"wanted": list(stories)}) if stories else ()
    return {row.story: Usage.model_validate(row._asdict()) for row in rows}


def report(db: Connection, since: str, requester: str | None = None) -> UsageReport:
    groups = (usage.c.day, usage.c.requester.label("user"), usage.c.model)
    sums = (func.sum(usage.c[name]).label(name) for name in _FIGURES)
    unreported = (usage.c.state != CallState.RUNNING) & (usage.c.charged_tokens > 0) & usage.c.output_tokens.is_(None)
    totals = (*_PLAIN_SUMS, *sums, func.count(case((unreported, 1))).label("unreported_calls"))
    wanted = [usage.c.day >= since]
    if requester:
        wanted.append(usage.c.requester.in_(spellings_of(db, run_rows.c.requester, requester)))
    rows = db.execute(select(*groups, *totals).where(*wanted).group_by(*groups).order_by(*groups)).all()
    lines = [UsageLine.model_validate(row._asdict()) for row in rows]
    return UsageReport(items=lines, total=_total_of(lines))


def _total_of(lines: Sequence[UsageLine]) -> UsageTotal:
    """A figure that no line has stays unknown."""
    figures: dict[str, float] = {"unreported_calls": 0}
    for name in UsageTotal.model_fields:
        if known := [figure for line in lines if (figure := getattr(line, name)) is not None]:
            figures[name] = sum(known)
    return UsageTotal.model_validate(figures)
