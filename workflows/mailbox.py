"""Signals wait here, in Temporal's order, until the run has them judged."""

from collections import deque
from collections.abc import Sequence

from temporalio import workflow
from temporalio.common import RawValue

from copydesk.common import limits
from copydesk.models.payloads import Signal


class Mailbox:
    def __init__(self, run: str) -> None:
        self._run = run
        self._signals: deque[Signal] = deque()
        self._received = 0

    @property
    def has_mail(self) -> bool:
        return bool(self._signals)

    def receive(self, name: str, arguments: Sequence[RawValue]) -> None:
        self._received += 1
        text = _text_of(arguments)
        self._signals.append(
            Signal(run=self._run, ordinal=self._received, name=name, text=text, handled_at=workflow.now())
        )

    def count_other_signal(self) -> None:
        """A decision is found in the history by its place among all signals, so one that is no decision counts too."""
        self._received += 1

    def take(self) -> Signal:
        return self._signals.popleft()


def _text_of(arguments: Sequence[RawValue]) -> str | None:
    if len(arguments) != 1 or len(data := arguments[0].payload.data) > limits.SIGNAL_BYTES:
        return None
    try:
        return data.decode()
    except UnicodeDecodeError:
        return None
