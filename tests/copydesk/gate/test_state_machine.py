"""The gate's rules against a model of them, in any order, with every step possibly run twice as after a crash."""

import asyncio
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from activities.gates import lifecycle
from copydesk.desk import Desk
from copydesk.gate import close_run, write_file
from copydesk.gate.judge import judge
from copydesk.gate.refusals import Arrival
from copydesk.gate.submit import submit
from copydesk.models.package import Package
from copydesk.models.payloads import Draft, GateRef, OpenGate, Question
from copydesk.models.requests import Caller, Decision, RunRequest
from copydesk.models.settings import Profile
from copydesk.models.views import AuditEntry, Status
from copydesk.operations import verify
from copydesk.operations.start import CheckedRequest
from copydesk.queries import run_views
from copydesk.record import audit, blobs, submissions
from copydesk.record.audit import NOBODY
from copydesk.record.database import Record
from tests.support.prepared import unchecked

RUNS_OF_A_STEP = st.integers(1, 2)


class GateMachine(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.desk = Desk(Path(tempfile.mkdtemp()), {})
        self.record = Record.open(self.desk)
        self.run = self.do(CheckedRequest(RunRequest(brief="Tea"), Profile(), [], Package(), []).store, None)[0].run
        self.content = "First"
        self.shown = []  # Every gate that was opened, with the content that it showed.
        self.winners = {}  # By gate id: the decision that counted, or "expired".
        self.in_flight = []
        self.approved = None
        self.closed = False
        self.open_gate(1)

    def teardown(self):
        self.record.close()
        shutil.rmtree(self.desk.home)

    def do(self, change, *arguments, times=1):
        results = []
        for _ in range(times):
            with self.record.transaction(write=True) as db:
                results.append(change(db, *arguments))
        assert results[0] == results[-1]
        return results[0]

    @property
    def gate(self):
        return self.shown[-1][0]

    @property
    def is_waiting(self):
        return not self.closed and self.gate.id not in self.winners

    @property
    def ref(self):
        return GateRef(run=self.run, number=len(self.shown))

    @precondition(lambda self: not (self.is_waiting or self.closed or self.approved))
    @rule(times=RUNS_OF_A_STEP)
    def open_gate(self, times):
        question = Question(kind="write", title="Tea", draft=Draft(sha256=self.do(blobs.put, self.content.encode())))
        asked = OpenGate(run=self.run, number=len(self.shown) + 1, question=question, expires_in=3600)
        gate = self.do(lifecycle.open_gate, self.desk, asked, unchecked(self.content), times=times)
        assert gate.id not in [earlier.id for earlier, _ in self.shown]
        self.shown.append((gate, self.content))

    @rule(
        gates_back=st.sampled_from([0, 0, 0, 1, 2, None]),
        action=st.sampled_from(["approve", "edit", "edit", "reject"]),
        approver=st.sampled_from(["ann", "bo"]),
    )
    def submit(self, gates_back, action, approver):
        gate = "write-unknown" if gates_back is None else self.shown[max(len(self.shown) - 1 - gates_back, 0)][0].id
        content = f"By {approver} at {gate}" if action == "edit" else None
        decision = Decision(gate=gate, action=action, approver=approver, content=content)
        outcome = self.do(submit, self.desk, self.run, decision, Caller(channel="api"))
        if isinstance(outcome, AuditEntry):
            assert not (self.is_waiting and gate == self.gate.id), "only the workflow judges an open gate"
            assert outcome.code == self.expected_refusal(decision)
        elif outcome.id not in [submission.id for submission, _ in self.in_flight]:
            self.in_flight.append((outcome, decision))

    def expected_refusal(self, decision):
        if decision.gate == "write-unknown":
            return "stale_gate"
        match self.winners.get(decision.gate):
            case None:
                return "run_closed" if self.closed else None
            case "expired":
                return "expired"
            case winner:
                return None if winner == decision else "already_decided"

    @precondition(lambda self: self.in_flight and not self.closed)
    @rule(which=st.integers(0, 9), late=st.sampled_from([False, False, True]), times=RUNS_OF_A_STEP)
    def judge(self, which, late, times):
        submission, decision = self.in_flight.pop(which % len(self.in_flight))
        arrival = Arrival(self.gate.expires_at - timedelta(microseconds=0 if late else 1))
        entry = self.do(judge, submission, arrival, times=times)
        if decision.gate in self.winners:
            assert entry.code == self.expected_refusal(decision)
        elif late:
            assert entry.code == "expired"
        else:
            assert entry.outcome == "counted"
            self.winners[decision.gate] = decision
            self.content = decision.content or self.content
            self.approved = self.shown[-1][1] if decision.action == "approve" else None

    @precondition(lambda self: self.is_waiting)
    @rule(times=RUNS_OF_A_STEP)
    def expire(self, times):
        assert self.do(lifecycle.expire_gate, self.ref, times=times).answer is None
        self.winners[self.gate.id] = "expired"

    @precondition(lambda self: self.approved and not self.closed)
    @rule(times=RUNS_OF_A_STEP)
    def write(self, times):
        for _ in range(times):
            with ThreadPoolExecutor(1) as apart:  # Other tests have an event loop in this thread.
                write = write_file.write_approved(self.record, self.desk.output, self.ref)
                assert apart.submit(asyncio.run, write).result().not_written is None
        assert (self.desk.output.root / "Tea.md").read_text() == self.approved

    @precondition(lambda self: len(self.shown) > 1 or self.approved)
    @rule(times=RUNS_OF_A_STEP)
    def terminate(self, times):
        self.do(close_run.close_run, self.desk.output, self.run, Status.CANCELLED, times=times)
        self.closed = True
        assert self.do(submissions.unjudged) == []
        actions = [entry.action for entry in self.do(audit.page, self.run, None, 1000).items]
        assert not self.approved or (self.desk.output.root / "Tea.md").exists() != ("not_written" in actions)

    @invariant()
    def the_record_and_the_disk_agree_with_the_model(self):
        written = [file.read_text() for file in self.desk.output.root.glob("*")]
        assert written in ([], [self.approved])
        shown = self.do(run_views.run, NOBODY, self.run).gate
        assert (shown and (shown.id, shown.content)) == ((self.gate.id, self.content) if self.is_waiting else None)
        entries = self.do(audit.page, self.run, None, 1000).items
        assert [entry.gate for entry in entries if entry.outcome == "counted" and entry.gate] == list(self.winners)
        assert self.do(verify.chain).entries == len(entries)


TestGateMachine = pytest.mark.slow(GateMachine.TestCase)
TestGateMachine.settings = settings(max_examples=60, stateful_step_count=25)
