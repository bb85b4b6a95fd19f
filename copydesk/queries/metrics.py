"""The figures behind `/metrics`. They are the whole desk's, so every API gives the same, and a restart loses none."""

import copy
from bisect import bisect_left
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from sqlalchemy import Connection, func, select

from copydesk.record import runs as run_rows
from copydesk.record.audit import DISMISS
from copydesk.record.gates import GateState
from copydesk.record.tables import audit, gates, runs, usage
from copydesk.record.usage import CallState

SECONDS_TO_DECIDE = (10, 60, 300, 1800, 3600, 4 * 3600, 86400, 3 * 86400, float("inf"))


@dataclass
class Totals:
    """Each reading adds only the rows that are new, so that its cost does not grow with the record."""

    last_entry: int = 0
    last_settled_call: int = 0
    settled: Counter[tuple[str, ...]] = field(default_factory=Counter)

    def read(self, db: Connection) -> Counter[tuple[str, ...]]:
        """By the figure's name, and then its labels."""
        first_running = select(func.min(usage.c.id)).where(
            usage.c.id > self.last_settled_call, usage.c.state == CallState.RUNNING
        )
        last_call = db.scalar(select(func.max(usage.c.id))) or 0
        settled_up_to = (db.scalar(first_running) or last_call + 1) - 1
        last_entry = db.scalar(select(func.max(audit.c.seq))) or 0
        new = _of_calls(db, self.last_settled_call, settled_up_to), _of_decisions(db, self.last_entry)
        for figures in new:
            self.settled.update(figures)
        self.last_settled_call, self.last_entry = settled_up_to, last_entry

        totals = copy.copy(self.settled)
        totals.update(_of_calls(db, settled_up_to, last_call))
        open_gates = select(gates.c.kind, func.count()).where(gates.c.state == GateState.OPEN).group_by(gates.c.kind)
        open_runs = select(runs.c.status, func.count()).where(runs.c.status.in_(run_rows.OPEN)).group_by(runs.c.status)
        for name, query in (("gates_open", open_gates), ("runs_open", open_runs)):
            totals.update({(name, label): count for label, count in db.execute(query)})
        return totals


def _of_calls(db: Connection, after: int, up_to: int) -> dict[tuple[str, ...], float]:
    sums = (func.sum(usage.c[name]) for name in ("input_tokens", "output_tokens", "cost"))
    query = select(usage.c.model, usage.c.fault, func.count(), *sums).where(usage.c.id > after, usage.c.id <= up_to)
    figures: defaultdict[tuple[str, ...], float] = defaultdict(float)
    for model, fault, calls, tokens_in, tokens_out, cost in db.execute(query.group_by(usage.c.model, usage.c.fault)):
        figures["model_calls", model] += calls
        figures["tokens", model, "input"] += float(tokens_in or 0)
        figures["tokens", model, "output"] += float(tokens_out or 0)
        figures["cost", model] += cost or 0
        if fault:
            figures["provider_errors", model, fault] += calls
    return figures


def _of_decisions(db: Connection, after: int) -> dict[tuple[str, ...], float]:
    query = select(gates.c.kind, gates.c.opened_at, audit.c.action, audit.c.at)
    query = query.join_from(audit, gates, (gates.c.run == audit.c.run) & (gates.c.id == audit.c.gate))
    figures: defaultdict[tuple[str, ...], float] = defaultdict(float)
    closing = (audit.c.outcome == "counted", audit.c.action != DISMISS)
    for kind, opened_at, action, at in db.execute(query.where(audit.c.seq > after, *closing)):
        if action == "expire":
            figures["gate_expiries", kind] += 1
            continue
        seconds = max((at - opened_at).total_seconds(), 0)
        figures["decisions", kind, action] += 1
        figures["seconds_to_decide", kind] += seconds
        figures["decided_within", kind, str(bisect_left(SECONDS_TO_DECIDE, seconds))] += 1
    return figures
