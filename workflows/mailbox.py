"""Signals wait here, in Temporal's order, until the run has them judged."""

from collections import deque
from collections.abc import Sequence

from temporalio import workflow
from temporalio.common import RawValue

from copydesk.common import limits
from copydesk.models.payloads import JUDGE_SIGNAL, Answer, Job, Signal
from workflows.calls import in_record


class Mailbox:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._signals: deque[Signal] = deque()
        self._received = 0
        self.stopped_turn: int | None = None

    def __bool__(self) -> bool:
        return bool(self._signals)

    def pass_over(self) -> None:
        """A signal that is no decision still has its place in history, by which the others are found."""
        self._received += 1

    def receive(self, name: str, arguments: Sequence[RawValue]) -> None:
        self._received += 1
        self._signals.append(
            Signal(
                run=self._job.run,
                ordinal=self._received,
                name=name,
                text=_text_of(arguments),
                handled_at=workflow.now(),
            )
        )

    async def judge_next(self) -> Answer | None:
        signal = self._signals.popleft()
        signal.refused_so_far = self._job.refused_signals
        verdict = await in_record(JUDGE_SIGNAL, signal, "Judge a decision")
        if verdict.refused:
            self._job.refused_signals += 1
        self.stopped_turn = verdict.stopped_turn or self.stopped_turn
        return verdict.answer


def _text_of(arguments: Sequence[RawValue]) -> str | None:
    if len(arguments) != 1 or len(data := arguments[0].payload.data) > limits.SIGNAL_BYTES:
        return None
    try:
        return data.decode()
    except UnicodeDecodeError:
        return None
