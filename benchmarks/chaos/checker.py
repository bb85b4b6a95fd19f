"""Reads the record with plain SQL and the disk with plain reads, and yields each promise that was broken."""

from collections import Counter, defaultdict
from contextlib import closing
from itertools import pairwise

from copydesk.common.text import sha256
from copydesk.record.database import Record

# A reply that has arrived is safe once it is committed. A kill in between still interrupts the call.
_COMMIT_SECONDS = 5


class Checker:
    def __init__(self, desk, witness, workers):
        with closing(Record.open(desk)) as record, record.transaction() as db:
            sql = db.exec_driver_sql
            self.runs = dict(sql("SELECT id, status FROM runs").all())
            self.audit = sql("SELECT * FROM audit ORDER BY seq").mappings().all()
            self.paid = sql("SELECT run, step, count(*) FROM usage WHERE state = 'done' GROUP BY 1, 2").all()
            self.in_doubt = set(sql("SELECT run FROM deliveries WHERE CAST(differences AS TEXT) <> '[]'").scalars())
        root = desk.output.root
        found = (file for file in root.rglob("*") if file.is_file())  # Hidden ones too.
        self.files = {file.relative_to(root).as_posix(): sha256(file.read_bytes()) for file in found}
        self.witness, self.workers = witness, workers
        not_written = {entry["gate"] for entry in self.audit if entry["action"] == "not_written"}
        self.written = [
            entry
            for entry in self.audit
            if (entry["action"], entry["outcome"]) == ("approve", "counted")
            and entry["gate"].startswith("write")
            and entry["gate"] not in not_written
        ]
        self.approvals = {entry["run"]: entry for entry in self.written}

    def violations(self, articles):
        yield from self.witness.surprises
        yield from self._runs(articles)
        yield from self._files()
        yield from self._decisions()
        yield from self._calls()

    def summary(self):
        def tally(items):
            return ", ".join(f"{count} {name}" for name, count in sorted(Counter(map(str, items)).items()))

        repeats = list(self._repeats())
        lags = [lag for *_, lag in repeats if lag is not None]
        earlier = sum(len(spans) - 1 for spans in self.witness.calls.values()) - len(repeats)
        halts = {entry["gate"] for entry in self.audit if (entry["gate"] or "").startswith("resume")}
        return "\n".join(
            [
                f"Kills: {tally(part for part, _ in self.witness.kills)}",
                f"Pauses: {tally(part for part, *_ in self.witness.pauses) or 'none'}",
                f"The provider's faults: {tally(self.witness.troubles.elements()) or 'none'}; halts: {len(halts)}",
                f"Runs: {tally(self.runs.values())}",
                f"Acknowledged: {tally(f'as {status}' for _, _, status in self.witness.acknowledged)}",
                f"Answered with 500 by an earlier release: {self.witness.errors_of_the_release}",
                f"Audit: {tally(entry['code'] or entry['action'] for entry in self.audit)}",
                f"Model calls: {len(self.witness.calls)} needed, {len(repeats)} repeated, and {earlier} more by an "
                f"earlier release; the kill came at most {max([0, *lags]):.2f} s after the reply",
            ]
        )

    def _runs(self, articles):
        if len(self.witness.runs) != articles or set(self.witness.runs.values()) != set(self.runs):
            yield f"Runs were lost or doubled: {articles} were asked for, and the record has {len(self.runs)}."
        for run, status in self.runs.items():
            if status in ("working", "waiting", "halted", "scheduled"):
                yield f"Run {run} is stuck: {status}."

    def _files(self):
        expected = {path: sha256(content) for path, content in self.witness.planted.items()}
        for entry in self.written:
            gate = self.witness.shown[entry["gate"]]
            if gate["path"] in expected:
                yield f"{gate['path']} was promised to two owners."
            expected |= {picture["path"]: picture["sha256"] for picture in gate.get("files", [])[1:]}
            expected[gate["path"]] = sha256(gate["content"].encode())
        for path in self.files.keys() - expected.keys():
            yield f"File without a counted approval: {path}"
        for path, content in expected.items():
            if self.files.get(path) != content:
                yield f"{path} is missing, partial, or not the bytes that were shown."
        for run in self.approvals.keys() ^ {run for run, status in self.runs.items() if status == "done"}:
            # Between its write and its delivery, a run can still be cancelled, or halt and expire.
            was_to_be_sent = run in self.approvals and self.witness.shown[self.approvals[run]["gate"]].get(
                "destinations"
            )
            if not (was_to_be_sent and self.runs[run] in ("cancelled", "expired")):
                yield f"Run {run} is {self.runs[run]}, and its approval says otherwise."

    def _decisions(self):
        outcomes = defaultdict(set)
        for entry in self.audit:
            outcomes[entry["run"], entry["gate"], entry["reason"]].add(entry["outcome"])
        for run, decision, status in self.witness.acknowledged:
            found = outcomes[run, decision["gate"], decision["reason"]]
            if not found or found != {200: {"counted"}, 409: {"refused"}}.get(status, found):
                yield f"Decision {decision['reason']} on {run} was acknowledged as {status}; the audit has {found}."
        winners = Counter(entry["gate"] for entry in self.audit if entry["outcome"] == "counted" and entry["gate"])
        yield from (f"Gate {gate} has {count} winners." for gate, count in winners.items() if count > 1)

    def _calls(self):
        yield from (f"Step {step} of {run} finished {count} times." for run, step, count in self.paid if count > 1)
        for number, agent, lag in self._repeats():
            if lag is None or lag > _COMMIT_SECONDS:
                yield f"The {agent} call of article {number} was repeated, and no kill interrupted it."

    def _repeats(self):
        """Each call of this release that was made again, and how long after its reply it was interrupted, if at all."""
        stops = [moment for part, moment in self.witness.kills if part == "worker"]
        if self.workers > 1:  # Temporal gives a call whose heartbeats it missed to any worker.
            stops += [moment for part, moment, *_ in self.witness.kills + self.witness.pauses if part != "api"]
        for (number, agent), spans in self.witness.calls.items():
            for (began, ended), (again, _) in pairwise(spans):
                if began > self.witness.upgraded_at:
                    # A request can reach the model just after its sender has died.
                    stop = min((moment for moment in stops if began - 0.5 <= moment <= again), default=None)
                    yield number, agent, stop and stop - ended - self._paused_between(ended, stop)

    def _paused_between(self, start, end):
        """Any part that is paused may hold the record's lock."""
        return sum(max(min(end, until) - max(start, since), 0) for _, since, until in self.witness.pauses)
